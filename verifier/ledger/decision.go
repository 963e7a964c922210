package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/verdict"
)

// cutOff is the result of an attempt whose owner died while its save was out.
func cutOff() *verdict.Result {
	const text = "It was cut off after its save was sent, and nothing says what became of it."
	return verdict.Doubt(verdict.Interrupted, text)
}

// HeldWrites lists the writes that wait for a person, newest first.
func HeldWrites(ctx context.Context, l Ledger) ([]*Entry, error) {
	sending, err := l.Entries(ctx, Filter{States: []State{Sending}})
	if err != nil {
		return nil, err
	}
	held, err := l.Entries(ctx, Filter{States: []State{Held}})
	if err != nil {
		return nil, err
	}
	// One whose owner has died waits too. It stays as it is on disk, for its next Begin to reconcile.
	for _, e := range sending {
		alive, err := l.Alive(ctx, e.Owner)
		if err != nil {
			return nil, err
		}
		listed := slices.ContainsFunc(held, func(h *Entry) bool { return h.ID == e.ID })
		if !alive && !listed {
			e.State = Held
			e.SetResult(cutOff())
			held = append(held, e)
		}
	}
	slices.SortStableFunc(held, func(a, b *Entry) int { return b.Updated.Compare(a.Updated) })
	return held, nil
}

// Release lets a held write be attempted again. A person has found that it is not there. The next attempt looks for
// it all the same, and holds it again if it is.
func Release(ctx context.Context, l Ledger, id, reason string) error {
	e, err := heldEntry(ctx, l, id, reason)
	if err != nil {
		return err
	}
	return recordDecision(ctx, l, e, Released, reason)
}

// ForceRelease is Release for a write that is to be entered again whatever the database has.
func ForceRelease(ctx context.Context, l Ledger, id, reason string) error {
	e, err := heldEntry(ctx, l, id, reason)
	if err != nil {
		return err
	}
	e.Decision = Forced
	return recordDecision(ctx, l, e, Released, reason)
}

// Settle counts a held write as done. A person has found it there, or has put it right.
func Settle(ctx context.Context, l Ledger, id, reason string) error {
	e, err := heldEntry(ctx, l, id, reason)
	if err != nil {
		return err
	}
	return recordDecision(ctx, l, e, Done, reason)
}

// Accept adds a held write's amendment to its contract's file, which settles the write.
func Accept(ctx context.Context, l Ledger, id, reason string) error {
	return AcceptForm(ctx, l, id, 1, reason)
}

// AcceptForm is Accept with one of the amendment's [contract.Amendment.Forms], counting from 1.
func AcceptForm(ctx context.Context, l Ledger, id string, form int, reason string) error {
	e, err := heldEntry(ctx, l, id, reason)
	if err != nil {
		return err
	}
	amendment := e.Amendment()
	if amendment == nil {
		return errors.New("no edit to the contract would explain this write")
	}
	forms := amendment.Forms()
	if form < 1 || form > len(forms) {
		return fmt.Errorf("the excuse has %s", words.Count(len(forms), "form"))
	}
	if err := e.contractFile(l).Amend(ctx, &forms[form-1], e.Effects, contract.Consent(reason)); err != nil {
		return err
	}
	e.Decision = Accepted
	state := Unwritten
	if amendment.Written {
		state = Done
	}
	if err := recordDecision(ctx, l, e, state, reason); err != nil {
		return err
	}
	return settleSameCodes(ctx, l, e)
}

// heldEntry finds the attempt that a person decides on. It must be held, or have lost its owner while its
// save was out, and the person must give a reason.
func heldEntry(ctx context.Context, l Ledger, id, reason string) (*Entry, error) {
	if strings.TrimSpace(reason) == "" {
		return nil, errors.New("a reason is needed, for the ledger")
	}
	entries, err := l.Entries(ctx, Filter{ID: id})
	if err != nil {
		return nil, err
	}
	if id == "" || len(entries) == 0 {
		return nil, fmt.Errorf("the ledger has no attempt %q", id)
	}
	e := entries[0]
	e.Decision = "" // One that was taken before the write was held again does not stand for this one.
	if e.State == Held {
		return e, nil
	}
	alive, err := l.Alive(ctx, e.Owner)
	if e.State == Sending && err == nil && !alive {
		return e, nil
	}
	return nil, errors.Join(err, fmt.Errorf("attempt %s is %s, and not held", id, e.State))
}

func recordDecision(ctx context.Context, l Ledger, e *Entry, state State, reason string) error {
	e.State = state
	e.Note = reason
	e.Updated = time.Now()
	e.Ended = e.Updated
	if e.Result == nil {
		e.SetResult(cutOff())
	}
	return l.UpdateEntry(ctx, e)
}

// settleSameCodes settles the other held writes that lacked only the codes that an accepted one has given.
// Workers that meet a new choice at the same moment leave several.
func settleSameCodes(ctx context.Context, l Ledger, accepted *Entry) error {
	given := accepted.Amendment().Codes
	if len(given) == 0 {
		return nil
	}
	notGiven := func(c contract.Coding) bool {
		return !slices.ContainsFunc(given, func(o contract.Coding) bool { return o.String() == c.String() })
	}
	held, err := l.Entries(ctx, Filter{Database: accepted.Database, States: []State{Held}})
	if err != nil {
		return err
	}
	for _, e := range held {
		needs := e.Amendment()
		if e.Effects != accepted.Effects || needs == nil || !needs.OnlyCodes() {
			continue
		}
		if slices.ContainsFunc(needs.Codes, notGiven) {
			continue
		}
		e.Decision = Accepted
		if err := recordDecision(ctx, l, e, Done, "its codes were accepted with attempt "+accepted.ID); err != nil {
			return err
		}
	}
	return nil
}
