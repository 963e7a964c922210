package replay

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier"
)

// notBegun handles a write that the ledger or the database will not let begin.
func (r *run) notBegun(ctx context.Context, err error) {
	var done *verifier.DoneError
	var held *verifier.HeldError
	var exists *verifier.ExistsError
	var pending *verifier.PendingError
	switch {
	case errors.As(err, &done):
		r.Attempt = done.Entry.ID
		r.Finding = sentence(err)
		r.Next = "Add --again to enter it a second time."
		r.saved(ctx)
	case errors.As(err, &held):
		r.Outcome = Reconcile
		r.Finding = sentence(err)
		r.Attempt = held.Entry.ID
	case errors.As(err, &exists):
		r.Finding = sentence(err)
		r.unwritten("Nothing was written.")
	case errors.As(err, &pending):
		r.Finding = sentence(err)
		r.unwritten("Nothing was written.")
		if r.Outcome == Halted {
			r.Attempt = pending.Entry.ID
		}
	case r.begun:
		r.Finding = sentence(err)
		r.unwritten("This save was not sent.")
	default:
		r.Result = *Refusal(err)
	}
}

// conclude asks the verifier about a leg that has run to its end or stopped.
func (r *run) conclude(ctx context.Context, l *leg, stop *Stop) {
	r.Stop = stop
	if stop != nil {
		r.Finding = stop.Message
		r.Next = stop.Cause.Advice()
	}
	checked := l.save != nil && r.Profile != Demo
	switch {
	case l.save == nil:
		if stop != nil {
			r.unwritten("No save was sent.")
		}
		return
	case l.sent && stop != nil && !checked:
		r.doubt(l, "A save was sent, and with no record check nothing says what became of it.")
		return
	}
	check := l.attempt.Check
	if l.announced && !l.sent {
		check = l.attempt.CheckUnsaved
	}
	verdict, err := check(ctx)
	if err != nil {
		r.doubt(l, "The record check failed: "+err.Error()+".")
		return
	}
	if checked {
		r.Checks = append(r.Checks, verdict)
	}
	switch {
	case l.sent && (verdict.Verdict == verifier.Confirmed || verdict.Verdict == verifier.Unverified):
		r.confirmed(ctx, l, stop)
	case verdict.SafeToRetry && checked:
		r.unwritten("Nothing was written.")
	case verdict.SafeToRetry:
		r.unwritten("No save was sent.")
	default:
		r.doubt(l, verdict.Summary())
		if verdict.Excuse != nil && verdict.Receipt.LacksOnlyCodes() {
			r.Next = "Look at the record in the application. " + verdict.Offer()
		}
	}
}

// confirmed counts a save. The database is the judge, so the screen need not show what was expected
// after the flow's last step; a stop anywhere else leaves steps undone.
func (r *run) confirmed(ctx context.Context, l *leg, stop *Stop) {
	r.Attempt = l.attempt.ID()
	r.saved(ctx)
	if stop == nil {
		r.Finding = ""
		r.Next = ""
		return
	}
	if r.Saves == len(r.Bundle.Flow.Saves()) {
		r.Finding = fmt.Sprintf(
			"The screen did not go on as recorded at %s: %s",
			r.Steps[len(r.Steps)-1].Position,
			stop.Message,
		)
		r.Next = "Check that the application is back at the start of the task."
		if r.Steps[len(r.Steps)-1].Step == l.end && stop.Acted {
			r.Steps[len(r.Steps)-1].Status = Done
			return
		}
		r.Finding = stop.Message
		r.Attempt = ""
		r.Outcome = Reconcile
		r.Written = "Every save is confirmed, but the steps from this one on were not done."
		r.Next = "Finish those steps by hand."
		return
	}
	r.unwritten("")
}

func (r *run) saved(ctx context.Context) {
	r.Saves++
	if r.Observer != nil {
		r.Observer.Saved(ctx, r.Saves)
	}
}

// unwritten ends a run whose current save did not happen. After an earlier save that is not a clean stop.
func (r *run) unwritten(what string) {
	r.Outcome = Halted
	r.Written = what
	r.Attempt = ""
	if r.Saves > 0 {
		r.Outcome = Reconcile
		r.Written = fmt.Sprintf(
			"%d of %s done, and the rest not.",
			r.Saves,
			words.Count(len(r.Bundle.Flow.Saves()), "save"),
		)
		r.Next = strings.TrimSpace(
			fmt.Sprintf("%s `reprise run --resume %s` goes on after the last one.", r.Next, r.ID),
		)
	}
}

// doubt ends a run that may have written something other than what was asked.
func (r *run) doubt(l *leg, what string) {
	r.Outcome = Reconcile
	r.Written = what
	r.Attempt = l.attempt.ID()
	r.Next = fmt.Sprintf(
		"Look at the record in the application. The same item is held until you run `reprise verify ledger release %s --reason TEXT`.",
		l.attempt.ID(),
	)
}

func (r *run) succeed() {
	r.AlreadyDone = !r.begun
	switch {
	case r.Profile == Demo || len(r.Bundle.Contracts) == 0:
		r.Outcome = Unverified
		r.Written = "There was no record check, so nothing proves what was saved."
	case r.Saves == 1:
		r.Outcome = Verified
		r.Written = "The save is confirmed in the database."
	default:
		r.Outcome, r.Written = Verified, fmt.Sprintf("All %d saves are confirmed in the database.", r.Saves)
	}
}

// sentence writes an error as a sentence.
func sentence(err error) string {
	text := []rune(strings.TrimSuffix(err.Error(), ".") + ".")
	text[0] = unicode.ToUpper(text[0])
	return string(text)
}
