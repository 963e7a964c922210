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
	current := a.entry.CurrentContract(ctx, a.verifier.ledger)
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
		if e.Effects == a.entry.Effects && e.Amendment() != nil && slices.ContainsFunc(e.Amendment().Codes, func(c Coding) bool {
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

// allGuesses lists the choices whose codes nothing gives. The census has met all but those in sets of records.
func (j *judgement) allGuesses(ctx context.Context) ([]*guess, error) {
	for i := range j.contract.Effects {
		if e := &j.contract.Effects[i]; e.Kind == NewRecords && slices.ContainsFunc(e.Records, Match.HasCodes) {
			if _, err := j.expected(ctx, e, pattern{}); err != nil && !errors.As(err, new(*lookupError)) {
				return nil, err
			}
		}
	}
	return *j.guesses, nil
}
