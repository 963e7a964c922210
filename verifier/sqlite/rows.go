package sqlite

import (
	"context"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
)

// rows streams a table's rows. The clause follows the table's name.
func (img *image) rows(ctx context.Context, table *verifier.Table, clause string, args ...any) reading.Rows {
	var names []string
	for _, column := range table.Columns {
		names = append(names, column.Name)
	}
	return img.stream(
		ctx,
		names,
		fmt.Sprintf("SELECT %s FROM %s %s", asStored(names), reading.Quote(img.storage[table.Name].name), clause),
		args,
	)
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

func (img *image) stream(ctx context.Context, names []string, query string, args []any) reading.Rows {
	return reading.Stream(func(yield func(verifier.Row) bool) error {
		rows, err := img.QueryContext(ctx, query, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		cells := make([]cell, len(names))
		fields := make([]any, len(names))
		for i := range cells {
			fields[i] = &cells[i]
		}
		row := make(verifier.Row, len(names))
		for rows.Next() {
			if err := rows.Scan(fields...); err != nil {
				return err
			}
			for i, name := range names {
				row[name] = verifier.Value(cells[i])
			}
			if !yield(row) {
				break
			}
		}
		return rows.Err()
	})
}

// A cell takes its kind from the stored value, whatever the column declares.
type cell verifier.Value

func (c *cell) Scan(stored any) error {
	switch v := stored.(type) {
	case nil:
		*c = cell{}
	case int64:
		*c = cell{Kind: verifier.Number, Text: strconv.FormatInt(v, 10)}
	case float64:
		*c = cell(reading.Float(v, 64))
	case string:
		*c = cell{Kind: verifier.Text, Text: v}
	case []byte:
		*c = cell{Kind: verifier.Bytes, Text: hex.EncodeToString(v)}
	default:
		return fmt.Errorf("a value of type %T cannot be read exactly", v)
	}
	return nil
}

// storable lists every stored value that might hold an expected one, most natural first.
func storable(expected verifier.Value) []any {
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
	case verifier.Number, verifier.Float, verifier.Bool:
		return append(append(numbers, expected.Text), blobs...)
	case verifier.Bytes:
		return append(append(blobs, expected.Text), numbers...)
	}
	return append(append([]any{expected.Text}, numbers...), blobs...)
}

// narrow gives a condition that every row holding where meets.
func narrow(where verifier.Row) (clause string, args []any) {
	clause = "WHERE 1"
	for column, expected := range where {
		if expected.IsNull() {
			clause += " AND " + reading.Quote(column) + " IS NULL"
			continue
		}
		values := storable(expected)
		// The column's own collation may be one that only the application has.
		clause += fmt.Sprintf(
			" AND %s COLLATE BINARY IN (?%s)",
			reading.Quote(column),
			strings.Repeat(", ?", len(values)-1),
		)
		args = append(args, values...)
	}
	return clause, args
}
