package verifier

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/words"
)

// doneFor is how long a finished write with no caller's key is handed back and not repeated.
const doneFor = 10 * time.Minute

// Verifier checks writes to one system of record, and keeps their ledger.
type Verifier struct {
	reader Reader
	ledger Ledger
}

// New returns a verifier. With a nil reader it only keeps the ledger, for writes with no contract.
func New(reader Reader, ledger Ledger) *Verifier { return &Verifier{reader, ledger} }

// Close ends the verifier's own work. The reader and the ledger are the caller's.
func (v *Verifier) Close() error { return nil }

// Trace is the verifier's own memory of an attempt. It holds no values.
type Trace struct {
	// Before and After count the records that fitted each effect, at the baseline and at the verdict.
	Before []int `json:"before,omitempty"`
	After  []int `json:"after,omitempty"`
}

// Begin reads the baseline and records the attempt. The error is a *DoneError, *HeldError or
// *ExistsError when the write must not be made, and otherwise says why it cannot be checked.
func (v *Verifier) Begin(ctx context.Context, w Write) (*Attempt, error) {
	a := &Attempt{verifier: v, write: w, entry: &Entry{
		ID: strings.ToLower(rand.Text()[:10]), Serial: 1, State: Open, Label: w.Label, Run: w.Run, Started: time.Now(),
	}}
	err := a.identify(ctx)
	if err == nil && w.Contract != nil {
		err = a.readBaseline(ctx)
	}
	if err == nil {
		err = a.enter(ctx)
	}
	if err != nil {
		a.release()
		return nil, err
	}
	return a, nil
}

func (a *Attempt) keyed(parts ...string) string {
	mac := hmac.New(sha256.New, a.secret)
	mac.Write(canonical(parts))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// identify gives the entry its key: the database, the effects, the values and the caller's key.
func (a *Attempt) identify(ctx context.Context) (err error) {
	v, w, e := a.verifier, &a.write, a.entry
	if a.secret, err = v.ledger.Secret(ctx); err != nil {
		return err
	}
	if e.Owner, err = v.ledger.Owner(ctx); err != nil {
		return err
	}
	if c := w.Contract; c != nil {
		if err := c.admits(v.reader, w.Params); err != nil {
			return err
		}
		identity, err := v.reader.Identity(ctx)
		if err != nil {
			return err
		}
		e.Database, e.Effects, e.ContractPath = a.keyed(identity), c.effectsDigest(), c.Path
	}
	e.Key = a.keyed(e.Database, cmp.Or(e.Effects, w.Label), w.Params.Identity(), w.Key)
	return nil
}

// admits refuses a write that the contract cannot judge.
func (c *Contract) admits(reader Reader, params Params) error {
	switch dialect := c.Frame.guard().Dialect; {
	case reader == nil:
		return errors.New("the contract needs the application's database; give --db or set REPRISE_DB")
	case len(c.Effects) == 0:
		return errors.New("the contract is a placeholder: it has no effects")
	case c.Placeholder():
		return fmt.Errorf("the contract is a placeholder: it does not say where %s is stored", words.List(c.Untraced()))
	case dialect != "" && dialect != reader.Dialect():
		return fmt.Errorf("the contract is for %s, and the database is %s", dialect, reader.Dialect())
	}
	for _, name := range c.Params() {
		value, given := params.Values[name]
		if _, list := params.Lists[name]; !given && !list {
			return fmt.Errorf("the contract needs the parameter %s", name)
		}
		if given && value.IsNull() && c.keyedBy(name) {
			return fmt.Errorf("the parameter %s picks out a record, so it cannot be null", name)
		}
	}
	return nil
}

func (c *Contract) keyedBy(param string) bool {

	picks := func(m Match) bool {
		return slices.ContainsFunc(m.columns(), func(column string) bool {
			return slices.Contains(m[column].Where.params(), param) && m[column].Empty == ""
		})
	}
	return slices.ContainsFunc(c.Effects, func(e Effect) bool {
		return slices.Contains(queryParams(e.Query), param) || slices.ContainsFunc(e.matches(), picks) ||
			slices.ContainsFunc(e.UniqueBy, func(column string) bool { return e.Match[column].Param == param })
	})
}

func (c *Contract) scope() Scope {
	guard := c.Frame.guard()
	scope := Scope{Schemas: guard.Schemas}
	for _, a := range c.Frame.allowances() {
		if a.mode() == Skip {
			scope.Skip = append(scope.Skip, a.Table)
		}
	}
	if c.Frame.Database != nil || c.Frame.Related != nil && guard.Tables == nil {
		return scope
	}
	scope.Tables = append([]string{}, guard.Tables...)
	for _, e := range c.Effects {
		scope.Tables = append(scope.Tables, e.Table)
	}
	for _, log := range c.Frame.attribution().Audit {
		scope.Tables = append(scope.Tables, log.Table)
	}
	if v := c.Frame.Versions; v != nil {
		scope.Tables = append(scope.Tables, v.History)
	}
	scope.Tables = slices.DeleteFunc(scope.Tables, func(table string) bool { return table == "" })
	return scope
}

// enter adds the attempt to the ledger, unless an earlier one for the same write forbids it.
func (a *Attempt) enter(ctx context.Context) error {
	for {
		earlier, err := a.verifier.ledger.Entries(ctx, Filter{Key: a.entry.Key, Limit: 1})
		if err == nil && len(earlier) > 0 {
			a.entry.Serial, err = earlier[0].Serial+1, a.follow(ctx, earlier[0])
		}
		if err == nil && a.exists != nil {
			err = a.exists
		}
		if a.entry.Updated = time.Now(); err == nil {
			err = a.verifier.ledger.AddEntry(ctx, a.entry)
		}
		if !errors.Is(err, ErrConflict) {
			return err
		}
	}
}

// follow returns nil when a new attempt may come after an earlier one.
func (a *Attempt) follow(ctx context.Context, earlier *Entry) error {
	if earlier.State == Open || earlier.State == Sending {
		alive, err := a.verifier.ledger.Alive(ctx, earlier.Owner)
		if err != nil {
			return err
		}
		if alive {
			return &HeldError{earlier}
		}
		a.reconcile(earlier)
		if err := a.verifier.ledger.UpdateEntry(ctx, earlier); err != nil {
			return err
		}
	}
	switch {
	case earlier.State == Held:
		return &HeldError{earlier}
	case earlier.State != Done || a.write.Again:
		return nil
	case a.write.Key != "" || time.Since(earlier.Ended) < doneFor && a.stillHolds(earlier):
		return &DoneError{earlier}
	}
	return nil
}

func (a *Attempt) stillHolds(done *Entry) bool {
	for i, count := range done.Trace.After {
		if now := a.entry.Trace.Before[i]; now != count && (now < count) != (a.write.Contract.Effects[i].Kind == RecordRemoved) {
			return false
		}
	}
	return true
}

// reconcile settles an attempt whose owner has died. Its baseline died with it, so only the effects can
// be counted. That confirms the write only when the contract has no frame.
func (a *Attempt) reconcile(dead *Entry) {
	dead.Updated, dead.Ended = time.Now(), time.Now()
	if dead.State == Open {
		dead.State = Unwritten
		return
	}
	text, c := "It was cut off after its save was sent, and with no record check nothing says what became of it.", a.write.Contract
	if c != nil && len(dead.Trace.Before) == len(c.Effects) {
		text = "It was cut off after its save was sent. The record is not there as it should be, but may still arrive."
		if a.landed(dead.Trace.Before) {
			if !c.Frame.guarded() {
				dead.State, dead.Trace.After, dead.Result = Done, a.entry.Trace.Before, &Result{Verdict: Confirmed}
				return
			}
			text = "It was cut off after its save was sent. The record is there once, but nothing says what else changed."
		}
	}
	dead.State, dead.Result = Held, &Result{Verdict: Uncertain, Reasons: []Reason{{Cause: Interrupted, Text: text}}}
}

// landed reports whether each effect has come about exactly once since an earlier count.
func (a *Attempt) landed(before []int) bool {
	for i := range before {
		e, now := &a.write.Contract.Effects[i], a.entry.Trace.Before[i]
		lines := len(e.Records)
		if e.Each != "" {
			lines *= len(a.write.Params.Lists[e.Each])
		}
		if now != map[EffectKind]int{RecordWritten: before[i] + e.count(), NewRecords: before[i] + lines, RecordRemoved: before[i] - e.count(), FieldEquals: 1, EnsureRecord: 1}[e.Kind] {
			return false
		}
	}
	return true
}
