package tui

import (
	"context"
	"strconv"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/reprise/reprise/internal/person"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/repair/approval"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/ledger"
)

// choice is one thing that a key can do with the open item.
type choice struct {
	key, name string
	// question, if set, asks for the reason that act is given.
	question string
	act      func(ctx context.Context, store Store, reason string) error
	// done is said once act has succeeded.
	done string
	// teachesBand is set for the choice that decides nothing, and opens the band screen.
	teachesBand bool
}

func choicesFor(item Item, o Options) []choice {
	switch {
	case item.Kind == Write:
		return []choice{settle(item.ID), release(item.ID, o)}
	case item.Kind == Bookkeeping:
		var all []choice
		for i := range item.Entry.Result.Amendment.Forms() {
			all = append(all, accept(item.ID, i+1))
		}
		return append(all, settle(item.ID), release(item.ID, o))
	case item.Kind != Repair || item.Proposal.Evidence == nil:
		return nil
	}
	var all []choice
	if item.Proposal.State == repair.Pending {
		all = append(all, approve(item.Proposal))
	}
	all = append(all, reject(item.Proposal.ID))
	if len(item.Proposal.Teachable()) > 0 {
		all = append(all, choice{key: "t", name: "teach band", teachesBand: true})
	}
	return all
}

func proposalsIn(store Store) approval.Proposals { return approval.Proposals{Store: store} }

func approve(p *repair.Proposal) choice {
	return choice{
		key:  "a",
		name: "approve",
		done: "Approved fix " + p.ID + ". To undo it: reprise repair revert " + p.ID,
		act: func(ctx context.Context, store Store, _ string) error {
			_, err := proposalsIn(store).Approve(ctx, p, person.Name())
			return err
		},
	}
}

func reject(id string) choice {
	return choice{
		key:  "r",
		name: "reject",
		done: "Rejected fix " + id + ".",
		act: func(ctx context.Context, store Store, _ string) error {
			_, err := proposalsIn(store).Reject(ctx, id, person.Name(), "")
			return err
		},
	}
}

func saveBand(editor *repair.BandEditor) choice {
	return choice{
		done: "The band is taught. The fix still needs your approval.",
		act: func(ctx context.Context, store Store, _ string) error {
			_, err := proposalsIn(store).TeachBand(ctx, editor)
			return err
		},
	}
}

// accept takes one form of an excuse. A wider one than the first goes by its number.
func accept(id string, form int) choice {
	c := choice{
		key:  "a",
		name: "accept",
		done: "Accepted. The contract allows it from now on.",
		act: func(ctx context.Context, store Store, _ string) error {
			return ledger.AcceptForm(ctx, store, id, form, "accepted by "+person.Name())
		},
	}
	if form > 1 {
		c.key = strconv.Itoa(form)
		c.name = "wider"
	}
	return c
}

func settle(id string) choice {
	return choice{
		key:      "s",
		name:     "settle",
		question: "Settle: how do you know that the write is there?",
		done:     "Settled write " + id + ".",
		act: func(ctx context.Context, store Store, reason string) error {
			return ledger.Settle(ctx, store, id, reason)
		},
	}
}

func release(id string, o Options) choice {
	return choice{
		key:      "r",
		name:     "release",
		question: "Release: why may it be entered again?",
		done:     "Released write " + id + ". The next run enters it.",
		act: func(ctx context.Context, store Store, reason string) error {
			if o.Release != nil {
				return o.Release(ctx, id, reason)
			}
			return verifier.New(nil, store).Release(ctx, id, reason, nil)
		},
	}
}

// pause is how long a question must have stood, with no stray key, before a key answers it. It is longer
// than the wait before a held key repeats, which is at most 660 ms by default on common desktops.
const pause = 750 * time.Millisecond

// guard keeps a key that was meant for something else from deciding anything.
type guard struct {
	ready bool
	round int
}

// guardMsg says that the pause after a restart has passed.
type guardMsg int

// restart closes the guard until a pause has passed with no further restart.
func (g *guard) restart() tea.Cmd {
	g.ready = false
	g.round++
	round := guardMsg(g.round)
	return tea.Tick(pause, func(time.Time) tea.Msg { return round })
}

func (g *guard) elapse(round guardMsg) { g.ready = g.ready || int(round) == g.round }
