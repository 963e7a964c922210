package vision

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// twins maps each shape that OCR takes for another to one of them. It is applied to lower case.
var twins = strings.NewReplacer("rn", "m", "vv", "w", "o", "0", "ø", "0", "@", "0", "l", "1", "i", "1", "|", "1", "!",
	"1", "ı", "1", "ł", "1", "s", "5", "$", "5", "z", "2", "ß", "8", "b", "8", "g", "6", "q", "0", "đ", "d")

// Shape reduces text to what OCR reads reliably. Case, accents, spaces and punctuation go, and letters
// and digits of like shape become one. A number's sign and decimal mark stay.
func Shape(text string) string {
	runes := []rune(twins.Replace(strings.Map(unaccented, norm.NFKD.String(strings.ToLower(text)))))
	shape := make([]rune, 0, len(runes))
	for i, r := range runes {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			shape = append(shape, r)
		case r == '-' && i == 0 && len(runes) > 1 && unicode.IsDigit(runes[1]):
			shape = append(shape, r)
		case (r == '.' || r == ',') && i > 0 && i+1 < len(runes) && unicode.IsDigit(runes[i-1]) && unicode.IsDigit(runes[i+1]):
			shape = append(shape, '.')
		}
	}
	return string(shape)
}

func unaccented(r rune) rune {
	if unicode.Is(unicode.Mn, r) {
		return -1
	}
	return r
}

// Alike reports whether OCR could read one text as the other.
func Alike(a, b string) bool {
	shape := Shape(a)
	return shape != "" && shape == Shape(b)
}

var doubtful = regexp.MustCompile(`[012568]|\d\S*[OoIlSZBGQ]|[OoIlSZBGQ]\S*\d|rn|m|[^[:ascii:]]`)

// Doubtful reports whether another plausible name or number reads the same as this one.
func Doubtful(text string) bool { return doubtful.MatchString(text) }
