package records

import (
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

// hash keeps the password's text out of the database. It guards nothing: the password is published.
func hash(password string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(password))) }

// nullable stores the zero value as NULL.
func nullable[T comparable](v T) sql.Null[T] {
	var zero T
	return sql.Null[T]{V: v, Valid: v != zero}
}
