package document

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

// ErrNoQueries answers a contract's query on a store that has no SQL.
var ErrNoQueries = errors.New("only a SQL database runs a query; name a table instead")

// ErrTooMany is the answer to a collection that is too large to hold.
var ErrTooMany = fmt.Errorf("it has more than %d records, which is too many to compare", reading.MaxRows)

// Copy is a snapshot that holds every row of its tables.
type Copy struct {
	reader  source.Reader
	scope   source.Scope
	catalog source.Catalog
	rows    map[string][]source.Row
}

// NewCopy returns a snapshot with no tables yet.
func NewCopy(reader source.Reader, scope source.Scope) *Copy {
	return &Copy{reader, scope, source.Catalog{Tables: map[string]*source.Table{}}, map[string][]source.Row{}}
}

// Add puts in a table. Its key is the given column if that tells its rows apart.
func (c *Copy) Add(name, key string, rows []source.Row) {
	table := &source.Table{Name: name}
	if Identifies(key, rows) {
		table.Key = []string{key}
	}
	c.catalog.Tables[name] = table
	c.rows[name] = rows
}

// Describe gives a table of flat records the columns that any of them has. A record that lacks one holds a null.
func (c *Copy) Describe(name string) {
	kinds := map[string]source.Kind{}
	for _, row := range c.rows[name] {
		for column, v := range row {
			if kind, seen := kinds[column]; seen && kind != v.Kind {
				v.Kind = source.Null
			}
			kinds[column] = v.Kind
		}
	}
	table := c.catalog.Tables[name]
	for _, column := range slices.Sorted(maps.Keys(kinds)) {
		table.Columns = append(table.Columns, source.Column{Name: column, Kind: kinds[column]})
	}
	c.rows[name] = withColumns(c.rows[name], table)
}

// withColumns gives rows with a null for each of a table's columns that they lack.
func withColumns(rows []source.Row, table *source.Table) []source.Row {
	if table == nil || len(rows) == 0 {
		return rows
	}
	full := slices.Clone(rows)
	for i, row := range rows {
		for _, column := range table.Columns {
			if _, has := row[column.Name]; has {
				continue
			}
			if len(full[i]) == len(row) {
				full[i] = maps.Clone(row)
			}
			full[i][column.Name] = source.Value{}
		}
	}
	return full
}

// Identifies reports whether every row has a value of its own in a column.
func Identifies(column string, rows []source.Row) bool {
	seen := make(map[source.Value]bool, len(rows))
	for _, row := range rows {
		if row[column].IsNull() || seen[row[column]] {
			return false
		}
		seen[row[column]] = true
	}
	return true
}

// Stream streams rows that are in memory.
func Stream(rows []source.Row, err error) reading.Rows {
	return reading.Stream(func(yield func(source.Row) bool) error {
		slices.Values(rows)(yield)
		return err
	})
}

func (c *Copy) stream(table string) reading.Rows {
	if c.catalog.Tables[table] == nil {
		return Stream(nil, fmt.Errorf("%s was not read; list it after a # at the end of the address", table))
	}
	return Stream(c.rows[table], nil)
}

// Catalog lists the tables that were read.
func (c *Copy) Catalog(context.Context) (*source.Catalog, error) { return &c.catalog, nil }

// Find filters a table's rows.
func (c *Copy) Find(_ context.Context, table string, where source.Row, limit int) ([]source.Row, error) {
	return reading.Collect(c.stream(table), where, limit)
}

// Scan streams a table's rows.
func (c *Copy) Scan(_ context.Context, table string, each func(source.Row) error) error {
	return reading.Each(c.stream(table), each)
}

// Query always fails.
func (c *Copy) Query(context.Context, string, source.Row) ([]source.Row, error) {
	return nil, ErrNoQueries
}

// Since compares two copies. A table that only one has counts as empty in the other.
func (c *Copy) Since(_ context.Context, earlier source.Snapshot) (*source.Diff, error) {
	old, ok := earlier.(*Copy)
	if !ok || old.reader != c.reader {
		return nil, reading.ErrForeignSnapshot
	}
	tables := maps.Clone(old.catalog.Tables)
	for name, table := range c.catalog.Tables {
		if tables[name] == nil || table.Key == nil { // rows pair up only by a key that both sides have
			tables[name] = table
		}
	}
	diff := &source.Diff{}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if !c.scope.Covers(name) {
			continue
		}
		before := withColumns(old.rows[name], c.catalog.Tables[name])
		after := withColumns(c.rows[name], old.catalog.Tables[name])
		if err := reading.Add(diff, tables[name], before, after); err != nil {
			return nil, err
		}
	}
	return diff, nil
}

// Stale cannot tell without reading everything again.
func (c *Copy) Stale(context.Context) (bool, error) { return true, nil }

// Close has nothing to end.
func (c *Copy) Close() error { return nil }
