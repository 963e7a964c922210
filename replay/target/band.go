package target

import (
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// Band picks the text that shows which record a form is for: one target for each of k.Selectors that
// the screen shows. Form is any element of the form. Echoes are fields that only repeat what was
// typed, such as a search box, and so prove nothing.
func Band(s *Screen, form int, k Known, echoes []backends.Ref) bundles.Band {
	s = s.indexed()
	var band bundles.Band
	for _, name := range k.Selectors {
		one := describer{s, k}
		one.Selectors = []string{name}
		var best *bundles.Target
		least := 0
		for i := range s.Nodes {
			if s.Nodes[i].Is(backends.Hidden) || slices.Contains(echoes, s.Nodes[i].Ref) {
				continue
			}
			if t, rank := one.witness(i, form); t != nil && (best == nil || rank < least) {
				best, least = t, rank
			}
		}
		if best != nil {
			band = append(band, *best)
		}
	}
	return band
}

// witnesses are the roles that can say which record is open, most telling first. A selected row comes
// last, since the form may show another record than the list behind it.
var witnesses = []backends.Role{
	backends.RoleHeading, backends.RoleTextbox, backends.RoleCombobox, backends.RoleLabel,
	backends.RoleDialog, backends.RoleTab, backends.RoleWindow, backends.RoleRow,
}

// witness describes an element that shows the selector, and ranks it. Lower is better.
func (d describer) witness(i, form int) (*bundles.Target, int) {
	n := &d.Nodes[i]
	rank := slices.Index(witnesses, n.Role)
	if rank < 0 || d.Enclosing(i, backends.RoleStatus, backends.RoleCell, backends.RoleMenu) >= 0 {
		return nil, 0
	}
	if d.Root(i) != d.Root(form) {
		rank += len(witnesses)
	}
	if n.Role == backends.RoleRow {
		t, err := d.row(i)
		if err != nil || len(t.Params()) == 0 || !(matcher{d.Screen, d.Values}).selected(i) {
			return nil, 0
		}
		t.Selected = true
		if d.twinned(n.Parent) {
			t.Within, _ = d.home(i)
		}
		return t, rank
	}
	value, whole := d.selector(d.Text(i))
	if value == nil {
		return nil, 0
	}
	t := &bundles.Target{Role: n.Role, Showing: value, Selected: n.Role == backends.RoleTab}
	if IsControl(n.Role) && !whole {
		t.Showing = nil
		t.Mentioning = value
	}
	if holdsValue(n.Role) || n.Role == backends.RoleLabel && whole {
		t.Label = d.label(i)
	}
	if n.Role == backends.RoleLabel &&
		slices.ContainsFunc(d.Nodes, func(n backends.Node) bool { return n.Role == backends.RoleStatus }) {
		t.Outside = &bundles.Target{Role: backends.RoleStatus} // a status line may still name the last record
	}
	t.Within, _ = d.home(i)
	if !slices.Contains(Matches(d.Screen, t, d.Values), i) {
		return nil, 0
	}
	return t, rank
}

// FormBand says which form is on screen, for a save that follows no choice of record: by its heading,
// or else by the title of its tab, dialog or window.
func FormBand(s *Screen, form int, k Known) bundles.Band {
	d := describer{s, k}
	root := s.Root(form)
	for _, role := range []backends.Role{backends.RoleHeading, backends.RoleDialog, backends.RoleTab, backends.RoleWindow} {
		for i, end := root, s.End(root); i < end; i++ {
			n := &s.Nodes[i]
			if n.Role != role || n.Is(backends.Hidden) || role == backends.RoleTab && !n.Is(backends.Selected) {
				continue
			}
			t := bundles.Target{Role: role, Selected: role == backends.RoleTab}
			d.title(&t, n.Name)
			if t.Name != "" || t.Mentioning != nil {
				t.Within, _ = d.home(i)
				return bundles.Band{t}
			}
		}
	}
	return nil
}
