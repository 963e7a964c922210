package verifier

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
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

// Row is a record's values by column. A column that is not in the map is absent, which is not null.
// Nested documents are flattened to paths such as name.0.family.
type Row map[string]Value

// Key encodes the values of some columns, or of the whole row when none is named, as one comparable
// text. Every part carries its length, so (x|y, z) and (x, y|z) differ.
func (r Row) Key(columns []string) string {
	var b strings.Builder
	if len(columns) == 0 {
		columns = r.columns()
	}
	for _, c := range columns {
		if v, ok := r[c]; ok {
			fmt.Fprintf(&b, "%d:%s%s:%d:%s", len(c), c, v.Kind, len(v.Text), v.Text)
		}
	}
	return b.String()
}

func (r Row) columns() []string {
	columns := make([]string, 0, len(r))
	for c := range r {
		columns = append(columns, c)
	}
	slices.Sort(columns)
	return columns
}

// only is the part of the row in some columns, or all of it when none is named.
func (r Row) only(columns []string) Row {
	if len(columns) == 0 {
		return r
	}
	part := Row{}
	for _, c := range columns {
		if v, ok := r[c]; ok {
			part[c] = v
		}
	}
	return part
}
