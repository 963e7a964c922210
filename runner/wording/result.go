package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/passwords"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/driver"
)

// Text is a result in words. Any part may be empty.
type Text struct {
	// Headline says where the run stopped.
	Headline string
	// HeadlineWithValues says so with the run's values. Reason leaves them out, so that like stops read alike.
	HeadlineWithValues string
	// Finding says what happened, Written what is known of the database, and Next what to do.
	Finding, Written, Next string
}

// Reason is the text in one paragraph, without the advice.
func (t Text) Reason() string {
	if t.Headline == "" {
		return t.body()
	}
	return t.Headline + ". " + t.body()
}

// Lines is the text as a person reads it: where the run stopped, what happened and what to do.
func (t Text) Lines() []string {
	lines := []string{cmp.Or(t.HeadlineWithValues, t.Headline), t.body(), t.Next}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func (t Text) body() string { return strings.TrimSpace(t.Finding + " " + t.Written) }

// Result words what came of an item.
func Result(r *replay.Result) Text {
	text := Text{Finding: finding(r), Written: written(r), Next: next(r)}
	if r.Stop == nil || len(r.Steps) == 0 {
		return text
	}
	if last := r.Steps[len(r.Steps)-1]; last.Status == replay.Stopped {
		const headline = "Stopped at %s: %s"
		text.Headline = fmt.Sprintf(headline, last.Position, last.Action)
		text.HeadlineWithValues = fmt.Sprintf(headline, last.Position, cmp.Or(last.WithValues, last.Action))
	}
	return text
}

func finding(r *replay.Result) string {
	switch {
	case r.Stop != nil && r.Outcome.Succeeded():
		last := r.Steps[len(r.Steps)-1]
		return fmt.Sprintf("The screen did not go on as recorded at %s: %s", last.Position, r.Stop.Message)
	case r.Stop != nil:
		return r.Stop.Message
	case r.Err == nil:
		return ""
	case r.Outcome == replay.Refused:
		return passwords.Mask(Error(r.Err))
	}
	return sentence(r.Err)
}

func written(r *replay.Result) string {
	switch r.Written {
	case replay.AllConfirmed:
		if r.Saves == 1 {
			return "The save is confirmed in the database."
		}
		return fmt.Sprintf("All %d saves are confirmed in the database.", r.Saves)
	case replay.AllUnchecked:
		return "There was no record check, so nothing proves what was saved."
	case replay.NothingWritten:
		return "Nothing was written."
	case replay.NoSaveSent:
		return "No save was sent."
	case replay.SavesLeft:
		return fmt.Sprintf("%d of %s done, and the rest not.", r.Saves, words.Count(r.FlowSaves, "save"))
	case replay.StepsLeft:
		return "Every save is confirmed, but the steps from this one on were not done."
	case replay.SentUnchecked:
		return "A save was sent, and with no record check nothing says what became of it."
	case replay.CheckFailed:
		return "The record check failed: " + Error(r.CheckErr) + "."
	case replay.NotConfirmed:
		return r.Doubt.Summary()
	case replay.ChangedInProbe:
		return "While a fix was being tried, the database changed. " + r.Doubt.Summary()
	}
	return ""
}

func next(r *replay.Result) string {
	switch r.Written {
	case replay.NotConfirmed, replay.SentUnchecked, replay.CheckFailed, replay.ChangedInProbe:
		return nextWhenHeld(r)
	case replay.StepsLeft:
		return "Finish those steps by hand."
	case replay.SavesLeft:
		return strings.TrimSpace(
			fmt.Sprintf("%s `reprise run --resume %s` goes on after the last one.", remedy(r), r.ID),
		)
	}
	return remedy(r)
}

func nextWhenHeld(r *replay.Result) string {
	const look = "Look at the record in the application. "
	if r.Written == replay.NotConfirmed && lacksOnlyCodes(r.Doubt) {
		return look + Offer(r.Doubt)
	}
	const release = "The same item is held until you run `reprise verify ledger release %s --reason TEXT`."
	return look + fmt.Sprintf(release, r.Attempt)
}

// remedy is the advice on a run's finding.
func remedy(r *replay.Result) string {
	switch {
	case r.Stop != nil && r.Outcome.Succeeded():
		return "Check that the application is back at the start of the task."
	case r.Stop != nil:
		return advice[r.Stop.Cause]
	case r.FoundDone:
		return "Add --again to enter it a second time."
	}
	return ""
}

// advice says what a person can do about each cause.
var advice = map[driver.Cause]string{
	driver.Missing:     "Bring the application to where the task starts. If its screen has changed, edit the step or record the task again.",
	driver.Ambiguous:   "Close the second copy, or narrow the step's target with `within`.",
	driver.NoRecord:    "Check the value, and the record in the application.",
	driver.Covered:     "Deal with it in the application, then run again.",
	driver.Obscured:    "Make sure that the application's window is in full view, then run again.",
	driver.Disabled:    "Find out why the application does not allow it, then run again.",
	driver.Moving:      "Run again once the window holds still.",
	driver.FocusLost:   "Keep other windows from taking the focus, then run again.",
	driver.Person:      "Leave the mouse and keyboard alone during a run.",
	driver.Locked:      "Unlock the screen, then run again.",
	driver.WrongRecord: "Close the form without saving, and find out why the application opened it.",
	driver.WrongValue:  "Check that the field accepts this value. Close the form without saving before you run again.",
	driver.NewField:    "Run `reprise teach` to show how it is filled in.",
	driver.Unexpected:  "Look at the application. If it was only slow, give the step a `timeout`.",
	driver.Unreadable:  "Run `reprise doctor`.",
	driver.Closed:      "Start the application, then run again.",
	driver.Interrupted: "Bring the application back to where the task starts before you run again.",
	driver.SignedOut:   "Run again, and the setup signs in.",
	driver.NotSignedIn: "Check the user and the password. They were tried once, since more tries may lock the account.",
	driver.Unattended:  "Run again when someone can be there.",
	driver.NotAtStart:  "Close the form without saving. `reprise record BUNDLE --part reset` teaches the bundle to do that.",
	driver.Rejected:    "Correct the record, then run again.",
	driver.Rehearsal:   "Look at the form. Then close it without saving, or leave that to the bundle's reset.",
}

// AlreadyDone is the reason for skipping an item that was finished at a time.
func AlreadyDone(at time.Time) string {
	return "Already done at " + at.Local().Format(time.DateTime) + "."
}

// Withheld is the reason that is stored for a run whose own may only be stored encrypted.
func Withheld(outcome replay.Outcome) string {
	return fmt.Sprintf("The run ended %s; its report says why.", outcome)
}
