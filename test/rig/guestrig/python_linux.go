package guestrig

import (
	_ "embed"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/test/rig"
)

// Python is Debian's, which has the packages that the tests install.
const Python = "/usr/bin/python3"

var (
	//go:embed worker.py
	workerSource []byte
	//go:embed pyautogui.py
	smallPyautogui []byte
)

// pyautogui gives a folder to import it from. Debian does not package it, so the real one, in the
// version that the guest has, comes from conda-forge where there is micromamba.
func pyautogui(t testing.TB) string {
	if _, err := exec.LookPath("micromamba"); err != nil {
		t.Log("there is no micromamba, so a stand-in takes the place of pyautogui")
		dir := t.TempDir()
		rig.Check(t, os.WriteFile(filepath.Join(dir, "pyautogui.py"), smallPyautogui, 0o600))
		return dir
	}
	cache, unlock := rig.Cache(t, "pyautogui")
	defer unlock()
	prefix := filepath.Join(cache, "env")
	packages := filepath.Join(prefix, "lib", "python3.11", "site-packages")
	if _, err := os.Stat(filepath.Join(packages, "pyautogui")); err != nil {
		rig.Output(
			t,
			exec.Command("micromamba", "create", "-y", "-q", "--no-deps", "-p", prefix, "-c", "conda-forge",
				"pyautogui=0.9.54=py311*"),
		)
	}
	return packages
}

// worker is a Python process on a desktop. It takes one command at a time.
type worker struct {
	orders  *json.Encoder
	replies *json.Decoder
}

func startWorker(t testing.TB, d *rig.Desktop) *worker {
	script := filepath.Join(d.Home, "worker.py")
	rig.Check(t, os.WriteFile(script, workerSource, 0o600))
	cmd := d.Command(Python, script)
	cmd.Env = append(cmd.Env, "PYTHONPATH="+pyautogui(t), "XAUTHORITY="+os.DevNull)
	in, err := cmd.StdinPipe()
	rig.Check(t, err)
	out, err := cmd.StdoutPipe()
	rig.Check(t, err)
	d.StartCommand(cmd)
	return &worker{json.NewEncoder(in), json.NewDecoder(out)}
}

type outcome struct {
	Status  string `json:"status"`
	Message string `json:"message,omitempty"`
}

func (w *worker) exec(command string, nodes []backends.Node) (o outcome, err error) {
	if err := w.orders.Encode(struct {
		Command string
		Nodes   []backends.Node
	}{command, nodes}); err != nil {
		return o, err
	}
	err = w.replies.Decode(&o)
	return o, err
}
