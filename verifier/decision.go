package verifier

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const cutOff = "It was cut off after its save was sent, and nothing says what became of it."

// HeldWrites lists the writes that wait for a person, newest first.
func HeldWrites(ctx context.Context, ledger Ledger) ([]*Entry, error) {
	sending, err := ledger.Entries(ctx, Filter{States: []State{Sending}})
	if err != nil {
		return nil, err
	}
	held, err := ledger.Entries(ctx, Filter{States: []State{Held}})
	if err != nil {
		return nil, err
	}
	// One whose owner has died waits too. It stays as it is on disk, for its next Begin to reconcile.
	for _, e := range sending {
		alive, err := ledger.Alive(ctx, e.Owner)
		if err != nil {
			return nil, err
		}
		if !alive && !slices.ContainsFunc(held, func(h *Entry) bool { return h.ID == e.ID }) {
			e.State = Held
			e.Result = uncertain(Interrupted, cutOff)
			held = append(held, e)
		}
	}
	slices.SortStableFunc(held, func(a, b *Entry) int { return b.Updated.Compare(a.Updated) })
	return held, nil
}

// Release lets a held write be attempted again. A person has found that it is not there.
func Release(ctx context.Context, ledger Ledger, id, reason string) error {
	return decide(ctx, ledger, id, reason, func(*Entry) (State, error) { return Released, nil })
}

// Settle counts a held write as done. A person has found it there, or has put it right.
func Settle(ctx context.Context, ledger Ledger, id, reason string) error {
	return decide(ctx, ledger, id, reason, func(*Entry) (State, error) { return Done, nil })
}

// Accept adds a held write's excuse to its contract's file, which settles the write.
func Accept(ctx context.Context, ledger Ledger, id, reason string) error {
	var accepted *Entry
	err := decide(ctx, ledger, id, reason, func(e *Entry) (State, error) {
		accepted = e
		if e.Result == nil || e.Result.Excuse == nil {
			return "", errors.New("no edit to the contract would explain this write")
		}
		state := map[bool]State{true: Done, false: Unwritten}[e.Result.Excuse.Written]
		return state, e.Result.Excuse.addTo(ctx, contractOf(ledger, e), e.Effects)
	})
	if err != nil {
		return err
	}
	return settleAlike(ctx, ledger, accepted)
}

func decide(ctx context.Context, ledger Ledger, id, reason string, decision func(*Entry) (State, error)) error {
	if strings.TrimSpace(reason) == "" {
		return errors.New("a reason is needed, for the ledger")
	}
	entries, err := ledger.Entries(ctx, Filter{ID: id})
	if err != nil {
		return err
	}
	if id == "" || len(entries) == 0 {
		return fmt.Errorf("the ledger has no attempt %q", id)
	}
	e := entries[0]
	if alive, err := ledger.Alive(ctx, e.Owner); e.State != Held && (e.State != Sending || alive || err != nil) {
		return errors.Join(err, fmt.Errorf("attempt %s is %s, and not held", id, e.State))
	}
	if e.State, err = decision(e); err != nil {
		return err
	}
	e.Note = reason
	e.Updated = time.Now()
	e.Ended = time.Now()
	if e.Result == nil {
		e.Result = uncertain(Interrupted, cutOff)
	}
	return ledger.UpdateEntry(ctx, e)
}
