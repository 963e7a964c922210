package learn

import (
	"maps"
	"slices"
	"strings"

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

// history gives the sample of a table's rows from before the demonstration.
func (c *Capture) history(table string) []source.Row {
	if sample := c.History[table]; sample != nil {
		return sample.Rows
	}
	return nil
}

// knownRows lists every row of a table that the capture has from before the demonstration.
func (c *Capture) knownRows(table string) []source.Row {
	if sample := c.History[table]; sample != nil {
		return slices.Concat(sample.Rows, sample.Found)
	}
	return nil
}

// changes lists all that changed, in order, the idle changes first.
func (c *Capture) changes() []source.Change {
	all := slices.Clone(c.Idle)
	for _, diff := range c.Actions {
		all = append(all, diff.Changes...)
	}
	return all
}

// Place is where a database holds a text.
type Place struct {
	Table, Column string
	Row           source.Row
}

// Holders lists the cells that hold a text whole, before the demonstration or after one of its changes.
func (c *Capture) Holders(text string) []Place {
	var places []Place
	search := func(table string, row source.Row) {
		for _, column := range row.Columns() {
			if v := row[column]; v.Kind != source.Bytes && v.Text != "" && strings.TrimSpace(v.Text) == text {
				places = append(places, Place{table, column, row})
			}
		}
	}
	for _, table := range slices.Sorted(maps.Keys(c.Tables)) {
		for _, row := range slices.Concat(c.knownRows(table), c.Referred[table]) {
			search(table, row)
		}
	}
	for _, change := range c.changes() {
		search(change.Table, change.Row())
	}
	return places
}

// Searched reports whether every row of the database was searched for a text, so that it has no other holders.
func (c *Capture) Searched(text string) bool { return slices.Contains(c.Sought, text) }

// Concerns reports whether an action changed a place's row, or a row that may refer to it within two links.
func (c *Capture) Concerns(p Place) bool {
	same := func(table string, row source.Row) bool {
		return table == p.Table && c.schema().table(table).SameRow(row, p.Row)
	}
	var leads func(table string, row source.Row, depth int) bool
	leads = func(table string, row source.Row, depth int) bool {
		if same(table, row) || depth == 0 {
			return same(table, row)
		}
		for _, link := range c.Links {
			if link.Table != table || link.Misses > link.Hits || row[link.Column].IsNull() {
				continue
			}
			for _, to := range c.knownRows(link.To) {
				if to[link.Key].Text == row[link.Column].Text && leads(link.To, to, depth-1) {
					return true
				}
			}
		}
		return false
	}
	return slices.ContainsFunc(c.Actions, func(diff source.Diff) bool {
		return slices.ContainsFunc(diff.Changes, func(change source.Change) bool {
			return leads(change.Table, change.Row(), farthestLink)
		})
	})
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
