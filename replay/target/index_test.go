package target

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/backends"
)

func TestAnIndexChangesNoLabel(t *testing.T) {
	roles := rapid.SampledFrom([]backends.Role{
		backends.RoleLabel, backends.RoleLabel, backends.RoleTextbox, backends.RoleButton,
	})
	rapid.Check(t, func(t *rapid.T) {
		s := &Screen{Snapshot: &backends.Snapshot{Nodes: []backends.Node{{Role: backends.RoleWindow, Parent: -1}}}}
		for i := range rapid.IntRange(2, 40).Draw(t, "elements") {
			upTo := func(n int) int { return 2 * rapid.IntRange(0, n).Draw(t, "") }
			n := backends.Node{
				Role:   roles.Draw(t, "role"),
				Bounds: backends.Rect{X: upTo(20), Y: upTo(40) - 20, W: upTo(8), H: upTo(8)},
			}
			if n.Role == backends.RoleLabel {
				n.Name = fmt.Sprint("label ", i)
			}
			s.Nodes = append(s.Nodes, n)
		}
		quick := s.indexed()
		for i := range s.Nodes {
			want := s.Label(i)
			if got := quick.Label(i); got != want {
				t.Fatalf("element %d is labelled %q, want %q", i, got, want)
			}
		}
	})
}
