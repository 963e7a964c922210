package approval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
)

// Reasons why a proposal is not approved.
var (
	ErrNeedsBand = errors.New("the new click has no identity band")
	ErrStale     = errors.New("the bundle was edited after this fix was proposed, so it no longer applies; " +
		"run the task again for a new one")
)

// Proposals files proposals and carries out decisions on them. Several processes may share its store.
type Proposals struct{ Store repair.Store }

// File stores a new proposal, or joins the run to the same one if it is there already. One that was
// rejected stays so, as does one that was approved while the run was under way; one that was taken out
// of the bundle is open again.
func (ps Proposals) File(ctx context.Context, p *repair.Proposal, run string) (*repair.Proposal, error) {
	p.Runs = []string{run}
	if err := ps.Store.PutProposal(ctx, p); !errors.Is(err, repair.ErrConflict) {
		return p, err
	}
	return ps.update(ctx, p.ID, func(known *repair.Proposal) error {
		current, err := ps.bundleOf(ctx, p)
		if err != nil {
			return err
		}
		inForce := known.State.Applied() && inBundle(known, current)
		stands := known.State.Open() || known.State == repair.Rejected || inForce
		switch {
		case !stands:
			p.Revision = known.Revision
			p.Decisions = known.Decisions
			*known = *p
		case !slices.Contains(known.Runs, run):
			known.Runs = append(known.Runs, run)
		}
		return nil
	})
}

// Approve writes a fix into its bundle, where it is a canary for its first runs. Shown is the
// proposal as the person saw it: if the fix has changed since, nothing is approved.
func (ps Proposals) Approve(ctx context.Context, shown *repair.Proposal, by string) (*repair.Proposal, error) {
	return ps.approve(ctx, shown, by, Approvable)
}

// ApprovePending is Approve for a policy, which never overrules a person's rejection.
func (ps Proposals) ApprovePending(ctx context.Context, shown *repair.Proposal, by string) (*repair.Proposal, error) {
	return ps.approve(ctx, shown, by, func(p *repair.Proposal) error {
		if p.State == repair.Rejected {
			return wrongState(p)
		}
		return Approvable(p)
	})
}

// Approvable returns nil when a proposal is in a state from which a person may approve it.
func Approvable(p *repair.Proposal) error {
	switch p.State {
	case repair.Pending, repair.Rejected:
		return nil
	case repair.NeedsBand:
		return ErrNeedsBand
	}
	return wrongState(p)
}

func (ps Proposals) approve(
	ctx context.Context,
	shown *repair.Proposal,
	by string,
	checkState func(*repair.Proposal) error,
) (*repair.Proposal, error) {
	p, err := ps.update(ctx, shown.ID, func(p *repair.Proposal) error {
		if err := checkState(p); err != nil {
			return err
		}
		if p.After != shown.After {
			return errors.New("the fix has changed since it was shown; look at it again")
		}
		current, err := ps.bundleOf(ctx, p)
		if err != nil {
			return err
		}
		switch current.Digest() {
		case p.Before:
			if err := ps.apply(ctx, current, p); err != nil {
				return err
			}
		case p.After: // An approval was cut short between the bundle and the store.
		default:
			decide(p, repair.Stale, by, ErrStale.Error())
			return nil
		}
		p.Successes = 0
		decide(p, repair.Canary, by, "")
		return nil
	})
	if err == nil && p.State == repair.Stale {
		return p, ErrStale
	}
	return p, err
}

// apply checks once more what was checked when the fix was proposed, since the store could have been altered.
func (ps Proposals) apply(ctx context.Context, before *bundles.Bundle, p *repair.Proposal) error {
	after, err := p.Applied(before)
	if err != nil {
		return err
	}
	if after.Digest() != p.After {
		return errors.New("the stored fix does not give the bundle that was proposed")
	}
	if err := repair.Preserves(before, after); err != nil {
		return fmt.Errorf("the fix is refused: %w", err)
	}
	return before.Put(ctx, ps.Store, p.FilesOf(after))
}

// Reject closes a proposal. The same stop then says so, and does not ask again.
func (ps Proposals) Reject(ctx context.Context, id, by, reason string) (*repair.Proposal, error) {
	return ps.update(ctx, id, func(p *repair.Proposal) error {
		if !p.State.Open() {
			return wrongState(p)
		}
		decide(p, repair.Rejected, by, reason)
		return nil
	})
}

// Revert takes a fix out of its bundle, leaving any later edits to other steps.
func (ps Proposals) Revert(ctx context.Context, id, by, reason string) (*repair.Proposal, error) {
	return ps.update(ctx, id, func(p *repair.Proposal) error {
		if !p.State.Applied() {
			return fmt.Errorf("proposal %s is %s, and not in the bundle", p.ID, p.State)
		}
		current, err := ps.bundleOf(ctx, p)
		if err != nil {
			return err
		}
		restored, err := undone(p, current)
		if err != nil {
			return err
		}
		decide(p, repair.Reverted, by, reason)
		return current.Put(ctx, ps.Store, p.FilesOf(restored))
	})
}

// Observe counts a run of a bundle for each canary in it, and reverts those that the run tells against. Further is
// the proposal for the run's own stop, or nil. It returns the proposals that it reverted.
func (ps Proposals) Observe(
	ctx context.Context,
	b *bundles.Bundle,
	result *replay.Result,
	further *repair.Proposal,
) ([]*repair.Proposal, error) {
	canaries, err := ps.Store.Proposals(ctx, b.Address(), repair.Canary)
	if err != nil {
		return nil, err
	}
	run := canaryRun{bundle: b, result: result, further: further}
	var reverted []*repair.Proposal
	var failures []error
	for _, p := range canaries {
		if !inBundle(p, b) {
			continue // The run began before the approval.
		}
		if reason := run.blames(p); reason != "" {
			out, err := ps.Revert(ctx, p.ID, byCanary, reason)
			if err == nil {
				reverted = append(reverted, out)
			}
			failures = append(failures, err)
		} else if run.endedWell() {
			_, err := ps.update(ctx, p.ID, countSuccess)
			failures = append(failures, err)
		}
	}
	return reverted, errors.Join(failures...)
}

// maxCompared is how many of a bundle's proposals lend their screens to a band editor. Each must be read whole.
const maxCompared = 20

// EditBand opens the band of one of a proposal's new clicks, with the bundle's stored screens to try it on.
func (ps Proposals) EditBand(ctx context.Context, p *repair.Proposal, view int) (*repair.BandEditor, error) {
	b, err := ps.bundleOf(ctx, p)
	if err != nil {
		return nil, err
	}
	listed, err := ps.Store.Proposals(ctx, p.Bundle)
	if err != nil {
		return nil, err
	}
	others := listed[:min(len(listed), maxCompared)]
	for i := range others {
		others[i], err = ps.Store.Proposal(ctx, others[i].ID)
		if err != nil {
			return nil, err
		}
	}
	return repair.NewBandEditor(b, p, view, others), nil
}

// TeachBand gives a proposal the band in an editor. The proposal still needs approval.
func (ps Proposals) TeachBand(ctx context.Context, editor *repair.BandEditor) (*repair.Proposal, error) {
	band, _, err := editor.Try()
	if err != nil {
		return nil, err
	}
	return ps.update(ctx, editor.Proposal.ID, func(p *repair.Proposal) error {
		if !p.State.Open() {
			return wrongState(p)
		}
		before, err := ps.bundleOf(ctx, p)
		if err != nil {
			return err
		}
		return p.SetBand(before, editor.View, band)
	})
}

func (ps Proposals) bundleOf(ctx context.Context, p *repair.Proposal) (*bundles.Bundle, error) {
	b, err := bundles.Open(ctx, ps.Store, p.Bundle)
	if err != nil {
		return nil, err
	}
	if way, err := b.Along(p.Route); err == nil {
		return way, nil
	}
	return b, nil // Its case has gone, and its digest says so.
}

// update changes a proposal, and starts again if someone else was first.
func (ps Proposals) update(
	ctx context.Context,
	id string,
	change func(*repair.Proposal) error,
) (*repair.Proposal, error) {
	for {
		p, err := ps.Store.Proposal(ctx, id)
		if err != nil {
			return p, err
		}
		if err := change(p); err != nil {
			return p, err
		}
		if err := ps.Store.PutProposal(ctx, p); !errors.Is(err, repair.ErrConflict) {
			return p, err
		}
	}
}

func wrongState(p *repair.Proposal) error { return fmt.Errorf("proposal %s is %s", p.ID, p.State) }

// decide moves a proposal to a state, on the record.
func decide(p *repair.Proposal, state repair.State, by, reason string) {
	d := repair.Decision{State: state, By: by, At: time.Now(), Reason: reason}
	if state == repair.Canary {
		d.Before = p.Before
		d.After = p.After
		d.Basis = p.Basis
	}
	p.State = state
	p.Decisions = append(p.Decisions, d)
}

// inBundle reports whether a bundle has any step of a fix.
func inBundle(p *repair.Proposal, b *bundles.Bundle) bool {
	return slices.ContainsFunc(p.Edits, func(e bundles.Edit) bool { return indexOf(b.Flow.List(e.Place), e.New) >= 0 })
}

func indexOf(steps []bundles.Step, step *bundles.Step) int {
	return slices.IndexFunc(steps, func(s bundles.Step) bool { return s.Equal(step) })
}

// undone returns a bundle without a fix. If nothing else has changed, that is the files as they were; otherwise each
// edit is reversed where its step now stands.
func undone(p *repair.Proposal, current *bundles.Bundle) (*bundles.Bundle, error) {
	if digest := current.Digest(); digest == p.After || digest == p.Before {
		return current.With(p.Evidence.Files)
	}
	if len(p.Additions.Params) > 0 {
		return nil, errors.New("the bundle has been changed since this fix added a parameter; " +
			"revert the later fix first, or take its step out with `reprise edit BUNDLE --remove STEP`")
	}
	var reversed []bundles.Edit
	for _, e := range p.Edits {
		from := 0
		if n := len(reversed); n > 0 && reversed[n-1].Setup == e.Setup {
			from = reversed[n-1].Index + 1
		}
		i := indexOf(current.Flow.List(e.Place)[from:], e.New)
		if i < 0 {
			const advice = "revert the later fix first, or edit " + bundles.FlowFile
			return nil, fmt.Errorf("the step %q has been changed since; %s", e.New.String(), advice)
		}
		place := bundles.Place{Setup: e.Setup, Index: from + i}
		reversed = append(reversed, bundles.Edit{Place: place, Old: e.New, New: e.Old})
	}
	return current.Edited(reversed)
}
