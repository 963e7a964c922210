package target

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/vision"
)

// Identity is a value that picks a record, on a screen whose text is OCR's.
type Identity struct {
	Value string
	// Rivalled is set when another record's value could be read the same way. The value then counts
	// only beside one of the Witnesses: the record's other values that no such rival shares.
	Rivalled  bool
	Witnesses []string
}

// doubt ends a reading that may be another record's. Being a letter, it keeps the value from matching whole.
const doubt = "ʔ"

// Correct spells each identity on an inferred screen as the run does, wherever OCR may have read it,
// and marks the readings that may be of another record. Exact matching then needs to know nothing of OCR.
func Correct(s *Screen, identities []Identity) {
	if !s.Inferred {
		return
	}
	for _, id := range identities {
		for i := range s.Nodes {
			text := &s.Nodes[i].Name
			if holdsValue(s.Nodes[i].Role) {
				text = &s.Nodes[i].Value
			}
			from, to := reads(*text, id.Value)
			if at := Mention(*text, id.Value); from < 0 && at >= 0 && strings.HasPrefix((*text)[at:], id.Value) {
				from = at
				to = at + len(id.Value)
			}
			if from < 0 {
				continue
			}
			spelt, rest := id.Value, (*text)[to:]
			if strings.HasPrefix(rest, "..") || strings.HasPrefix(rest, "…") ||
				id.Rivalled && !s.witnessed(i, id.Witnesses) {
				spelt = (*text)[from:to] + doubt
			} else if vision.Shape((*text)[:from]+rest) == "" &&
				s.Nodes[i].Role == backends.RoleCell {
				from, rest = 0, "" // specks
			}
			*text = (*text)[:from] + spelt + rest
		}
	}
}

// CorrectField gives a field or an option the exact one of some values that its text may be a reading of.
func CorrectField(n *backends.Node, values []string) {
	text := &n.Value
	if n.Role == backends.RoleOption {
		text = &n.Name
	}
	if n.Role == backends.RoleTextbox || slices.Contains(values, *text) {
		return
	}
	if i := slices.IndexFunc(values, func(v string) bool { return vision.Alike(v, *text) }); i >= 0 {
		*text = values[i]
	}
}

// witnessed reports whether the record that an element shows also shows a witness: in its own text,
// the cells of its row, or the fields of its form.
func (s *Screen) witnessed(i int, witnesses []string) bool {
	for j := range s.Nodes {
		a, b := &s.Nodes[i], &s.Nodes[j]
		together := i == j ||
			a.Role == b.Role &&
				(a.Role == backends.RoleCell && a.Parent == b.Parent || a.Role == backends.RoleTextbox && a.Window == b.Window)
		if together && slices.ContainsFunc(witnesses, func(w string) bool { return Reads(s.Text(j), w) }) {
			return true
		}
	}
	return false
}

// token is a word without the brackets, quotes and stops around it.
var token = regexp.MustCompile(`[^\s()\[\]"“”‘'*,.:;…](\S*[^\s()\[\]"“”’'*,.:;…])?`)

// reads finds the whole words of a text that may be a reading of a value, or gives -1.
func reads(text, value string) (from, to int) {
	want := vision.Shape(value)
	words := token.FindAllStringIndex(text, -1)
	for i := 0; i < len(words) && want != ""; i++ {
		for _, last := range words[i:] {
			span := text[words[i][0]:last[1]]
			got := vision.Shape(span)
			if got != "" && vision.Confusable(span, value) {
				from, to = words[i][0], last[1]
				// The value's own stop or bracket, as in "Acme (UK)", is part of it.
				for _, r := range value[strings.LastIndexFunc(value, wordy)+1:] {
					if strings.HasPrefix(text[to:], string(r)) {
						to += len(string(r))
					}
				}
				return from, to
			}
			if got == "" || len(got) > 2*len(want) {
				break
			}
		}
	}
	return -1, -1
}

// Reads reports whether OCR may find a value in a text, as whole words.
func Reads(text, value string) bool {
	from, _ := reads(text, value)
	return from >= 0
}

// alike reports whether a label on this screen may be a reading of another.
func (s *Screen) alike(read, label string) bool { return s.Inferred && vision.Alike(read, label) }

// plays reports whether an element may have a role. Pixels tell a heading from a label only by its
// size, which changes with the font.
func (s *Screen) plays(n *backends.Node, role backends.Role) bool {
	both := func(a, b backends.Role) bool { return n.Role == a && role == b || n.Role == b && role == a }
	return n.Role == role || s.Inferred && both(backends.RoleLabel, backends.RoleHeading)
}
