package repair

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
)

// Challenge runs a fixed step on altered copies of its screen. On those that only look different it
// must find its element. On the others it must refuse, or else the flow's save must.
func Challenge(flow *bundles.Flow, step *bundles.Step, view View, values bundles.Values) []Check {
	probe := step.Aimed(handle(step.Target()))
	var band bundles.Band
	if saves := flow.Saves(); len(saves) > 0 {
		band = flow.Steps[saves[0].First].Identity
	}
	var checks []Check
	try := func(name string, alter func(*backends.Snapshot, int), passes func(s *target.Screen, found int, err error) bool) {
		s := &target.Screen{
			Snapshot: &backends.Snapshot{
				Windows: slices.Clone(view.Screen.Windows),
				Nodes:   slices.Clone(view.Screen.Nodes),
			},
		}
		alter(s.Snapshot, view.Node)
		found, err := replay.Ready(s, &probe, values)
		checks = append(checks, Check{name, passes(s, found, err)})
	}
	resolves := func(_ *target.Screen, found int, err error) bool { return err == nil && found == view.Node }
	refuses := func(_ *target.Screen, _ int, err error) bool { return err != nil }
	stopsTheSave := func(s *target.Screen, _ int, err error) bool {
		return err != nil || replay.Identified(s, band, values) != nil
	}

	try("found on a shifted screen", placing(func(r backends.Rect) backends.Rect {
		r.X = r.X - 1937
		r.Y = r.Y + 211
		return r
	}), resolves)
	try("found on a scaled screen", placing(func(r backends.Rect) backends.Rect {
		return backends.Rect{X: r.X * 2, Y: r.Y * 2, W: r.W * 2, H: r.H * 2}
	}), resolves)
	try("found under another theme", retheme, resolves)
	try("refused when the target is there twice", duplicate, refuses)
	try(
		"refused when the target is missing",
		func(s *backends.Snapshot, i int) { s.Nodes[i].State |= backends.Hidden },
		refuses,
	)
	try("refused under a covering dialog", cover, refuses)
	if selecting := bundles.Selecting(flow.Steps); len(selecting) > 0 && len(band.Params()) > 0 {
		try("refused on another record", otherRecord(selecting, values), stopsTheSave)
	}
	switch {
	case len(step.Identity) > 0:
		try("refused when the band is unreadable", blur(step), refuses)
	case len(band) > 0:
		try("refused when the band is unreadable", blur(step), stopsTheSave)
	}
	return checks
}

func placing(move func(backends.Rect) backends.Rect) func(*backends.Snapshot, int) {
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
	s.Windows = append(s.Windows, w)
	s.Nodes = append(
		s.Nodes,
		backends.Node{Parent: -1, Window: w.ID, Role: backends.RoleDialog, State: backends.Modal, Bounds: w.Bounds},
	)
}

// otherRecord shows the nearest look-alike of the run's record: the same values with one more character.
func otherRecord(selecting []string, values bundles.Values) func(*backends.Snapshot, int) {
	return func(s *backends.Snapshot, _ int) {
		for _, name := range selecting {
			value := values.Text(bundles.Value{Param: name})
			for i := range s.Nodes {
				n := &s.Nodes[i]
				n.Name, n.Value = strings.ReplaceAll(
					n.Name,
					value,
					value+"0",
				), strings.ReplaceAll(
					n.Value,
					value,
					value+"0",
				)
			}
		}
	}
}

// blur takes away all text but that by which the step finds its element, and its dialog.
func blur(step *bundles.Step) func(*backends.Snapshot, int) {
	return func(s *backends.Snapshot, own int) {
		for i := range s.Nodes {
			if n := &s.Nodes[i]; i != own && (step.If == nil || n.Role != backends.RoleDialog) {
				n.Name = ""
				n.Value = ""
			}
		}
	}
}
