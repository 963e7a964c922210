package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/verifier"
)

// CanaryRuns is how many runs must end well before a fix is no longer taken out by itself.
const CanaryRuns = 5

// Revert takes a fix out of its bundle, leaving any later edits to other steps.
func (o Office) Revert(ctx context.Context, id, by, reason string) (*Proposal, error) {
	return o.update(ctx, id, func(p *Proposal) error {
		if !p.State.Applied() {
			return fmt.Errorf("proposal %s is %s, and not in the bundle", p.ID, p.State)
		}
		current, err := bundles.Open(ctx, o.Store, p.Bundle)
		if err != nil {
			return err
		}
		restored, err := p.undo(current)
		if err != nil {
			return err
		}
		p.decide(Reverted, by, reason)
		return current.Put(ctx, o.Store, p.concerned(restored))
	})
}

func (p *Proposal) undo(current *bundles.Bundle) (*bundles.Bundle, error) {
	if restored, err := current.With(p.Evidence.Files); current.Digest() == p.After || current.Digest() == p.Before {
		return restored, err
	}
	if len(p.Additions.Params) > 0 {
		return nil, errors.New(
			"the bundle has been changed since this fix added a parameter; revert the later fix first, or edit it by hand",
		)
	}
	var edits []bundles.Edit
	for _, e := range p.Edits {
		from := 0
		if n := len(edits); n > 0 && edits[n-1].Setup == e.Setup {
			from = edits[n-1].Index + 1
		}
		i := slices.IndexFunc(current.Flow.List(e.Place)[from:], func(s bundles.Step) bool { return s.Equal(e.New) })
		if i < 0 {
			return nil, fmt.Errorf(
				"the step %q has been changed since; revert the later fix first, or edit %s",
				e.New.String(),
				bundles.FlowFile,
			)
		}
		edits = append(
			edits,
			bundles.Edit{Place: bundles.Place{Setup: e.Setup, Index: from + i}, Old: e.New, New: e.Old},
		)
	}
	return current.Edited(edits)
}

// Observe counts a run for each canary in its bundle, and takes out those that it tells against: any,
// when a save was refuted, and one at whose own step it stopped, unless a further fix shows the stop to
// be another change in the application. It returns the fixes that it took out.
func (o Office) Observe(
	ctx context.Context,
	b *bundles.Bundle,
	result *replay.Result,
	further *Proposal,
) ([]*Proposal, error) {
	canaries, err := o.Store.Proposals(ctx, b.Address(), Canary)
	var reverted []*Proposal
	for _, p := range canaries {
		if !p.in(b) {
			continue
		}
		var failure error
		switch reason := p.blame(b, result, further != nil && !further.overrides(p)); {
		case reason != "":
			p, failure = o.Revert(ctx, p.ID, "canary", reason)
			if failure == nil {
				reverted = append(reverted, p)
			}
		case (result.Outcome == replay.Verified || result.Outcome == replay.Unverified) && !result.AlreadyDone:
			_, failure = o.update(ctx, p.ID, func(p *Proposal) error {
				p.Successes++
				if p.Successes >= CanaryRuns && p.State == Canary {
					p.decide(Adopted, "canary", fmt.Sprint(p.Successes, " runs ended well"))
				}
				p.Evidence = nil
				return nil
			})
		}
		err = errors.Join(err, failure)
	}
	return reverted, err
}

// in reports whether a run of this bundle used the fix. One that began before the approval did not.
func (p *Proposal) in(b *bundles.Bundle) bool {
	return slices.ContainsFunc(p.Edits, func(e bundles.Edit) bool {
		return slices.ContainsFunc(b.Flow.List(e.Place), func(s bundles.Step) bool { return s.Equal(e.New) })
	})
}

func (p *Proposal) blame(b *bundles.Bundle, result *replay.Result, excused bool) string {
	if slices.ContainsFunc(
		result.Checks,
		func(c *verifier.Result) bool { return c.Verdict == verifier.Refuted && !c.SafeToRetry },
	) {
		return "a save was refuted"
	}
	own := []replay.Cause{replay.Missing, replay.Ambiguous, replay.WrongValue, replay.Unexpected}
	if result.Stop == nil || excused || result.Outcome == replay.Verified || !slices.Contains(own, result.Stop.Cause) {
		return ""
	}
	place := result.Steps[len(result.Steps)-1].Place()
	stopped := &b.Flow.List(place)[place.Index]
	for _, e := range p.Edits {
		if e.New.Equal(stopped) &&
			(e.Old == nil || !e.Old.Target().Equal(stopped.Target()) || result.Stop.Cause == replay.Unexpected) {
			return "the run stopped at " + place.String() + ", which it had changed"
		}
	}
	return ""
}

// overrides reports whether a fix re-targets a step that an earlier one added or re-targeted.
func (p *Proposal) overrides(earlier *Proposal) bool {
	return slices.ContainsFunc(p.Edits, func(e bundles.Edit) bool {
		return e.Old != nil && !e.Old.Target().Equal(e.New.Target()) &&
			slices.ContainsFunc(earlier.Edits, func(o bundles.Edit) bool {
				return o.New.Equal(e.Old) && (o.Old == nil || !o.Old.Target().Equal(o.New.Target()))
			})
	})
}
