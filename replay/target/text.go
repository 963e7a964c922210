package target

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/lexicon"
)

// asides are the parts of a label that come and go: a mnemonic as in "保存(&S)", a count as in "Inbox (3)".
var asides = regexp.MustCompile(`\(([&_][A-Za-z]|[A-Z]|[\d/]+)\)[\s.…:]*$`)

// Words splits a label into lower-case words, without its punctuation and mnemonics.
func Words(label string) []string {
	label = norm.NFKC.String(label)
	if strings.Contains(label, ")") {
		label = asides.ReplaceAllString(label, "")
	}
	label = strings.ReplaceAll(strings.ReplaceAll(label, "&", ""), "_", "")
	return strings.FieldsFunc(cases.Fold().String(label), func(r rune) bool { return !wordy(r) && r != '+' })
}

func wordy(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.M) }

// Fold reduces a label to what must stay the same. A label of punctuation alone stays as it is.
func Fold(label string) string {
	var b strings.Builder
	for _, word := range Words(label) {
		last, _ := utf8.DecodeLastRuneInString(b.String())
		if first, _ := utf8.DecodeRuneInString(word); unicode.IsDigit(last) && unicode.IsDigit(first) {
			b.WriteByte(' ') // 1.5 is not 15
		}
		b.WriteString(word)
	}
	if b.Len() == 0 {
		return strings.TrimSpace(label)
	}
	return b.String()
}

func sameLabel(a, b string) bool { return a == b || a != "" && b != "" && Fold(a) == Fold(b) }

// separators divide a title into its parts, as in "*Jane Doe — Clinic [modified]".
var separators = regexp.MustCompile(`\s+[-–—|·•]\s+|\s*[—|·•*\[\]()]\s*|:\s+`)

func segments(title string) []string {
	return slices.DeleteFunc(separators.Split(title, -1), func(s string) bool { return strings.TrimSpace(s) == "" })
}

// titled reports whether name is the title, or a run of its parts.
func titled(title, name string) bool {
	parts := segments(title)
	want := Fold(name)
	for i := range parts {
		for j := i + 1; j <= len(parts); j++ {
			if Fold(strings.Join(parts[i:j], " ")) == want {
				return true
			}
		}
	}
	return sameLabel(title, name)
}

// hasWords reports whether text holds the words of a label, in a row.
func hasWords(text, label string) bool {
	have := Words(text)
	want := Words(label)
	for i := 0; len(want) > 0 && i+len(want) <= len(have); i++ {
		if slices.Equal(have[i:i+len(want)], want) {
			return true
		}
	}
	return false
}

// Mention returns where text holds a value whole, or -1. "Phil" is not in "Philip", and "A-10" is in
// neither "A-100" nor "A-10-B". The position is in the composed form of the text.
func Mention(text, value string) int {
	text = norm.NFC.String(text)
	value = norm.NFC.String(strings.TrimSpace(value))
	for from := 0; value != ""; {
		at := strings.Index(text[from:], value)
		if at < 0 {
			break
		}
		at += from
		before := []rune(text[:at])
		slices.Reverse(before)
		if !continues(before) && !continues([]rune(text[at+len(value):])) {
			return at
		}
		from = at + 1
	}
	return -1
}

// continues reports whether the runes next to a value, nearest first, carry on the same word or number.
func continues(next []rune) bool {
	if len(next) > 1 && strings.ContainsRune("-‐_./'’@+", next[0]) {
		return wordy(next[1])
	}
	if len(next) > 1 && next[0] == ',' {
		return unicode.IsDigit(next[1])
	}
	return len(next) > 0 && wordy(next[0])
}

// ReadsAsSave reports whether a control's label says that it writes.
func ReadsAsSave(label string) bool {
	return lexicon.Save.HasAny(Words(label))
}

// SavingChord reports whether a chord is the usual shortcut for saving.
func SavingChord(c backends.Chord) bool {
	shortcut := c.Mods&(backends.Ctrl|backends.Meta|backends.Primary) != 0
	return shortcut && (c.Key == "s" || c.Key == backends.Enter)
}
