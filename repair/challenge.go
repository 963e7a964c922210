package repair

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
)

// alteration changes a copy of a screen, on which a step acts on the element i.
type alteration func(s *backends.Snapshot, i int)

// challenge runs a fixed step on altered copies of its screen. On those that only look different it
// must find its element. On the others it must refuse, or else the flow's save must.
func challenge(flow *bundles.Flow, step *bundles.Step, view View, values bundles.Values) []Check {
	aimed := step.Aimed(landmark(step.Target()))
	_, band, _ := saveOf(flow)
	altered := func(alter alteration) *target.Screen {
		snapshot := &backends.Snapshot{
			Windows: slices.Clone(view.Screen.Windows),
			Nodes:   slices.Clone(view.Screen.Nodes),
		}
		alter(snapshot, view.Node)
		return &target.Screen{Snapshot: snapshot}
	}
	found := func(alter alteration) bool {
		i, err := driver.Ready(altered(alter), &aimed, values)
		return err == nil && i == view.Node
	}
	refused := func(alter alteration) bool {
		_, err := driver.Ready(altered(alter), &aimed, values)
		return err != nil
	}
	neverSaved := func(alter alteration) bool {
		return refused(alter) || driver.Identified(altered(alter), band, values) != nil
	}

	checks := []Check{
		{"found on a shifted screen", found(placing(shift))},
		{"found on a scaled screen", found(placing(scale))},
		{"found under another theme", found(retheme)},
		{"refused when the target is there twice", refused(duplicate)},
		{"refused when the target is missing", refused(hide)},
		{"refused under a covering dialog", refused(cover)},
	}
	if selecting := bundles.Selecting(flow.Steps); len(selecting) > 0 && len(band.Params()) > 0 {
		checks = append(checks, Check{"refused on another record", neverSaved(otherRecord(selecting, values))})
	}
	const unreadable = "refused when the band is unreadable"
	switch {
	case len(step.Identity) > 0:
		checks = append(checks, Check{unreadable, refused(blur(step))})
	case len(band) > 0:
		checks = append(checks, Check{unreadable, neverSaved(blur(step))})
	}
	return checks
}

// shift moves a box as onto a monitor to the left, where coordinates are negative, by no round amount.
func shift(r backends.Rect) backends.Rect {
	const leftward, downward = 1937, 211
	r.X -= leftward
	r.Y += downward
	return r
}

func scale(r backends.Rect) backends.Rect {
	return backends.Rect{X: r.X * 2, Y: r.Y * 2, W: r.W * 2, H: r.H * 2}
}

func hide(s *backends.Snapshot, i int) { s.Nodes[i].State |= backends.Hidden }

func placing(move func(backends.Rect) backends.Rect) alteration {
	return func(s *backends.Snapshot, _ int) {
		for i := range s.Windows {
			s.Windows[i].Bounds = move(s.Windows[i].Bounds)
		}
		for i := range s.Nodes {
			s.Nodes[i].Bounds = move(s.Nodes[i].Bounds)
		}
	}
}

// retheme does to a tree what themes do: other handles, and buttons in capitals.
func retheme(s *backends.Snapshot, _ int) {
	for i := range s.Nodes {
		n := &s.Nodes[i]
		n.Ref += "'"
		if n.Role == backends.RoleButton && target.Fold(strings.ToUpper(n.Name)) == target.Fold(n.Name) {
			n.Name = strings.ToUpper(n.Name)
		}
	}
}

// duplicate puts a copy of an element, with all that it holds, just after it.
func duplicate(s *backends.Snapshot, i int) {
	end := s.End(i)
	twin := slices.Clone(s.Nodes[i:end])
	size := end - i
	twin[0].Label = (&target.Screen{Snapshot: s}).Label(i)
	s.Nodes[i].Label = twin[0].Label
	for j := 1; j < size; j++ {
		twin[j].Parent += size
	}
	for j := end; j < len(s.Nodes); j++ {
		if s.Nodes[j].Parent >= end {
			s.Nodes[j].Parent += size
		}
	}
	s.Nodes = slices.Insert(s.Nodes, end, twin...)
}

func cover(s *backends.Snapshot, i int) {
	w := backends.Window{ID: ^backends.WindowID(0), Kind: backends.DialogWindow, Bounds: s.Nodes[i].Bounds}
	dialog := backends.Node{
		Parent: -1,
		Window: w.ID,
		Role:   backends.RoleDialog,
		State:  backends.Modal,
		Bounds: w.Bounds,
	}
	s.Windows = append(s.Windows, w)
	s.Nodes = append(s.Nodes, dialog)
}

// otherRecord shows the nearest look-alike of the run's record: the same values with one more character.
func otherRecord(selecting []string, values bundles.Values) alteration {
	return func(s *backends.Snapshot, _ int) {
		for _, name := range selecting {
			value := values.Text(bundles.Value{Param: name})
			for i := range s.Nodes {
				n := &s.Nodes[i]
				n.Name = strings.ReplaceAll(n.Name, value, value+"0")
				n.Value = strings.ReplaceAll(n.Value, value, value+"0")
			}
		}
	}
}

// blur takes away all text but that by which the step finds its element, and its dialog.
func blur(step *bundles.Step) alteration {
	return func(s *backends.Snapshot, own int) {
		for i := range s.Nodes {
			if n := &s.Nodes[i]; i != own && (step.If == nil || n.Role != backends.RoleDialog) {
				n.Name = ""
				n.Value = ""
			}
		}
	}
}
