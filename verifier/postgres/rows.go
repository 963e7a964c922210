package postgres

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

// A rowReader reads the values of rows in one snapshot.
type rowReader struct {
	*session
	layout *layout
}

func (r rowReader) Matching(ctx context.Context, name string, where source.Row) (reading.Rows, error) {
	if name == objectsTable.Name {
		return r.largeObjects(ctx, "true"), nil
	}
	if _, err := r.layout.Table(name, where); err != nil {
		return nil, err
	}
	t := r.layout.tables[name]
	condition, args := t.narrow(where)
	return r.wholeRows(ctx, t, t.from+" WHERE "+condition, t.heaps, args), nil
}

// Incomparable reports whether the server could not read an argument as its column's type.
func (r rowReader) Incomparable(err error) bool {
	const dataException = "22"
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && strings.HasPrefix(refusal.Code, dataException) && strings.Contains(refusal.Where, "$")
}

func (r rowReader) Select(ctx context.Context, query string, values []source.Value) reading.Rows {
	var args [][]byte
	for _, v := range values {
		args = append(args, argument(v.Kind, v))
	}
	types := r.layout.types
	return reading.Stream(func(yield func(source.Row) bool) error {
		return r.do(ctx, func(conn *pgx.Conn) error {
			var inexact error
			row := source.Row{}
			err := fetch(ctx, conn, query, args, func(fields []pgconn.FieldDescription, values [][]byte) bool {
				if len(row) == 0 {
					inexact = types.admit(fields)
				}
				for i, f := range fields {
					row[f.Name] = value(types.kind(f.DataTypeOID), f, values[i])
				}
				return inexact == nil && yield(row)
			})
			return cmp.Or(err, inexact)
		})
	})
}

// wholeRows streams all columns of a table. from is what follows FROM, and heaps are those that it reads.
func (r rowReader) wholeRows(
	ctx context.Context, t *table, from string, heaps []*relation, args [][]byte,
) reading.Rows {
	var list []string
	for _, c := range t.columns {
		list = append(list, c.sql)
	}
	query := "SELECT " + strings.Join(list, ", ") + " FROM " + from
	return reading.Stream(func(yield func(source.Row) bool) error {
		if len(heaps) == 0 {
			return nil
		}
		row := make(source.Row, len(t.columns))
		return r.readHeaps(ctx, heaps, query, args, func(fields []pgconn.FieldDescription, values [][]byte) bool {
			for i, c := range t.columns {
				row[c.name] = value(c.kind, fields[i], values[i])
			}
			return yield(row)
		})
	})
}

// appendVersions adds the values of some row versions of a heap.
func (r rowReader) appendVersions(ctx context.Context, to []source.Row, h *relation, ids []tid) ([]source.Row, error) {
	if len(to)+len(ids) > source.MaxChanges {
		return nil, source.ErrTooManyChanges
	}
	from := "ONLY " + h.sql + " WHERE ctid = ANY ($1::tid[])"
	for chunk := range slices.Chunk(ids, tidsPerStatement) {
		rows := r.wholeRows(ctx, h.table, from, []*relation{h}, [][]byte{[]byte(array(chunk))})
		found, err := reading.Collect(rows, nil, 0)
		if err != nil {
			return nil, err
		}
		to = append(to, found...)
	}
	return to, nil
}

// largeObjects streams rows of objectsTable.
func (r rowReader) largeObjects(ctx context.Context, condition string) reading.Rows {
	query := "SELECT oid, sha256(lo_get(oid)) FROM pg_largeobject_metadata WHERE " + condition + " ORDER BY oid"
	return r.Select(ctx, query, nil)
}

// largeObjectIDs lists the objects with a page or a catalog row whose version meets a condition.
func (r rowReader) largeObjectIDs(ctx context.Context, condition string) (ids []string, err error) {
	query := "SELECT loid FROM pg_largeobject WHERE " + condition +
		" UNION SELECT oid FROM pg_largeobject_metadata WHERE " + condition
	err = reading.Each(r.Select(ctx, query, nil), func(row source.Row) error {
		ids = append(ids, row["loid"].Text)
		return nil
	})
	return ids, err
}
