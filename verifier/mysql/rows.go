package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
)

// kinds is keyed by the names in the catalog and those that the driver gives.
var kinds = func() map[string]verifier.Kind {
	kinds := map[string]verifier.Kind{}
	for kind, names := range map[verifier.Kind]string{
		verifier.Text:      "CHAR VARCHAR TINYTEXT TEXT MEDIUMTEXT LONGTEXT ENUM SET UUID INET4 INET6",
		verifier.Number:    "TINYINT SMALLINT MEDIUMINT INT BIGINT DECIMAL YEAR",
		verifier.Float:     "FLOAT DOUBLE",
		verifier.Date:      "DATE",
		verifier.Timestamp: "DATETIME TIMESTAMP",
		verifier.Other:     "TIME JSON NULL",
		verifier.Bytes: `BINARY VARBINARY TINYBLOB BLOB MEDIUMBLOB LONGBLOB BIT VECTOR GEOMETRY POINT LINESTRING POLYGON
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
	kind  verifier.Kind
	value verifier.Value
}

func (c *cell) Scan(stored any) error {
	c.value = verifier.Value{Kind: c.kind}
	switch v := stored.(type) {
	case nil:
		c.value.Kind = verifier.Null
	case int64:
		c.value.Text = strconv.FormatInt(v, 10)
	case float32:
		c.value = reading.Float(float64(v), 32)
	case float64:
		c.value = reading.Float(v, 64)
	case []byte:
		if c.kind == verifier.Bytes {
			c.value.Text = hex.EncodeToString(v)
		} else if c.value.Text = string(v); c.kind == verifier.Timestamp && strings.Contains(c.value.Text, ".") {
			c.value.Text = strings.TrimSuffix(strings.TrimRight(c.value.Text, "0"), ".")
		}
	default:
		return fmt.Errorf("a value of type %T cannot be read exactly", v)
	}
	return nil
}

// stream runs a query. With a table, its columns name the results, and one more
// result may give the position of an inexact value.
func (s *snapshot) stream(ctx context.Context, t *table, query string, args []any) reading.Rows {
	return reading.Stream(func(yield func(verifier.Row) bool) error {
		return s.do(ctx, func() error {
			statement, err := s.conn.PrepareContext(ctx, query)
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

func drain(rows *sql.Rows, t *table, yield func(verifier.Row) bool) error {
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	var names []string
	cells := make([]cell, len(types))
	fields := make([]any, len(types))
	for i, typ := range types {
		cells[i].kind, fields[i] = kinds[strings.TrimPrefix(typ.DatabaseTypeName(), "UNSIGNED ")], &cells[i]
		if cells[i].kind == verifier.Null {
			return fmt.Errorf("the column %s has the unknown type %s", typ.Name(), typ.DatabaseTypeName())
		}
		if t == nil || i < len(t.Columns) {
			names = append(names, typ.Name())
		}
	}
	if err := reading.Distinct(names); err != nil {
		return err
	}
	row := make(verifier.Row, len(names))
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if extra := cells[len(names):]; len(extra) > 0 && !extra[0].value.IsNull() {
			position, _ := strconv.Atoi(extra[0].value.Text)
			return fmt.Errorf(
				"its column %s holds bytes that are not exactly text in its character set",
				names[position-1],
			)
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

// rows streams at least the rows of a table that hold where.
func (s *snapshot) rows(ctx context.Context, t *table, where verifier.Row) reading.Rows {
	var list []string
	var args []any
	condition := "true"
	for _, c := range t.Columns {
		list = append(list, quote(c.Name))
		switch expected, wanted := where[c.Name]; {
		case !wanted:
		case expected.IsNull():
			condition += " AND " + quote(c.Name) + " IS NULL"
		case c.Kind == verifier.Text || c.Kind == verifier.Number: // the kinds of keys, and compared in the column's own type
			condition += " AND " + quote(c.Name) + " = ?"
			args = append(args, argument(c.Kind, expected))
		case c.Kind == verifier.Bytes:
			condition += " AND hex(CAST(" + quote(c.Name) + " AS BINARY)) = upper(?)"
			args = append(args, expected.Text)
		}
	}
	if len(t.lossy) > 0 {
		list = append(list, "coalesce("+strings.Join(t.lossy, ", ")+")")
	}
	return s.stream(ctx, t, fmt.Sprintf("SELECT %s FROM %s WHERE %s", strings.Join(list, ", "), t.sql, condition), args)
}

// argument binds a value as one of some kind. A whole number is bound as one,
// because the server may compare text with a number as two floats.
func argument(kind verifier.Kind, v verifier.Value) any {
	switch {
	case v.IsNull():
		return nil
	case kind == verifier.Bytes:
		if b, err := hex.DecodeString(v.Text); err == nil {
			return b
		}
	case kind == verifier.Number || kind == verifier.Bool:
		numeral, _ := reading.Numeral(v)
		if n, err := strconv.ParseInt(numeral, 10, 64); err == nil {
			return n
		}
		return numeral
	}
	return v.Text
}
