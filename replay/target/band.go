package target

import (
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// Band picks the text that shows which record a form is for: one target for each of k.Selectors that
// the screen shows. Form is any element of the form. Echoes are the fields that only repeat what was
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
			if t, rank := one.identifying(i, form); t != nil && (best == nil || rank < least) {
				best, least = t, rank
			}
		}
		if best != nil {
			band = append(band, *best)
		}
	}
	return band
}

// formTitleRoles are the roles that can say which form is open, most telling first.
var formTitleRoles = []backends.Role{backends.RoleHeading, backends.RoleDialog, backends.RoleTab, backends.RoleWindow}

// FormBand says which form is on screen, for a save that follows no choice of record: by its heading,
// or else by the title of its tab, dialog or window.
func FormBand(s *Screen, form int, k Known) bundles.Band {
	d := describer{s, k}
	root := s.Root(form)
	for _, role := range formTitleRoles {
		for i, end := root, s.End(root); i < end; i++ {
			n := &s.Nodes[i]
			if n.Role != role || n.Is(backends.Hidden) || role == backends.RoleTab && !n.Is(backends.Selected) {
				continue
			}
			t := bundles.Target{Role: role, Selected: role == backends.RoleTab}
			d.title(&t, n.Name)
			if t.Name != "" || t.Mentioning != nil {
				t.Within, _ = d.surroundings(i)
				return bundles.Band{t}
			}
		}
	}
	return nil
}
