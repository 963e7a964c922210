package sqlitebrowser

import (
	"testing"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
)

// Title matches the main window's title.
const Title = "^DB Browser for SQLite - "

// Patients makes a database with one small table, "patient".
func Patients(t testing.TB) *dbrig.DB {
	t.Helper()
	db := dbrig.SQLite(t)
	db.Run(t, `CREATE TABLE patient (id INTEGER PRIMARY KEY, mrn TEXT NOT NULL UNIQUE, name TEXT NOT NULL, note TEXT);
		INSERT INTO patient (mrn, name) VALUES ('MR-1041', 'Phil Harmon'), ('MR-1042', 'Alma Reyes'),
			('MR-1043', 'Philip Harmon'), ('MR-1044', 'Zoë Müller'), ('MR-1045', 'Tom Okafor')`)
	return db
}

// Open starts the application on the data of a database's first table, without its check for a new
// version. A click on a cell, text, Enter and Ctrl+S make a write.
func Open(d *rig.Desktop, db *dbrig.DB) *desktop.Process {
	p := d.Start("sqlitebrowser", "-o", "checkversion/enabled=false", db.Name)
	d.AwaitWindow(Title)
	// The option -t would load the table twice at once, and the application then asks whether to abort one.
	d.Key("alt+2")
	return p
}
