package target

import (
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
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
			if s.Nodes[i].Is(backends.Hidden) || isEcho(s, i, echoes) {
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

// isEcho reports whether an element is one of some fields, or the drop-down list around one.
func isEcho(s *Screen, i int, echoes []backends.Ref) bool {
	end := i + 1
	if s.Nodes[i].Role == backends.RoleCombobox {
		end = s.End(i)
	}
	return slices.ContainsFunc(s.Nodes[i:end], func(n backends.Node) bool { return slices.Contains(echoes, n.Ref) })
}

// maxTitleWords is the longest label that is taken for a form's title. A longer one is a message.
const maxTitleWords = 5

// formTitleRoles are the roles that can say which form is open, most telling first.
var formTitleRoles = []backends.Role{
	backends.RoleHeading, backends.RoleDialog, backends.RoleTab, backends.RoleWindow,
	backends.RoleGroup, backends.RoleLabel,
}

// FormBand says which form is on screen, for a save that follows no choice of record: by its heading, or else by
// the title of its dialog, tab, window or section. Form is its first field, or any element of it. Elsewhere are
// screens without that form, and what they all show is a banner. The result may be nil.
func FormBand(s *Screen, form int, k Known, elsewhere ...*Screen) bundles.Band {
	d := describer{s.indexed(), k}
	for _, role := range formTitleRoles {
		for _, i := range titles(s, form, role) {
			t := bundles.Target{Role: role, Selected: role == backends.RoleTab}
			d.title(&t, s.Nodes[i].Name)
			partial := t.Name == "" && (t.Mentioning == nil || role == backends.RoleGroup || role == backends.RoleLabel)
			if partial || Dated(&t) {
				continue
			}
			t.Within, _ = d.surroundings(i)
			lacks := func(other *Screen) bool { return len(Matches(other, &t, k.Values)) == 0 }
			if len(elsewhere) == 0 || slices.ContainsFunc(elsewhere, lacks) {
				return bundles.Band{t}
			}
		}
	}
	return nil
}

// titles lists the elements of a role that may be a form's title. Of headings, the nearest before the form comes first.
func titles(s *Screen, form int, role backends.Role) []int {
	var before, after []int
	root := s.Root(form)
	for i, end := root, s.End(root); i < end; i++ {
		switch {
		case s.Nodes[i].Role != role || !mayBeTitle(s, i):
		case i < form && role == backends.RoleHeading:
			before = slices.Insert(before, 0, i)
		default:
			after = append(after, i)
		}
	}
	return append(before, after...)
}

func mayBeTitle(s *Screen, i int) bool {
	n := &s.Nodes[i]
	if n.Name == "" || n.Is(backends.Hidden) {
		return false
	}
	switch n.Role {
	case backends.RoleHeading:
		return !isLogo(s, i)
	case backends.RoleTab:
		return n.Is(backends.Selected)
	case backends.RoleGroup, backends.RoleLabel:
		aside := s.Enclosing(i, backends.RoleStatus, backends.RoleTable, backends.RoleToolbar) >= 0
		return !aside && len(Words(n.Name)) <= maxTitleWords
	}
	return true
}

// isLogo reports whether a heading is wholly a link, which leads away from the form and so does not name it.
func isLogo(s *Screen, heading int) bool {
	for c := range s.Children(heading) {
		if s.Nodes[c].Role == backends.RoleLink && s.Nodes[c].Name == s.Nodes[heading].Name {
			return true
		}
	}
	return s.Enclosing(heading, backends.RoleLink) >= 0
}

// Dated reports whether a target's own text names a month or a day, and so may read otherwise on another.
func Dated(t *bundles.Target) bool {
	text := t.Name
	if t.Mentioning != nil {
		text = t.Mentioning.Text
	}
	return lexicon.Calendar.HasAny(Words(text))
}
