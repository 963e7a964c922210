package reading

import (
	"context"
	"database/sql"
)

// Querier is a connection, or a pool of them.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// ForEach runs a query, scans each row into fields and calls each.
func ForEach(ctx context.Context, conn Querier, query string, fields []any, each func()) error {
	rows, err := conn.QueryContext(ctx, query)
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
