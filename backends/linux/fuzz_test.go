//go:build linux

package linux

import (
	"testing"

	"github.com/reprise/reprise/backends"
)

// FuzzRefs reads the handles in stored screens.
func FuzzRefs(f *testing.F) {
	f.Add("row@:1.7/org/a11y/atspi/accessible/12")

	f.Fuzz(func(t *testing.T, text string) {
		if o, role, ok := parseRef(backends.Ref(text)); ok {
			if again, _, _ := parseRef(refOf(o, role)); again != o {
				t.Fatalf("%q reads as %v, and that as %v", text, o, again)
			}
		}

	})
}
