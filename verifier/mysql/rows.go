package mysql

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

// kinds is keyed by the names in the catalog and those that the driver gives.
var kinds = func() map[string]source.Kind {
	kinds := map[string]source.Kind{}
	for kind, names := range map[source.Kind]string{
		source.Text:      "CHAR VARCHAR TINYTEXT TEXT MEDIUMTEXT LONGTEXT ENUM SET UUID INET4 INET6",
		source.Number:    "TINYINT SMALLINT MEDIUMINT INT BIGINT DECIMAL YEAR",
		source.Float:     "FLOAT DOUBLE",
		source.Date:      "DATE",
		source.Timestamp: "DATETIME TIMESTAMP",
		source.Other:     "TIME JSON NULL",
		source.Bytes: `BINARY VARBINARY TINYBLOB BLOB MEDIUMBLOB LONGBLOB BIT VECTOR GEOMETRY POINT LINESTRING POLYGON
			MULTIPOINT MULTILINESTRING MULTIPOLYGON GEOMETRYCOLLECTION GEOMCOLLECTION`,
	} {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = kind
		}
	}
	return kinds
}()

// A cell takes a value from a prepared statement, whose binary results carry
// every bit of a FLOAT. As text the server rounds one to six digits.
type cell struct {
	kind  source.Kind
	value source.Value
}

func (c *cell) Scan(stored any) error {
	c.value = source.Value{Kind: c.kind}
	switch v := stored.(type) {
	case nil:
		c.value.Kind = source.Null
	case int64:
		c.value.Text = strconv.FormatInt(v, 10)
	case float32:
		c.value = reading.Float(float64(v), 32)
	case float64:
		c.value = reading.Float(v, 64)
	case []byte:
		c.value.Text = spell(c.kind, v)
	default:
		return fmt.Errorf("a value of type %T cannot be read exactly", v)
	}
	return nil
}

// spell gives the server's bytes their canonical spelling.
func spell(kind source.Kind, raw []byte) string {
	if kind == source.Bytes {
		return hex.EncodeToString(raw)
	}
	text := string(raw)
	if kind == source.Timestamp && strings.Contains(text, ".") {
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// A rowReader reads the values of rows in one snapshot.
type rowReader struct {
	*session
	layout *layout
}

func (r rowReader) Matching(ctx context.Context, name string, where source.Row) (reading.Rows, error) {
	if _, err := r.layout.Table(name, where); err != nil {
		return nil, err
	}
	return r.ofTable(ctx, name, where), nil
}

// Incomparable reports whether the server refused to compare a column with text that its character set cannot hold.
func (r rowReader) Incomparable(err error) bool { return refusedWith(err, mixedCollations, badCharset) }

func (r rowReader) Select(ctx context.Context, query string, values []source.Value) reading.Rows {
	var args []any
	for _, v := range values {
		args = append(args, argument(v.Kind, v))
	}
	return r.stream(ctx, nil, query, args)
}

// ofTable streams at least the rows of a table that hold where.
func (r rowReader) ofTable(ctx context.Context, name string, where source.Row) reading.Rows {
	t := r.layout.tables[name]
	var list []string
	for _, c := range t.Columns {
		list = append(list, quote(c.Name))
	}
	if len(t.lossy) > 0 {
		list = append(list, "coalesce("+strings.Join(t.lossy, ", ")+")")
	}
	condition, args := t.narrow(where)
	return r.stream(ctx, t, fmt.Sprintf("SELECT %s FROM %s WHERE %s", strings.Join(list, ", "), t.sql, condition), args)
}

// stream runs a query. With a table, its columns name the results, and one more
// result may give the position of an inexact value.
func (r rowReader) stream(ctx context.Context, t *table, query string, args []any) reading.Rows {
	return reading.Stream(func(yield func(source.Row) bool) error {
		return r.do(ctx, func() error {
			statement, err := r.conn.PrepareContext(ctx, query)
			if err != nil {
				return err
			}
			defer statement.Close()
			rows, err := statement.QueryContext(ctx, args...)
			if err != nil {
				return err
			}
			defer rows.Close()
			return cmp.Or(drain(rows, t, yield), rows.Err())
		})
	})
}

func drain(rows *sql.Rows, t *table, yield func(source.Row) bool) error {
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	var names []string
	cells := make([]cell, len(types))
	fields := make([]any, len(types))
	for i, typ := range types {
		fields[i] = &cells[i]
		cells[i].kind = kinds[strings.TrimPrefix(typ.DatabaseTypeName(), "UNSIGNED ")]
		if cells[i].kind == source.Null {
			return fmt.Errorf("the column %s has the unknown type %s", typ.Name(), typ.DatabaseTypeName())
		}
		if t == nil || i < len(t.Columns) {
			names = append(names, typ.Name())
		}
	}
	if err := reading.Distinct(names); err != nil {
		return err
	}
	row := make(source.Row, len(names))
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if extra := cells[len(names):]; len(extra) > 0 && !extra[0].value.IsNull() {
			position, _ := strconv.Atoi(extra[0].value.Text)
			column := names[position-1]
			return fmt.Errorf("its column %s holds bytes that are not exactly text in its character set", column)
		}
		for i, name := range names {
			row[name] = cells[i].value
		}
		if !yield(row) {
			break
		}
	}
	return nil
}

// argument binds a value as one of some kind. A whole number is bound as one,
// because the server may compare text with a number as two floats.
func argument(kind source.Kind, v source.Value) any {
	switch {
	case v.IsNull():
		return nil
	case kind == source.Bytes:
		if b, err := hex.DecodeString(v.Text); err == nil {
			return b
		}
	case kind == source.Number || kind == source.Bool:
		numeral, _ := reading.Numeral(v)
		if n, err := strconv.ParseInt(numeral, 10, 64); err == nil {
			return n
		}
		return numeral
	}
	return v.Text
}
