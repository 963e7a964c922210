package tui

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/verifier"
)

// Store holds what waits for a person.
type Store interface {
	repair.Store
	verifier.Ledger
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
	Entry    *verifier.Entry  `json:"-"`
}

// Inbox is all that waits. Within a kind the oldest comes first, so that arrivals move nothing above them.
type Inbox []Item

// Load reads the inbox, without the proposals' evidence.
func Load(ctx context.Context, store Store) (Inbox, error) {
	proposals, err := store.Proposals(ctx, "", repair.Pending, repair.Unbanded)
	if err != nil {
		return nil, err
	}
	entries, err := verifier.HeldWrites(ctx, store)
	var repairs, writes, excuses Inbox
	for _, p := range slices.Backward(proposals) {
		repairs = append(
			repairs,
			Item{
				Kind:     Repair,
				ID:       p.ID,
				Flow:     filepath.Base(p.Bundle),
				Summary:  p.Summary(),
				Since:    p.Created,
				Proposal: p,
			},
		)
	}
	for _, e := range slices.Backward(entries) {
		e.Result = cmp.Or(e.Result, &verifier.Result{Verdict: verifier.Uncertain})
		item := Item{
			Kind:    Write,
			ID:      e.ID,
			Flow:    filepath.Base(e.Label),
			Summary: e.Result.Summary(),
			Since:   e.Started,
			Entry:   e,
		}
		if excuse := e.Result.Excuse; excuse != nil {
			item.Kind = Bookkeeping
			item.Summary = excuse.String()
			excuses = append(excuses, item)
		} else {
			writes = append(writes, item)
		}
	}
	return slices.Concat(repairs, writes, excuses), err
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

func age(since, now time.Time) string {
	switch d := now.Sub(since); {
	case d < time.Minute:
		return "now"
	case d < time.Hour:
		return fmt.Sprint(int(d.Minutes()), " min")
	case d < 48*time.Hour:
		return fmt.Sprint(int(d.Hours()), " h")
	default:
		return fmt.Sprint(int(d.Hours()/24), " d")
	}
}
