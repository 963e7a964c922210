package postgres

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

//go:embed queries/types.sql
var typesQuery string

const moneyOID = 790

// Every other type that comes with the server is source.Other.
var kinds = map[uint32]source.Kind{
	pgtype.TextOID:        source.Text,
	pgtype.VarcharOID:     source.Text,
	pgtype.BPCharOID:      source.Text,
	pgtype.NameOID:        source.Text,
	pgtype.UUIDOID:        source.Text,
	pgtype.Int2OID:        source.Number,
	pgtype.Int4OID:        source.Number,
	pgtype.Int8OID:        source.Number,
	pgtype.NumericOID:     source.Number,
	pgtype.OIDOID:         source.Number,
	pgtype.Float4OID:      source.Float,
	pgtype.Float8OID:      source.Float,
	pgtype.BoolOID:        source.Bool,
	pgtype.ByteaOID:       source.Bytes,
	pgtype.DateOID:        source.Date,
	pgtype.TimestampOID:   source.Timestamp,
	pgtype.TimestamptzOID: source.Timestamp,
}

// types are those that the database defines itself.
type types map[uint32]userType

type userType struct {
	name, class string
	known       bool
	madeOf      []uint32
}

// Values of pg_type.typtype.
const (
	domain = "d"
	enum   = "e"
)

func (ts types) read(b *pgx.Batch) {
	var oid uint32
	var t userType
	forEach(b, typesQuery, []any{&oid, &t.name, &t.class, &t.known, &t.madeOf}, func() {
		t.madeOf = slices.Clone(t.madeOf)
		ts[oid] = t
	})
}

// unknownIn names a type within this one whose text may not be exact.
func (ts types) unknownIn(oid uint32) string {
	t, defined := ts[oid]
	if defined && !t.known {
		return t.name
	}
	for _, inner := range t.madeOf {
		if name := ts.unknownIn(inner); name != "" {
			return name
		}
	}
	return ""
}

func (ts types) kind(oid uint32) source.Kind {
	if kind, ok := kinds[oid]; ok {
		return kind
	}
	if ts[oid].class == enum || ts[oid].name == "citext" {
		return source.Text
	}
	return source.Other
}

// A column says how to select a column exactly.
type column struct {
	name, sql string
	kind      source.Kind
}

func (ts types) column(name string, oid uint32) column {
	for ts[oid].class == domain {
		oid = ts[oid].madeOf[0]
	}
	c := column{name, reading.Quote(name), ts.kind(oid)}
	switch {
	case oid == moneyOID:
		c.sql += "::numeric"
		c.kind = source.Number
	case oid == pgtype.XMLOID: // its own output drops the declaration
		c.sql += "::text"
	case ts[oid].class == enum: // a domain over one has no equality
		c.sql += "::text"
	}
	return c
}

// value gives the server's text its canonical spelling.
func value(kind source.Kind, field pgconn.FieldDescription, raw []byte) source.Value {
	if raw == nil {
		return source.Value{}
	}
	text := string(raw)
	switch field.DataTypeOID {
	case pgtype.BoolOID:
		text = "false"
		if raw[0] == 't' {
			text = "true"
		}
	case pgtype.ByteaOID:
		text = text[len(`\x`):]
	case pgtype.TimestamptzOID:
		text = strings.Replace(text, "+00", "", 1)
	case pgtype.BPCharOID:
		if field.TypeModifier > 0 { // the server pads char(n), and the padding says nothing
			text = strings.TrimRight(text, " ")
		}
	}
	return source.Value{Kind: kind, Text: text}
}

// argument spells a value as the server reads one of that kind.
func argument(kind source.Kind, v source.Value) []byte {
	switch {
	case v.IsNull():
		return nil
	case kind == source.Bytes:
		return []byte(`\x` + v.Text)
	case kind == source.Number || kind == source.Float:
		numeral, _ := reading.Numeral(v)
		return []byte(numeral)
	}
	return []byte(v.Text)
}

func (ts types) admit(fields []pgconn.FieldDescription) error {
	var names []string
	for _, f := range fields {
		if unknown := ts.unknownIn(f.DataTypeOID); unknown != "" {
			return fmt.Errorf("the query's column %s has the unknown type %s", f.Name, unknown)
		}
		names = append(names, f.Name)
	}
	return reading.Distinct(names)
}
