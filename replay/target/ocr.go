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

// respell corrects or marks the identity's reading in one element, if it has one.
func (id Identity) respell(s *Screen, i int) {
	n := &s.Nodes[i]
	text := &n.Name
	if holdsValue(n.Role) {
		text = &n.Value
	}
	from, to := id.find(*text)
	if from < 0 {
		return
	}
	before := (*text)[:from]
	read := (*text)[from:to]
	after := (*text)[to:]
	cutShort := strings.HasPrefix(after, "..") || strings.HasPrefix(after, "…")
	switch {
	case cutShort || id.Rivalled && !id.witnessed(s, i):
		*text = before + read + doubt + after
	case n.Role == backends.RoleCell && vision.Shape(before+after) == "": // The rest is specks.
		*text = id.Value
	default:
		*text = before + id.Value + after
	}
}

// find gives the part of a text that may be a reading of the value, or -1.
func (id Identity) find(text string) (from, to int) {
	if from, to := reads(text, id.Value); from >= 0 {
		return from, to
	}
	if at := Mention(text, id.Value); at >= 0 && strings.HasPrefix(text[at:], id.Value) {
		return at, at + len(id.Value)
	}
	return -1, -1
}

// witnessed reports whether the record that an element shows also shows a witness: in its own text,
// the cells of its row, or the fields of its form.
func (id Identity) witnessed(s *Screen, i int) bool {
	own := &s.Nodes[i]
	for j := range s.Nodes {
		other := &s.Nodes[j]
		sameRow := own.Role == backends.RoleCell && own.Parent == other.Parent
		sameForm := own.Role == backends.RoleTextbox && own.Window == other.Window
		together := i == j || own.Role == other.Role && (sameRow || sameForm)
		if together && slices.ContainsFunc(id.Witnesses, func(w string) bool { return Reads(s.Text(j), w) }) {
			return true
		}
	}
	return false
}

// doubt ends a reading that may be another record's. Being a letter, it keeps the value from matching whole.
const doubt = "ʔ"

// Correct spells each identity on an inferred screen as the run does, wherever OCR may have read it,
// and marks the readings that may be of another record. Exact matching then needs to know nothing of OCR.
func Correct(s *Screen, identities []Identity) {
	for _, id := range identities {
		s.perception().correct(s, id)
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
