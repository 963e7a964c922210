//go:build linux

package linux_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/test/rig"
)

const rows = 500

func names(n int) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = fmt.Sprint("Name ", i)
	}
	return texts
}

func list(f *form) {
	table := f.table()
	want := names(rows)
	before := f.serial()
	if got := f.column(table.Ref); table.Rows != rows || !slices.Equal(got, want) {
		f.t.Fatalf("the table has %d rows, and its column is %q", table.Rows, got)
	}
	if steps := f.serial() - before; steps > rows/10 {
		f.t.Errorf("reading the column raised the serial by %d", steps)
	}
	codes, err := f.Column(f.ctx, table.Ref, 0)
	if err != nil || len(codes) != rows || codes[0] != "Code 0" || codes[rows-1] != "Code 499" {
		f.t.Fatalf("the first column is %q (%v)", codes, err)
	}
	if _, err := f.Column(f.ctx, table.Ref, 2); err == nil || f.Reveal(f.ctx, table.Ref, rows) == nil {
		f.t.Error("a column or a row beyond the last is accepted")
	}
	var last backends.Node
	for _, index := range []int{rows - 1, rows / 2, 0} {
		rig.Check(f.t, f.Reveal(f.ctx, table.Ref, index))
		if last.Ref != "" {
			if n, err := f.Read(f.ctx, last.Ref); err == nil && !n.Is(backends.Offscreen) {
				f.t.Errorf("a row that has been scrolled away reads as %+v", n)
			}
		}
		cell := f.find(backends.RoleCell, want[index])
		last = f.snapshot().Nodes[cell.Parent]
		if last.Role != backends.RoleRow || last.Index != index || cell.Index != 1 {
			f.t.Fatalf("%+v is in %+v", cell, last)
		}
		f.agrees(last)
		f.agrees(cell)
		f.send(backends.Click{At: cell.Bounds.Center()})
		f.hear(fmt.Sprint("List=", index))
		f.holds(last, "be selected", func(n backends.Node) bool { return n.Is(backends.Selected) })
	}
	f.send(backends.Click{At: f.at(backends.RoleCell, "Code 1"), Double: true})
	f.hear("opened=1")
	f.send(backends.Scroll{At: table.Bounds.Center(), DY: 10})
	f.gone(backends.RoleCell, "Name 0")
	rig.Check(f.t, f.Reveal(f.ctx, table.Ref, 0))
}

// changingList checks that nothing remembered of a column outlives a change, in view or out of it.
func changingList(f *form) {
	table := f.table()
	want := names(rows)
	for _, change := range []struct {
		button string
		apply  func()
	}{
		{"Edit", func() {
			want[1] = "Edited"
			want[rows-1] = "Edited"
		}},
		{"Reverse", func() { slices.Reverse(want) }},
		{"Remove", func() { want = want[1:] }},
	} {
		before := f.serial()
		f.click(backends.RoleButton, change.button)
		f.hear("pressed=" + change.button)
		change.apply()
		if got := f.column(table.Ref); !slices.Equal(got, want) || f.serial() <= before {
			f.t.Fatalf("after %s the column has %d texts: %q ... %q", change.button, len(got), got[:3],
				got[len(got)-3:])
		}
		for _, n := range f.snapshot().Nodes {
			if n.Role == backends.RoleCell && n.Index == 1 && !slices.Contains(want[:20], n.Name) {
				f.t.Errorf("after %s the cell %q is in view", change.button, n.Name)
			}
		}
	}
}

func reading(f *form) {
	f.click(backends.RoleTextbox, "Name") // its caret blinks
	table := f.table()
	var steps []uint64
	// A late step of an animation can spoil one try. Reading that counts as change spoils them all.
	for range 4 {
		before := f.rest()
		f.column(table.Ref)
		_, err := f.Snapshot(f.ctx, backends.Everything)
		rig.Check(f.t, err)
		f.agrees(f.table())
		steps = append(steps, f.serial()-before)
		if slices.Contains(steps, 0) {
			return
		}
	}
	f.t.Errorf("each try at reading raised the serial, by %d", steps)
}

func TestASnapshotOfALongListHoldsOnlyTheRowsInView(t *testing.T) {
	t.Parallel()
	f := open(t, "--rows", "10000")
	table := f.table()
	rig.Check(t, f.Reveal(f.ctx, table.Ref, 9_000))
	f.find(backends.RoleCell, "Name 9000")
	n := len(f.snapshot().Nodes)
	if n > 200 || table.Rows != 10_000 || !slices.Equal(f.column(table.Ref), names(10_000)) {
		t.Errorf("a snapshot has %d elements, and the table %d rows or a wrong column", n, table.Rows)
	}
}
