package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprise/reprise/runner/retention"
)

// expireEvery is how often a runner that goes on for long removes what has expired.
const expireEvery = time.Hour

// expiry removes what has been kept long enough, after a runner's first item and then now and again.
type expiry struct {
	planned time.Time
	// due is nil when there is nothing to do after the item under way.
	due *retention.Cutoffs
}

// plan comes before an item, so that a bad setting refuses it.
func (e *expiry) plan(now time.Time) error {
	if now.Sub(e.planned) < expireEvery {
		return nil
	}
	cutoffs, err := retention.At(now)
	if err != nil {
		return err
	}
	e.planned = now
	e.due = &cutoffs
	return nil
}

func (e *expiry) apply(ctx context.Context, home string, store Store) error {
	if e.due == nil {
		return nil
	}
	cutoffs := *e.due
	e.due = nil
	if err := errors.Join(cutoffs.Sweep(home), store.Expire(ctx, cutoffs)); err != nil {
		return fmt.Errorf("old records cannot be removed from the state: %w", err)
	}
	return nil
}
