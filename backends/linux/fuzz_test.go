//go:build linux

package linux

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
)

// FuzzMessage reads whatever an application might answer. Each read stays within it, or says that it fell short.
func FuzzMessage(f *testing.F) {
	f.Add([]byte("l\x02\x00\x01\x0b\x00\x00\x00\x01\x00\x00\x00\x08\x00\x00\x00\x05\x01u\x00\x09\x00\x00\x00\x01s\x00\x00\x02\x00\x00\x00OK\x00\x00" +
		"\x0e\x00\x00\x00\x01\x00\x00\x00a\x00\x00\x00\x01\x00\x00\x00/\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		m := &message{data: data, order: binary.LittleEndian}
		m.header()
		if text, objects := m.textVariant(), m.objects(); !m.short && (m.at > len(data) || len(text)+8*len(objects) > len(data)) {
			t.Fatalf("%d bytes read as %q and %v", len(data), text, objects)
		}
	})
}

// FuzzAddresses reads the handles in stored screens, and the addresses that a desktop and an application give.
func FuzzAddresses(f *testing.F) {
	f.Add("row@:1.7/org/a11y/atspi/accessible/12")
	f.Add("tcp:host=x;unix:guid=1,path=/run/a%20b")
	f.Fuzz(func(t *testing.T, text string) {
		if o, role, ok := parseRef(backends.Ref(text)); ok {
			if again, _, _ := parseRef(o.ref(role)); again != o {
				t.Fatalf("%q reads as %v, and that as %v", text, o, again)
			}
		}
		if path, err := socketPath(text); err == nil && !strings.Contains(text, "unix:") {
			t.Fatalf("%q is taken for the local socket %q", text, path)
		}
	})
}
