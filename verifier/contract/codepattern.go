package contract

import (
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/verifier/source"
)

// CodePattern is how every known code of a column follows from the list of its choices: each is its choice's place
// in the list, or abbreviates that choice and no other. The zero pattern gives no code a choice.
type CodePattern struct {
	choices []string
	// first is the first choice's number, or nil for abbreviations.
	first *int
}

// CodePatternOf finds the pattern that some known codes follow.
func CodePatternOf(choices []string, known []Coding) CodePattern {
	for _, p := range []CodePattern{{choices, new(0)}, {choices, new(1)}, {choices, nil}} {
		breaks := func(c Coding) bool { return p.Choice(*c.Code.Const) != c.Choice }
		if len(known) > 0 && !slices.ContainsFunc(known, breaks) {
			return p
		}
	}
	return CodePattern{}
}

// ByPosition reports whether the codes are places in the list.
func (p CodePattern) ByPosition() bool { return p.first != nil }

// Choice gives the choice that a code stands for, or "".
func (p CodePattern) Choice(code source.Value) string {
	if p.ByPosition() {
		n, err := strconv.Atoi(code.Text)
		if err != nil || n < *p.first || n-*p.first >= len(p.choices) {
			return ""
		}
		return p.choices[n-*p.first]
	}
	found := slices.DeleteFunc(slices.Clone(p.choices), func(c string) bool { return !Abbreviates(code.Text, c) })
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// Abbreviates reports whether a code begins as a text does, has its other letters in the text's order, and has
// exactly the text's numbers, as n30 has for Net 30.
func Abbreviates(code, text string) bool {
	sameNumbers := slices.Equal(digits.FindAllString(code, -1), digits.FindAllString(text, -1))
	code = strings.Join(strings.FieldsFunc(unaccented(code), isSeparator), "")
	rest := unaccented(text)
	for i, r := range code {
		before, after, found := strings.Cut(rest, string(r))
		if !found || i == 0 && before != "" {
			return false
		}
		rest = after
	}
	return code != "" && sameNumbers
}
