package source

import (
	"errors"
	"maps"
	"slices"
)

// MaxChanges caps the rows in one Diff, so that memory stays bounded. A save touches tens of rows.
const MaxChanges = 200_000

// ErrTooManyChanges is a reader's answer past MaxChanges.
var ErrTooManyChanges = errors.New("more than 200,000 rows changed, which is too many to judge")

// Diff is everything that differs between two snapshots.
type Diff struct {
	Changes   []Change       `json:"changes,omitempty"`
	Sequences []SequenceMove `json:"sequences,omitempty"`
	Schema    []SchemaChange `json:"schema,omitempty"`
}

// Empty reports whether nothing differs.
func (d *Diff) Empty() bool { return len(d.Changes)+len(d.Sequences)+len(d.Schema) == 0 }

// Change is one row that differs, with whole rows on each side. Before is nil for an insert and After
// for a delete. Rows pair up by primary key, so a table with none has only inserts and deletes. A row
// written again with the same values is not a change.
type Change struct {
	Table  string `json:"table"`
	Before Row    `json:"before,omitempty"`
	After  Row    `json:"after,omitempty"`
	// Revisions are the versions that an updated row went through, the last included, where the store
	// keeps them itself.
	Revisions []Row `json:"-"`
}

// Inserted reports whether the row is new.
func (c Change) Inserted() bool { return c.Before == nil }

// Deleted reports whether the row is gone.
func (c Change) Deleted() bool { return c.After == nil }

// Updated reports whether the row was there before and still is.
func (c Change) Updated() bool { return !c.Inserted() && !c.Deleted() }

// Row is the row as it is now, or as it last was.
func (c Change) Row() Row {
	if c.Deleted() {
		return c.Before
	}
	return c.After
}

// Columns lists the columns that differ, in order of name.
func (c Change) Columns() []string {
	var columns []string
	for name, after := range c.After {
		if before, ok := c.Before[name]; !ok || before != after {
			columns = append(columns, name)
		}
	}
	for name := range c.Before {
		if _, ok := c.After[name]; !ok {
			columns = append(columns, name)
		}
	}
	slices.Sort(columns)
	return columns
}

// Pair turns the row versions that left a table and those that came into changes. Versions that are
// on both sides cancel out. The result is in order of key.
func Pair(table *Table, gone, came []Row) []Change {
	left := map[string][]Row{}
	for _, row := range gone {
		key := row.Key(table.Key)
		left[key] = append(left[key], row)
	}
	byKey := map[string][]Change{}
	for _, row := range came {
		key := row.Key(table.Key)
		change := Change{Table: table.Name, After: row}
		if rows := left[key]; len(rows) > 0 {
			change.Before = rows[0]
			left[key] = rows[1:]
		}
		if change.Inserted() || !maps.Equal(change.Before, row) {
			byKey[key] = append(byKey[key], change)
		}
	}
	for key, rows := range left {
		for _, row := range rows {
			byKey[key] = append(byKey[key], Change{Table: table.Name, Before: row})
		}
	}
	var changes []Change
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		changes = append(changes, byKey[key]...)
	}
	return changes
}

// SchemaChange is a change of structure, or one that hides rows, such as a truncation.
type SchemaChange struct {
	Object string `json:"object"` // the table or type
	What   string `json:"what"`   // in words: "gained the column nickname"
}
