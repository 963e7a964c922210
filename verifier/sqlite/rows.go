package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

// A rowReader reads the values of rows in one image.
type rowReader struct {
	conn   *sql.Conn
	layout *layout
}

func (r rowReader) Matching(ctx context.Context, name string, where source.Row) (reading.Rows, error) {
	table, err := r.layout.Table(name, where)
	if err != nil {
		return nil, err
	}
	if len(where) == 0 {
		return r.ofTable(ctx, table, ""), nil
	}
	clause, args := narrow(where)
	return r.ofTable(ctx, table, clause, args...), nil
}

// Incomparable is never so, since SQLite compares any value with any column.
func (r rowReader) Incomparable(error) bool { return false }

func (r rowReader) Select(ctx context.Context, query string, values []source.Value) reading.Rows {
	var args []any
	for _, value := range values {
		args = append(args, storable(value)[0])
	}
	names, err := r.columnsOf(ctx, query, args)
	if err != nil {
		return reading.Failed(err)
	}
	return r.stream(ctx, names, fmt.Sprintf("SELECT %s FROM (%s)", asStored(names), query), args)
}

func (r rowReader) columnsOf(ctx context.Context, query string, args []any) ([]string, error) {
	rows, err := r.conn.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	return names, cmp.Or(rows.Err(), reading.Distinct(names))
}

// ofTable streams a table's rows. The clause follows the table's name.
func (r rowReader) ofTable(ctx context.Context, table *source.Table, clause string, args ...any) reading.Rows {
	var names []string
	for _, column := range table.Columns {
		names = append(names, column.Name)
	}
	from := reading.Quote(r.layout.storage[table.Name].name)
	return r.stream(ctx, names, fmt.Sprintf("SELECT %s FROM %s %s", asStored(names), from, clause), args)
}

// onLeaves streams the rows of some spans of a table.
func (r rowReader) onLeaves(ctx context.Context, table *source.Table, spans []leaf) reading.Rows {
	clause := "WHERE " + r.layout.storage[table.Name].rowid + " BETWEEN ? AND ?"
	return func(yield func(source.Row, error) bool) {
		for _, span := range spans {
			for row, err := range r.ofTable(ctx, table, clause, span.first, span.last) {
				if !yield(row, err) || err != nil {
					return
				}
			}
		}
	}
}

// asStored puts a plus before each column. That changes no value, and stops the
// driver from parsing the text of a column declared DATE.
func asStored(columns []string) string {
	var list []string
	for _, name := range columns {
		list = append(list, "+"+reading.Quote(name))
	}
	return strings.Join(list, ", ")
}

func (r rowReader) stream(ctx context.Context, names []string, query string, args []any) reading.Rows {
	return reading.Stream(func(yield func(source.Row) bool) error {
		rows, err := r.conn.QueryContext(ctx, query, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		cells := make([]cell, len(names))
		fields := make([]any, len(names))
		for i := range cells {
			fields[i] = &cells[i]
		}
		row := make(source.Row, len(names))
		for rows.Next() {
			if err := rows.Scan(fields...); err != nil {
				return err
			}
			for i, name := range names {
				row[name] = source.Value(cells[i])
			}
			if !yield(row) {
				break
			}
		}
		return rows.Err()
	})
}

// A cell takes its kind from the stored value, whatever the column declares.
type cell source.Value

func (c *cell) Scan(stored any) error {
	switch v := stored.(type) {
	case nil:
		*c = cell{}
	case int64:
		*c = cell{Kind: source.Number, Text: strconv.FormatInt(v, 10)}
	case float64:
		*c = cell(reading.Float(v, 64))
	case string:
		*c = cell{Kind: source.Text, Text: v}
	case []byte:
		*c = cell{Kind: source.Bytes, Text: hex.EncodeToString(v)}
	default:
		return fmt.Errorf("a value of type %T cannot be read exactly", v)
	}
	return nil
}

// storable lists every stored value that might hold an expected one, most natural first.
func storable(expected source.Value) []any {
	if expected.IsNull() {
		return []any{nil}
	}
	var numbers, blobs []any
	numeral, _ := reading.Numeral(expected)
	if n, err := strconv.ParseInt(numeral, 10, 64); err == nil {
		numbers = append(numbers, n)
	}
	if f, err := strconv.ParseFloat(numeral, 64); err == nil {
		numbers = append(numbers, f)
	}
	if b, err := hex.DecodeString(expected.Text); err == nil {
		blobs = append(blobs, b)
	}
	switch expected.Kind {
	case source.Number, source.Float, source.Bool:
		return append(append(numbers, expected.Text), blobs...)
	case source.Bytes:
		return append(append(blobs, expected.Text), numbers...)
	}
	return append(append([]any{expected.Text}, numbers...), blobs...)
}

// narrow gives a condition that every row holding where meets.
func narrow(where source.Row) (clause string, args []any) {
	clause = "WHERE 1"
	for column, expected := range where {
		if expected.IsNull() {
			clause += " AND " + reading.Quote(column) + " IS NULL"
			continue
		}
		values := storable(expected)
		// The column's own collation may be one that only the application has.
		clause += " AND " + reading.Quote(column) + " COLLATE BINARY IN (?" + strings.Repeat(", ?", len(values)-1) + ")"
		args = append(args, values...)
	}
	return clause, args
}
