package target

import (
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// maxCard is the most elements that one record's card has. A larger container is a part of the page.
const maxCard = 60

// CardTexts lists the texts that come before an element in the nearest container that has any, as a record's name
// comes before its "Edit" button. It gives none when that container holds another such element.
func CardTexts(s *Screen, i int) []string {
	for card := range s.Ancestors(i) {
		if i-card > maxCard || s.Nodes[card].Role != backends.RoleGroup {
			break
		}
		var texts []string
		for j := card; j < i; j++ {
			if n := &s.Nodes[j]; n.Name != "" && !n.Is(backends.Hidden) && namesCard(n.Role) {
				texts = append(texts, n.Name)
			}
		}
		if texts == nil {
			continue
		}
		own := &s.Nodes[i]
		twin := func(n backends.Node) bool { return n.Role == own.Role && n.Name == own.Name && n.Ref != own.Ref }
		if slices.ContainsFunc(s.Nodes[card:s.End(card)], twin) {
			break
		}
		return texts
	}
	return nil
}

func namesCard(r backends.Role) bool {
	return isTextRole(r) || r == backends.RoleLink || r == backends.RoleGroup
}

// textBefore is the name of the nearest element before one in its window that has a name of its own.
func textBefore(s *Screen, i int) string {
	for j := i - 1; j > s.Root(i); j-- {
		n := &s.Nodes[j]
		switch {
		case n.Is(backends.Hidden):
		case n.Role == s.Nodes[i].Role && n.Name == s.Nodes[i].Name:
			return "" // What lies before its twin is the twin's neighbour.
		case n.Name != "" && !holdsValue(n.Role):
			return n.Name
		}
	}
	return ""
}

// Anchored gives a target that counts its equals the text before its element instead, where that singles it out.
// It then holds however many equals come and go. Any other target is returned as it is.
func Anchored(s *Screen, i int, t *bundles.Target, k Known) *bundles.Target {
	if t.Of == 0 {
		return t
	}
	text := textBefore(s, i)
	anchored := *t
	anchored.Nth = 0
	anchored.Of = 0
	anchored.After = &bundles.Value{Text: clean(text)}
	stretch, whole := k.Stable(s, text)
	if whole && sameLabel(stretch, text) && slices.Equal(Matches(s, &anchored, k.Values), []int{i}) {
		return &anchored
	}
	return t
}
