package mysql

import (
	"context"
	"database/sql"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
)

const ours = " NOT IN ('mysql', 'information_schema', 'performance_schema', 'sys')"

// A layout is the catalog as it stood when a snapshot began.
type layout struct {
	*reading.Structure
	conn      *sql.Conn
	tables    map[string]*table
	sequences map[string]string // MariaDB's, each with its quoted name
	counters  verifier.Sequences
}

type table struct {
	*verifier.Table
	sql   string   // quoted and qualified
	lossy []string // for each column that may not survive conversion to UTF-8, SQL that then gives its position
}

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func readLayout(ctx context.Context, conn *sql.Conn, database string) (*layout, error) {
	l := &layout{
		Structure: reading.NewStructure(database),
		conn:      conn,
		tables:    map[string]*table{},
		sequences: map[string]string{},
		counters:  verifier.Sequences{},
	}
	for _, read := range []func(context.Context) error{l.readSchemas, l.readTables, l.readColumns, l.readIndexes, l.readForeignKeys, l.readPrograms} {
		if err := read(ctx); err != nil {
			return nil, fmt.Errorf("reading the catalog: %w", err)
		}
	}
	return l, nil
}

func (l *layout) readSchemas(ctx context.Context) error {
	var schema string
	return reading.ForEach(
		ctx,
		l.conn,
		"SELECT schema_name FROM information_schema.schemata",
		[]any{&schema},
		func() { l.Schemas = append(l.Schemas, schema) },
	)
}

func (l *layout) readTables(ctx context.Context) error {
	var schema, bare, kind, engine string
	var next sql.NullString
	return reading.ForEach(
		ctx,
		l.conn,
		`SELECT table_schema, table_name, table_type, coalesce(engine, ''), auto_increment
		FROM information_schema.tables WHERE table_schema`+ours,
		[]any{&schema, &bare, &kind, &engine, &next},
		func() {
			name := l.Name(schema, bare)
			quoted := quote(schema) + "." + quote(bare)
			l.Parts[reading.Part{Object: name}] = kind + engine
			switch kind {
			case "VIEW":
			case "SEQUENCE":
				l.sequences[name] = quoted
			default:
				l.Tables[name] = &verifier.Table{Name: name}
				l.tables[name] = &table{Table: l.Tables[name], sql: quoted}
				if engine != "InnoDB" {
					l.Unreadable[name] = "its engine, " + engine + ", keeps no snapshots, and reading it would block writes"
				}
				if n, ok := new(big.Int).SetString(next.String, 10); ok {
					l.counters[name+".auto_increment"] = verifier.Sequence{Table: name, Next: n}
				}
			}
		},
	)
}

func (l *layout) readColumns(ctx context.Context) error {
	var schema, bare, typ, definition, charset, extra string
	var c verifier.Column
	return reading.ForEach(
		ctx,
		l.conn,
		`SELECT table_schema, table_name, column_name, upper(data_type), concat_ws(' ', column_type, collation_name, generation_expression),
			coalesce(character_set_name, ''), is_nullable = 'NO', coalesce(nullif(column_default, 'NULL'), ''), extra
		FROM information_schema.columns WHERE table_schema`+ours+" ORDER BY ordinal_position",
		[]any{&schema, &bare, &c.Name, &typ, &definition, &charset, &c.NotNull, &c.Default, &extra},
		func() {
			name := l.Name(schema, bare)
			l.Parts[reading.Part{Object: name, Piece: "column " + c.Name}] = fmt.Sprint(
				definition,
				c.NotNull,
				c.Default,
				extra,
			)
			t := l.tables[name]
			if t == nil {
				return
			}
			c.Kind = kinds[typ]
			if c.Kind == verifier.Null {
				l.Unreadable[name] = fmt.Sprintf("its column %s has the unknown type %s", c.Name, typ)
			}
			c.Generated = strings.Contains(extra, "auto_increment") || strings.Contains(extra, " GENERATED") ||
				strings.HasPrefix(c.Default, "nextval(")
			t.Columns = append(t.Columns, c)
			if charset != "" && charset != "latin1" && !strings.HasPrefix(charset, "utf8") {
				t.lossy = append(
					t.lossy,
					fmt.Sprintf(
						"IF(CAST(CONVERT(CONVERT(%[1]s USING utf8mb4) USING %s) AS BINARY) <=> CAST(%[1]s AS BINARY), NULL, %[3]d)",
						quote(c.Name),
						charset,
						len(t.Columns),
					),
				)
			}
		},
	)
}

func (l *layout) readIndexes(ctx context.Context) error {
	var schema, bare, index, column string
	var unique, first bool
	err := reading.ForEach(
		ctx,
		l.conn,
		`SELECT table_schema, table_name, index_name, non_unique = 0, seq_in_index = 1, coalesce(column_name, '')
		FROM information_schema.statistics WHERE table_schema`+ours+" ORDER BY index_name, seq_in_index",
		[]any{&schema, &bare, &index, &unique, &first, &column},
		func() {
			t := l.tables[l.Name(schema, bare)]
			if t == nil {
				return
			}
			l.Parts[reading.Part{Object: t.Name, Piece: "index " + index}] += fmt.Sprint(unique, quote(column))
			if index == "PRIMARY" {
				t.Key = append(t.Key, column)
			} else if unique {
				t.Unique = reading.Extend(t.Unique, first, column)
			}
		},
	)
	for _, t := range l.tables {
		t.Unique = slices.DeleteFunc(t.Unique, func(columns []string) bool { return slices.Contains(columns, "") })
	}
	return err
}

func (l *layout) readForeignKeys(ctx context.Context) error {
	var schema, bare, constraint, column, parentSchema, parent, reference string
	var first bool
	return reading.ForEach(
		ctx,
		l.conn,
		`SELECT table_schema, table_name, constraint_name, ordinal_position = 1, column_name,
			referenced_table_schema, referenced_table_name, referenced_column_name
		FROM information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL AND table_schema`+ours+" ORDER BY constraint_name, ordinal_position",
		[]any{&schema, &bare, &constraint, &first, &column, &parentSchema, &parent, &reference},
		func() {
			if t := l.tables[l.Name(schema, bare)]; t != nil {
				l.Parts[reading.Part{Object: t.Name, Piece: "constraint " + constraint}] += quote(
					column,
				) + quote(
					parent,
				) + quote(
					reference,
				)
				reading.ExtendForeignKey(t.Table, first, column, l.Name(parentSchema, parent), reference)
			}
		},
	)
}

// The server shows an account only the triggers and routines that it has a privilege on.
func (l *layout) readPrograms(ctx context.Context) error {
	var schema, bare, piece, definition string
	return reading.ForEach(
		ctx,
		l.conn,
		`SELECT event_object_schema, event_object_table, concat('trigger ', trigger_name), concat_ws(' ', action_timing, event_manipulation, action_statement)
		FROM information_schema.triggers WHERE event_object_schema`+ours+`
		UNION ALL SELECT routine_schema, concat(routine_name, '()'), '', concat_ws(' ', last_altered, routine_definition)
		FROM information_schema.routines WHERE routine_schema`+ours,
		[]any{&schema, &bare, &piece, &definition},
		func() {
			l.Parts[reading.Part{Object: l.Name(schema, bare), Piece: piece}] = definition
		},
	)
}
