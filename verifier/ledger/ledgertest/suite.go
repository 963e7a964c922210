package ledgertest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/reprise/reprise/verifier/ledger"
)

// racers is how many goroutines try the same change at once.
const racers = 8

// Run checks what the verifier relies on in any ledger. empty makes a new one, and sees to its closing.
func Run(t *testing.T, empty func(*testing.T) ledger.Ledger) {
	for name, test := range map[string]func(*testing.T, ledger.Ledger){
		"an entry comes back whole":  entryComesBackWhole,
		"a serial is taken once":     serialIsTakenOnce,
		"a stale update is refused":  staleUpdateIsRefused,
		"one of many writers wins":   oneOfManyWritersWins,
		"filters and order":          filtersAndOrder,
		"the secret and owner stand": secretAndOwnerStand,
	} {
		t.Run(name, func(t *testing.T) { test(t, empty(t)) })
	}
}

// Durable is a ledger that outlasts its process.
type Durable interface {
	ledger.Ledger
	io.Closer
}

// RunDurable checks what two processes see of each other. Each call of open stands for a new process on one
// ledger, which is empty at first.
func RunDurable(t *testing.T, open func() Durable) {
	ctx := t.Context()
	first := open()
	owner, err := first.Owner(ctx)
	must(t, err)
	secret, err := first.Secret(ctx)
	must(t, err)
	e := &ledger.Entry{ID: "a", Key: "k", Serial: 1, State: ledger.Sending, Owner: owner, Updated: time.Now()}
	must(t, first.AddEntry(ctx, e))

	second := open()
	defer second.Close()
	if other, err := second.Owner(ctx); err != nil || other == owner {
		t.Errorf("the second process is named %q, and the first %q: %v", other, owner, err)
	}
	wantAlive(t, second, owner, true)
	must(t, first.Close())
	wantAlive(t, second, owner, false)
	wantAlive(t, second, "nobody", false)
	wantStored(t, second, e)
	if again, err := second.Secret(ctx); err != nil || !bytes.Equal(again, secret) {
		t.Errorf("the secret was %x, and is %x: %v", secret, again, err)
	}
}

func entryComesBackWhole(t *testing.T, l ledger.Ledger) {
	now := time.Now()
	e := &ledger.Entry{
		ID: "a", Key: "k", Serial: 1, State: ledger.Done, Owner: "o", Label: "nul \x00 é", Run: "r", Database: "d",
		Effects: "e", ContractPath: "c.yaml", Started: now, Updated: now, Ended: now, RecheckDue: now, Note: "'n'",
	}
	must(t, l.AddEntry(t.Context(), e))
	wantStored(t, l, e)
	e.State = ledger.Held
	e.RecheckDue = time.Time{}
	must(t, l.UpdateEntry(t.Context(), e))
	wantStored(t, l, e)
	wantIDs(t, l, ledger.Filter{States: []ledger.State{ledger.Held}}, "a")
	wantIDs(t, l, ledger.Filter{DueBy: now}, "")
}

func serialIsTakenOnce(t *testing.T, l ledger.Ledger) {
	must(t, l.AddEntry(t.Context(), &ledger.Entry{ID: "a", Key: "k", Serial: 1}))
	wantConflict(t, l.AddEntry(t.Context(), &ledger.Entry{ID: "b", Key: "k", Serial: 1}))
	must(t, l.AddEntry(t.Context(), &ledger.Entry{ID: "c", Key: "k", Serial: 2}))
	must(t, l.AddEntry(t.Context(), &ledger.Entry{ID: "d", Key: "other", Serial: 1}))
	wantIDs(t, l, ledger.Filter{Key: "k"}, "ca")
}

func staleUpdateIsRefused(t *testing.T, l ledger.Ledger) {
	e := &ledger.Entry{ID: "a", Key: "k", Serial: 1, State: ledger.Open}
	must(t, l.AddEntry(t.Context(), e))
	stale := *e
	e.State = ledger.Sending
	must(t, l.UpdateEntry(t.Context(), e))
	wantConflict(t, l.UpdateEntry(t.Context(), &stale))
	wantConflict(t, l.UpdateEntry(t.Context(), &ledger.Entry{ID: "never added"}))
	if e.Revision != 1 || stale.Revision != 0 {
		t.Errorf("the winner has the revision %d, and the loser %d", e.Revision, stale.Revision)
	}
	wantStored(t, l, e)
}

func oneOfManyWritersWins(t *testing.T, l ledger.Ledger) {
	race(t, func(i int) error {
		return l.AddEntry(t.Context(), &ledger.Entry{ID: fmt.Sprint(i), Key: "k", Serial: 1})
	})
	entries, err := l.Entries(t.Context(), ledger.Filter{Key: "k"})
	if err != nil || len(entries) != 1 {
		t.Fatalf("got %d entries: %v", len(entries), err)
	}
	race(t, func(int) error { return l.UpdateEntry(t.Context(), new(*entries[0])) })
}

// race fails unless one of several tries at once succeeds, and the rest meet a conflict.
func race(t *testing.T, try func(i int) error) {
	t.Helper()
	var winners atomic.Int32
	var all sync.WaitGroup
	for i := range racers {
		all.Go(func() {
			if err := try(i); err == nil {
				winners.Add(1)
			} else {
				wantConflict(t, err)
			}
		})
	}
	all.Wait()
	if winners.Load() != 1 {
		t.Errorf("%d writers won", winners.Load())
	}
}

func filtersAndOrder(t *testing.T, l ledger.Ledger) {
	now := time.Now()
	earlier := now.Add(-time.Hour)
	for _, e := range []*ledger.Entry{
		{ID: "a", Key: "k", Serial: 1, State: ledger.Done, Database: "d", Updated: now, RecheckDue: now},
		{ID: "b", Key: "k", Serial: 2, State: ledger.Open, Updated: earlier},
	} {
		must(t, l.AddEntry(t.Context(), e))
	}
	wantIDs(t, l, ledger.Filter{}, "ab")
	wantIDs(t, l, ledger.Filter{Limit: 1}, "a")
	wantIDs(t, l, ledger.Filter{ID: "b"}, "b")
	wantIDs(t, l, ledger.Filter{Key: "k"}, "ba")
	wantIDs(t, l, ledger.Filter{Database: "d"}, "a")
	wantIDs(t, l, ledger.Filter{Database: "other"}, "")
	wantIDs(t, l, ledger.Filter{States: []ledger.State{ledger.Open, ledger.Held}}, "b")
	wantIDs(t, l, ledger.Filter{UpdatedSince: now}, "a")
	wantIDs(t, l, ledger.Filter{DueBy: earlier}, "")
	wantIDs(t, l, ledger.Filter{DueBy: now, UpdatedSince: now, Limit: 1}, "a")
}

func secretAndOwnerStand(t *testing.T, l ledger.Ledger) {
	const secretSize = 32
	secret, err := l.Secret(t.Context())
	must(t, err)
	if again, err := l.Secret(t.Context()); err != nil || len(secret) != secretSize || !bytes.Equal(secret, again) {
		t.Errorf("the secret is %x, and then %x: %v", secret, again, err)
	}
	owner, err := l.Owner(t.Context())
	must(t, err)
	if again, err := l.Owner(t.Context()); err != nil || owner == "" || again != owner {
		t.Errorf("the owner is %q, and then %q: %v", owner, again, err)
	}
	wantAlive(t, l, owner, true)
	if l.Name() == "" || l.IndexDir() == "" {
		t.Errorf("the name is %q, and the folder for indexes %q", l.Name(), l.IndexDir())
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantConflict(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, ledger.ErrConflict) {
		t.Errorf("got %v, want a conflict", err)
	}
}

func wantAlive(t *testing.T, l ledger.Ledger, owner string, want bool) {
	t.Helper()
	if alive, err := l.Alive(t.Context(), owner); err != nil || alive != want {
		t.Errorf("%q is alive: %v, %v; want %v", owner, alive, err, want)
	}
}

func wantStored(t *testing.T, l ledger.Ledger, e *ledger.Entry) {
	t.Helper()
	entries, err := l.Entries(t.Context(), ledger.Filter{ID: e.ID})
	must(t, err)
	if diff := cmp.Diff([]*ledger.Entry{e}, entries); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// wantIDs takes the ids joined, in order.
func wantIDs(t *testing.T, l ledger.Ledger, f ledger.Filter, want string) {
	t.Helper()
	entries, err := l.Entries(t.Context(), f)
	var got string
	for _, e := range entries {
		got += e.ID
	}
	if err != nil || got != want {
		t.Errorf("%+v gives %q, %v; want %q", f, got, err, want)
	}
}
