package reading

import (
	"context"
	"database/sql"
)

// ForEach runs a query, scans each row into fields and calls each.
func ForEach(ctx context.Context, conn *sql.Conn, query string, fields []any, each func()) error {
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
