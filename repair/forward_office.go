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
