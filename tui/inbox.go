package tui

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/ledger"
)

// Store holds what waits for a person.
type Store interface {
	repair.Store
	ledger.Ledger
	Run(ctx context.Context, id string) (*runner.Record, error)
}

// Kind is the sort of decision that an item needs.
type Kind string

// The kinds, in the order in which the inbox has them.
const (
	Repair      Kind = "repair"
	Write       Kind = "write"       // a write to reconcile
	Bookkeeping Kind = "bookkeeping" // a held write that one edit to its contract would explain
)

// Item is one thing to decide. It has a Proposal or an Entry.
type Item struct {
	Kind     Kind             `json:"kind"`
	ID       string           `json:"id"`
	Flow     string           `json:"flow"`
	Summary  string           `json:"summary"`
	Since    time.Time        `json:"since"`
	Proposal *repair.Proposal `json:"proposal,omitempty"`
	Entry    *ledger.Entry    `json:"-"`
}

func proposalItem(p *repair.Proposal) Item {
	return Item{
		Kind:     Repair,
		ID:       p.ID,
		Flow:     filepath.Base(p.Bundle),
		Summary:  p.Summary(),
		Since:    p.Created,
		Proposal: p,
	}
}

func entryItem(e *ledger.Entry) Item {
	e.Result = cmp.Or(e.Result, &verifier.Result{Verdict: verifier.Uncertain})
	item := Item{
		Kind:    Write,
		ID:      e.ID,
		Flow:    filepath.Base(e.Label),
		Summary: e.Result.Summary(),
		Since:   e.Started,
		Entry:   e,
	}
	if e.Result.Amendment != nil {
		item.Kind = Bookkeeping
		item.Summary = e.Result.Amendment.String()
	}
	return item
}

// subject changes whenever a decision on the item would mean something else.
func (it Item) subject() string {
	if it.Proposal != nil {
		return fmt.Sprint(it.ID, it.Proposal.After, it.Proposal.State)
	}
	return it.version()
}

// version changes whenever anything that is shown of the item does.
func (it Item) version() string {
	switch {
	case it.Proposal != nil:
		return fmt.Sprint(it.ID, "@", it.Proposal.Revision)
	case it.Entry != nil:
		return fmt.Sprint(it.ID, "@", it.Entry.Revision)
	}
	return ""
}

// Inbox is all that waits. Within a kind the oldest comes first, so that arrivals move nothing above them.
type Inbox []Item

// Load reads the inbox, without the proposals' evidence.
func Load(ctx context.Context, store Store) (Inbox, error) {
	proposals, err := store.Proposals(ctx, "", repair.Pending, repair.NeedsBand)
	if err != nil {
		return nil, err
	}
	entries, err := ledger.HeldWrites(ctx, store)
	var inbox Inbox
	for _, p := range slices.Backward(proposals) {
		inbox = append(inbox, proposalItem(p))
	}
	var bookkeeping Inbox
	for _, e := range slices.Backward(entries) {
		if item := entryItem(e); item.Kind == Bookkeeping {
			bookkeeping = append(bookkeeping, item)
		} else {
			inbox = append(inbox, item)
		}
	}
	return append(inbox, bookkeeping...), err
}

func (in Inbox) index(id string) int {
	return slices.IndexFunc(in, func(item Item) bool { return item.ID == id })
}

func (in Inbox) without(id string) Inbox {
	return slices.DeleteFunc(slices.Clone(in), func(item Item) bool { return item.ID == id })
}

// String counts the items of each kind.
func (in Inbox) String() string {
	counts := map[Kind]int{}
	for _, item := range in {
		counts[item.Kind]++
	}
	var parts []string
	if n := counts[Repair]; n > 0 {
		parts = append(parts, words.Count(n, "repair"))
	}
	if n := counts[Write]; n > 0 {
		parts = append(parts, words.Count(n, "write")+" to reconcile")
	}
	if n := counts[Bookkeeping]; n > 0 {
		parts = append(parts, words.Count(n, "excuse")+" to accept")
	}
	if parts == nil {
		return "Nothing waits for a decision"
	}
	return strings.Join(parts, ", ")
}

// recheckInterval is how often rechecks that have fallen due are looked for.
const recheckInterval = 2 * time.Second

// KeepRechecking calls recheck now, and then again and again until it is stopped, so that a write which is refuted late
// reaches the inbox. Only the first call's error is returned.
func KeepRechecking(ctx context.Context, recheck func(context.Context) error) (stop func(), err error) {
	if err := recheck(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var rechecking sync.WaitGroup
	rechecking.Go(func() {
		due := time.Tick(recheckInterval)
		for {
			select {
			case <-ctx.Done():
				return
			case <-due:
				_ = recheck(ctx) // What fails stays owed, and is tried again.
			}
		}
	})
	return func() {
		cancel()
		rechecking.Wait()
	}, nil
}
