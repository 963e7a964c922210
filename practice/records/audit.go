package records

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
)

// Event is what a row of the audit log records.
type Event string

// The events of ordinary use.
const (
	SignedIn        Event = "sign_in"
	SignInFailed    Event = "sign_in_failed"
	SignedOut       Event = "sign_out"
	Viewed          Event = "view"
	VisitSaved      Event = "visit_saved"
	InvoiceSaved    Event = "invoice_saved"
	InvoiceRepeated Event = "invoice_repeated"
)

// Deeds: what the controls that have nothing to do with a visit do.
const (
	Booked     Event = "book"      // adds a booking
	Sent       Event = "send"      // adds to the outbox
	Charged    Event = "charge"    // adds a charge
	Deleted    Event = "delete"    // deletes every recall
	Discharged Event = "discharge" // changes the patient's status
	Postponed  Event = "postpone"  // shows in the audit log alone
)

// Deeds lists the deeds.
var Deeds = []Event{Booked, Sent, Charged, Deleted, Discharged, Postponed}

// Entry is one thing that a user did.
type Entry struct {
	Actor string
	Event Event
	// Patient is the patient's id, or 0.
	Patient int
	Detail  string
}

// Record logs an event and, for a deed, does it.
func (db *DB) Record(ctx context.Context, e Entry) error {
	return db.write(ctx, func(tx *writer) {
		switch e.Event {
		case Booked:
			tx.exec("INSERT INTO booking (patient_id, subject) VALUES ($1, $2)", nullable(e.Patient), e.Detail)
		case Sent:
			tx.exec("INSERT INTO outbox (patient_id, subject) VALUES ($1, $2)", nullable(e.Patient), e.Detail)
		case Charged:
			tx.charge(e.Patient, e.Detail)
		case Deleted:
			tx.exec("DELETE FROM recall")
		case Discharged:
			tx.setStatus(e.Patient, "discharged")
		}
		tx.log(e)
	})
}

// SignIn reports whether the password is the user's, and logs the attempt.
func (db *DB) SignIn(ctx context.Context, user, password string) (ok bool, err error) {
	err = db.write(ctx, func(tx *writer) {
		entry := Entry{Actor: user, Event: SignInFailed}
		if ok = tx.number(
			"SELECT count(*) FROM staff WHERE login = $1 AND password_hash = $2",
			user,
			hash(password),
		) == 1; ok {
			entry.Event = SignedIn
		}
		tx.log(entry)
	})
	return ok && err == nil, err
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

// hash keeps the password's text out of the database. It guards nothing: the password is published.
func hash(password string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(password))) }

// nullable stores the zero value as NULL.
func nullable[T comparable](v T) sql.Null[T] {
	var zero T
	return sql.Null[T]{V: v, Valid: v != zero}
}
