package vision

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// What it costs to explain a reading. A text may spend one for each of its characters.
const (
	misread = 7  // a letter read as another, or a speck read as a character
	lost    = 40 // a character that is not there, or one digit for another: what a dropped key looks like
	never   = 1 << 20
)

// Resembles reports whether a reading may be of the text that was typed. It forgives the odd misread
// letter and anything read for an accented or non-Latin one, but in a short text no missing character.
// A field that is full shows only part of its text.
func Resembles(typed, reading string, full bool) bool {
	got := []rune(Shape(reading))
	want, foreign := expected(typed)
	if len(want) == 0 || strings.TrimSpace(reading) == "" {
		return len(want) == 0 && len(got) == 0 && (strings.TrimSpace(typed) != "" || strings.TrimSpace(reading) == "")
	}
	if foreign {
		return true
	}
	budget := len(want)
	if full {
		budget = len(got) + 2*misread // The characters at either edge are cut.
	}
	// cost[j] explains the first j characters of the reading by the typed ones so far.
	cost := make([]int, len(got)+1)
	next := make([]int, len(got)+1)
	for j := range cost {
		cost[j] = j * misread
	}
	best := never
	for _, w := range want {
		next[0] = cost[0] + lost
		if full {
			next[0] = 0
		}
		for j, g := range got {
			next[j+1] = min(cost[j]+swap(w, g), cost[j+1]+lost, next[j]+misread)
			if w == anything {
				next[j+1] = min(next[j+1], cost[max(j-1, 0)])
			}
		}
		cost, next = next, cost
		best = min(best, cost[len(got)])
	}
	return cost[len(got)] <= budget || full && best <= budget
}

// anything stands for a letter that may be read as any one or two characters.
// It is a letter that Shape leaves alone.
const anything = 'ǂ'

// expected gives the shape of typed text, and whether it is mostly in a script that says nothing
// about how it will be read.
func expected(typed string) (shape []rune, foreign bool) {
	latin, other := 0, 0
	shape = loose(typed, func(r rune) bool {
		if unicode.Is(unicode.Latin, r) || unicode.IsDigit(r) {
			latin++
		} else if unicode.IsLetter(r) {
			other++
		}
		return r > unicode.MaxASCII && unicode.IsLetter(r)
	})
	return shape, other > 0 && 4*other >= latin
}

// loose is the shape of a text, with anything for its unsure letters.
func loose(text string, unsure func(rune) bool) []rune {
	return []rune(Shape(strings.Map(func(r rune) rune {
		if unsure(r) {
			return anything
		}
		return r
	}, norm.NFC.String(text))))
}

func swap(want, got rune) int {
	switch {
	case want == got || want == anything:
		return 0
	case unicode.IsDigit(want) && unicode.IsDigit(got):
		return lost
	}
	return misread
}
