package words

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the first choice that is spelt most like word, or "" when there are none.
func Nearest[S ~string](word S, choices []S) S {
	var best S
	least := -1
	for _, c := range choices {
		if d := levenshtein.ComputeDistance(strings.ToLower(string(word)), strings.ToLower(string(c))); least < 0 ||
			d < least {
			best, least = c, d
		}
	}
	return best
}

// Count gives a number with its noun: "1 row", "2 rows".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// List joins items as a sentence does: "a, b and c".
func List(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Printable makes text from an application or a database safe for a terminal. Control characters
// other than the newline, and those that reverse the direction of text, become visible escapes.
func Printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
