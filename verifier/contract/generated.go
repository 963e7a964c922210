package contract

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/reprise/reprise/verifier/source"
)

// Generated is a kind of value that an application makes up.
type Generated string

// The kinds of generated value.
const (
	Key          Generated = "key"             // any value that is not empty, in a column that is unique
	Next         Generated = "next"            // one more than a number that another record has, and no record's yet
	Serial       Generated = "serial"          // no record's yet
	Now          Generated = "now"             // a time during the write, in UTC or this machine's zone
	NowInAnyZone Generated = "now_in_any_zone" // a time during the write, by the clocks of any zone
	Today        Generated = "today"
	Position     Generated = "position"  // of a list's item, from 1
	Opaque       Generated = "text"      // any text that is not empty, such as a token
	Computed     Generated = "computed"  // whatever the database works out for a column that nobody can write
	Unchanged    Generated = "unchanged" // as it was, though an empty value may be rewritten as another
)

var generatedKinds = []Generated{Key, Next, Serial, Now, NowInAnyZone, Today, Position, Opaque, Computed, Unchanged}

func (g Generated) words(like string) string {
	if like != "" {
		like = fmt.Sprintf(" like %q", like)
	}
	switch g {
	case Key:
		return "a new key"
	case Next:
		return "the next number" + like
	case Serial:
		return "a new number" + like
	case Now:
		return "the time of the write"
	case NowInAnyZone:
		return "the time of the write in some zone"
	case Position:
		return "the item's place in its list"
	case Computed:
		return "what the database computes"
	case Unchanged:
		return "what it was"
	case Opaque:
		return "some text"
	}
	return string(g)
}

var (
	digits     = regexp.MustCompile(`\d+`)
	lastNumber = regexp.MustCompile(`^(.*?)(\d+)(\D*)$`)
)

// Shape is text with a mark in place of each number. The values of one serial column share it.
func Shape(text string) string { return digits.ReplaceAllString(text, "#") }

// Predecessors lists the values that come just before a serial one: its last number less one, with and without
// the same number of digits. It is empty for the first of a series, and for a value with no number.
func Predecessors(v source.Value) []source.Value {
	parts := lastNumber.FindStringSubmatch(v.Text)
	if parts == nil {
		return nil
	}
	n, _ := new(big.Int).SetString(parts[2], 10)
	if n.Sub(n, big.NewInt(1)).Sign() <= 0 {
		return nil
	}
	padded := strings.Repeat("0", len(parts[2])-len(n.String())) + n.String()
	all := []source.Value{{Kind: v.Kind, Text: parts[1] + padded + parts[3]}}
	if padded != n.String() && parts[2][0] != '0' {
		all = append(all, source.Value{Kind: v.Kind, Text: parts[1] + n.String() + parts[3]})
	}
	return all
}
