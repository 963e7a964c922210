package postgres

import (
	"testing"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier/source"
)

var engine = rt.Engine{
	Serial: "serial PRIMARY KEY",
	New: func(t testing.TB, setup string) (*dbrig.DB, source.Reader) {
		db := dbrig.Postgres(t)
		db.Run(t, setup)
		return db, open(t, db.Reader(t))
	},
}

func open(t testing.TB, url string) *Reader {
	t.Helper()
	r, err := Open(t.Context(), url)
	rt.Must(t, err)
	t.Cleanup(func() { r.Close() })
	return r
}

func TestSuite(t *testing.T) { engine.Run(t) }

// The database's own settings would each hide a change or alter a spelling.
const hostileDefaults = `DO $$ DECLARE setting text; BEGIN
	FOREACH setting IN ARRAY ARRAY['extra_float_digits = -5', 'TimeZone = ''Asia/Tokyo''', 'DateStyle = ''German''', 'bytea_output = escape'] LOOP
		EXECUTE format('ALTER DATABASE %I SET %s', current_database(), setting);
	END LOOP; END $$;`

func TestSmallestChanges(t *testing.T) {
	step := func(typ, from, to, spelt string) rt.Step {
		return rt.Step{Type: typ, From: "'" + from + "'", To: "'" + to + "'", Spelt: spelt}
	}
	engine.Steps(t, hostileDefaults+`CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE EXTENSION ltree;
		CREATE TYPE mood AS ENUM ('ok', 'OK'); CREATE DOMAIN feeling AS mood; CREATE DOMAIN price AS numeric CHECK (VALUE > 0);
		CREATE TYPE duo AS (n float8, s text); CREATE TYPE span AS RANGE (subtype = float8);`, []rt.Step{
		step("smallint", "1", "2", "number 1"),
		step("integer", "-1", "1", "number -1"),
		step("bigint", "9223372036854775806", "9223372036854775807", "number 9223372036854775806"),
		step("numeric", "4.25000", "4.2500", "number 4.25000"),
		step("numeric", "1.00000000000000000000000000000000000000001", "1.00000000000000000000000000000000000000002",
			""),
		step("numeric", "NaN", "Infinity", "number NaN"),
		step("real", "2.7", "2.7000003", "float 2.7"),
		step("float8", "2.7", "2.7000000000000006", "float 2.7"),
		step("float8", "0", "-0", ""),
		step("float8", "5e-324", "1e-323", ""),
		step("money", "1234.50", "1234.51", "number 1234.50"),
		step("boolean", "t", "f", "bool true"),
		step("text", "é", "e\u0301", "text é"),
		step("varchar(9)", "a", "a ", ""),
		step("char(9)", "a", "A", "text a"),
		step("bpchar", "a ", "a", "text a "),
		step(`"char"`, "a", "b", ""),
		step("name", "a", "b", ""),
		step("citext", "a", "A", "text a"),
		step("bytea", `\x00ff`, `\x00fe`, "bytes 00ff"),
		step("date", "2027-01-31", "2027-02-01", "date 2027-01-31"),
		step("date", "0044-03-15 BC", "0044-03-15", ""),
		step("timestamp", "2027-01-31 09:30:00.25", "2027-01-31 09:30:00.250001", "timestamp 2027-01-31 09:30:00.25"),
		step("timestamptz", "2027-01-31 10:30:00+01", "2027-01-31 09:30:00.000001Z", "timestamp 2027-01-31 09:30:00"),
		step("timestamptz", "infinity", "-infinity", ""),
		step("time", "09:30", "09:30:00.000001", ""),
		step("timetz", "09:30+00", "10:30+01", ""),
		step("interval", "1 day", "24 hours", ""),
		step("uuid", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12",
			"text a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
		step("json", `{"a":1}`, `{"a": 1}`, `other {"a":1}`),
		step("jsonb", `{"a":1.0}`, `{"a":1.00}`, `other {"a": 1.0}`),
		{Type: "jsonb", From: "'null'", To: "NULL"},
		step("jsonpath", "$.a", "$.b", ""),
		step("xml", `<?xml version="1.0"?><a/>`, "<a/>", ""),
		step("bit(3)", "101", "100", ""),
		step("varbit", "10", "100", ""),
		step("inet", "192.0.2.1", "192.0.2.1/31", ""),
		step("cidr", "192.0.2.0/24", "192.0.2.0/25", ""),
		step("macaddr", "08:00:2b:01:02:03", "08:00:2b:01:02:04", ""),
		step("macaddr8", "08:00:2b:01:02:03:04:05", "08:00:2b:01:02:03:04:06", ""),
		step("tsvector", "a:1", "a:1A", ""),
		step("tsquery", "a & b", "a | b", ""),
		step("point", "(1,2)", "(1,2.0000000000000004)", ""),
		step("line", "{1,2,3}", "{1,2,3.0000000000000004}", ""),
		step("lseg", "[(0,0),(1,2)]", "[(1,2),(0,0)]", ""),
		step("box", "(1,2),(0,0)", "(2,1),(0,0)", ""),
		step("path", "[(0,0),(1,2)]", "((0,0),(1,2))", ""),
		step("polygon", "(0,0),(1,2),(2,0)", "(1,2),(2,0),(0,0)", ""),
		step("circle", "<(0,0),2>", "<(0,1e-300),2>", ""),
		step("pg_lsn", "0/1", "0/2", ""),
		step("oid", "1", "2", "number 1"),
		step("mood", "ok", "OK", "text ok"),
		step("feeling", "ok", "OK", "text ok"),
		step("price", "1.0", "1.00", "number 1.0"),
		step("int[]", "{1,2}", "[0:1]={1,2}", ""),
		step("text[]", "{NULL}", `{"NULL"}`, ""),
		step("float8[][]", "{{2.7}}", "{{2.7000000000000006}}", ""),
		step("mood[]", "{ok}", "{OK}", ""),
		step("duo", "(2.7,)", `(2.7,"")`, ""),
		step("int4range", "[1,3)", "[1,3]", ""),
		step("numrange", "[1.0,3)", "[1.00,3)", ""),
		step("tstzrange", "[2027-01-31 00:00Z,)", "(2027-01-31 00:00Z,)", ""),
		step("datemultirange", "{[2027-01-01,2027-01-03)}", "{[2027-01-01,2027-01-04)}", ""),
		step("span", "[1,2)", "[1,2.0000000000000004)", ""),
		step("span_multirange", "{[1,2)}", "{[1,2]}", ""),
		step("hstore", "a=>NULL", `a=>"NULL"`, ""),
		step("ltree", "a.b", "a.B", ""),
	})
}
