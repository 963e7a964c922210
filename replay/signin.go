package replay

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// setupEntry gives the step of the setup that a screen asks for, or -1. That is the first, or else the
// one that types a secret: a session that has timed out may ask for the password alone.
func (r *run) setupEntry(screen *target.Screen) int {
	setup := r.Bundle.Flow.Setup
	if r.shows(screen, setup) {
		return 0
	}
	return slices.IndexFunc(setup, func(s bundles.Step) bool {
		return (s.HandOver != nil || r.typesSecret(s)) && r.shows(screen, []bundles.Step{s})
	})
}

// admitted waits for the sign-in to go, after the setup.
func (r *run) admitted(ctx context.Context) *Stop {
	setup := r.Bundle.Flow.Setup
	err := r.Driver.until(ctx, &bundles.Step{Timeout: setup[len(setup)-1].Timeout}, r.refusesSignIn)
	if err == nil {
		return nil
	}
	return asStop(ctx, r.Driver.stopped(ctx, err, true))
}

func (r *run) refusesSignIn(screen *target.Screen) error {
	asks := func(s bundles.Step) bool { return r.typesSecret(s) && r.shows(screen, []bundles.Step{s}) }
	if slices.ContainsFunc(r.Bundle.Flow.Setup, asks) {
		return stopf(
			NotSignedIn,
			nil,
			"The application did not accept the sign-in.%s",
			dialogNote(screen, nil, r.Values),
		)
	}
	return nil
}

func (r *run) typesSecret(s bundles.Step) bool {
	return s.Type != nil && r.Values.Type(*s.Type) == bundles.Secret
}

// diagnose gives a stop its true cause when the application has closed, or gone back to its sign-in.
func (r *run) diagnose(ctx context.Context, stop *Stop) {
	if stop.Cause == Interrupted || stop.Cause == Closed || stop.Cause == Rehearsal || stop.Cause == Rejected {
		return
	}
	switch screen, err := r.Driver.Look(ctx); {
	case errors.Is(err, backends.ErrClosed):
		stop.Cause = Closed
		stop.Message = asStop(ctx, err).Message
	case err == nil && r.setupEntry(screen) >= 0:
		stop.Cause = SignedOut
		stop.Message = "The application asks to sign in again."
		if len(r.Steps) > 1 && r.Steps[len(r.Steps)-2].Setup {
			stop.Cause = NotSignedIn
		}
	}
}

// handOverLimit is how long a person has, unless the step has its own timeout.
const handOverLimit = 10 * time.Minute

// handOver waits for a person to deal with something, if it shows before what follows it does.
func (r *run) handOver(ctx context.Context, s *bundles.Step, at Position) error {
	flow := &r.Bundle.Flow
	rest := flow.List(at.Place())[at.Step:]
	if at.Setup {
		rest = slices.Concat(rest, flow.Steps)
	}
	there := func(screen *target.Screen) bool { return len(target.Matches(screen, s.HandOver, r.Driver.values)) > 0 }
	screen, _ := r.Driver.Await(ctx, func(screen *target.Screen) bool { return there(screen) || r.shows(screen, rest) })
	if screen == nil {
		return ErrSkipped
	}
	if !there(screen) {
		return cmp.Or(r.Driver.stopped(ctx, r.refusesSignIn(screen), false), ErrSkipped)
	}
	if r.Calling != nil {
		r.Calling("The application waits for a person at the " + s.HandOver.String() + ".")
	}
	limit := handOverLimit
	if s.Timeout > 0 {
		limit = time.Duration(s.Timeout) * time.Second
	}
	screen = r.Driver.within(ctx, limit, func(screen *target.Screen) bool { return !there(screen) })
	if screen == nil || there(screen) {
		_, err := r.Driver.Look(ctx)
		if err == nil {
			err = stopf(Unattended, s.HandOver, "Nobody dealt with it within %v.", limit)
		}
		return r.Driver.stopped(ctx, err, false)
	}
	return nil
}
