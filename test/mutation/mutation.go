package mutation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier/source"
)

// Kind is what a mutation spoils.
type Kind string

// The kinds. Those up to Opaque change one cell, and the others a whole row.
const (
	Number    Kind = "number"
	Date      Kind = "date"
	Flag      Kind = "flag"
	Code      Kind = "code"
	Link      Kind = "link"
	Parameter Kind = "parameter"
	Text      Kind = "text"   // that is no parameter
	Opaque    Kind = "opaque" // a token, a blob or something serialised
	Dropped   Kind = "dropped"
	Doubled   Kind = "doubled"
	Misplaced Kind = "misplaced"
)

// Mutation is one way in which a save might have gone wrong.
type Mutation struct {
	Kind          Kind
	Table, Column string
	// Was and Now are a cell's right and wrong values.
	Was, Now source.Value
	// Bookkeeping says that the judge did not take the row for an effect of the real save.
	Bookkeeping bool

	// change is the place of the real change, and instead what happens in its place.
	change  int
	instead []source.Change
}

// MustStop reports whether a strict contract must stop the mutation: it spoils one of the save's own rows, and
// more than text that is no parameter.
func (m Mutation) MustStop() bool { return !m.Bookkeeping && m.Kind != Text && m.Kind != Opaque }

// Place names the table and any column, with the kind.
func (m Mutation) Place() string {
	return fmt.Sprintf("%s (%s)", strings.TrimSuffix(m.Table+"."+m.Column, "."), m.Kind)
}

func (m Mutation) String() string {
	if m.Column == "" {
		return m.Place()
	}
	return fmt.Sprintf("%s: %.40s became %.40s", m.Place(), m.Was, m.Now)
}

// mutator makes the mutations of one save.
type mutator struct {
	before  source.Snapshot
	catalog *source.Catalog
	changes []source.Change
	// entered are the texts of the save's parameters.
	entered []string
	// samples has some of each table's rows from before the save.
	samples map[string][]source.Row
}

// sampleSize is how many of a table's rows are read, to find another record or another code.
const sampleSize = 50

var errEnough = errors.New("enough rows")

// readSamples reads the tables that changed, and those that they refer to.
func (m *mutator) readSamples(ctx context.Context) error {
	var tables []string
	for _, c := range m.changes {
		tables = append(tables, c.Table)
		for _, fk := range m.catalog.Table(c.Table).ForeignKeys {
			tables = append(tables, fk.Table)
		}
	}
	m.samples = map[string][]source.Row{}
	for _, table := range slices.Compact(slices.Sorted(slices.Values(tables))) {
		err := m.before.Scan(ctx, table, func(row source.Row) error {
			m.samples[table] = append(m.samples[table], maps.Clone(row))
			if len(m.samples[table]) == sampleSize {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			return err
		}
	}
	return nil
}

func (m *mutator) all() []Mutation {
	var all []Mutation
	for i, c := range m.changes {
		for _, one := range slices.Concat(m.ofCells(c), m.ofRow(c)) {
			one.Table = c.Table
			one.change = i
			all = append(all, one)
		}
	}
	return all
}

// ofCells changes each written cell, but for a key that the database makes: any other would be as right.
func (m *mutator) ofCells(c source.Change) []Mutation {
	if c.Deleted() {
		return nil
	}
	table := m.catalog.Table(c.Table)
	var all []Mutation
	for _, name := range c.Columns() {
		if column, _ := table.Column(name); column.Generated && slices.Contains(table.Key, name) {
			continue
		}
		add := func(kind Kind, wrong source.Value) {
			after := maps.Clone(c.After)
			after[name] = wrong
			instead := source.Pair(table, rows(c.Before), rows(after))
			all = append(all, Mutation{Kind: kind, Column: name, Was: c.After[name], Now: wrong, instead: instead})
		}
		add(m.spoil(table, name, c.After[name]))
		for _, text := range m.entered {
			if wrong, holds := alterWithin(c.After[name], text); holds {
				add(Parameter, wrong)
			}
		}
	}
	return all
}

func rows(row source.Row) []source.Row {
	if row == nil {
		return nil
	}
	return []source.Row{row}
}

func (m *mutator) ofRow(c source.Change) []Mutation {
	all := []Mutation{{Kind: Dropped}}
	if c.Inserted() {
		return append(all, Mutation{Kind: Doubled, instead: []source.Change{c, m.copyOf(c)}})
	}
	other := m.bystander(c)
	if other == nil {
		return all
	}
	moved := source.Change{Table: c.Table, Before: other}
	if c.Updated() {
		moved.After = maps.Clone(other)
		maps.Copy(moved.After, c.After.Only(c.Columns()))
		// An application signs the wrong row as it did the right one.
		for _, column := range lexicon.EditorColumn.Entries() {
			if editor, signed := c.After[column]; signed {
				moved.After[column] = editor
			}
		}
	}
	return append(all,
		Mutation{Kind: Misplaced, instead: []source.Change{moved}},
		Mutation{Kind: Doubled, instead: []source.Change{c, moved}})
}

// copyOf gives a new row again, under a key of its own.
func (m *mutator) copyOf(c source.Change) source.Change {
	const farKey = 1000
	row := maps.Clone(c.After)
	if key := m.catalog.Table(c.Table).Key; len(key) > 0 {
		last := key[len(key)-1]
		row[last] = plus(row[last], farKey)
	}
	return source.Change{Table: c.Table, After: row}
}

// bystander finds a row of the same table that the save left alone, and that the same change would alter.
func (m *mutator) bystander(c source.Change) source.Row {
	table := m.catalog.Table(c.Table)
	written := c.After.Only(c.Columns())
	substance := maps.Clone(written)
	maps.DeleteFunc(substance, func(column string, v source.Value) bool {
		_, isMoment := source.Moment(v)
		return isMoment || slices.Contains(lexicon.EditorColumn.Entries(), column)
	})
	if len(substance) > 0 { // A row that only gets another time stamp has come to no harm.
		written = substance
	}
	for _, row := range m.samples[c.Table] {
		changed := func(o source.Change) bool { return o.Table == c.Table && table.SameRow(o.Row(), row) }
		if !slices.ContainsFunc(m.changes, changed) && (c.Deleted() || !row.Holds(written)) {
			return row
		}
	}
	return nil
}

// spoil gives a wrong value for a cell that an application might well have written, and says what it spoils.
func (m *mutator) spoil(table *source.Table, column string, v source.Value) (Kind, source.Value) {
	for _, fk := range table.ForeignKeys {
		if i := slices.Index(fk.Columns, column); i >= 0 {
			if other, ok := m.another(fk.Table, fk.References[i], v); ok {
				return Link, other
			}
			return Link, plus(v, 1)
		}
	}
	if v.IsNull() {
		declared, _ := table.Column(column)
		return inPlaceOfNull(declared.Kind)
	}
	kind, wrong := alter(v)
	if other, ok := m.another(table.Name, column, v); ok && kind == Code && other.Text != "" {
		wrong = other
	}
	if v.Text != "" && slices.Contains(m.entered, v.Text) {
		kind = Parameter
	}
	return kind, wrong
}

// another finds a different value that a column holds.
func (m *mutator) another(table, column string, v source.Value) (source.Value, bool) {
	for _, row := range m.samples[table] {
		if other := row[column]; !other.IsNull() && other.Text != v.Text {
			return other, true
		}
	}
	return source.Value{}, false
}
