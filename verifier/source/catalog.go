package source

import (
	"slices"
)

// Catalog describes the tables in a snapshot. Callers do not change it, so a reader may cache it.
type Catalog struct {
	// Tables is keyed by name: bare in the default schema, SCHEMA.TABLE elsewhere.
	Tables map[string]*Table `json:"tables"`
}

// Table is a table, a REST collection, a FHIR resource type or a set of files. The rows of a
// partitioned table are reported under the parent's name.
type Table struct {
	Name string `json:"name"`
	// Columns is empty where records have no fixed shape.
	Columns []Column `json:"columns,omitempty"`
	// Key is the primary key. A table with none is a multiset of whole rows.
	Key []string `json:"key,omitempty"`
	// Unique lists the other unique constraints and indexes on plain columns.
	Unique      [][]string   `json:"unique,omitempty"`
	ForeignKeys []ForeignKey `json:"foreign_keys,omitempty"`
	// Stamps are the columns that the store itself rewrites whenever a row is written.
	Stamps []string `json:"stamps,omitempty"`
}

// Column is one column of a table.
type Column struct {
	Name    string `json:"name"`
	Kind    Kind   `json:"kind,omitempty"` // of its values; Null when they vary
	NotNull bool   `json:"not_null,omitempty"`
	// Default is the default's expression as the store prints it.
	Default string `json:"default,omitempty"`
	// Generated marks an identity, serial, auto-increment, rowid alias or computed column.
	Generated bool `json:"generated,omitempty"`
}

// ForeignKey says that Columns hold the values of References in Table.
type ForeignKey struct {
	Columns    []string `json:"columns"`
	Table      string   `json:"table"`
	References []string `json:"references"`
}

// SameRow reports whether two rows of the table have one key. With no key, they must be equal.
func (t *Table) SameRow(a, b Row) bool { return a.Key(t.Key) == b.Key(t.Key) }

// Column finds a column by name.
func (t *Table) Column(name string) (Column, bool) {
	i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
	if i < 0 {
		return Column{}, false
	}
	return t.Columns[i], true
}

// Table finds a table. One that the catalog lacks has no key and no columns.
func (c *Catalog) Table(name string) *Table {
	if t := c.Tables[name]; t != nil {
		return t
	}
	return &Table{Name: name}
}
