package vnc_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/vnc"
	"github.com/reprise/reprise/test/rig"
)

// tracedKey is a line of QEMU's trace, for a key that it gives the machine's keyboard.
var tracedKey = regexp.MustCompile(`key qcode (\w+), down (\d)`)

// usKeys has what some keys of a US keyboard type, without Shift and with it.
var usKeys = map[string]string{"2": "2@", "4": "4$", "minus": "-_", "semicolon": ";:", "dot": ".>", "spc": "  "}

// typedOnUSKeyboard spells the keys of a trace.
func typedOnUSKeyboard(trace string) string {
	var text strings.Builder
	shift := 0
	for _, event := range tracedKey.FindAllStringSubmatch(trace, -1) {
		key, down := event[1], event[2] == "1"
		switch {
		case key == "shift" && down:
			shift = 1
		case key == "shift":
			shift = 0
		case !down:
		case usKeys[key] != "":
			text.WriteByte(usKeys[key][shift])
		case len(key) == 1:
			text.WriteByte((key + strings.ToUpper(key))[shift])
		default:
			text.WriteString("<" + key + ">")
		}
	}
	return text.String()
}

func TestTextArrivesWholeAndShiftedOnQEMUsConsole(t *testing.T) {
	const firstDisplayPort = 5900
	free, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	port := free.Addr().(*net.TCPAddr).Port
	rig.Check(t, free.Close())
	trace := filepath.Join(t.TempDir(), "trace")
	machine := exec.CommandContext(t.Context(), "qemu-system-i386", "-nodefaults", "-vga", "std", "-m", "16",
		"-vnc", fmt.Sprint("127.0.0.1:", port-firstDisplayPort), "-trace", "input_event_key_qcode", "-D", trace)
	rig.Check(t, machine.Start())
	t.Cleanup(func() { _ = machine.Wait() }) // The test's end has killed it.

	var b *vnc.Backend
	rig.Eventually(t, "QEMU to listen", func() bool {
		b, err = vnc.Open(rig.Context(t), vnc.Options{URL: fmt.Sprint("vnc://127.0.0.1:", port)})
		return err == nil
	})
	defer b.Close()
	want := strings.Repeat("aB@x_y: $2.-", 18) // More events than its queue holds.
	rig.Check(t, b.Send(rig.Context(t), backends.Text(want)))
	var got string
	rig.Eventually(t, "the last key", func() bool {
		written, _ := os.ReadFile(trace) // It is made with the first line.
		got = typedOnUSKeyboard(string(written))
		return len(got) >= len(want)
	})
	if got != want {
		t.Errorf("the machine got %q", got)
	}
}
