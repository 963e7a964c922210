//go:build linux

package linux

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
)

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
