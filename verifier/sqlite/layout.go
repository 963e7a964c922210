package sqlite

import (
	"context"
	"database/sql"
	"math/big"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/sqlrows"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

const mainSchema = "main"

// storage is how to get at a table's rows.
type storage struct {
	name  string // as SQLite spells it
	rowid string // a name for the row id that no column hides; "" if there is none
}

// A virtual table has no pages. What it stores is in ordinary tables, which are compared.
const storedTables = `(SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0
	AND name NOT LIKE 'sqlite!_%' ESCAPE '!') t`

// A layout is the catalog and the counters of one image.
type layout struct {
	*reading.Structure
	conn     *sql.Conn
	storage  map[string]storage // by table
	counters source.Sequences
}

func readLayout(ctx context.Context, conn *sql.Conn) (*layout, error) {
	l := &layout{
		Structure: reading.NewStructure(mainSchema),
		conn:      conn,
		storage:   map[string]storage{},
		counters:  source.Sequences{},
	}
	l.Schemas = []string{mainSchema}
	steps := []func(context.Context) error{
		l.readDefinitions, l.readColumns, l.readIndexes, l.readForeignKeys, l.readCounters,
	}
	for _, read := range steps {
		if err := read(ctx); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *layout) name(table string) string { return l.Name(mainSchema, table) }

func (l *layout) readDefinitions(ctx context.Context) error {
	const query = `SELECT type, name, tbl_name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite!_%' ESCAPE '!'
		UNION ALL SELECT 'setting', 'user_version', 'main', user_version FROM pragma_user_version`
	var kind, name, table, definition string
	return sqlrows.ForEach(ctx, l.conn, query, []any{&kind, &name, &table, &definition}, func() {
		part := reading.Part{Object: l.name(table)}
		if kind != "table" && kind != "view" {
			part.Piece = kind + " " + name
		}
		l.Parts[part] = definition
	})
}

func (l *layout) readColumns(ctx context.Context) error {
	const query = `SELECT t.name, c.name, upper(c.type), c."notnull", coalesce(c.dflt_value, ''), c.pk, c.hidden > 1
		FROM ` + storedTables + `, pragma_table_xinfo(t.name) c`
	var name, declared string
	var column source.Column
	var keyPosition int
	fields := []any{&name, &column.Name, &declared, &column.NotNull, &column.Default, &keyPosition, &column.Generated}
	err := sqlrows.ForEach(ctx, l.conn, query, fields, func() {
		table := l.Tables[l.name(name)]
		if table == nil {
			table = &source.Table{Name: l.name(name)}
			l.Tables[table.Name] = table
			l.storage[table.Name] = storage{name: name}
		}
		column.Kind = affinity(declared)
		table.Columns = append(table.Columns, column)
		l.Parts[reading.Part{Object: table.Name, Piece: "column " + column.Name}] = declared
		if keyPosition > 0 {
			table.Key = append(table.Key, make([]string, max(0, keyPosition-len(table.Key)))...)
			table.Key[keyPosition-1] = column.Name
		}
	})
	if err != nil {
		return err
	}
	for name, table := range l.Tables {
		l.storage[name] = storage{name: l.storage[name].name, rowid: rowidName(table)}
		l.tryReading(ctx, table)
	}
	return nil
}

// tryReading finds a table that needs a function or a collation that only the application has.
func (l *layout) tryReading(ctx context.Context, table *source.Table) {
	computed := slices.ContainsFunc(table.Columns, func(c source.Column) bool { return c.Generated })
	collated := strings.Contains(strings.ToUpper(l.Parts[reading.Part{Object: table.Name}]), "COLLATE")
	if !computed && !collated {
		return
	}
	rows := rowReader{l.conn, l}.ofTable(ctx, table, "LIMIT 0")
	if _, err := reading.Collect(rows, nil, 0); err != nil {
		l.Unreadable[table.Name] = err.Error()
	}
}

func (l *layout) readIndexes(ctx context.Context) error {
	const query = `SELECT t.name, i.origin, c.seqno, coalesce(c.name, '')
		FROM ` + storedTables + `, pragma_index_list(t.name) i, pragma_index_info(i.name) c
		WHERE i."unique" AND NOT i.partial`
	keyHasIndex := map[string]bool{}
	var name, origin, column string
	var position int
	err := sqlrows.ForEach(ctx, l.conn, query, []any{&name, &origin, &position, &column}, func() {
		table := l.Tables[l.name(name)]
		if origin == "pk" {
			keyHasIndex[table.Name] = true
			return
		}
		table.Unique = reading.Extend(table.Unique, position == 0, column)
	})
	for name, table := range l.Tables {
		reading.DropExpressionKeys(table)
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

func (l *layout) readForeignKeys(ctx context.Context) error {
	const query = `SELECT t.name, k."table", k.seq, k."from", coalesce(k."to", '')
		FROM ` + storedTables + `, pragma_foreign_key_list(t.name) k`
	byLowerCase := map[string]*source.Table{}
	for name, table := range l.Tables {
		byLowerCase[strings.ToLower(name)] = table
	}
	var name, parentName, from, to string
	var position int
	return sqlrows.ForEach(ctx, l.conn, query, []any{&name, &parentName, &position, &from, &to}, func() {
		parent := byLowerCase[strings.ToLower(l.name(parentName))]
		if parent == nil {
			return // SQLite lets a key refer to a table that is not there
		}
		if to == "" && position < len(parent.Key) {
			to = parent.Key[position]
		}
		reading.ExtendForeignKey(l.Tables[l.name(name)], position == 0, from, parent.Name, columnName(parent, to))
	})
}

func (l *layout) readCounters(ctx context.Context) error {
	const (
		declared = `SELECT name FROM sqlite_schema WHERE type = 'table' AND sql LIKE '%AUTOINCREMENT%'
			AND EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_sequence')`
		used = `SELECT coalesce(name, ''), coalesce(CAST(seq AS INTEGER), 0) FROM sqlite_sequence`
	)
	var name string
	var last int64
	note := func() {
		next := new(big.Int).Add(big.NewInt(last), big.NewInt(1))
		l.counters["sqlite_sequence."+name] = source.Sequence{Table: l.name(name), Next: next}
	}
	// A counter with no row in sqlite_sequence starts again from one.
	err := sqlrows.ForEach(ctx, l.conn, declared, []any{&name}, note)
	if err != nil || len(l.counters) == 0 {
		return err
	}
	return sqlrows.ForEach(ctx, l.conn, used, []any{&name, &last}, note)
}

// affinity is the kind that a declared type converts values to, where there is just one.
func affinity(declared string) source.Kind {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(declared, part) })
	}
	switch {
	case has("INT"):
		return source.Number
	case has("CHAR", "CLOB", "TEXT"):
		return source.Text
	case has("REAL", "FLOAT", "DOUBLE"):
		return source.Float
	}
	return source.Null
}

func rowidName(table *source.Table) string {
	for _, name := range []string{"rowid", "_rowid_", "oid"} {
		if columnName(table, name) == "" {
			return name
		}
	}
	return ""
}

// columnName finds a column as SQLite does, ignoring case. It is "" when there is none.
func columnName(table *source.Table, name string) string {
	for _, c := range table.Columns {
		if strings.EqualFold(c.Name, name) {
			return c.Name
		}
	}
	return ""
}
