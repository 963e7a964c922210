package scale

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/reprise/reprise/test/rig"
)

// terminal is a command on a bare pseudo-terminal. Unlike tmux, it tells at once when output comes.
type terminal struct {
	*os.File
	b   *testing.B
	cmd *exec.Cmd
}

func (o *office) inTerminal(args ...string) *terminal {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	rig.Check(o.b, err)
	rig.Check(o.b, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	rig.Check(o.b, unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: 160, Row: 50}))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	rig.Check(o.b, err)
	theirs, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	rig.Check(o.b, err)
	defer theirs.Close()
	cmd := o.Command(args...)
	cmd.Env = append(cmd.Env, "TERM=xterm-256color", "COLORTERM=truecolor", "LC_ALL=C.UTF-8")
	cmd.Stdin = theirs
	cmd.Stdout = theirs
	cmd.Stderr = theirs
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	rig.Check(o.b, cmd.Start())
	return &terminal{os.NewFile(uintptr(fd), "terminal"), o.b, cmd}
}

// answer types some keys, and reads until a text comes.
func (t *terminal) answer(keys, text string) {
	_, err := t.WriteString(keys)
	rig.Check(t.b, err)
	rig.Check(t.b, t.SetReadDeadline(time.Now().Add(rig.Patience)))
	for seen, chunk := []byte{}, make([]byte, 1<<16); !bytes.Contains(seen, []byte(text)); {
		n, err := t.Read(chunk)
		seen = append(seen, chunk[:n]...)
		if err != nil {
			t.b.Fatalf("no %q in %q: %v", text, seen, err)
		}
	}
}

// hangUp ends the command, if it has not ended.
func (t *terminal) hangUp() {
	_ = t.cmd.Process.Kill()
	_ = t.cmd.Wait()
	_ = t.Close()
}
