package choice

import (
	"regexp"
	"slices"
	"strings"
)

// Entry is one thing that a panel offers.
type Entry struct {
	// Node is its place on the panel's screen.
	Node int
	Text string
	// drawn is the text on its face, where it has another name.
	drawn string
	// last is the last element of a text in several pieces, between which the spaces are lost.
	last int
}

// A Test reports whether a text is the value that is sought.
type Test func(text string) bool

// Value is the value that is sought: its text, and the test that also knows its other spellings.
type Value struct {
	Text string
	Is   Test
}

// Exactly is a value that has one spelling.
func Exactly(text string) Value {
	return Value{Text: text, Is: func(other string) bool { return other == text }}
}

// is reports whether the whole of the entry is a value.
func (e Entry) is(v Value) bool {
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	inPieces := e.last != e.Node && squeezed(e.Text) == squeezed(v.Text)
	return v.Is(e.Text) || e.drawn != "" && v.Is(e.drawn) || inPieces
}

// asides part an entry's value from what it adds, as in "Ann Lee (Leeds)" and "DE – Germany".
var asides = regexp.MustCompile(`\s+[-–—|·•/]\s+|\s*[\n()\[\]<>]\s*|[,:]\s+`)

// Stands reports whether the entry stands for a value: it is the value, or has it as one of its parts.
func (e Entry) Stands(v Value) bool {
	return v.Text != "" && (e.is(v) || slices.ContainsFunc(asides.Split(e.Text, -1), v.Is))
}

// Entries are a list's entries, in order.
type Entries []Entry

// Matching gives the entries that are a value, whole. Where none is, it gives those that have it as a part. Only
// the control can confirm such a one, by showing just the value once it is picked.
func (all Entries) Matching(v Value) Entries {
	whole := slices.DeleteFunc(slices.Clone(all), func(e Entry) bool { return !e.is(v) })
	if len(whole) > 0 {
		return whole
	}
	return slices.DeleteFunc(slices.Clone(all), func(e Entry) bool { return !e.Stands(v) })
}

// Texts gives each entry's text.
func (all Entries) Texts() []string {
	var texts []string
	for _, e := range all {
		texts = append(texts, e.Text)
	}
	return texts
}

// Same reports whether two lists read the same.
func (all Entries) Same(other Entries) bool {
	return slices.EqualFunc(all, other, func(a, b Entry) bool { return a.Text == b.Text })
}

// Join adds the entries of a list that was scrolled further, without those that the two readings share.
func (all Entries) Join(further Entries) Entries {
	for shared := min(len(all), len(further)); shared > 0; shared-- {
		if all[len(all)-shared:].Same(further[:shared]) {
			return slices.Concat(all, further[shared:])
		}
	}
	return slices.Concat(all, further)
}
