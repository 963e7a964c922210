package target

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/reprise/reprise/backends"
)

// Without takes a value out of a text that holds it whole, as "Edit" is left of "Edit Wren Hall".
func Without(text, value string) (rest string, held bool) {
	at := Mention(text, value)
	if at < 0 {
		return text, false
	}
	text = norm.NFC.String(text)
	end := at + len(norm.NFC.String(strings.TrimSpace(value)))
	rest = strings.Join(strings.Fields(text[:at]+" "+text[end:]), " ")
	return strings.TrimFunc(rest, func(r rune) bool { return !wordy(r) }), true
}

// Distinctive reports whether a text is unlikely to be part of the application's own words by chance.
func Distinctive(text string) bool {
	several := len(strings.Fields(text)) > 1
	return utf8.RuneCountInString(text) >= shortestPrivate && (several || strings.ContainsFunc(text, unicode.IsDigit))
}

func mayBeForRecord(r backends.Role) bool {
	switch r {
	case backends.RoleButton, backends.RoleLink, backends.RoleMenuItem, backends.RoleCheckbox, backends.RoleExpander:
		return true
	}
	return holdsValue(r)
}
