package mysql

import (
	"context"
	"database/sql"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/sqlrows"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

// A layout is the catalog as it stood when a snapshot began.
type layout struct {
	*reading.Structure
	conn      *sql.Conn
	tables    map[string]*table
	sequences map[string]string // MariaDB's, each with its quoted name
	counters  source.Sequences
	// partitioned is set when some table is.
	partitioned bool
}

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// notSystem is a condition on a schema's name.
const notSystem = " NOT IN ('mysql', 'information_schema', 'performance_schema', 'sys')"

const selectDenied = "this account lacks SELECT on it"

func readLayout(ctx context.Context, conn *sql.Conn, database string) (*layout, error) {
	l := &layout{
		Structure: reading.NewStructure(database),
		conn:      conn,
		tables:    map[string]*table{},
		sequences: map[string]string{},
		counters:  source.Sequences{},
	}
	steps := []func(context.Context) error{
		l.readSchemas, l.readTables, l.readPartitions, l.readColumns, l.readIndexes, l.readForeignKeys, l.readPrograms,
	}
	for _, read := range steps {
		if err := read(ctx); err != nil {
			return nil, fmt.Errorf("reading the catalog: %w", err)
		}
	}
	return l, nil
}

func (l *layout) readSchemas(ctx context.Context) error {
	const query = "SELECT schema_name FROM information_schema.schemata"
	var schema string
	return sqlrows.ForEach(ctx, l.conn, query, []any{&schema}, func() { l.Schemas = append(l.Schemas, schema) })
}

func (l *layout) readTables(ctx context.Context) error {
	const query = `SELECT table_schema, table_name, table_type, coalesce(engine, ''), auto_increment,
			coalesce(create_options, '') LIKE '%partitioned%'
		FROM information_schema.tables WHERE table_schema` + notSystem
	var schema, bare, kind, engine string
	var next sql.NullString
	var partitioned bool
	return sqlrows.ForEach(ctx, l.conn, query, []any{&schema, &bare, &kind, &engine, &next, &partitioned}, func() {
		l.partitioned = l.partitioned || partitioned
		name := l.Name(schema, bare)
		quoted := quote(schema) + "." + quote(bare)
		l.Parts[reading.Part{Object: name}] = kind + engine
		switch kind {
		case "VIEW":
			return
		case "SEQUENCE":
			l.sequences[name] = quoted
			return
		}
		l.Tables[name] = &source.Table{Name: name}
		l.tables[name] = &table{Table: l.Tables[name], sql: quoted}
		if engine != "InnoDB" {
			l.Unreadable[name] = "its engine, " + engine + ", keeps no snapshots, and reading it would block writes"
		}
		if n, ok := new(big.Int).SetString(next.String, 10); ok {
			l.counters[name+".auto_increment"] = source.Sequence{Table: name, Next: n}
		}
	})
}

func (l *layout) readPartitions(ctx context.Context) error {
	const query = `SELECT table_schema, table_name, concat_ws('.', partition_name, subpartition_name),
			concat_ws(' ', partition_method, partition_expression, partition_description)
		FROM information_schema.partitions WHERE partition_name IS NOT NULL AND table_schema` + notSystem
	if !l.partitioned {
		return nil
	}
	var schema, bare, partition, definition string
	return sqlrows.ForEach(ctx, l.conn, query, []any{&schema, &bare, &partition, &definition}, func() {
		l.Parts[reading.Part{Object: l.Name(schema, bare), Piece: "partition " + partition}] = definition
	})
}

func (l *layout) readColumns(ctx context.Context) error {
	const query = `SELECT table_schema, table_name, column_name, upper(data_type),
			concat_ws(' ', column_type, collation_name, generation_expression), coalesce(character_set_name, ''),
			is_nullable = 'NO', coalesce(nullif(column_default, 'NULL'), ''), extra
		FROM information_schema.columns WHERE table_schema` + notSystem + " ORDER BY ordinal_position"
	var schema, bare, typ, definition, charset, extra string
	var c source.Column
	fields := []any{&schema, &bare, &c.Name, &typ, &definition, &charset, &c.NotNull, &c.Default, &extra}
	return sqlrows.ForEach(ctx, l.conn, query, fields, func() {
		name := l.Name(schema, bare)
		part := reading.Part{Object: name, Piece: "column " + c.Name}
		l.Parts[part] = fmt.Sprint(definition, c.NotNull, c.Default, extra)
		t := l.tables[name]
		if t == nil {
			return
		}
		c.Kind = kinds[typ]
		if c.Kind == source.Null {
			l.Unreadable[name] = fmt.Sprintf("its column %s has the unknown type %s", c.Name, typ)
		}
		counts := strings.Contains(extra, "auto_increment") || strings.HasPrefix(c.Default, "nextval(")
		c.Generated = counts || strings.Contains(extra, " GENERATED")
		t.addColumn(c, charset)
	})
}

func (l *layout) readIndexes(ctx context.Context) error {
	const query = `SELECT table_schema, table_name, index_name, non_unique = 0, seq_in_index = 1,
			coalesce(column_name, '')
		FROM information_schema.statistics WHERE table_schema` + notSystem + " ORDER BY index_name, seq_in_index"
	var schema, bare, index, column string
	var unique, first bool
	err := sqlrows.ForEach(ctx, l.conn, query, []any{&schema, &bare, &index, &unique, &first, &column}, func() {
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
	})
	for _, t := range l.Tables {
		reading.DropExpressionKeys(t)
	}
	return err
}

func (l *layout) readForeignKeys(ctx context.Context) error {
	const query = `SELECT table_schema, table_name, constraint_name, ordinal_position = 1, column_name,
			referenced_table_schema, referenced_table_name, referenced_column_name
		FROM information_schema.key_column_usage
		WHERE referenced_table_name IS NOT NULL AND table_schema` + notSystem + `
		ORDER BY constraint_name, ordinal_position`
	var schema, bare, constraint, column, parentSchema, parent, reference string
	var first bool
	fields := []any{&schema, &bare, &constraint, &first, &column, &parentSchema, &parent, &reference}
	return sqlrows.ForEach(ctx, l.conn, query, fields, func() {
		t := l.tables[l.Name(schema, bare)]
		if t == nil {
			return
		}
		part := reading.Part{Object: t.Name, Piece: "constraint " + constraint}
		l.Parts[part] += quote(column) + quote(parent) + quote(reference)
		reading.ExtendForeignKey(t.Table, first, column, l.Name(parentSchema, parent), reference)
	})
}

// readPrograms reads triggers and routines. The server shows an account only those that it has a privilege on.
func (l *layout) readPrograms(ctx context.Context) error {
	const query = `SELECT event_object_schema, event_object_table, concat('trigger ', trigger_name),
			concat_ws(' ', action_timing, event_manipulation, action_statement)
		FROM information_schema.triggers WHERE event_object_schema` + notSystem + `
		UNION ALL
		SELECT routine_schema, concat(routine_name, '()'), '', concat_ws(' ', last_altered, routine_definition)
		FROM information_schema.routines WHERE routine_schema` + notSystem
	var schema, bare, piece, definition string
	return sqlrows.ForEach(ctx, l.conn, query, []any{&schema, &bare, &piece, &definition}, func() {
		l.Parts[reading.Part{Object: l.Name(schema, bare), Piece: piece}] = definition
	})
}

// checkGrants finds tables of which this account sees only part. The catalog hides the other columns.
// whole has the names of the tables that have passed before, and gains those that pass now.
func (l *layout) checkGrants(ctx context.Context, whole *sync.Map) {
	for name, t := range l.tables {
		if _, checked := whole.Load(name); checked || l.Unreadable[name] != "" {
			continue
		}
		_, err := l.conn.ExecContext(ctx, "SELECT * FROM "+t.sql+" LIMIT 0")
		switch {
		case refusedWith(err, tableDenied, columnDenied):
			l.Unreadable[name] = selectDenied
		case err != nil:
			l.Unreadable[name] = err.Error()
		default:
			whole.Store(name, true)
		}
	}
}

// readSequences reads MariaDB's. Only the end of a sequence's cache shows, which
// is enough to see that it went back, and not to see that it stood still.
func (l *layout) readSequences(ctx context.Context) error {
	for name, quoted := range l.sequences {
		counter := source.Sequence{Table: l.firstToDrawFrom(quoted), Next: new(big.Int)}
		var next string
		var cached bool
		query := "SELECT next_not_cached_value, increment < 0, cache_size > 1 FROM " + quoted
		err := l.conn.QueryRowContext(ctx, query).Scan(&next, &counter.Descending, &cached)
		switch {
		case refusedWith(err, tableDenied, columnDenied):
			l.Unreadable[name] = selectDenied
		case err != nil:
			return err
		case cached && counter.Table == "":
			l.Unreadable[name] = "it is a cached sequence, whose moves do not show"
		default:
			counter.Next.SetString(next, 10)
			l.counters[name] = counter
		}
	}
	return nil
}

// firstToDrawFrom names the first table, by name, with a default that draws from a sequence. It is "" with none.
func (l *layout) firstToDrawFrom(sequence string) string {
	draws := func(c source.Column) bool { return strings.Contains(c.Default, "nextval("+sequence+")") }
	var first string
	for name, t := range l.tables {
		if slices.ContainsFunc(t.Columns, draws) && (first == "" || name < first) {
			first = name
		}
	}
	return first
}
