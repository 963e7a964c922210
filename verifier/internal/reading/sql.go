package reading

import (
	"context"
	"fmt"

	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/sqlguard"
)

// RowReader is how the snapshot of one kind of SQL database reads rows.
type RowReader interface {
	// Matching streams at least the rows of a table that hold where. Its error is for a table or a column that is
	// not there, or cannot be read exactly.
	Matching(ctx context.Context, table string, where source.Row) (Rows, error)
	// Select streams the rows of a query that the guard has admitted, with a value for each of its markers.
	Select(ctx context.Context, query string, args []source.Value) Rows
	// Incomparable reports whether an error says only that a column cannot hold a value that was searched for.
	Incomparable(err error) bool
}

// SQL gives a snapshot that embeds it Find, Scan and Query, as source.Snapshot describes them.
type SQL struct {
	syntax sqlguard.Syntax
	rows   RowReader
}

// NewSQL reads through a RowReader, and guards queries in its database's syntax.
func NewSQL(syntax sqlguard.Syntax, rows RowReader) SQL { return SQL{syntax, rows} }

// Find gives the rows of a table that hold where.
func (s SQL) Find(ctx context.Context, table string, where source.Row, limit int) ([]source.Row, error) {
	rows, err := s.rows.Matching(ctx, table, where)
	if err != nil {
		return nil, err
	}
	found, err := Collect(rows, where, limit)
	if err != nil && !s.rows.Incomparable(err) {
		return nil, fmt.Errorf("reading %s: %w", table, err)
	}
	return found, nil
}

// Scan streams every row of a table.
func (s SQL) Scan(ctx context.Context, table string, each func(source.Row) error) error {
	rows, err := s.rows.Matching(ctx, table, nil)
	if err != nil {
		return err
	}
	return Each(rows, each)
}

// Query guards a contract's query and runs it.
func (s SQL) Query(ctx context.Context, text string, named source.Row) ([]source.Row, error) {
	query, err := s.syntax.Parse(text, len(named) > 0)
	if err != nil {
		return nil, err
	}
	var args []source.Value
	for _, name := range query.Params {
		value, ok := named[name]
		if !ok {
			return nil, fmt.Errorf("the query has %%(%s)s, and no argument of that name", name)
		}
		args = append(args, value)
	}
	return Collect(s.rows.Select(ctx, query.SQL, args), nil, 0)
}
