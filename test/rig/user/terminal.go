//go:build linux

package user

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise/reprise/test/rig"
)

// Terminal is a real terminal, a tmux server of its own, with one command in it.
type Terminal struct {
	t      testing.TB
	socket string
}

// Terminal runs the reprise binary in a terminal of a size. When it ends, the terminal shows "exit" and its code.
func (u *User) Terminal(width, height int, args ...string) *Terminal {
	u.t.Helper()
	dir, err := os.MkdirTemp("", "tmux") // A test's own folder can be too long for a socket's name.
	rig.Check(u.t, err)
	term := &Terminal{u.t, filepath.Join(dir, "socket")}
	cmd := u.Command(args...)
	start := term.command(
		append([]string{"new-session", "-d", "-x", strconv.Itoa(width), "-y", strconv.Itoa(height), "-c", u.Dir,
			"sh", "-c", `"$@"; echo "exit $?"; exec cat`, "sh"}, cmd.Args...)...)
	start.Env = append(cmd.Env, "TMUX=", "LC_ALL=C.UTF-8")
	rig.Check(u.t, start.Run())
	u.t.Cleanup(func() {
		if u.t.Failed() {
			u.t.Logf("the terminal:\n%s", term.Screen())
		}
		_ = term.command("kill-server").Run()
		_ = os.RemoveAll(dir)
	})
	return term
}

func (term *Terminal) command(args ...string) *exec.Cmd {
	return exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", term.socket}, args...)...)
}

// Screen is the text that shows.
func (term *Terminal) Screen() string {
	out, _ := term.command("capture-pane", "-p").Output()
	return string(out)
}

// Await waits until all of some texts show at once.
func (term *Terminal) Await(texts ...string) *Terminal {
	term.t.Helper()
	rig.Eventually(term.t, strings.Join(texts, " and "), func() bool {
		screen := term.Screen()
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				return false
			}
		}
		return true
	})
	return term
}

// Press sends keys by tmux's names for them, such as Enter. Any other word is typed.
func (term *Terminal) Press(keys ...string) *Terminal {
	term.t.Helper()
	rig.Check(term.t, term.command(append([]string{"send-keys", "--"}, keys...)...).Run())
	return term
}
