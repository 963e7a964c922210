package replay

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/verdict"
)

// saveState is how far a save has come. It only ever moves down this list.
type saveState int

const (
	unannounced saveState = iota // the ledger does not expect it, so it cannot have been sent
	announced                    // the ledger has it on disk, and no input has gone out
	sent                         // its input may have gone out
	rejected                     // it was sent, and the application answered that it refuses the record
)

// rejectionReach is how many steps after a save's last a refusal still answers that save. The dialog may be
// slow enough for the next step to meet it. One that comes later says nothing of the save.
const rejectionReach = 1

// attempt is the part of a *verifier.Attempt that a save uses.
type attempt interface {
	ID() string
	Sending(context.Context) error
	Peek(context.Context) ([]verdict.Reason, error)
	Check(context.Context) (*verifier.Result, error)
	CheckUnsaved(context.Context) (*verifier.Result, error)
	Abandon(ctx context.Context, why string) error
}

// save is the one place that knows whether a save was sent. A save may take several steps, such as a
// button and its confirmation. Each is sent at most once, in order, and only after the ledger has the save on disk.
type save struct {
	steps    bundles.Save
	attempt  attempt
	rehearse bool
	// commits are the indexes of the steps that are sent under the same attempt, and whose effect no check sees.
	commits []int
	// prepare, if set, is the last thing done before the save is announced.
	prepare func(context.Context) error

	state saveState
	// firstSent and lastSent are the indexes of the first and the last step that were sent, once the state is sent.
	firstSent, lastSent int
}

// send calls input for the step with an index if that may go out, and notes whether it did.
func (s *save) send(ctx context.Context, step int, input func() (sent bool, err error)) error {
	if !s.allows(step) {
		return driver.Stopf(driver.Unexpected, nil, "The save was sent already, and is not sent again.")
	}
	if err := s.announce(ctx); err != nil {
		return err
	}
	wentOut, err := input()
	if wentOut && s.state != sent {
		s.firstSent = step
	}
	if wentOut {
		s.state = sent
		s.lastSent = step
	}
	return err
}

func (s *save) allows(step int) bool {
	return s.state < sent || s.state == sent && step > s.lastSent
}

// announce puts the save on disk. A rehearsal ends here.
func (s *save) announce(ctx context.Context) error {
	if s.state != unannounced {
		return nil
	}
	if s.prepare != nil {
		if err := s.prepare(ctx); err != nil {
			return notSent(err)
		}
	}
	if s.rehearse {
		return driver.Stopf(driver.Rehearsal, nil, "The form is filled in and checked, and this step would save it.")
	}
	if err := s.attempt.Sending(ctx); err != nil {
		return notSent(err)
	}
	s.state = announced
	return nil
}

func notSent(why error) error {
	if errors.As(why, new(*driver.Stop)) {
		return why
	}
	return driver.Stopf(driver.NoRecord, nil, "The save was not sent: %v.", why)
}

// reject notes that the application refused the record during the step with an index. That does not take back a
// commit which went out before the step that is refused.
func (s *save) reject(step int) {
	if s.state != sent {
		return
	}
	answered := max(s.steps.Last, s.lastSent)
	if slices.Contains(s.commits, s.lastSent) {
		answered = s.lastSent
	}
	committed := slices.ContainsFunc(s.commits, func(i int) bool { return s.firstSent <= i && i < s.lastSent })
	onlyThis := s.firstSent == s.lastSent || !slices.Contains(s.commits, s.lastSent)
	if step <= answered+rejectionReach && !committed && onlyThis {
		s.state = rejected
	}
}

// cutShort reports whether something was sent, and a stop then left a commit without its save or the save without a
// commit. No record check can speak for such an item.
func (s *save) cutShort(stoppedAt int) bool {
	unfinished := slices.ContainsFunc(s.commits, func(i int) bool { return i >= stoppedAt })
	return s.state == sent && (s.lastSent < s.steps.First || unfinished)
}

// mayHaveSaved reports whether the application may have taken the save.
func (s *save) mayHaveSaved() bool { return s.state == sent }

// check asks the verifier what was written. Where the ledger expects a save that the application did not
// take, the verifier is told so, and still looks for any change.
func (s *save) check(ctx context.Context) (*verifier.Result, error) {
	if s.state == announced || s.state == rejected {
		return s.attempt.CheckUnsaved(ctx)
	}
	return s.attempt.Check(ctx)
}

// saveGate is a save as the driver's gate for one of its steps.
type saveGate struct {
	save *save
	step int
}

func (g saveGate) Send(ctx context.Context, input func() (bool, error)) error {
	return g.save.send(ctx, g.step, input)
}
