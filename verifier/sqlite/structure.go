package sqlite

import (
	"context"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
)

const mainSchema = "main"

// storage is how to get at a table's rows.
type storage struct {
	name  string // as SQLite spells it
	rowid string // a name for the row id that no column hides; "" if there is none
}

// A virtual table has no pages. What it stores is in ordinary tables, which are compared.
const storedTables = `(SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite!_%' ESCAPE '!') t`

func (img *image) readStructure(ctx context.Context) error {
	img.structure = reading.NewStructure(mainSchema)
	img.structure.Schemas = []string{mainSchema}
	img.storage = map[string]storage{}
	img.counters = verifier.Sequences{}
	for _, read := range []func(context.Context) error{img.readDefinitions, img.readColumns, img.readIndexes, img.readForeignKeys, img.readCounters} {
		if err := read(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (img *image) name(table string) string { return img.structure.Name(mainSchema, table) }

func (img *image) readDefinitions(ctx context.Context) error {
	var kind, name, table, definition string
	return reading.ForEach(
		ctx,
		img.Conn,
		`SELECT type, name, tbl_name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite!_%' ESCAPE '!'
		UNION ALL SELECT 'setting', 'user_version', 'main', user_version FROM pragma_user_version`,
		[]any{&kind, &name, &table, &definition},
		func() {
			part := reading.Part{Object: img.name(table)}
			if kind != "table" && kind != "view" {
				part.Piece = kind + " " + name
			}
			img.structure.Parts[part] = definition
		},
	)
}

func (img *image) readColumns(ctx context.Context) error {
	var name, declared string
	var column verifier.Column
	var keyPosition int
	err := reading.ForEach(
		ctx,
		img.Conn,
		`SELECT t.name, c.name, upper(c.type), c."notnull", coalesce(c.dflt_value, ''), c.pk, c.hidden > 1
		FROM `+storedTables+`, pragma_table_xinfo(t.name) c`,
		[]any{
			&name,
			&column.Name,
			&declared,
			&column.NotNull,
			&column.Default,
			&keyPosition,
			&column.Generated,
		},
		func() {
			table := img.structure.Tables[img.name(name)]
			if table == nil {
				table = &verifier.Table{Name: img.name(name)}
				img.structure.Tables[table.Name] = table
				img.storage[table.Name] = storage{name: name}
			}
			column.Kind = affinity(declared)
			table.Columns = append(table.Columns, column)
			img.structure.Parts[reading.Part{Object: table.Name, Piece: "column " + column.Name}] = declared
			if keyPosition > 0 {
				table.Key = append(table.Key, make([]string, max(0, keyPosition-len(table.Key)))...)
				table.Key[keyPosition-1] = column.Name
			}
		},
	)
	if err != nil {
		return err
	}
	for name, table := range img.structure.Tables {
		img.storage[name] = storage{img.storage[name].name, rowidName(table)}
		// A computed column may need a function that only the application has.
		if slices.ContainsFunc(table.Columns, func(c verifier.Column) bool { return c.Generated }) {
			if _, err := reading.Collect(img.rows(ctx, table, "LIMIT 0"), nil, 0); err != nil {
				img.structure.Unreadable[name] = err.Error()
			}
		}
	}
	return nil
}

// affinity is the kind that a declared type converts values to, where there is just one.
func affinity(declared string) verifier.Kind {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(declared, part) })
	}
	switch {
	case has("INT"):
		return verifier.Number
	case has("CHAR", "CLOB", "TEXT"):
		return verifier.Text
	case has("REAL", "FLOAT", "DOUBLE"):
		return verifier.Float
	}
	return verifier.Null
}

func rowidName(table *verifier.Table) string {
	for _, name := range []string{"rowid", "_rowid_", "oid"} {
		if spelt(table, name) == "" {
			return name
		}
	}
	return ""
}

// spelt finds a column as SQLite does, ignoring case.
func spelt(table *verifier.Table, column string) string {
	if i := slices.IndexFunc(
		table.Columns,
		func(c verifier.Column) bool { return strings.EqualFold(c.Name, column) },
	); i >= 0 {
		return table.Columns[i].Name
	}
	return ""
}
