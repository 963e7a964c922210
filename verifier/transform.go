package verifier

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
	Trim,
	Upper,
	Lower,
	CRLF,
	Digits,
	Cents,
	Negate,
	Base64,
	FromDMY,
	FromMDY,
	ToDMY,
	ToMDY,
	Code,
	Flag,
}

// Stored lists the values that pass for a parameter after some transforms. It is empty when they do
// not apply to it.
func Stored(param Value, as []Transform) []Value {
	values := []Value{param}
	for _, t := range as {
		var next []Value
		for _, v := range values {
			next = append(next, t.apply(v.Text)...)
		}
		values = next
	}
	return values
}

func (t Transform) apply(text string) []Value {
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
			return []Value{source.NumberOf(d)}
		}
	case Negate:
		if d := source.Decimal(text); d != nil {
			return []Value{source.NumberOf(d.Neg(d))}
		}
	case FromDMY, FromMDY:
		layout := map[Transform]string{FromDMY: "2/1/2006", FromMDY: "1/2/2006"}[t]
		if day, err := time.Parse(layout, strings.NewReplacer(".", "/", "-", "/").Replace(text)); err == nil {
			return []Value{{Date, day.Format(time.DateOnly)}}
		}
	case ToDMY, ToMDY:
		if day, err := time.Parse(time.DateOnly, text); err == nil {
			s := day.Format(map[Transform]string{ToDMY: "02/01/2006", ToMDY: "01/02/2006"}[t])
			return texts(s, strings.ReplaceAll(s, "/", "."), strings.ReplaceAll(s, "/", "-"))
		}
	case Code:
		// A sign is part of the code, or C++ would pass as C, and A- as A.
		parts := strings.FieldsFunc(
			text,
			func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.S) && r != '#' },
		)
		if strings.HasPrefix(text, "-") || strings.HasSuffix(text, "-") {
			parts = []string{text}
		}
		var codes []string
		for _, s := range []string{text, strings.Join(parts, "_"), strings.Join(parts, "-"), strings.Join(parts, "")} {
			codes = append(codes, strings.ToLower(s), strings.ToUpper(s))
		}
		return texts(codes...)
	case Flag:
		if slices.Contains(ticked, text) {
			return texts(ticked...)
		}
		if slices.Contains(unticked, text) {
			return append(texts(unticked...), Value{})
		}
	}
	return nil
}

var (
	ticked   = []string{"true", "1", "-1", "True", "TRUE", "t", "T", "y", "Y", "yes", "Yes", "YES", "on"}
	unticked = []string{"false", "0", "", "False", "FALSE", "f", "F", "n", "N", "no", "No", "NO", "off"}
)

func texts(all ...string) []Value {
	values := make([]Value, len(all))
	for i, s := range all {
		values[i] = Value{Text, s}
	}
	return values
}
