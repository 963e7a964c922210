package mysql

import (
	"fmt"
	"strings"

	"github.com/reprise/reprise/verifier/source"
)

// A table knows the SQL that reads it exactly.
type table struct {
	*source.Table
	sql   string   // quoted and qualified
	lossy []string // for each column that may not survive conversion to UTF-8, SQL that then gives its position
}

func (t *table) addColumn(c source.Column, charset string) {
	t.Columns = append(t.Columns, c)
	if charset == "" || charset == "latin1" || strings.HasPrefix(charset, "utf8") {
		return
	}
	name := quote(c.Name)
	thereAndBack := fmt.Sprintf("CAST(CONVERT(CONVERT(%s USING utf8mb4) USING %s) AS BINARY)", name, charset)
	t.lossy = append(t.lossy,
		fmt.Sprintf("IF(%s <=> CAST(%s AS BINARY), NULL, %d)", thereAndBack, name, len(t.Columns)))
}

// narrow gives a condition that every row holding where meets.
func (t *table) narrow(where source.Row) (condition string, args []any) {
	condition = "true"
	for _, c := range t.Columns {
		expected, wanted := where[c.Name]
		switch {
		case !wanted:
		case expected.IsNull():
			condition += " AND " + quote(c.Name) + " IS NULL"
		case c.Kind == source.Text || c.Kind == source.Number: // the kinds of keys, compared in the column's own type
			condition += " AND " + quote(c.Name) + " = ?"
			args = append(args, argument(c.Kind, expected))
		case c.Kind == source.Bytes:
			condition += " AND hex(CAST(" + quote(c.Name) + " AS BINARY)) = upper(?)"
			args = append(args, expected.Text)
		}
	}
	return condition, args
}

// sumOfHashes is SQL for the sum of 64 bits of each row's hash. A row with no hash takes the sum below zero.
func (t *table) sumOfHashes() string {
	const belowAnySum = "-1000000000000000000000000000000000000"
	hash := "CAST(conv(left(sha2(" + t.spelling() + ", 256), 16), 16, 10) AS UNSIGNED)"
	return "sum(ifnull(" + hash + ", " + belowAnySum + "))"
}

// spelling is SQL for a row as bytes that no other row shares. It is null when that is too long for the server.
func (t *table) spelling() string {
	var parts []string
	for _, c := range t.Columns {
		switch name := quote(c.Name); c.Kind {
		case source.Float: // As a FLOAT it would be rounded, and as plain text MySQL cuts it to 22 characters.
			parts = append(parts, "CAST(json_array("+name+" * 1e0) AS BINARY)")
		case source.Number, source.Date, source.Timestamp:
			parts = append(parts, "ifnull(CAST("+name+" AS BINARY), '')", "','")
		default:
			bytes := "CAST(" + name + " AS BINARY)"
			parts = append(parts, "ifnull(length("+bytes+"), '')", "':'", "if("+name+" IS NULL, '', "+bytes+")")
		}
	}
	return "concat(" + strings.Join(parts, ", ") + ")"
}
