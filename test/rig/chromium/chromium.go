package chromium

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/test/rig"
)

// Program gives a command that starts the browser with further flags, for REPRISE_BROWSER or browser.Options.
func Program(t testing.TB, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "chromium")
	script := fmt.Sprintf(
		"#!/bin/sh\nexec chromium --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost' --no-proxy-server --disable-gpu %s \"$@\"\n",
		strings.Join(flags, " "),
	)
	rig.Check(t, os.WriteFile(path, []byte(script), 0o700))
	return path
}

// Start starts a browser as its user would for Reprise to attach to, and gives its debugging address.
// On a nil desktop it is headless. On any other, a URL among the flags is the page that it opens.
func Start(t testing.TB, d *rig.Desktop, flags ...string) (address string, quit func()) {
	t.Helper()
	profile, err := os.MkdirTemp("", "chromium")
	rig.Check(t, err)
	flags = append(flags, "--remote-debugging-port=0", "--user-data-dir="+profile, "--no-first-run", "--test-type",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-smooth-scrolling",
		"--password-store=basic")
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	cmd := exec.Command(Program(t), append(flags, "--headless", "--no-startup-window")...)
	if d != nil {
		cmd = d.Command(cmd.Path, flags...)
	}
	process, err := desktop.Spawn(cmd)
	rig.Check(t, err)
	t.Cleanup(func() {
		process.Stop()
		rig.Eventually(t, "the browser's profile to go", func() bool { return os.RemoveAll(profile) == nil })
	})
	line, err := process.AwaitLine(rig.Context(t), "DevTools listening on")
	rig.Check(t, err)
	_, socket, _ := strings.Cut(line, "ws://")
	host, _, _ := strings.Cut(socket, "/")
	return "http://" + host, process.Stop
}
