package target

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/reprise/reprise/bundles"
)

// Known is what a description may refer to, and what it must leave out.
type Known struct {
	Values bundles.Values
	// Selectors are the parameters by which an element may have been picked, best first.
	Selectors []string
	// Picked are the parameters that pick a record anywhere in the task. A control may be called after one.
	Picked []string
	// Keys are the numbers and codes of those records.
	Keys []string
	// Private is records' text from other screens. That on the screen itself is found there.
	Private []string
	// Fixed is text that is the application's own and no record's, such as a sidebar's items.
	Fixed []string
	// Records are the captions of rows that are records, although their list looks like a tree of places.
	Records []string

	// public, when set, saves listing the values again for each element of a screen.
	public []string
}

func (k Known) publicValues() []string {
	if k.public != nil {
		return k.public
	}
	return slices.Collect(maps.Values(k.Values.Public()))
}

// numbered is a word with a digit in it: a count, a time, a date or an identifier.
var numbered = regexp.MustCompile(`\S*\d`)

// shortestPrivate keeps codes such as "M" or "no" from being taken for a record's text inside a label.
const shortestPrivate = 3

// Stable returns the first stretch of a title or heading that would read the same for any record at
// any time, or "". It is whole when the stretch is made of the title's own parts.
func (k Known) Stable(s *Screen, text string) (stretch string, whole bool) {
	private := [][]string{s.RecordText(), k.Private, k.publicValues()}
	if slices.Contains(k.Fixed, text) {
		private = [][]string{k.publicValues()}
	}
	for _, part := range segments(norm.NFC.String(text)) {
		end := len(part)
		if at := numbered.FindStringIndex(part); at != nil {
			end = at[0]
		}
		for _, texts := range private {
			end = min(end, k.firstMention(part, texts))
		}
		stretch = strings.TrimSpace(part[:end])
		if len(Words(stretch)) > 0 {
			return stretch, end == len(part)
		}
	}
	return "", false
}

// mayNameRecord reports whether a text starts with something that varies, or holds a record's text anywhere.
func (k Known) mayNameRecord(s *Screen, text string) bool {
	if _, whole := k.Stable(s, text); !whole {
		return true
	}
	holds := func(private []string) bool { return k.firstMention(text, private) < len(text) }
	return !slices.Contains(k.Fixed, text) && (holds(s.RecordText()) || holds(k.Private) || holds(k.publicValues()))
}

// firstMention returns where a text first holds one of some records' texts, or else its length.
func (k Known) firstMention(text string, private []string) int {
	first := len(text)
	for _, p := range private {
		if !strings.Contains(text, p) || utf8.RuneCountInString(p) < shortestPrivate {
			continue
		}
		if at := Mention(text, p); at >= 0 && !slices.Contains(k.Fixed, p) {
			first = min(first, at)
		}
	}
	return first
}

// selector finds the parameter that text shows: whole, or else among other words.
func (k Known) selector(text string) (value *bundles.Value, whole bool) {
	for _, name := range k.Selectors {
		if v := (bundles.Value{Param: name}); text != "" && k.Values.Same(v, text) {
			return &v, true
		}
	}
	for _, name := range k.Selectors {
		if v := (bundles.Value{Param: name}); Mention(text, k.Values.Text(v)) >= 0 {
			return &v, false
		}
	}
	return nil, false
}
