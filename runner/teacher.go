package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner/hold"
	"github.com/reprise/reprise/verifier"
)

// Teacher prepares for a person to show the fix for a run: at the step that stopped, or at the given
// one, counted from one. A run that is being held is let go, since the person takes over its form.
func Teacher(ctx context.Context, shelf bundles.Shelf, home string, r *Record, step int) (t repair.Teacher, err error) {
	switch {
	case r.Profile == replay.Regulated:
		return t, errors.New(
			"a regulated run keeps none of its values, so it cannot be taught; run the item under the standard profile, or edit the flow",
		)
	case step == 0 && (r.Outcome != replay.Halted || r.StoppedAt == nil):
		return t, fmt.Errorf("run %s did not halt at a step; name the step to teach with --step", r.ID)
	case step == 0 && r.Cause == replay.WrongRecord:
		return t, errors.New("the run stopped on the wrong record, and no fix is made for that")
	}
	if t.Bundle, err = bundles.Open(ctx, shelf, r.Bundle); err != nil {
		return t, err
	}
	t.Values = bundles.NewValues(t.Bundle.Flow.Params, r.Params)
	t.Profile = r.Profile
	t.At = bundles.Place{Index: step - 1}
	t.Stop = fmt.Sprintf("Step %d is taught anew.", step)
	if step == 0 {
		t.At = *r.StoppedAt
		t.Stop = r.Reason
		if t.Bundle.Digest() != r.Digest {
			return t, fmt.Errorf("the bundle has changed since run %s; run the item again", r.ID)
		}
		if r.Cause == replay.Unexpected && t.At.Index+1 < len(t.Bundle.Flow.List(t.At)) {
			t.At.Index++ // That step has acted, and the next one cannot.
		}
	}
	if steps := t.Bundle.Flow.List(t.At); t.At.Index < 0 || t.At.Index >= len(steps) {
		return t, fmt.Errorf("the flow has steps 1 to %d", len(steps))
	}
	if held, err := hold.Dial(ctx, home, r.ID); err == nil {
		_, _ = held.Ask(ctx, hold.Request{Op: hold.Release}) // It has ended either way.
		_ = held.Close()
	}
	return t, nil
}

// EnteredByHand puts in the ledger that a person has made a run's first save themselves, so that
// running the item again does not repeat it.
func (r *Runner) EnteredByHand(ctx context.Context, b *bundles.Bundle, run *Record, params map[string]string) error {
	if len(b.Flow.Saves()) == 0 {
		return nil
	}
	job := replay.Job{
		Bundle:  b,
		Values:  bundles.NewValues(b.Flow.Params, params),
		Profile: run.Profile,
		ID:      run.ID,
		Key:     run.Key,
	}
	write := job.Write(0)
	write.Made = true
	attempt, err := r.checker().Begin(ctx, write)
	if errors.As(err, new(*verifier.DoneError)) || errors.As(err, new(*verifier.ExistsError)) ||
		errors.As(err, new(*verifier.HeldError)) {
		return nil // Each keeps it from being entered again.
	}
	if err != nil {
		return err
	}
	if err := errors.Join(attempt.Sending(ctx), attempt.Close()); err != nil {
		return err
	}
	return verifier.Settle(ctx, r.Store, attempt.ID(), "entered by hand while a fix was taught")
}
