package tui

import (
	"slices"

	"github.com/reprise/reprise/bundles"
)

// sheetKind is one of the editor's lists.
type sheetKind int

const (
	stepSheet sheetKind = iota
	paramSheet
	questionSheet
	sheetCount
)

var sheetNames = [sheetCount]string{"Steps", "Parameters", "Questions"}

// sheet is some rows with a cursor, which rests on no heading.
type sheet struct {
	rows   []row
	cursor int
}

func (s *sheet) replace(rows []row) {
	s.rows = rows
	s.rest(s.cursor, 1)
}

// rest puts the cursor at a row, or at the nearest in a direction that is no heading.
func (s *sheet) rest(at, direction int) {
	at = clamp(at, len(s.rows)-1)
	for _, by := range []int{direction, -direction} {
		for i := at; i >= 0 && i < len(s.rows); i += by {
			if !s.rows[i].heading {
				s.cursor = i
				return
			}
		}
	}
}

// move reports whether a key is one that moves the cursor.
func (s *sheet) move(key string) bool {
	switch key {
	case "down", "j":
		s.rest(s.cursor+1, 1)
	case "up", "k":
		s.rest(s.cursor-1, -1)
	case "end", "G":
		s.rest(len(s.rows), -1)
	case "home", "g":
		s.rest(0, 1)
	default:
		return false
	}
	return true
}

func (s *sheet) selected() row {
	if s.cursor < len(s.rows) {
		return s.rows[s.cursor]
	}
	return row{}
}

func (s *sheet) count() (count int) {
	for _, r := range s.rows {
		if !r.heading {
			count++
		}
	}
	return count
}

// lines are some around the cursor. The steps from one with an id to the cursor are marked.
func (s *sheet) lines(count, width int, from bundles.StepID) []string {
	start := slices.IndexFunc(s.rows, func(r row) bool { return r.step != nil && r.step.ID == from })
	first := clamp(s.cursor-count/2, len(s.rows)-count)
	var lines []string
	for i := first; i < first+count; i++ {
		r := s.rows[i]
		margin, style := " ", plain
		switch {
		case r.heading:
			style = accent
		case i == s.cursor:
			margin = marked.Render("▌")
			style = strong
		case start >= 0 && start <= i && i <= max(s.cursor, start):
			margin = marked.Render("┃")
		}
		lines = append(lines, spread(margin+style.Render(clean(r.text)), caution.Render(r.tag), width))
	}
	return lines
}
