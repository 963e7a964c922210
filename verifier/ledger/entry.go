package ledger

import (
	"context"
	"encoding/json"
	"math/big"
	"time"

	"github.com/reprise/reprise/internal/sharedpath"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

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

// Ended reports whether the attempt's owner has finished with it.
func (s State) Ended() bool { return s != Open && s != Sending }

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

	Result *verdict.Result `json:"result,omitempty"`
	// Note is the reason that a person gave for releasing or settling the write.
	Note string `json:"note,omitempty"`
	// Trace is the verifier's own memory of the attempt. It holds no values.
	Trace Trace `json:"trace,omitzero"`
}

// CurrentResult is where the attempt stands now, as a result: its verdict, or what a person has since decided.
func (e *Entry) CurrentResult() *verdict.Result {
	r := *verdict.Doubt(verdict.Interrupted, "The attempt has not been checked yet.")
	if e.Result != nil {
		r = *e.Result
	}
	if e.State == Done && r.Verdict != verdict.Unverified {
		r.Verdict = verdict.Confirmed
		r.Reasons = []verdict.Reason{}
		r.Amendment = nil
	}
	r.Provisional = !e.RecheckDue.IsZero()
	r.Receipt.CorrelationID = e.ID
	return &r
}

// Amendment is the edit to the contract that would explain the attempt's findings, or nil.
func (e *Entry) Amendment() *contract.Amendment {
	if e.Result == nil {
		return nil
	}
	return e.Result.Amendment
}

// CurrentContract is the attempt's contract as its file has it now, with what a person has accepted
// since. It is nil when that cannot be read, or has other effects.
func (e *Entry) CurrentContract(ctx context.Context, l Ledger) *contract.Contract {
	c, err := e.contractFile(l).Load(ctx)
	if err != nil || c.EffectsDigest() != e.Effects {
		return nil
	}
	return c
}

func (e *Entry) contractFile(l Ledger) contract.File {
	if store, ok := l.(contract.Store); ok && sharedpath.Is(e.ContractPath) {
		return contract.File{Path: e.ContractPath, Store: store}
	}
	return contract.File{Path: e.ContractPath}
}

// Trace is the verifier's own memory of an attempt. It holds no values.
type Trace struct {
	// Before and After count the records that fitted each effect, at the baseline and at the verdict.
	Before []int `json:"before,omitempty"`
	After  []int `json:"after,omitempty"`
	// Seen is when the last reading began, and Changes are those in it that were not other people's.
	Seen    time.Time    `json:"seen,omitzero"`
	Changes []SeenChange `json:"sightings,omitempty"`
	// Sequences are where that reading found those that had moved, a table's own advance apart.
	Sequences map[string]*big.Int `json:"sequences,omitempty"`
	// Observed marks a write that was only observed. Whatever its contract, it has answered for what it saw.
	Observed bool `json:"heard,omitempty"`
	// Recheck is the sealed state of a recheck that is owed.
	Recheck json.RawMessage `json:"recheck,omitempty"`
}

// SeenChange is a change as hashes, by which an earlier write's recheck knows it for this write's.
type SeenChange struct {
	Table string     `json:"table"`
	Key   source.Row `json:"key"`
	// Cells are the columns that changed, a null standing for one that is no longer there. There are
	// none when the row was removed.
	Cells source.Row `json:"cells,omitempty"`
}
