package target

import (
	"github.com/reprise/reprise/backends"
)

// Outline reduces a screen to its controls and the containers that tell them apart, with their labels
// spelt out and no record's data. Places count from the screen's corner. Sections are kept when
// wanted says so of their leading text, which might otherwise be anything. The second result gives,
// for each element kept, its position on the screen.
func Outline(s *Screen, k Known, wanted func(text string) bool) (backends.Snapshot, []int) {
	k.public = k.publicValues()
	d, corner := describer{s.indexed(), k}, s.Bounds()
	shift := func(r backends.Rect) backends.Rect {
		r.X = r.X - corner.X
		r.Y = r.Y - corner.Y
		return r
	}
	var outline backends.Snapshot
	ids := map[backends.WindowID]backends.WindowID{}
	for i, w := range s.Windows {
		ids[w.ID] = backends.WindowID(i + 1)
		outline.Windows = append(outline.Windows, backends.Window{ID: ids[w.ID], Kind: w.Kind, Bounds: shift(w.Bounds)})
	}
	var kept []int
	nearest := make([]int, len(s.Nodes)) // each element's own position in the outline, or its nearest kept ancestor's
	for i, n := range s.Nodes {
		nearest[i] = -1
		if n.Parent >= 0 {
			nearest[i] = nearest[n.Parent]
		}
		bare, ok := d.bare(i, wanted)
		if !ok {
			continue
		}
		bare.Parent = nearest[i]
		bare.Window = ids[n.Window]
		bare.Bounds = shift(n.Bounds)
		nearest[i] = len(kept)
		outline.Nodes = append(outline.Nodes, bare)
		kept = append(kept, i)
	}
	return outline, kept
}

// bare is an element without anything that may belong to a record.
func (d describer) bare(i int, wanted func(string) bool) (backends.Node, bool) {
	n := &d.Nodes[i]
	const lasting = backends.Editable | backends.Multiline | backends.Secret | backends.Expandable | backends.Modal | backends.Required | backends.Offscreen
	bare := backends.Node{Role: n.Role, State: n.State & lasting, Index: n.Index}
	table := d.Enclosing(i, backends.RoleTable)
	switch {
	case n.Is(backends.Hidden) || n.Role == backends.RoleOption || n.Role == backends.RoleSlider:
		return bare, false
	case table >= 0 && n.Role != backends.RoleHeader:
		bare.Name = n.Name
		return bare, d.Navigation(table) && (n.Role == backends.RoleRow || n.Role == backends.RoleCell)
	case n.Role == backends.RoleLabel || n.Role == backends.RoleHeading || n.Role == backends.RoleImage || n.Role == backends.RoleScroll:
		return bare, n.Parent < 0
	}
	t, err := d.own(i)
	if err != nil {
		return bare, false
	}
	bare.Name = t.Name
	bare.Label = t.Label
	bare.ID = t.ID
	if t.Mentioning != nil {
		bare.Name = t.Mentioning.Text
	}
	if _, whole := d.Stable(d.Screen, n.Name); !whole && IsControl(n.Role) && !wanted(bare.Name) {
		bare.Name = "" // A link or a recent file may be named after a record.
	}
	if n.Role != backends.RoleGroup {
		return bare, true
	}
	if !wanted(bare.Label) {
		bare.Label = ""
	}
	return bare, n.Parent < 0 || bare.Name+bare.Label != ""
}
