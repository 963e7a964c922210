package windows_test

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/test/rig"
)

func BenchmarkLists(b *testing.B) {
	f := start(b, backends.Tree)
	for _, list := range []string{"short", "long", "virtual grid"} {
		f.do("click: {role: tab, name: " + list + "}")
		b.Run(list+"/snapshot", func(b *testing.B) {
			for b.Loop() {
				// A reading that has only just ended would be used again.
				b.StopTimer()
				time.Sleep(10 * time.Millisecond)
				b.StartTimer()
				f.snapshot()
			}
		})
		table := f.node(backends.RoleTable, "")
		b.Run(list+"/column", func(b *testing.B) {
			for b.Loop() {
				_, err := f.Column(b.Context(), table.Ref, 1)
				rig.Check(b, err)
			}
		})
	}
}

func BenchmarkTyping48(b *testing.B) {
	f := start(b, backends.Pixels)
	for b.Loop() {
		f.send(backends.Chord{Mods: backends.Primary, Key: "a"}, backends.Text(strings.Repeat("x", 48)))
	}
}
