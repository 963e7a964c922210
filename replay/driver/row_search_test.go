package driver

import (
	"strings"
	"testing"
)

func TestWhichWayASortedListIsScrolled(t *testing.T) {
	for _, c := range []struct {
		text, cells string
		want        int
	}{
		{"x", "b c d", 1},
		{"a", "b c d", -1},
		{"a", "d c b", 1},
		{"c", "b c d", 0},
		{"cc", "b c d", 0},      // It would be in view.
		{"x", "b f c d", 0},     // The list is not sorted.
		{"x", "b c a e f g", 1}, // One row in six is misread.
		{"x", "b", 0},
	} {
		if got := directionOf(c.text, strings.Fields(c.cells)); got != c.want {
			t.Errorf("%q in %q: got %d, want %d", c.text, c.cells, got, c.want)
		}
	}
}
