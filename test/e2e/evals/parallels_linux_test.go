package evals

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/guestrig"
	"github.com/reprise/reprise/test/rig/user"
)

// mac is a user with a stand-in prlctl, whose machine is the test desktop with stand-ins for Windows' programs.
type mac struct {
	*user.User
	t *testing.T
}

func newMac(t *testing.T, status string) *mac {
	m := &mac{user.New(t, rig.NewDesktop(t)), t}
	bin := t.TempDir()
	for name, script := range map[string]string{
		"prlctl":         "prlctl.py",
		"cmd.exe":        "windows.py",
		"powershell.exe": "windows.py",
		"notepad.exe":    "windows.py",
		"calc.exe":       "windows.py",
	} {
		path, err := filepath.Abs(filepath.Join("testdata", script))
		rig.Check(t, errors.Join(err, os.Symlink(path, filepath.Join(bin, name))))
	}
	m.Env = []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "PRLCTL_DIR=" + m.Dir, "REPRISE_PARALLELS=1"}
	m.Write("status", status)
	m.Write("calls", "")
	m.Write("reprise.exe", "#!/bin/sh\nexec '"+rig.Reprise(t)+"' \"$@\"\n")
	t.Cleanup(func() { // A machine that was not reverted still runs the server that this test started.
		data, _ := os.ReadFile(filepath.Join(m.Dir, "pid"))
		if pid, err := strconv.Atoi(string(data)); err == nil {
			_ = syscall.Kill(-pid, syscall.SIGKILL)
		}
	})
	return m
}

func local(flags ...string) []string {
	return slices.Concat(
		[]string{
			"eval",
			"waa",
			"--live",
			"--json",
			"--env",
			"parallels",
			"--vm",
			"Windows 11",
			"--guest-binary",
			"reprise.exe",
			"--settle=500ms",
		},
		flags,
	)
}

const (
	snapshot = `snapshot VM -n reprise-\S+\n`
	install  = "exec VM powershell.exe\n"
	revert   = "snapshot-switch VM -i OURS\nreverted\n"
	tidy     = "snapshot-delete VM -i OURS\n"
)

// wantCalls matches every call to prlctl but those that only ask.
func (m *mac) wantCalls(pattern string) {
	m.t.Helper()
	calls := regexp.MustCompile(`(?m)^(list --all|exec VM cmd.exe).*\n`).ReplaceAllString(m.Read("calls"), "")
	if !regexp.MustCompile(`^` + pattern + `$`).MatchString(calls) {
		m.t.Errorf("prlctl was called with:\n%s\nwant:\n%s", calls, pattern)
	}
	m.Write("calls", "")
}

func TestParallelsIsRevertedAfterEachBuiltInTask(t *testing.T) {
	t.Parallel()
	m := newMac(t, "stopped")
	r := results(t, 0, m.Reprise(local()...))
	if s := r.Modes[0]; s.Succeeded != 2 || s.ByStructure != 5 {
		t.Errorf("%s", text(t, r))
	}
	m.wantCalls("start VM\n" + snapshot + install + revert + "resume VM\n" + install + revert + tidy)

	m.Env = append(m.Env, "REPRISE_PARALLELS=")
	if out := m.Reprise(
		local()...); out.Code != 2 || !strings.Contains(out.Stderr, "REPRISE_PARALLELS=1") ||
		m.Read("calls") != "" {
		t.Errorf("without the variable: exit %d: %s%s", out.Code, out.Stderr, m.Read("calls"))
	}
}

func TestParallelsIsRevertedAfterAFailureAndAFailedRevertEndsTheRun(t *testing.T) {
	t.Parallel()
	m := newMac(t, "running")
	m.Env = append(m.Env, guestrig.NewModel(t, func(c guestrig.Call) guestrig.Reply {
		if c.Number == 1 {
			return guestrig.Act(`{"action": "type", "text": "Wrong"}`)
		}
		if c.Number == 2 {
			return guestrig.Act(`{"action": "key", "text": "ctrl+s"}`)
		}
		return guestrig.Act(`{"action": "done", "text": "ctrl+s"}`)
	}).Env()...)
	m.Write("fail-snapshot-switch", "")
	r := results(t, 3, m.Reprise(local("--mode", "agent")...))
	if a := r.Attempts[0]; len(r.Attempts) != 1 || a.Score == nil || a.Success ||
		!strings.Contains(r.Ended, "snapshot is kept") ||
		m.Read(`C:\Users\Public\reprise-notepad.txt`) != "Wrong" {
		t.Errorf("%s", text(t, r))
	}
	m.wantCalls(snapshot + install + "snapshot-switch VM -i OURS\n")

	rig.Check(t, os.Rename(filepath.Join(m.Dir, "fail-snapshot-switch"), filepath.Join(m.Dir, "fail-powershell.exe")))
	results(t, 3, m.Reprise(local()...))
	m.wantCalls(snapshot + install + revert + tidy)
}

func TestParallelsIsRevertedAfterCtrlC(t *testing.T) {
	t.Parallel()
	m := newMac(t, "running")
	model := guestrig.NewModel(t, func(c guestrig.Call) guestrig.Reply { <-c.Gone; return runaway(c) })
	m.Env = append(m.Env, model.Env()...)
	// A terminal sends it to the whole process group.
	interrupt := func(when func() bool, flags ...string) {
		run := m.StartCommand(m.Command(local(flags...)...))
		rig.Eventually(t, "the moment", when)
		rig.Check(t, syscall.Kill(-run.PID(), syscall.SIGINT))
		_ = os.Remove(filepath.Join(m.Dir, "hold-snapshot-switch"))
		if run.ExitCode() != 3 || !strings.Contains(run.Output(), "interrupted") {
			t.Errorf("exit %d: %s", run.ExitCode(), run.Output())
		}
	}
	interrupt(func() bool { return model.Calls() == 1 }, "--mode", "agent")
	m.wantCalls(snapshot + install + revert + tidy)

	m.Write("hold-snapshot-switch", "")
	interrupt(func() bool { return strings.Contains(m.Read("calls"), "snapshot-switch") })
	m.wantCalls("resume VM\n" + snapshot + install + revert + tidy)
}
