package record

import (
	"slices"
	"strings"
	"unicode"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay/target"
)

const (
	// maxSought bounds the texts that are looked up in the database, and longestSought the bytes of each.
	maxSought     = 250
	longestSought = 200
	// maxNeighbours is how many other rows of a list show what kind of list it is.
	maxNeighbours = 4
	// shortestPart keeps initials and articles from being looked up.
	shortestPart = 3
)

// SoughtTexts lists the texts to look up in the database, those that matter most first: what was entered, what was
// clicked, what stood beside that, and the cells that a title repeats.
func SoughtTexts(r *Recording, secrets ...string) []string {
	var entered, clicked, beside, inTitles []string
	for _, a := range r.Actions {
		entered = append(entered, a.Text)
		beside = append(beside, a.Choices...)
		if a.Node >= 0 {
			screen := r.Screens[a.Before]
			clicked = append(clicked, withParts(ShownAt(screen, a.Node))...)
			beside = append(beside, Neighbours(screen, a.Node)...)
		}
	}
	for _, screen := range r.Screens {
		inTitles = append(inTitles, withParts(CellsInTitles(screen))...)
	}
	var texts []string
	for _, text := range slices.Concat(entered, clicked, beside, inTitles) {
		text = strings.TrimSpace(text)
		fits := text != "" && len(text) <= longestSought && len(texts) < maxSought
		if fits && !slices.Contains(texts, text) && !slices.Contains(secrets, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

func withParts(texts []string) []string {
	for _, text := range slices.Clone(texts) {
		texts = append(texts, Parts(text)...)
	}
	return texts
}

// Parts lists the words of a text. A list may show as one text what a database keeps in several columns.
func Parts(text string) []string {
	words := strings.FieldsFunc(
		text,
		func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;:/()[]", r) },
	)
	return slices.DeleteFunc(words, func(word string) bool { return len(word) < shortestPart })
}

// rowAt is the row that an element is, or is in, or -1.
func rowAt(s *target.Screen, i int) int {
	if s.Nodes[i].Role == backends.RoleRow {
		return i
	}
	return s.Enclosing(i, backends.RoleRow)
}

// ShownAt lists the texts that may name a record which an element stands for: its row's, or its own and its card's.
func ShownAt(s *target.Screen, i int) []string {
	var texts []string
	if row := rowAt(s, i); row >= 0 {
		for c := range s.Children(row) {
			texts = append(texts, s.Nodes[c].Name)
		}
	} else if !target.TakesText(&s.Nodes[i]) {
		texts = append([]string{s.Nodes[i].Name}, target.CardTexts(s, i)...)
	}
	return slices.DeleteFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" })
}

// Neighbours lists the captions of a few other rows in an element's list.
func Neighbours(s *target.Screen, i int) []string {
	row := rowAt(s, i)
	if row < 0 {
		return nil
	}
	var texts []string
	for _, other := range s.ChildrenWith(s.Nodes[row].Parent, backends.RoleRow) {
		if caption := s.Caption(other); other != row && caption != "" && len(texts) < maxNeighbours {
			texts = append(texts, caption)
		}
	}
	return texts
}

// CellsInTitles lists the texts of cells and fields that a heading or a title holds too. They are cut out of targets
// unless the database shows that they are no record's.
func CellsInTitles(s *target.Screen) []string {
	var titles []string
	for _, n := range s.Nodes {
		if n.Role == backends.RoleHeading || n.Role == backends.RoleDialog || n.Role == backends.RoleWindow {
			titles = append(titles, n.Name)
		}
	}
	all := strings.Join(titles, "\n")
	return slices.DeleteFunc(s.RecordText(), func(text string) bool {
		return !strings.Contains(all, text) || target.Mention(all, text) < 0
	})
}
