package vision

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Confusable is Alike for names, where English OCR reads Müller as Miller and Núñez as Nufiez.
func Confusable(a, b string) bool {
	x := loose(a, accented)
	return len(x) > 0 && agree(x, loose(b, accented), mostAccents)
}

func accented(r rune) bool {
	return r > unicode.MaxASCII && unicode.Is(unicode.Latin, r) && unicode.IsLetter(r) && !unicode.Is(unicode.Lo, r)
}

// mostAccents bounds how many letters of one name may be read as two.
const mostAccents = 4

func agree(x, y []rune, splits int) bool {
	for ; len(x) > 0 && len(y) > 0; x, y = x[1:], y[1:] {
		if splits > 0 &&
			(x[0] == anything && len(y) > 1 && agree(x[1:], y[2:], splits-1) || y[0] == anything && len(x) > 1 && agree(x[2:], y[1:], splits-1)) {
			return true
		}
		if x[0] != y[0] && x[0] != anything && y[0] != anything {
			return false
		}
	}
	return len(x) == len(y)
}

// ConfusableWith is Confusable for one value and a whole table of texts. It rules most out by their bones.
func ConfusableWith(value string) func(text string) bool {
	want, plain := bones(nil, value)
	return func(text string) bool {
		var room [64]byte
		got, ascii := bones(room[:0], text)
		return (!plain || !ascii || bytes.Equal(got, want)) && Confusable(text, value)
	}
}

// boneOf gives the shape of each ASCII character, or zero where that depends on its neighbours.
var boneOf = func() (table [utf8.RuneSelf]byte) {
	for c := range table {
		if shape := Shape(string(rune(c))); shape != "" && !strings.Contains("rnmvw", shape) {
			table[c] = shape[0]
		}
	}
	return table
}()

// bones appends the part of a text's shape that takes no normalising, and reports whether the text is ASCII.
func bones(to []byte, text string) ([]byte, bool) {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return nil, false
		}
		if bone := boneOf[text[i]]; bone != 0 {
			to = append(to, bone)
		}
	}
	return to, true
}
