package contract

import (
	"encoding/base64"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/reprise/reprise/verifier/source"
)

// Transform is something that an application does to input before storing it.
type Transform string

// The transforms.
const (
	Trim    Transform = "trim"
	Upper   Transform = "upper"
	Lower   Transform = "lower"
	CRLF    Transform = "crlf"     // line ends become CR LF
	Digits  Transform = "digits"   // all but the digits are dropped
	Cents   Transform = "cents"    // times 100
	Negate  Transform = "negate"   // with the opposite sign
	Base64  Transform = "base64"   // of the UTF-8 text
	FromDMY Transform = "from_dmy" // 31/01/2027 becomes 2027-01-31
	FromMDY Transform = "from_mdy" // 01/31/2027 becomes 2027-01-31
	ToDMY   Transform = "to_dmy"   // 2027-01-31 becomes 31/01/2027, with any of / . -
	ToMDY   Transform = "to_mdy"   // 2027-01-31 becomes 01/31/2027, likewise
	Code    Transform = "code"     // Follow-up becomes follow_up, FOLLOW-UP, followup or the like
	Flag    Transform = "flag"     // a checkbox as true, 1, Y, yes or on; unticked may be null
)

var transforms = []Transform{
	Trim, Upper, Lower, CRLF, Digits, Cents, Negate, Base64, FromDMY, FromMDY, ToDMY, ToMDY, Code, Flag,
}

// Stored lists the values that pass for a parameter after some transforms. It is empty when they do
// not apply to it.
func Stored(param source.Value, as []Transform) []source.Value {
	values := []source.Value{param}
	for _, t := range as {
		var next []source.Value
		for _, v := range values {
			next = append(next, t.apply(v.Text)...)
		}
		values = next
	}
	return values
}

func (t Transform) apply(text string) []source.Value {
	switch t {
	case Trim:
		return texts(strings.TrimSpace(text))
	case Upper:
		return texts(strings.ToUpper(text))
	case Lower:
		return texts(strings.ToLower(text))
	case CRLF:
		return texts(strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text))
	case Digits:
		return texts(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }), ""))
	case Base64:
		return texts(base64.StdEncoding.EncodeToString([]byte(text)))
	case Cents:
		if d := source.Decimal(text); d != nil {
			d.Exponent += 2
			return []source.Value{source.NumberOf(d)}
		}
	case Negate:
		if d := source.Decimal(text); d != nil {
			return []source.Value{source.NumberOf(d.Neg(d))}
		}
	case FromDMY:
		return dateFrom("2/1/2006", text)
	case FromMDY:
		return dateFrom("1/2/2006", text)
	case ToDMY:
		return dateAs("02/01/2006", text)
	case ToMDY:
		return dateAs("01/02/2006", text)
	case Code:
		return codeSpellings(text)
	case Flag:
		return flagSpellings(text)
	}
	return nil
}

func dateFrom(layout, text string) []source.Value {
	day, err := time.Parse(layout, strings.NewReplacer(".", "/", "-", "/").Replace(text))
	if err != nil {
		return nil
	}
	return []source.Value{{Kind: source.Date, Text: day.Format(time.DateOnly)}}
}

func dateAs(layout, text string) []source.Value {
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return nil
	}
	s := day.Format(layout)
	return texts(s, strings.ReplaceAll(s, "/", "."), strings.ReplaceAll(s, "/", "-"))
}

func codeSpellings(text string) []source.Value {
	// A sign is part of the code, or C++ would pass as C, and A- as A.
	separates := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.S) && r != '#' }
	parts := strings.FieldsFunc(text, separates)
	if strings.HasPrefix(text, "-") || strings.HasSuffix(text, "-") {
		parts = []string{text}
	}
	var codes []string
	for _, s := range []string{text, strings.Join(parts, "_"), strings.Join(parts, "-"), strings.Join(parts, "")} {
		codes = append(codes, strings.ToLower(s), strings.ToUpper(s))
	}
	return texts(codes...)
}

// ticked and unticked are part of the format: they define the flag transform, in every language.
var (
	ticked   = []string{"true", "1", "-1", "True", "TRUE", "t", "T", "y", "Y", "yes", "Yes", "YES", "on"}
	unticked = []string{"false", "0", "", "False", "FALSE", "f", "F", "n", "N", "no", "No", "NO", "off"}
)

func flagSpellings(text string) []source.Value {
	switch {
	case slices.Contains(ticked, text):
		return texts(ticked...)
	case slices.Contains(unticked, text):
		return append(texts(unticked...), source.Value{})
	}
	return nil
}

func texts(all ...string) []source.Value {
	values := make([]source.Value, len(all))
	for i, s := range all {
		values[i] = source.Value{Kind: source.Text, Text: s}
	}
	return values
}
