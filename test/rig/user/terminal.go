//go:build linux

package user

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/reprise/reprise/test/rig"
)

// Terminal is a real terminal, a tmux server of its own, with one command in it.
type Terminal struct {
	t      testing.TB
	socket string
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
