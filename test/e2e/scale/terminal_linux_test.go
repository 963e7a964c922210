package scale

import (
	"bytes"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/reprise/reprise/test/rig"
)

// terminal is a command on a bare pseudo-terminal. Unlike tmux, it tells at once when output comes.
type terminal struct {
	*os.File
	b   *testing.B
	cmd *exec.Cmd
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
