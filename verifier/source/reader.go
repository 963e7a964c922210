package source

import (
	"context"
	"slices"
	"strings"
)

// Dialect is a kind of system of record.
type Dialect string

// The dialects.
const (
	PostgreSQL Dialect = "postgresql"
	MySQL      Dialect = "mysql"
	SQLite     Dialect = "sqlite"
	REST       Dialect = "rest"
	FHIR       Dialect = "fhir"
	Files      Dialect = "file"
)

// IsSQL reports whether a store can be asked for a few rows, or read whole, at little cost to it.
func (d Dialect) IsSQL() bool { return d == PostgreSQL || d == MySQL || d == SQLite }

// Reader reads a system of record. It never writes and never blocks the application's writes. It is
// safe for concurrent use, and no error of its holds a credential.
type Reader interface {
	Dialect() Dialect
	// Identity names the store, the same from every machine, user and spelling of its address.
	Identity(ctx context.Context) (string, error)
	// Snapshot fixes the present state. ctx bounds only this call; Close ends the snapshot. It fails,
	// naming the part and the reason, when something in scope cannot be read exactly.
	Snapshot(ctx context.Context, scope Scope) (Snapshot, error)
	Close() error
}

// Snapshot is a store at one moment. One goroutine uses it at a time. Several are open at once, and
// one may serve as the earlier side of many comparisons.
type Snapshot interface {
	Catalog(ctx context.Context) (*Catalog, error)
	// Find returns the whole rows of a table for which Row.Holds(where) is true, at most limit of
	// them when that is not zero. An expected value that the column's type cannot hold matches
	// nothing and is no error. The table may be out of scope.
	Find(ctx context.Context, table string, where Row, limit int) ([]Row, error)
	// Query runs a contract's query, which the reader guards, with %(name)s bound from args.
	Query(ctx context.Context, query string, args Row) ([]Row, error)
	// Scan streams every row of a table, in any order. It may reuse the Row between calls.
	Scan(ctx context.Context, table string, each func(Row) error) error
	// Since returns what changed in scope after an earlier snapshot of the same reader and scope.
	Since(ctx context.Context, earlier Snapshot) (*Diff, error)
	// Stale is a cheap look, polled every few milliseconds: false means that certainly nothing has
	// been committed since the snapshot. A reader that cannot tell says true. It may be called during other reads.
	Stale(ctx context.Context) (bool, error)
	Close() error
}

// Scope says what a snapshot must be able to compare.
type Scope struct {
	// Tables, when not nil, are the only tables to compare. Nil means the whole store. A reader that
	// cannot list its tables needs them named.
	Tables []string
	// Schemas must each be visible. Every visible schema is read whether it is named or not.
	Schemas []string
	// Skip names tables and sequences to leave out, each as NAME or SCHEMA.*.
	Skip []string
}

// Covers reports whether a table or a sequence is in scope.
func (s Scope) Covers(name string) bool {
	if s.Tables != nil && !slices.Contains(s.Tables, name) {
		return false
	}
	return !s.Skips(name)
}

// Skips reports whether Skip names a table or a sequence.
func (s Scope) Skips(name string) bool {
	return slices.ContainsFunc(s.Skip, func(pattern string) bool { return PatternCovers(pattern, name) })
}

// PatternCovers reports whether a NAME or SCHEMA.* pattern takes in a table.
func PatternCovers(pattern, table string) bool {
	if schema, all := strings.CutSuffix(pattern, ".*"); all {
		return strings.HasPrefix(table, schema+".")
	}
	return pattern == table
}

// CoversSequence reports whether a sequence is in scope. One that a table owns goes with the table.
func (s Scope) CoversSequence(name, table string) bool {
	if table == "" {
		return s.Covers(name)
	}
	return s.Covers(table) && !s.Skips(name)
}
