package runner

import (
	"context"

	"github.com/reprise/reprise/verifier"
)

func (r *Runner) checker() *verifier.Verifier {
	if r.verifier == nil {
		r.verifier = verifier.New(r.Database, r.Store)
	}
	return r.verifier
}

// Recheck performs the rechecks that are due for the database. Run does so before each item, so that a
// write which was refuted late is held before anyone retries it.
func (r *Runner) Recheck(ctx context.Context) error {
	if r.Database == nil {
		return nil
	}
	results, err := r.checker().RecheckDue(ctx)
	for _, result := range results {
		if r.Reversed != nil && result.Verdict != verifier.Confirmed {
			r.Reversed(result)
		}
	}
	return err
}
