package verifier

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// PendingError is Begin's answer while another write with one of this write's choices is held, because
// the choice's code is unproven. One such write is enough for a person to decide on.
type PendingError struct{ Entry *Entry }

func (e *PendingError) Error() string {
	return fmt.Sprintf(
		"the code of one of its choices is not proven yet, so nothing was entered. Decide on attempt %s in `reprise review`, and then run this again",
		e.Entry.ID,
	)
}

// adoptCodes takes in the codes that a person has accepted since the contract was loaded, as they may
// in the middle of a list. It reports whether there are any.
func (a *Attempt) adoptCodes(ctx context.Context) bool {
	current := amended(ctx, a.verifier.ledger, a.entry)
	if current == nil || len(current.Codes) <= len(a.write.Contract.Codes) {
		return false
	}
	c := *a.write.Contract
	c.Codes, a.write.Contract = current.Codes, &c
	return true
}

// pending finds the held write whose acceptance would give a code that this one has to guess.
func (a *Attempt) pending(ctx context.Context) error {
	if len(a.guesses) == 0 || a.write.Made {
		return nil
	}
	held, err := a.verifier.ledger.Entries(ctx, Filter{Database: a.entry.Database, States: []State{Held}})
	for _, e := range held {
		if e.Effects == a.entry.Effects && slices.ContainsFunc(e.excuse().Codes, func(c Coding) bool {
			return slices.ContainsFunc(
				a.guesses,
				func(g *guess) bool { return g.column == c.Column && g.choice == c.Choice },
			)
		}) {
			return &PendingError{e}
		}
	}
	return err
}

// excuse is never nil.
func (e *Entry) excuse() *Excuse {
	if e.Result == nil || e.Result.Excuse == nil {
		return &Excuse{}
	}
	return e.Result.Excuse
}

// settleAlike settles the other held writes that lacked only the codes that an accepted one has given.
// Workers that meet a new choice at the same moment leave several.
func settleAlike(ctx context.Context, ledger Ledger, accepted *Entry) error {
	codes := accepted.excuse().Codes
	if len(codes) == 0 {
		return nil
	}
	held, err := ledger.Entries(ctx, Filter{Database: accepted.Database, States: []State{Held}})
	for _, e := range held {
		x := e.excuse()
		lacks := func(c Coding) bool {
			return !slices.ContainsFunc(codes, func(o Coding) bool { return o.String() == c.String() })
		}
		if err == nil && e.Effects == accepted.Effects && len(x.Codes) > 0 && len(x.Allow)+len(x.Free) == 0 &&
			!slices.ContainsFunc(x.Codes, lacks) {
			err = Settle(ctx, ledger, e.ID, "its codes were accepted with attempt "+accepted.ID)
		}
	}
	return err
}

// allGuesses lists the choices whose codes nothing gives. The census has met all but those in sets of records.
func (j *judgement) allGuesses(ctx context.Context) ([]*guess, error) {
	for i := range j.contract.Effects {
		if e := &j.contract.Effects[i]; e.Kind == NewRecords && slices.ContainsFunc(e.Records, Match.coded) {
			if _, err := j.expected(ctx, e, pattern{}); err != nil && !errors.As(err, new(*lookupError)) {
				return nil, err
			}
		}
	}
	return *j.guesses, nil
}

func (m Match) coded() bool {
	return slices.ContainsFunc(m.columns(), func(column string) bool { return m[column].Codes != nil })
}
