package teach

import (
	"context"
	"errors"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/runner"
)

// CountAsEntered tells the ledger that a person saved a run's item themselves while they showed a fix for a bundle, so
// that running the item again does not repeat it. A fix that adds parameters makes the item another write, with its own
// key in the ledger, and then both are counted.
func CountAsEntered(ctx context.Context, r *runner.Runner, b *bundles.Bundle, run *runner.Record, fix Fix) error {
	asItWas := r.EnteredByHand(ctx, b, run, run.Params)
	if fix.Proposal == nil || len(fix.Proposal.Additions.Params) == 0 {
		return asItWas
	}
	fixed, err := fix.Proposal.Applied(b)
	if err != nil {
		return errors.Join(err, asItWas)
	}
	return errors.Join(asItWas, r.EnteredByHand(ctx, fixed, run, fix.Params))
}
