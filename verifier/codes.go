package verifier

import (
	"slices"
	"strings"
)

// choice is a value whose code the contract does not list, with the others on offer.
type choice struct {
	chosen string
	all    []string
}

// mistaken reports whether a code reads as another choice's and not as the chosen one's, as RTN does for
// "Routine check" when "Vaccination" was chosen. That is what a choice that did not take leaves behind.
func (c choice) mistaken(code string) bool {
	return !abbreviates(code, c.chosen) && slices.ContainsFunc(c.all, func(other string) bool { return abbreviates(code, other) })
}

// abbreviates reports whether a code is two or more of a label's letters in order, from its first.
func abbreviates(code, label string) bool {
	letters, label := []rune(strings.ToLower(strings.TrimSpace(code))), strings.ToLower(label)
	if len(letters) < 2 || !strings.HasPrefix(label, string(letters[0])) {
		return false
	}
	for _, r := range label {
		if len(letters) > 0 && r == letters[0] {
			letters = letters[1:]
		}
	}
	return len(letters) == 0
}
