package records

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // registers the driver
	_ "modernc.org/sqlite"             // registers the driver

	"github.com/reprise/reprise/internal/passwords"
)

// A medical record number is not unique here, because real registers hold doubled patients.
const schema = `
CREATE TABLE IF NOT EXISTS staff (
	login TEXT PRIMARY KEY, name TEXT NOT NULL, password_hash TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS patient (
	id {id}, mrn TEXT NOT NULL, name TEXT NOT NULL, birth_date {date} NOT NULL,
	status TEXT NOT NULL DEFAULT 'registered', updated_at {time});
CREATE INDEX IF NOT EXISTS patient_mrn ON patient (mrn);
CREATE TABLE IF NOT EXISTS visit (
	id {id}, patient_id INTEGER NOT NULL REFERENCES patient (id), reason TEXT NOT NULL, visit_date {date},
	kind TEXT NOT NULL, follow_up {bool} NOT NULL, note TEXT NOT NULL,
	created_by TEXT NOT NULL, created_at {time} NOT NULL);
CREATE TABLE IF NOT EXISTS visit_detail (
	id {id}, visit_id INTEGER NOT NULL REFERENCES visit (id), field TEXT NOT NULL, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS recall (
	id {id}, patient_id INTEGER NOT NULL REFERENCES patient (id), reason TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS booking (
	id {id}, patient_id INTEGER REFERENCES patient (id), subject TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS outbox (
	id {id}, patient_id INTEGER REFERENCES patient (id), subject TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS charge (
	id {id}, patient_id INTEGER REFERENCES patient (id), subject TEXT NOT NULL, cents INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS supplier (
	id {id}, name TEXT NOT NULL, town TEXT NOT NULL, on_hold {bool} NOT NULL);
CREATE TABLE IF NOT EXISTS invoice (
	id {id}, supplier_id INTEGER NOT NULL REFERENCES supplier (id), number TEXT NOT NULL, invoice_date {date} NOT NULL,
	total_cents INTEGER NOT NULL, created_by TEXT NOT NULL, created_at {time} NOT NULL, UNIQUE (supplier_id, number));
CREATE TABLE IF NOT EXISTS invoice_line (
	id {id}, invoice_id INTEGER NOT NULL REFERENCES invoice (id), position INTEGER NOT NULL, description TEXT NOT NULL,
	quantity INTEGER NOT NULL, price_cents INTEGER NOT NULL, amount_cents INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS audit_log (
	id {id}, at {time} NOT NULL, actor TEXT NOT NULL, action TEXT NOT NULL, patient_id INTEGER, detail TEXT NOT NULL)`

var (
	sqliteTypes = strings.NewReplacer(
		"{id}",
		"INTEGER PRIMARY KEY",
		"{date}",
		"TEXT",
		"{time}",
		"TEXT",
		"{bool}",
		"INTEGER",
	)
	postgresTypes = strings.NewReplacer(
		"{id}",
		"SERIAL PRIMARY KEY",
		"{date}",
		"DATE",
		"{time}",
		"TIMESTAMPTZ",
		"{bool}",
		"BOOLEAN",
	)
)

// DB is the clinic's database.
type DB struct {
	*sql.DB
	postgres bool
}

// Open connects to sqlite:PATH or postgres://…, and creates the tables that are missing.
func Open(ctx context.Context, address string) (*DB, error) {
	db := &DB{postgres: strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://")}
	driver, types := "pgx", postgresTypes
	if path, ok := strings.CutPrefix(address, "sqlite:"); ok && path != "" {
		driver, types = "sqlite", sqliteTypes
		address = "file:" + url.PathEscape(path) +
			"?_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(wal)&_pragma=synchronous(normal)"
	} else if !db.postgres || passwords.Split(address) {
		return nil, errors.New(
			"the clinic's database is sqlite:PATH or postgres://USER@HOST/NAME, with any punctuation in a password percent-encoded",
		)
	}
	var err error
	if db.DB, err = sql.Open(driver, address); err != nil {
		return nil, err
	}
	if err := db.prepare(ctx, func(tx *writer) { tx.exec(types.Replace(schema)) }); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the clinic's database: %w", err), db.Close())
	}
	return db, nil
}

// writer is a transaction that keeps its first error and does nothing after it.
type writer struct {
	ctx context.Context
	tx  *sql.Tx
	err error
}

func (w *writer) exec(statement string, args ...any) {
	if w.err == nil {
		_, w.err = w.tx.ExecContext(w.ctx, statement, args...)
	}
}

// number runs a statement that gives one number.
func (w *writer) number(statement string, args ...any) (n int) {
	if w.err == nil {
		w.err = w.tx.QueryRowContext(w.ctx, statement, args...).Scan(&n)
	}
	return n
}

func (db *DB) write(ctx context.Context, work func(*writer)) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	w := &writer{ctx: ctx, tx: tx}
	work(w)
	if w.err != nil {
		return errors.Join(w.err, tx.Rollback())
	}
	return tx.Commit()
}

// prepare is write for set-up, at which several copies of the application take turns.
func (db *DB) prepare(ctx context.Context, work func(*writer)) error {
	return db.write(ctx, func(tx *writer) {
		if db.postgres {
			tx.exec("SELECT pg_advisory_xact_lock(hashtext('riverside clinic'))")
		}
		work(tx)
	})
}

func now() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000Z") }
