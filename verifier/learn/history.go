package learn

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/source"
)

// Sample is some of the rows that a table held before a demonstration.
type Sample struct {
	// Rows are the table's newest, newest first where the store can tell.
	Rows []source.Row `json:"rows,omitempty"`
	// Whole is set when the table had no others.
	Whole bool `json:"whole,omitempty"`
	// Found are further rows, which were sought by a value.
	Found []source.Row `json:"found,omitempty"`
}

// Link says that a value which a column was seen to hold is a key of a table. That may be chance.
type Link struct {
	Table  string `json:"table"`
	Column string `json:"column"`
	To     string `json:"to"`
	Key    string `json:"key"`
	// Hits and Misses count the column's other values in the history, by whether they are keys there too.
	Hits   int `json:"hits,omitempty"`
	Misses int `json:"misses,omitempty"`
}

// Place is where a database holds a text.
type Place struct {
	Table, Column string
	Row           source.Row
}

// undo takes one change back.
func (s *Sample) undo(t *source.Table, c source.Change) {
	isRow := func(row source.Row) bool {
		if len(t.Key) == 0 {
			return maps.Equal(row, c.After)
		}
		return !slices.ContainsFunc(t.Key, func(column string) bool { return row[column] != c.After[column] })
	}
	before := maps.Clone(c.Before)
	i := slices.IndexFunc(s.Rows, isRow)
	switch {
	case c.Deleted() && s.Whole:
		s.Rows = append(s.Rows, before)
	case c.Deleted():
		s.Found = append(s.Found, before)
	case i >= 0 && c.Inserted():
		s.Rows = slices.Delete(s.Rows, i, i+1)
	case i >= 0:
		s.Rows[i] = before
	case c.Inserted():
		s.Found = slices.DeleteFunc(s.Found, isRow)
	default:
		s.Found = append(slices.DeleteFunc(s.Found, isRow), before)
	}
}
