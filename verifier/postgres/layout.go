package postgres

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

var (
	//go:embed queries/fingerprint.sql
	fingerprintQuery string
	//go:embed queries/relations.sql
	relationsQuery string
	//go:embed queries/columns.sql
	columnsQuery string
	//go:embed queries/keys.sql
	keysQuery string
	//go:embed queries/parts.sql
	partsQuery string
	//go:embed queries/sequences.sql
	sequencesQuery string
)

// Values of pg_class.relkind.
const (
	sequenceRelation = "S"
	partitionedTable = "p"
)

// Kinds of key, as pg_constraint.contype spells them.
const (
	primaryKey = "p"
	uniqueKey  = "u"
)

// A layout is the catalog as one snapshot sees it. It is read again only when
// its fingerprint changes.
type layout struct {
	*reading.Structure
	fingerprint string
	types       types
	relations   map[uint32]*relation
	tables      map[string]*table
	sequences   []sequence
}

// A relation is a table, a partition or a sequence.
type relation struct {
	name   string // as contracts spell it
	sql    string // quoted and qualified
	file   uint32 // changes with TRUNCATE and every rewrite
	table  *table // the one that its rows are reported under
	denial string // why it cannot be read
}

type table struct {
	*source.Table
	from    string      // what to select from
	heaps   []*relation // where its rows are: itself or its partitions
	columns []column
}

func readLayout(ctx context.Context, s *session, fingerprint string) (*layout, error) {
	l := &layout{
		Structure:   reading.NewStructure("public"),
		fingerprint: fingerprint,
		types:       types{},
		relations:   map[uint32]*relation{},
		tables:      map[string]*table{},
	}
	b := &pgx.Batch{}
	var schema string
	const schemasQuery = "SELECT nspname FROM pg_namespace WHERE has_schema_privilege(oid, 'USAGE')"
	forEach(b, schemasQuery, []any{&schema}, func() { l.Schemas = append(l.Schemas, schema) })
	l.types.read(b)
	l.readRelations(b)
	l.readColumns(b)
	l.readKeys(b)
	l.readSequences(b)
	l.readParts(b)
	return l, s.batch(ctx, b)
}

func (l *layout) readRelations(b *pgx.Batch) {
	var oid, root, file uint32
	var schema, name, kind, denial string
	var populated bool
	forEach(b, relationsQuery, []any{&oid, &schema, &name, &kind, &file, &populated, &root, &denial}, func() {
		r := &relation{
			name:   l.Name(schema, name),
			sql:    pgx.Identifier{schema, name}.Sanitize(),
			file:   file,
			denial: denial,
		}
		l.relations[oid] = r
		if kind == sequenceRelation {
			return
		}
		if parent := l.relations[root]; root != oid && parent != nil {
			r.table = parent.table
			if denial != "" {
				denial = fmt.Sprintf("of its partition %s, %s", r.name, denial)
			}
		} else {
			r.table = &table{Table: &source.Table{Name: r.name}, from: "ONLY " + r.sql}
			l.tables[r.name] = r.table
			l.Tables[r.name] = r.table.Table
			if kind == partitionedTable {
				r.table.from = r.sql
			}
		}
		if kind != partitionedTable && populated {
			r.table.heaps = append(r.table.heaps, r)
		}
		if denial != "" && l.Unreadable[r.table.Name] == "" {
			l.Unreadable[r.table.Name] = denial
		}
	})
}

// root is the table with this oid, or nil for a partition or anything else.
func (l *layout) root(oid uint32) *table {
	if r := l.relations[oid]; r != nil && r.table != nil && r.table.Name == r.name {
		return r.table
	}
	return nil
}

func (l *layout) readColumns(b *pgx.Batch) {
	var oid, typ uint32
	var c source.Column
	forEach(b, columnsQuery, []any{&oid, &c.Name, &typ, &c.NotNull, &c.Default, &c.Generated}, func() {
		t := l.root(oid)
		if t == nil {
			return
		}
		if unknown := l.types.unknownIn(typ); unknown != "" {
			l.Unreadable[t.Name] = fmt.Sprintf("its column %s has the unknown type %s", c.Name, unknown)
		}
		column := l.types.column(c.Name, typ)
		c.Kind = column.kind
		c.Generated = c.Generated || strings.HasPrefix(c.Default, "nextval(")
		t.Columns = append(t.Columns, c)
		t.columns = append(t.columns, column)
	})
}

func (l *layout) readKeys(b *pgx.Batch) {
	var oid, parent uint32
	var kind, column, reference string
	var first bool
	forEach(b, keysQuery, []any{&oid, &kind, &first, &column, &parent, &reference}, func() {
		switch t := l.root(oid); {
		case t == nil:
		case kind == primaryKey:
			t.Key = append(t.Key, column)
		case kind == uniqueKey:
			t.Unique = reading.Extend(t.Unique, first, column)
		case l.relations[parent] != nil:
			reading.ExtendForeignKey(t.Table, first, column, l.relations[parent].table.Name, reference)
		}
	})
}

// readParts files a partition's definitions under its table, so that they go out of scope together.
func (l *layout) readParts(b *pgx.Batch) {
	var oid uint32
	var schema, name, piece, definition string
	forEach(b, partsQuery, []any{&oid, &schema, &name, &piece, &definition}, func() {
		part := reading.Part{Object: l.Name(schema, name), Piece: piece}
		if r := l.relations[oid]; r != nil && r.table != nil && r.table.Name != r.name {
			part = reading.Part{
				Object: r.table.Name,
				Piece:  strings.TrimPrefix(piece+" of the partition "+r.name, " of the "),
			}
		}
		l.Parts[part] = definition
	})
}

// sameFile is SQL that asks the live catalog, not the snapshot's.
func (r *relation) sameFile() string {
	name := strings.ReplaceAll(r.sql, "'", "''")
	return fmt.Sprintf("pg_relation_filenode(to_regclass('%s')) IS NOT DISTINCT FROM %d::oid", name, r.file)
}

// narrow gives a condition that every row holding where meets.
func (t *table) narrow(where source.Row) (condition string, args [][]byte) {
	condition = "true"
	for _, c := range t.columns {
		switch expected, wanted := where[c.name]; {
		case !wanted:
		case expected.IsNull():
			condition += " AND " + c.sql + " IS NULL"
		case c.kind != source.Other: // those may have no equality
			args = append(args, argument(c.kind, expected))
			condition += fmt.Sprintf(" AND %s = $%d", c.sql, len(args))
		}
	}
	return condition, args
}

type sequence struct {
	*relation
	owner string
	step  int64
}

func (l *layout) readSequences(b *pgx.Batch) {
	var oid, owner uint32
	var step int64
	forEach(b, sequencesQuery, []any{&oid, &step, &owner}, func() {
		s := sequence{relation: l.relations[oid], step: step}
		if s.relation == nil {
			return
		}
		if r := l.relations[owner]; r != nil && r.table != nil {
			s.owner = r.table.Name
		}
		l.sequences = append(l.sequences, s)
	})
}
