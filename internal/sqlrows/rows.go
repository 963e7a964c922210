package sqlrows

import (
	"context"
	"database/sql"
)

// Querier is a database, a connection or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// ForEach runs a query, scans each row into fields and calls each.
func ForEach(ctx context.Context, db Querier, query string, fields []any, each func(), args ...any) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		each()
	}
	return rows.Err()
}

// Collect runs a query, and gives an item for each row. fields says where in an item the columns go.
func Collect[T any](ctx context.Context, db Querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	var all []T
	var item, zero T
	keep := func() {
		all = append(all, item)
		item = zero
	}
	if err := ForEach(ctx, db, query, fields(&item), keep, args...); err != nil {
		return nil, err
	}
	return all, nil
}
