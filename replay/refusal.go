package replay

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/verifier/contract"
)

// peekInterval is how often the database is asked for a save's changes, while a refusal may still come.
const peekInterval = 50 * time.Millisecond

// refusals tells when the application has refused a record: in a dialog that the flow was taught, or in words of
// its own. Those count as a rejection only when the application has visibly done with the form, and the database
// has stayed as it was.
type refusals struct {
	job     *Job
	stepper *stepper
	// save is nil in a flow that saves nothing.
	save *save
}

func (f refusals) sent() bool { return f.save != nil && f.save.mayHaveSaved() }

// checked reports whether a save was sent last that the database can speak for. Of a commit it knows nothing.
func (f refusals) checked() bool {
	return f.sent() && !slices.Contains(f.save.commits, f.save.lastSent) && f.job.contract(&f.save.steps) != nil
}

// await looks for a refusal of a save whose steps are done. Where no expectation showed that it went through,
// it looks until the database changes. Past says that later steps are done too, and then it only glances.
func (f refusals) await(ctx context.Context, past bool) *driver.Stop {
	flow := &f.job.Bundle.Flow
	last := &flow.Steps[f.save.steps.Last]
	d := f.stepper.driver
	d.Submission().AwaitWrites(ctx)
	taught := len(flow.Rejections) > 0
	proven := past || last.Expect != nil || last.ExpectGone != nil && !taught
	var limit time.Duration
	written := func() bool { return false }
	switch {
	case proven:
	case f.checked():
		limit = contract.DefaultTimeout
		written = peeker(ctx, f.save.attempt)
	case taught:
		limit = driver.SettleTime
	}
	var stop *driver.Stop
	var complaint *driver.Complaint
	screen := d.Poll(ctx, limit, func(screen *target.Screen) bool {
		_, stop = driver.Rejection(screen, flow.Rejections, d.Values())
		complaint = d.Submission().Complaint(screen)
		if complaint != nil && !f.stands(screen, complaint, proven) {
			complaint = nil
		}
		return stop != nil || complaint != nil || written()
	})
	if stop == nil && complaint != nil {
		stop = f.unexpected(ctx, screen, complaint)
	}
	if stop != nil {
		stop.Acted = true
		stop.Screen = screen
	}
	return stop
}

// stands reports whether a complaint counts although no step has stopped at it. It does not where the flow goes on
// in its dialog, and after what the save expects it must be marked as an error.
func (f refusals) stands(screen *target.Screen, c *driver.Complaint, proven bool) bool {
	rest := f.job.Bundle.Flow.Steps[f.save.steps.Last+1:]
	if c.InDialog && f.stepper.landmarks().actsIn(screen, screen.TopDialog(), rest) {
		return false
	}
	return c.Marked || !proven
}

// unexpected gives the stop for a complaint that no step has stopped at, or nil if the run may go on.
func (f refusals) unexpected(ctx context.Context, screen *target.Screen, c *driver.Complaint) *driver.Stop {
	if f.checked() {
		if f.confirm(ctx, screen, c) {
			return c.Stop()
		}
		return nil // The record check has the last word.
	}
	if !c.Marked && !c.Worded || !c.InDialog && f.stepper.driver.Submission().Standing(ctx, screen, c) == driver.Open {
		return nil
	}
	return driver.Stopf(driver.Unexpected, nil, "The application may have refused the record.%s", c.Note())
}

// answers are the causes that a refusal gives the step that meets it.
var answers = []driver.Cause{
	driver.Unexpected, driver.Missing, driver.Covered, driver.Disabled, driver.NoRecord, driver.WrongRecord,
}

// explain quotes in a stop what the application says against the form, and makes it a rejection if it is one.
func (f refusals) explain(ctx context.Context, stop *driver.Stop) {
	c := f.stepper.driver.Submission().Complaint(stop.Screen)
	if c == nil || !slices.Contains(answers, stop.Cause) {
		return
	}
	// Before a save, a dialog is more often a notice, for which a fix is proposed.
	beforeSave := !f.sent() && stop.Cause == driver.Unexpected && (c.Marked || c.Worded)
	if beforeSave || f.checked() && f.confirm(ctx, stop.Screen, c) {
		rejection := c.Stop()
		stop.Cause = rejection.Cause
		stop.Message = rejection.Message
		stop.Target = nil
	} else if !strings.Contains(stop.Message, c.Text) {
		stop.Message += c.Note()
	}
}

// confirm reports whether a complaint after a save is a rejection. It closes the complaint's dialog, since an
// application may write only then.
func (f refusals) confirm(ctx context.Context, screen *target.Screen, c *driver.Complaint) bool {
	d := f.stepper.unobserved()
	submission := d.Submission()
	written := peeker(ctx, f.save.attempt)
	if submission.MayYetWrite(c) || written() {
		return false
	}
	if c.InDialog {
		dialog := screen.Nodes[screen.TopDialog()].Ref
		screen, _ = d.Retreat().Leave(ctx)
		if screen == nil || screen.Find(dialog) >= 0 {
			return false
		}
	}
	standing := submission.Standing(ctx, screen, c)
	if standing != driver.Returned {
		return standing == driver.Answered
	}
	// Nothing tells what the application has under way, so it gets as long as any save has to show.
	limit := time.Until(c.Submitted.Add(f.job.contract(&f.save.steps).Timeout()))
	changed := false
	screen = d.Poll(ctx, max(limit, driver.SettleTime/2), func(*target.Screen) bool {
		changed = written()
		return changed
	})
	return !changed && screen != nil && submission.Standing(ctx, screen, c) != driver.Open
}

// peeker returns a test of whether the database has changed or cannot be read. It asks once in a peekInterval.
func peeker(ctx context.Context, a attempt) func() bool {
	var last time.Time
	return func() bool {
		if time.Since(last) < peekInterval {
			return false
		}
		last = time.Now()
		changes, err := a.Peek(ctx)
		return err != nil || len(changes) > 0
	}
}
