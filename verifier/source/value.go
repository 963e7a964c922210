package source

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// Kind is a family of values with one canonical spelling.
type Kind string

// The kinds of value. Each comment gives the spelling that readers put in Value.Text.
const (
	Null      Kind = ""          // no text
	Text      Kind = "text"      // byte for byte; enum labels and uuids too
	Number    Kind = "number"    // an integer or a decimal with every digit and its scale: 4.25000
	Float     Kind = "float"     // the briefest spelling that gives the same bits back: 2.7, -0, NaN
	Bool      Kind = "bool"      // true or false
	Bytes     Kind = "bytes"     // lower-case hex with no prefix
	Date      Kind = "date"      // 2027-01-31
	Timestamp Kind = "timestamp" // 2027-01-31 09:30:00.25, in UTC where the store knows the zone
	Other     Kind = "other"     // the store's exact text: JSON, arrays, ranges, intervals, geometry
)

// Hashed is the kind of a value that is known only by a keyed hash, in hex. No reader gives one: it is how
// the ledger and a recheck remember a value without keeping it.
const Hashed Kind = "hashed"

// Value is one stored or expected value. The zero Value is null. Two stored values are the same
// exactly when they are ==.
type Value struct {
	Kind Kind   `json:"kind,omitempty"`
	Text string `json:"text,omitempty"`
}

// IsNull reports whether the value is null.
func (v Value) IsNull() bool { return v.Kind == Null }

// String spells the value for a person. Text is quoted, so null and "null" read differently.
func (v Value) String() string {
	switch v.Kind {
	case Null:
		return "null"
	case Text:
		return strconv.Quote(v.Text)
	case Bytes:
		return "0x" + v.Text
	}
	return v.Text
}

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
		return v.holdsNumber(expected)
	case Timestamp:
		spelt := strings.TrimSuffix(strings.Replace(expected.Text, "T", " ", 1), "Z")
		return v.Text == spelt || v.Text == expected.Text+" 00:00:00"
	}
	return false
}

func (v Value) holdsNumber(expected Value) bool {
	// SQLite and MySQL have no booleans of their own.
	switch expected.Text {
	case "true":
		return v.Text == "1"
	case "false":
		return v.Text == "0"
	}
	if expected.Kind == Bool {
		return false
	}
	stored := Decimal(v.Text)
	wanted := Decimal(expected.Text)
	return stored != nil && wanted != nil && stored.Cmp(wanted) == 0
}

var decimalSpelling = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?$`)

// Decimal reads a number exactly. It is nil for text that is not a finite number.
func Decimal(text string) *apd.Decimal {
	if !decimalSpelling.MatchString(text) {
		return nil
	}
	d, _, err := apd.NewFromString(text)
	if err != nil {
		return nil
	}
	return d
}

// NumberOf spells a decimal with no needless zeros.
func NumberOf(d *apd.Decimal) Value {
	reduced, _ := new(apd.Decimal).Reduce(d)
	return Value{Kind: Number, Text: reduced.Text('f')}
}
