package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/bundles"
)

// Approve writes a fix into its bundle, where it is a canary for its first runs. Shown is the
// proposal as the person saw it: if the fix has changed since, nothing is approved.
func (o Office) Approve(ctx context.Context, shown *Proposal, by string) (*Proposal, error) {
	return o.approve(ctx, shown, by, Pending, Rejected)
}

// Approvable returns nil when a proposal is in a state from which a person may approve it.
func (p *Proposal) Approvable() error {
	switch p.State {
	case Pending, Rejected:
		return nil
	case Unbanded:
		return errors.New("the new click has no identity band; teach one in `reprise review`")
	}
	return p.wrongState()
}

// approve takes a proposal only from one of the given states.
func (o Office) approve(ctx context.Context, shown *Proposal, by string, from ...State) (*Proposal, error) {
	stale := errors.New(
		"the bundle was edited after this fix was proposed, so it no longer applies; run the task again for a new one",
	)
	p, err := o.update(ctx, shown.ID, func(p *Proposal) error {
		switch err := p.Approvable(); {
		case err != nil:
			return err
		case !slices.Contains(from, p.State):
			return p.wrongState()
		case p.After != shown.After:
			return errors.New("the fix has changed since it was shown; look at it again")
		}
		current, err := bundles.Open(ctx, o.Store, p.Bundle)
		if err != nil {
			return err
		}
		switch current.Digest() {
		case p.Before:
			err = o.apply(ctx, current, p)
		case p.After: // An approval was cut short between the bundle and the store.
		default:
			p.decide(Stale, by, stale.Error())
			return nil
		}
		p.Successes = 0
		p.decide(Canary, by, "")
		return err
	})
	if err == nil && p.State == Stale {
		err = stale
	}
	return p, err
}

func (o Office) apply(ctx context.Context, before *bundles.Bundle, p *Proposal) error {
	after, err := p.Applied(before)
	if err != nil {
		return err
	}
	if after.Digest() != p.After {
		return errors.New("the stored fix does not give the bundle that was proposed")
	}
	if err := Preserves(before, after); err != nil {
		return fmt.Errorf("the fix is refused: %w", err)
	}
	return before.Put(ctx, o.Store, p.concerned(after))
}

// concerned picks the files that the fix changes.
func (p *Proposal) concerned(b *bundles.Bundle) bundles.Files {
	files := bundles.Files{bundles.FlowFile: b.Files[bundles.FlowFile]}
	for name := range p.Additions.Contracts {
		files[name] = b.Files[name]
	}
	return files
}
