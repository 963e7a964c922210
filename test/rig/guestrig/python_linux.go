package guestrig

import (
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/conda"
)

// Python is Debian's, which has the packages that the tests install.
const Python = "/usr/bin/python3"

//go:embed worker.py
var workerSource []byte

// pyautogui gives a folder to import it from, in the version that the guest has. Debian does not package it.
func pyautogui(t testing.TB) string {
	prefix, err := conda.Install("pyautogui", "--no-deps", "pyautogui=0.9.54=py311*")
	rig.Check(t, err)
	return filepath.Join(prefix, "lib", "python3.11", "site-packages")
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
