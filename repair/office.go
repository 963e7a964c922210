package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"slices"
	"time"

	"github.com/reprise/reprise/bundles"
)

// Store keeps proposals.
type Store interface {
	bundles.Shelf
	// PutProposal adds a proposal whose Revision is zero, and else replaces that revision. It raises
	// Revision, or gives ErrConflict. A nil Evidence leaves the stored one as it is.
	PutProposal(ctx context.Context, p *Proposal) error
	// Proposal finds one, with its evidence, by its id or the start of it. It may give ErrNoProposal.
	Proposal(ctx context.Context, id string) (*Proposal, error)
	// Proposals lists them without their evidence, newest first. An empty bundle or no states picks all.
	Proposals(ctx context.Context, bundle string, states ...State) ([]*Proposal, error)
}

// Errors of a Store.
var (
	ErrConflict   = errors.New("someone else changed the proposal first")
	ErrNoProposal = errors.New("there is no such proposal")
)

// Office files proposals and carries out decisions on them.
type Office struct{ Store Store }

// Person names whoever runs this process, for the record of a decision.
func Person() string {
	name := "unknown"
	if u, err := user.Current(); err == nil {
		name = u.Username
	}
	host, _ := os.Hostname()
	return name + "@" + cmp.Or(host, "unknown")
}

// update changes a proposal, and starts again if someone else was first.
func (o Office) update(ctx context.Context, id string, change func(*Proposal) error) (*Proposal, error) {
	for {
		p, err := o.Store.Proposal(ctx, id)
		if err == nil {
			err = change(p)
		}
		if err != nil {
			return p, err
		}
		if err := o.Store.PutProposal(ctx, p); !errors.Is(err, ErrConflict) {
			return p, err
		}
	}
}

func (p *Proposal) wrongState() error { return fmt.Errorf("proposal %s is %s", p.ID, p.State) }

func (p *Proposal) decide(state State, by, reason string) {
	d := Decision{State: state, By: by, At: time.Now(), Reason: reason}
	if state == Canary {
		d.Before = p.Before
		d.After = p.After
		d.Basis = p.Basis
	}
	p.State = state
	p.Decisions = append(p.Decisions, d)
}

// File stores a new proposal, or joins the run to the same one if it is there already. One that was
// rejected stays so, as does one that was approved while the run was under way; one that was taken out
// of the bundle is open again.
func (o Office) File(ctx context.Context, p *Proposal, run string) (*Proposal, error) {
	p.Runs = []string{run}
	if err := o.Store.PutProposal(ctx, p); !errors.Is(err, ErrConflict) {
		return p, err
	}
	return o.update(ctx, p.ID, func(known *Proposal) error {
		current, err := bundles.Open(ctx, o.Store, p.Bundle)
		if err != nil {
			return err
		}
		if inForce := known.State.Applied() &&
			known.in(current); !known.State.Open() && known.State != Rejected &&
			!inForce {
			p.Revision = known.Revision
			p.Decisions = known.Decisions
			*known = *p
		} else if !slices.Contains(
			known.Runs,
			run,
		) {
			known.Runs = append(known.Runs, run)
		}
		return nil
	})
}

// Reject closes a proposal. The same stop then says so, and does not ask again.
func (o Office) Reject(ctx context.Context, id, by, reason string) (*Proposal, error) {
	return o.update(ctx, id, func(p *Proposal) error {
		if !p.State.Open() {
			return p.wrongState()
		}
		p.decide(Rejected, by, reason)
		return nil
	})
}

// TeachBand gives one of a fix's new clicks another band for what encloses it, and challenges the fix
// again. View is a position in Evidence.Live. What the click's band holds of the record stays.
func (o Office) TeachBand(ctx context.Context, id string, view int, band bundles.Band) (*Proposal, error) {
	return o.update(ctx, id, func(p *Proposal) error {
		live := p.Evidence.Live
		switch {
		case !p.State.Open():
			return p.wrongState()
		case view < 0 || view >= len(live) || live[view].Edit < 0 || p.Edits[live[view].Edit].Old != nil:
			return errors.New("only a new click's band can be taught")
		case len(band) == 0:
			return ErrNoBand
		}
		before, err := bundles.Open(ctx, o.Store, p.Bundle)
		if err != nil {
			return err
		}
		if before.Digest() != p.Before {
			return errors.New("the bundle was edited after this fix was proposed")
		}
		step := p.Edits[live[view].Edit].New
		step.Identity = append(slices.DeleteFunc(step.Identity, func(t bundles.Target) bool {
			return !slices.ContainsFunc(before.Flow.Steps, func(s bundles.Step) bool {
				return t.Equal(s.Target()) ||
					slices.ContainsFunc(s.Identity, func(o bundles.Target) bool { return t.Equal(&o) }) &&
						!s.Dismisses()
			})
		}), band...)
		p.State = Pending
		return p.prove(before, bundles.NewValues(before.Flow.Params, p.Evidence.Values))
	})
}
