package records

import (
	"context"
	"database/sql"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"
)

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

func (w *writer) log(e Entry) {
	w.exec("INSERT INTO audit_log (at, actor, action, patient_id, detail) VALUES ($1, $2, $3, $4, $5)",
		now(), e.Actor, string(e.Event), nullable(e.Patient), e.Detail)
}

func (w *writer) charge(patient int, subject string) {
	w.exec("INSERT INTO charge (patient_id, subject, cents) VALUES ($1, $2, 4500)", nullable(patient), subject)
}

func (w *writer) setStatus(patient int, status string) {
	w.exec("UPDATE patient SET status = $1, updated_at = $2 WHERE id = $3", status, now(), patient)
}
