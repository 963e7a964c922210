package verifier

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Ledger is the durable record of every attempt to write.
type Ledger interface {
	// Name says where the ledger is, with no credential.
	Name() string
	// IndexDir is a private folder on this machine for the indexes that rechecks need.
	IndexDir() string
	// Secret is the ledger's own 32 random bytes, which key every digest.
	Secret(ctx context.Context) ([]byte, error)
	// Owner names this process. Alive says, on any machine, whether an owner is still running.
	Owner(ctx context.Context) (string, error)
	Alive(ctx context.Context, owner string) (bool, error)
	// AddEntry gives ErrConflict when the entry's Key and Serial are taken. It is on disk on return.
	AddEntry(ctx context.Context, e *Entry) error
	// UpdateEntry raises e.Revision, or gives ErrConflict when the stored one is not e's.
	UpdateEntry(ctx context.Context, e *Entry) error
	// Entries lists the entries that pass a filter, newest first; under one key, by Serial.
	Entries(ctx context.Context, f Filter) ([]*Entry, error)
}

// ErrConflict says that someone else changed the ledger first.
var ErrConflict = errors.New("another process changed this write's entry in the ledger")

// State is where an attempt stands.
type State string

// The states.
const (
	Open      State = "open"      // no save has been sent
	Sending   State = "sending"   // a save may have been sent
	Done      State = "done"      // confirmed, finished with no contract, or settled by a person
	Unwritten State = "unwritten" // safe to retry
	Held      State = "held"      // waits for a person
	Released  State = "released"  // a person allows another attempt
)

// Entry is one attempt in the ledger.
type Entry struct {
	ID       string `json:"id"`
	Key      string `json:"key"`
	Serial   int    `json:"serial"` // counts the attempts under one key, from 1
	Revision int    `json:"revision"`
	State    State  `json:"state"`
	Owner    string `json:"owner,omitempty"`

	Label        string `json:"label,omitempty"`
	Run          string `json:"run,omitempty"`
	Database     string `json:"database,omitempty"` // a keyed digest of its identity
	Effects      string `json:"effects,omitempty"`  // a digest of the contract's effects
	ContractPath string `json:"contract_path,omitempty"`

	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`
	Ended   time.Time `json:"ended,omitzero"`
	// RecheckDue is set while a recheck is owed.
	RecheckDue time.Time `json:"recheck_due,omitzero"`

	Result *Result `json:"result,omitempty"`
	// Note is the reason that a person gave for releasing or settling the write.
	Note string `json:"note,omitempty"`
	// Trace is the verifier's own memory of the attempt. It holds no values.
	Trace Trace `json:"trace,omitzero"`
}

// Filter picks entries. A zero field picks all.
type Filter struct {
	ID           string
	Key          string
	Database     string
	States       []State
	UpdatedSince time.Time
	DueBy        time.Time // a recheck is owed at or before this time
	Limit        int
}

// Passes reports whether an entry passes the filter, Limit apart.
func (f Filter) Passes(e *Entry) bool {
	return (f.ID == "" || f.ID == e.ID) && (f.Key == "" || f.Key == e.Key) &&
		(f.Database == "" || f.Database == e.Database) &&
		(f.States == nil || slices.Contains(f.States, e.State)) &&
		!e.Updated.Before(f.UpdatedSince) &&
		(f.DueBy.IsZero() || !e.RecheckDue.IsZero() && !e.RecheckDue.After(f.DueBy))
}

// DoneError is Begin's answer for a write that was made already.
type DoneError struct{ Entry *Entry }

func (e *DoneError) Error() string {
	return "already done at " + e.Entry.Ended.Local().Format(time.DateTime) + "; nothing was entered again"
}

// HeldError is Begin's answer while an earlier attempt is running, or waits for a person.
type HeldError struct{ Entry *Entry }

// Running reports whether the earlier attempt's owner is still at work on it.
func (e *HeldError) Running() bool { return e.Entry.State != Held }

func (e *HeldError) Error() string {
	if e.Running() {
		return fmt.Sprintf(
			"another process has been making this same write since %s (attempt %s); nothing was entered",
			e.Entry.Started.Local().Format(time.DateTime),
			e.Entry.ID,
		)
	}
	if r := e.Entry.Result; r.Excuse != nil && r.Receipt.LacksOnlyCodes() {
		return fmt.Sprintf(
			"an earlier attempt at this write is held, so nothing was entered. %s %s",
			r.Summary(),
			strings.TrimSuffix(r.Offer(), "."),
		)
	}
	return fmt.Sprintf(
		"an earlier attempt at this write is held, so nothing was entered. %s Look at the record, then run `reprise verify ledger release %s --reason TEXT` to allow another attempt, or `settle` in place of `release` if the write is there",
		e.Entry.Result.Summary(),
		e.Entry.ID,
	)
}

// ExistsError is Begin's answer when a record with the write's business key is there already.
type ExistsError struct {
	Table string
	Row   string
	// Differs lists the columns in which that record is not as the write would make it.
	Differs []string
}

func (e *ExistsError) Error() string {
	text := fmt.Sprintf("such a record is already there (%s, %s), so nothing was entered", e.Table, e.Row)
	if len(e.Differs) > 0 {
		text += "; it differs in " + strings.Join(e.Differs, ", ")
	}
	return text
}

// Summary joins the first few reasons into one paragraph.
func (r *Result) Summary() string {
	const most = 3
	var parts []string
	for _, reason := range r.Reasons[:min(most, len(r.Reasons))] {
		parts = append(parts, reason.Text)
	}
	if more := len(r.Reasons) - most; more > 0 {
		parts = append(parts, fmt.Sprintf("(And %d more.)", more))
	}
	return strings.Join(parts, " ")
}

// Offer says how a person accepts the result's excuse, which must not be nil.
func (r *Result) Offer() string {
	return fmt.Sprintf(
		"%s, `reprise verify ledger accept %s --reason TEXT` will %s.",
		r.Excuse.Condition(),
		r.Receipt.CorrelationID,
		r.Excuse,
	)
}

// Standing is where the attempt stands now, as a result: its verdict, or what a person has since decided.
func (e *Entry) Standing() *Result {
	r := *uncertain(Interrupted, "The attempt has not been checked yet.")
	if e.Result != nil {
		r = *e.Result
	}
	if e.State == Done && r.Verdict != Unverified {
		r.Verdict = Confirmed
		r.Reasons = []Reason{}
		r.Excuse = nil
	}
	r.Provisional = !e.RecheckDue.IsZero()
	r.Receipt.CorrelationID = e.ID
	return &r
}
