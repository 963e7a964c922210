package sqlite

import (
	"context"
	"math/big"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
)

func (img *image) readIndexes(ctx context.Context) error {
	keyHasIndex := map[string]bool{}
	var name, origin, column string
	var position int
	err := reading.ForEach(ctx, img.Conn, `SELECT t.name, i.origin, c.seqno, coalesce(c.name, '')
		FROM `+storedTables+`, pragma_index_list(t.name) i, pragma_index_info(i.name) c WHERE i."unique" AND NOT i.partial`,
		[]any{&name, &origin, &position, &column}, func() {
			table := img.structure.Tables[img.name(name)]
			if origin == "pk" {
				keyHasIndex[table.Name] = true
				return
			}
			table.Unique = reading.Extend(table.Unique, position == 0, column)
		})
	for name, table := range img.structure.Tables {
		table.Unique = slices.DeleteFunc(
			table.Unique,
			func(columns []string) bool { return slices.Contains(columns, "") },
		)
		for i, column := range table.Columns {
			// A primary key with no index of its own is the row id.
			if !keyHasIndex[name] && slices.Contains(table.Key, column.Name) {
				table.Columns[i].Generated = true
				table.Columns[i].NotNull = true
			}
		}
	}
	return err
}

func (img *image) readForeignKeys(ctx context.Context) error {
	tables := map[string]*verifier.Table{}
	for name, table := range img.structure.Tables {
		tables[strings.ToLower(name)] = table
	}
	var name, parentName, from, to string
	var position int
	return reading.ForEach(ctx, img.Conn, `SELECT t.name, k."table", k.seq, k."from", coalesce(k."to", '')
		FROM `+storedTables+`, pragma_foreign_key_list(t.name) k`,
		[]any{&name, &parentName, &position, &from, &to}, func() {
			parent := tables[strings.ToLower(img.name(parentName))]
			if parent == nil {
				return // SQLite lets a key refer to a table that is not there
			}
			if to == "" && position < len(parent.Key) {
				to = parent.Key[position]
			}
			reading.ExtendForeignKey(
				img.structure.Tables[img.name(name)],
				position == 0,
				from,
				parent.Name,
				spelt(parent, to),
			)
		})
}

func (img *image) readCounters(ctx context.Context) error {
	var name string
	var last int64
	note := func() {
		next := big.NewInt(last)
		img.counters["sqlite_sequence."+name] = verifier.Sequence{
			Table: img.name(name),
			Next:  next.Add(next, big.NewInt(1)),
		}
	}
	// A counter with no row in sqlite_sequence starts again from one.
	err := reading.ForEach(
		ctx,
		img.Conn,
		`SELECT name FROM sqlite_schema WHERE type = 'table' AND sql LIKE '%AUTOINCREMENT%'
		AND EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_sequence')`,
		[]any{&name},
		note,
	)
	if err != nil || len(img.counters) == 0 {
		return err
	}
	return reading.ForEach(
		ctx,
		img.Conn,
		`SELECT coalesce(name, ''), coalesce(CAST(seq AS INTEGER), 0) FROM sqlite_sequence`,
		[]any{&name, &last},
		note,
	)
}
