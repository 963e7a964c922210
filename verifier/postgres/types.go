package postgres

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
)

//go:embed queries/types.sql
var typesQuery string

const moneyOID = 790

// Every other type that comes with the server is verifier.Other.
var kinds = map[uint32]verifier.Kind{
	pgtype.TextOID:        verifier.Text,
	pgtype.VarcharOID:     verifier.Text,
	pgtype.BPCharOID:      verifier.Text,
	pgtype.NameOID:        verifier.Text,
	pgtype.UUIDOID:        verifier.Text,
	pgtype.Int2OID:        verifier.Number,
	pgtype.Int4OID:        verifier.Number,
	pgtype.Int8OID:        verifier.Number,
	pgtype.NumericOID:     verifier.Number,
	pgtype.OIDOID:         verifier.Number,
	pgtype.Float4OID:      verifier.Float,
	pgtype.Float8OID:      verifier.Float,
	pgtype.BoolOID:        verifier.Bool,
	pgtype.ByteaOID:       verifier.Bytes,
	pgtype.DateOID:        verifier.Date,
	pgtype.TimestampOID:   verifier.Timestamp,
	pgtype.TimestamptzOID: verifier.Timestamp,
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

func (ts types) kind(oid uint32) verifier.Kind {
	if kind, ok := kinds[oid]; ok {
		return kind
	}
	if ts[oid].class == enum || ts[oid].name == "citext" {
		return verifier.Text
	}
	return verifier.Other
}

// A column says how to select a column exactly.
type column struct {
	name, sql string
	kind      verifier.Kind
}

func (ts types) column(name string, oid uint32) column {
	for ts[oid].class == domain {
		oid = ts[oid].madeOf[0]
	}
	c := column{name, reading.Quote(name), ts.kind(oid)}
	switch {
	case oid == moneyOID:
		c.sql = c.sql + "::numeric"
		c.kind = verifier.Number
	case oid == pgtype.XMLOID: // its own output drops the declaration
		c.sql += "::text"
	case ts[oid].class == enum: // a domain over one has no equality
		c.sql += "::text"
	}
	return c
}

// value gives the server's text its canonical spelling.
func value(kind verifier.Kind, field pgconn.FieldDescription, raw []byte) verifier.Value {
	if raw == nil {
		return verifier.Value{}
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
	return verifier.Value{Kind: kind, Text: text}
}

// argument spells a value as the server reads one of that kind.
func argument(kind verifier.Kind, v verifier.Value) []byte {
	switch {
	case v.IsNull():
		return nil
	case kind == verifier.Bytes:
		return []byte(`\x` + v.Text)
	case kind == verifier.Number || kind == verifier.Float:
		numeral, _ := reading.Numeral(v)
		return []byte(numeral)
	}
	return []byte(v.Text)
}
