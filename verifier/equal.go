package verifier

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// Holds reports whether a stored value is the expected one. Text is compared byte for byte and
// numbers by decimal value, with no tolerance. Digits stored as text stay text: "2.0" is not 2.
// Expected text is read in the stored value's kind, since a command line has only text to give.
func (v Value) Holds(expected Value) bool {
	if v.IsNull() || expected.IsNull() {
		return v.IsNull() && expected.IsNull()
	}
	if v.Text == expected.Text {
		return true
	}
	switch v.Kind {
	case Number, Float:
		// SQLite and MySQL have no booleans of their own.
		if expected.Kind == Bool || expected.Text == "true" || expected.Text == "false" {
			return v.Text == map[string]string{"true": "1", "false": "0"}[expected.Text]
		}
		a := decimal(v.Text)
		b := decimal(expected.Text)
		return a != nil && b != nil && a.Cmp(b) == 0
	case Timestamp:
		return v.Text == strings.TrimSuffix(strings.Replace(expected.Text, "T", " ", 1), "Z") ||
			v.Text == expected.Text+" 00:00:00"
	}
	return false
}

var decimalSpelling = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?$`)

// decimal is nil for text that is not a finite number.
func decimal(text string) *apd.Decimal {
	if !decimalSpelling.MatchString(text) {
		return nil
	}
	d, _, err := apd.NewFromString(text)
	if err != nil {
		return nil
	}
	return d
}

// Holds reports whether the row has every expected value. A * in a path stands for any element of a list.
func (r Row) Holds(expected Row) bool {
	for column, want := range expected {
		if !slices.ContainsFunc(r.at(column, false), func(got Value) bool { return got.Holds(want) }) {
			return false
		}
	}
	return true
}
