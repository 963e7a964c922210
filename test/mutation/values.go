package mutation

import (
	"encoding/hex"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"

	"github.com/reprise/reprise/verifier/source"
)

// daysOff is how wrong a date becomes. It is more than any two zones differ by.
const daysOff = 3

var (
	isoDate  = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
	unixTime = regexp.MustCompile(`^[12]\d{9}$`)
	fraction = regexp.MustCompile(`^(-?\d+)(/\d+)$`)
	code     = regexp.MustCompile(`^[\pL\pN_-]{1,15}$`)
	opaque   = regexp.MustCompile(`^(\S{24,}$|[\[{]|[aO]:\d+:|---\s)`)
)

var opposites = map[string]string{
	"true":  "false",
	"false": "true",
	"0":     "1",
	"1":     "0",
	"Y":     "N",
	"N":     "Y",
	"yes":   "no",
	"no":    "yes",
	"t":     "f",
	"f":     "t",
}

// alter gives another value of the same form, and says what kind of thing it is by that form.
func alter(v source.Value) (Kind, source.Value) {
	with := func(text string) source.Value { return source.Value{Kind: v.Kind, Text: text} }
	if opposite, isFlag := opposites[v.Text]; isFlag {
		return Flag, with(opposite)
	}
	switch {
	case v.Kind == source.Bytes:
		return Opaque, with(v.Text + "00")
	case isoDate.MatchString(v.Text):
		day, _ := time.Parse(time.DateOnly, v.Text[:len(time.DateOnly)]) // One that is no date becomes one.
		return Date, with(day.AddDate(0, 0, daysOff).Format(time.DateOnly) + v.Text[len(time.DateOnly):])
	case unixTime.MatchString(v.Text):
		return Date, plus(v, daysOff*24*60*60)
	case source.Decimal(v.Text) != nil:
		return Number, plus(v, 1)
	case fraction.MatchString(v.Text):
		parts := fraction.FindStringSubmatch(v.Text)
		return Number, with(plus(with(parts[1]), 1).Text + parts[2])
	case code.MatchString(v.Text):
		return Code, with(v.Text + "x")
	case opaque.MatchString(v.Text):
		return Opaque, with(otherEnd(v.Text))
	}
	return Text, with(v.Text + "x")
}

// shortestWithin is the length from which a text is unlikely to be part of a longer value by chance.
const shortestWithin = 4

// alterWithin changes a text where it is part of a longer value, as in a document or a blob. The length stays, so
// whatever is serialised still reads.
func alterWithin(v source.Value, text string) (wrong source.Value, holds bool) {
	last := strings.LastIndexFunc(text, func(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) })
	if len(text) < shortestWithin || last < 0 || v.Text == text {
		return v, false
	}
	other := otherEnd(text[:last+1]) + text[last+1:]
	if v.Kind == source.Bytes {
		text = hex.EncodeToString([]byte(text))
		other = hex.EncodeToString([]byte(other))
	}
	return source.Value{Kind: v.Kind, Text: strings.ReplaceAll(v.Text, text, other)}, strings.Contains(v.Text, text)
}

// plus adds to a number. Anything else gets another last character.
func plus(v source.Value, n int64) source.Value {
	d := source.Decimal(v.Text)
	switch {
	case v.IsNull():
		return source.NumberOf(apd.New(n, 0))
	case d == nil:
		return source.Value{Kind: v.Kind, Text: otherEnd(v.Text)}
	}
	_, _ = apd.BaseContext.Add(d, d, apd.New(n, 0)) // With no precision set, a sum is exact.
	return source.Value{Kind: v.Kind, Text: d.Text('f')}
}

func otherEnd(text string) string {
	if rest, ok := strings.CutSuffix(text, "a"); ok {
		return rest + "b"
	}
	runes := []rune(text)
	return string(runes[:max(len(runes)-1, 0)]) + "a"
}

// inPlaceOfNull gives a value for a column that was left empty.
func inPlaceOfNull(kind source.Kind) (Kind, source.Value) {
	switch kind {
	case source.Number, source.Float:
		return Number, source.Value{Kind: kind, Text: "7"}
	case source.Bool:
		return Flag, source.Value{Kind: kind, Text: "true"}
	case source.Date:
		return Date, source.Value{Kind: kind, Text: "2001-02-03"}
	case source.Timestamp:
		return Date, source.Value{Kind: kind, Text: "2001-02-03 04:05:06"}
	}
	return Text, source.Value{Kind: source.Text, Text: "not empty"}
}
