package mysql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	driver "github.com/go-sql-driver/mysql"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
)

// tablesPerStatement keeps round trips few, and a statement's metadata locks brief.
const tablesPerStatement = 25

// spelling is SQL for a row as bytes that no other row shares. It is null when that is too long for the server.
func (t *table) spelling() string {
	var parts []string
	for _, c := range t.Columns {
		switch name := quote(c.Name); c.Kind {
		case verifier.Float: // As a FLOAT it would be rounded.
			parts = append(parts, "ifnull("+name+" * 1e0, '')", "','")
		case verifier.Number, verifier.Date, verifier.Timestamp:
			parts = append(parts, "ifnull(CAST("+name+" AS BINARY), '')", "','")
		default:
			bytes := "CAST(" + name + " AS BINARY)"
			parts = append(parts, "ifnull(length("+bytes+"), '')", "':'", "if("+name+" IS NULL, '', "+bytes+")")
		}
	}
	return "concat(" + strings.Join(parts, ", ") + ")"
}

// digest has the server sum the hashes of each table's rows, once in a snapshot's life. A table is left
// out when the sum would not be exact, and is then compared row by row.
func (s *snapshot) digest(ctx context.Context, tables []*verifier.Table) (map[string]string, error) {
	tables = slices.DeleteFunc(slices.Clone(tables), func(t *verifier.Table) bool {
		return s.digests[t.Name] != "" || len(s.layout.tables[t.Name].lossy) > 0
	})
	for chunk := range slices.Chunk(tables, tablesPerStatement) {
		var selects []string
		for i, described := range chunk {
			t := s.layout.tables[described.Name]
			// A row with no hash takes the sum below zero.
			selects = append(
				selects,
				fmt.Sprintf(
					"SELECT %d, count(*), sum(ifnull(CAST(conv(left(sha1(%s), 16), 16, 10) AS UNSIGNED), -1000000000000000000000000000000000000)) FROM %s",
					i,
					t.spelling(),
					t.sql,
				),
			)
		}
		var i int
		var rows string
		var sum sql.NullString
		err := s.do(ctx, func() error {
			return reading.ForEach(ctx, s.conn, strings.Join(selects, " UNION ALL "), []any{&i, &rows, &sum}, func() {
				if !strings.HasPrefix(sum.String, "-") {
					s.digests[chunk[i].Name] = rows + " " + sum.String
				}
			})
		})
		if err != nil &&
			!errors.As(err, new(*driver.MySQLError)) { // Reading the rows says which table the server refuses, and why.
			return nil, err
		}
	}
	return s.digests, nil
}
