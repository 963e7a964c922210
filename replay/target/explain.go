package target

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/words"
)

// mostNamed is how many elements one sentence names.
const mostNamed = 4

// loosening takes one key out of a target.
type loosening struct {
	key  string
	drop func(*bundles.Target)
}

var loosenings = []loosening{
	{"name", func(t *bundles.Target) { t.Name = "" }},
	{"label", func(t *bundles.Target) { t.Label = "" }},
	{"id", func(t *bundles.Target) { t.ID = "" }},
	{"for", func(t *bundles.Target) { t.For = nil }},
	{"beside", func(t *bundles.Target) { t.Beside = "" }},
	{"column", func(t *bundles.Target) { t.Column = "" }},
	{"showing", func(t *bundles.Target) { t.Showing = nil }},
	{"mentioning", func(t *bundles.Target) { t.Mentioning = nil }},
	{"also", func(t *bundles.Target) { t.Also = nil }},
	{"selected", func(t *bundles.Target) { t.Selected = false }},
	{"within", func(t *bundles.Target) { t.Within = nil }},
	{"outside", func(t *bundles.Target) { t.Outside = nil }},
	{"containing", func(t *bundles.Target) { t.Containing = nil }},
	{"after", func(t *bundles.Target) { t.After = nil }},
	{"nth", func(t *bundles.Target) {
		t.Nth = 0
		t.Of = 0
	}},
}

// Explain says, a sentence to a line, what a target fits on a screen. If that is nothing, it says which of its keys
// rules out the nearest elements.
func Explain(s *Screen, t *bundles.Target, values bundles.Values) []string {
	found := Matches(s, t, values)
	switch {
	case len(found) == 1:
		return []string{"It fits the " + nameElement(s, found[0]) + "."}
	case len(found) > 1:
		return []string{
			fmt.Sprintf("It fits %d elements, and must fit one: %s.", len(found), nameElements(s, found, t)),
		}
	case t.Within != nil && len(Matches(s, t.Within, values)) == 0:
		outer := values.Spell(fmt.Sprintf("Nothing fits, since there is no %s for it to be in.", t.Within))
		return append([]string{outer}, Explain(s, t.Within, values)[1:]...)
	}
	lines := []string{"Nothing fits."}
	for _, l := range loosenings {
		loose := *t
		l.drop(&loose)
		if near := Matches(s, &loose, values); len(near) > 0 {
			lines = append(lines, fmt.Sprintf("But for its %s, it would fit %s.", l.key, nameElements(s, near, t)))
		}
	}
	if others := inOtherRoles(s, t, values); len(others) > 0 {
		lines = append(lines, fmt.Sprintf("But for its role, it would fit %s.", nameElements(s, others, t)))
	}
	if len(lines) == 1 {
		lines[0] = fmt.Sprintf("Nothing fits, and no %s comes within one key of it.", t.Role)
	}
	return lines
}

func inOtherRoles(s *Screen, t *bundles.Target, values bundles.Values) []int {
	var found []int
	for _, role := range backends.Roles {
		other := *t
		other.Role = role
		if IsControl(role) && t.Name+t.Label != "" {
			found = append(found, Matches(s, &other, values)...)
		}
	}
	return found
}

// nameElements names those first whose words are nearest to a target's.
func nameElements(s *Screen, found []int, t *bundles.Target) string {
	var captions []string
	for _, i := range found {
		captions = append(captions, s.Caption(i))
	}
	nearest := slices.Index(captions, words.Nearest(cmp.Or(t.Name, t.Label), captions))
	found = slices.Concat(found[max(nearest, 0):], found[:max(nearest, 0)])
	var names []string
	for _, i := range found[:min(len(found), mostNamed)] {
		names = append(names, "the "+nameElement(s, i))
	}
	if more := len(found) - mostNamed; more > 0 {
		names = append(names, fmt.Sprint(more, " more"))
	}
	return words.List(names)
}

func nameElement(s *Screen, i int) string {
	n := &s.Nodes[i]
	parts := []string{string(n.Role)}
	if caption := cmp.Or(s.Caption(i), s.Text(i)); caption != "" {
		parts = append(parts, fmt.Sprintf("%.60q", caption))
	}
	parts = append(parts, fmt.Sprintf("at %d,%d", n.Bounds.X, n.Bounds.Y))
	if n.Is(backends.Disabled) {
		parts = append(parts, "(disabled)")
	}
	return strings.Join(parts, " ")
}
