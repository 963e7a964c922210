package sqlite

import (
	"testing"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier/source"
)

func engine(journal string) rt.Engine {
	return rt.Engine{
		Serial: "INTEGER PRIMARY KEY AUTOINCREMENT",
		New: func(t testing.TB, setup string) (*dbrig.DB, source.Reader) {
			db := dbrig.SQLite(t)
			db.SetMaxOpenConns(1)
			db.Run(t, "PRAGMA journal_mode = "+journal+";"+setup)
			r, err := Open(db.Name)
			rt.Must(t, err)
			t.Cleanup(func() { r.Close() })
			return db, r
		},
	}
}

func inEachMode(t *testing.T, test func(*testing.T, rt.Engine)) {
	for _, journal := range []string{"delete", "wal", "memory"} {
		t.Run(journal, func(t *testing.T) { test(t, engine(journal)) })
	}
}

func TestSuite(t *testing.T) { inEachMode(t, func(t *testing.T, e rt.Engine) { e.Run(t) }) }

func TestSmallestChanges(t *testing.T) {
	engine("delete").Steps(t, "", []rt.Step{
		{Type: "INTEGER", From: "9223372036854775806", To: "9223372036854775807", Spelt: "number 9223372036854775806"},
		{Type: "REAL", From: "2.7", To: "2.7000000000000006", Spelt: "float 2.7"},
		{Type: "REAL", From: "0.30000000000000004", To: "0.3", Spelt: "float 0.30000000000000004"},
		{Type: "REAL", From: "1234567890123456789", To: "1234567890123457100"},
		{Type: "REAL", From: "9e999", To: "-9e999"},
		{Type: "TEXT", From: "'NULL'", To: "NULL", Spelt: "text NULL"},
		{Type: "TEXT", From: "'2.0'", To: "'2'", Spelt: "text 2.0"},
		{Type: "TEXT COLLATE NOCASE", From: "'a'", To: "'A'"},
		{Type: "TEXT COLLATE RTRIM", From: "'a'", To: "'a '"},
		{Type: "TEXT", From: "'a' || char(0) || 'b'", To: "'a' || char(0) || 'c'", Spelt: "text a\x00b"},
		{Type: "TEXT", From: "CAST(x'fe' AS TEXT)", To: "CAST(x'ff' AS TEXT)"},
		{Type: "TEXT", From: "printf('%.9000c', 'x') || 'a'", To: "printf('%.9000c', 'x') || 'b'"},
		{Type: "BLOB", From: "x'00ff'", To: "x'00fe'", Spelt: "bytes 00ff"},
		{Type: "BLOB", From: "x''", To: "''"},
		{Type: "", From: "1", To: "1.0"},
		{Type: "", From: "1", To: "'1'"},
		{Type: "", From: "0.0", To: "-0.0"},
		{Type: "NUMERIC", From: "4.25", To: "4.26", Spelt: "float 4.25"},
		{
			Type:  "DATETIME",
			From:  "'2027-01-31T09:30:00Z'",
			To:    "'2027-01-31 09:30:00'",
			Spelt: "text 2027-01-31T09:30:00Z",
		},
	})
}
