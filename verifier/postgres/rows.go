package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
)

// A cursor lets a reading stop early, at the cost of a round trip for this many rows.
const rowsPerFetch = 5000

// fetch streams a query's rows as text until each returns false.
func fetch(
	ctx context.Context,
	conn *pgx.Conn,
	query string,
	args [][]byte,
	each func([]pgconn.FieldDescription, [][]byte) bool,
) error {
	raw := conn.PgConn()
	if _, err := raw.ExecParams(ctx, "DECLARE reading NO SCROLL CURSOR FOR "+query, args, nil, nil, nil).
		Close(); err != nil {
		return err
	}
	for wanted := true; wanted; {
		result := raw.ExecParams(ctx, fmt.Sprintf("FETCH %d FROM reading", rowsPerFetch), nil, nil, nil, nil)
		for wanted && result.NextRow() {
			wanted = each(result.FieldDescriptions(), result.Values())
		}
		if tag, err := result.Close(); err != nil || tag.RowsAffected() < rowsPerFetch {
			return err
		}
	}
	return nil
}

// rows streams whole rows of a table, selected from the heaps in from.
func (s *snapshot) rows(
	ctx context.Context,
	t *table,
	from string,
	heaps []*relation,
	condition string,
	args ...[]byte,
) reading.Rows {
	var list []string
	for _, c := range t.columns {
		list = append(list, c.sql)
	}
	query := fmt.Sprintf("SELECT %s FROM %s WHERE %s", strings.Join(list, ", "), from, condition)
	return reading.Stream(func(yield func(verifier.Row) bool) error {
		if len(heaps) == 0 {
			return nil
		}
		return s.do(ctx, func(conn *pgx.Conn) error {
			row := make(verifier.Row, len(t.columns))
			err := fetch(ctx, conn, query, args, func(fields []pgconn.FieldDescription, values [][]byte) bool {
				for i, c := range t.columns {
					row[c.name] = value(c.kind, fields[i], values[i])
				}
				return yield(row)
			})
			if err != nil {
				return err
			}
			return intact(ctx, conn, heaps)
		})
	})
}

// intact fails if a heap that was just read is not the one that the snapshot
// knew. TRUNCATE and rewrites show every snapshot the new file.
func intact(ctx context.Context, conn *pgx.Conn, heaps []*relation) error {
	var checks []string
	for _, h := range heaps {
		checks = append(checks, h.sameFile())
	}
	var same bool
	if err := conn.QueryRow(ctx, "SELECT true = ALL (ARRAY["+strings.Join(checks, ", ")+"])").
		Scan(&same); err != nil ||
		same {
		return err
	}
	return errRewritten
}

// sameFile is SQL that asks the live catalog, not the snapshot's.
func (r *relation) sameFile() string {
	return fmt.Sprintf(
		"pg_relation_filenode(to_regclass('%s')) IS NOT DISTINCT FROM %d::oid",
		strings.ReplaceAll(r.sql, "'", "''"),
		r.file,
	)
}

// narrow gives a condition that every row holding where meets.
func (t *table) narrow(where verifier.Row) (condition string, args [][]byte) {
	condition = "true"
	for _, c := range t.columns {
		switch expected, wanted := where[c.name]; {
		case !wanted:
		case expected.IsNull():
			condition += " AND " + c.sql + " IS NULL"
		case c.kind != verifier.Other: // those may have no equality
			args = append(args, argument(c.kind, expected))
			condition += fmt.Sprintf(" AND %s = $%d", c.sql, len(args))
		}
	}
	return condition, args
}

// unfitArgument reports whether the server could not read an argument as its column's type.
func unfitArgument(err error) bool {
	const dataException = "22"
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && strings.HasPrefix(refusal.Code, dataException) && strings.Contains(refusal.Where, "$")
}

// query streams the rows of a contract's query.
func (s *snapshot) query(ctx context.Context, query string, args [][]byte) reading.Rows {
	return reading.Stream(func(yield func(verifier.Row) bool) error {
		return s.do(ctx, func(conn *pgx.Conn) error {
			var unfit error
			row := verifier.Row{}
			err := fetch(ctx, conn, query, args, func(fields []pgconn.FieldDescription, values [][]byte) bool {
				if len(row) == 0 {
					unfit = s.layout.types.admit(fields)
				}
				for i, f := range fields {
					row[f.Name] = value(s.layout.types.kind(f.DataTypeOID), f, values[i])
				}
				return unfit == nil && yield(row)
			})
			return cmp.Or(err, unfit)
		})
	})
}

func (ts types) admit(fields []pgconn.FieldDescription) error {
	var names []string
	for _, f := range fields {
		if unknown := ts.unknownIn(f.DataTypeOID); unknown != "" {
			return fmt.Errorf("the query's column %s has the unknown type %s", f.Name, unknown)
		}
		names = append(names, f.Name)
	}
	return reading.Distinct(names)
}
