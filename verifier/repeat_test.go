package verifier

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/ledger"
)

// mortalLedger has one living owner, called "alive".
type mortalLedger struct{ ledger.Ledger }

func (mortalLedger) Alive(_ context.Context, owner string) (bool, error) {
	return owner == "alive", nil
}

func TestWhetherAWriteMayBeRepeated(t *testing.T) {
	effect := func(kind contract.EffectKind) []contract.Effect { return []contract.Effect{{Kind: kind}} }
	adds := &Contract{Effects: effect(contract.RecordWritten)}
	removes := &Contract{Effects: effect(contract.RecordRemoved)}
	sets := &Contract{Effects: effect(contract.FieldEquals)}
	framed := &Contract{Effects: adds.Effects, Frame: contract.Frame{Database: &contract.Guard{}}}
	lines := Write{
		Contract: &Contract{
			Effects: []contract.Effect{{Kind: contract.NewRecords, Each: "l", Records: make([]contract.Match, 2)}},
		},
		Params: Params{Lists: map[string][]Row{"l": make([]Row, 3)}},
	}

	in := func(state ledger.State) ledger.Entry { return ledger.Entry{State: state} }
	done := func(ago time.Duration, count int) ledger.Entry {
		return ledger.Entry{State: ledger.Done, Ended: time.Now().Add(-ago), Trace: ledger.Trace{After: []int{count}}}
	}
	diedSending := func(before int) ledger.Entry {
		return ledger.Entry{State: ledger.Sending, Trace: ledger.Trace{Before: []int{before}}}
	}
	type entries = []ledger.Entry
	for _, c := range []struct {
		name    string
		write   Write
		earlier entries // newest first
		count   int
		want    string
	}{
		{"never tried", Write{Contract: adds}, nil, 0, "allowed"},
		{"just done", Write{Contract: adds}, entries{done(0, 1)}, 1, "done"},
		{"done long ago", Write{Contract: adds}, entries{done(doneFor, 1)}, 1, "allowed"},
		{"done long ago under a key", Write{Contract: adds, Key: "k"}, entries{done(doneFor, 1)}, 0, "done"},
		{"asked for again", Write{Contract: adds, Again: true}, entries{done(0, 1)}, 1, "allowed"},
		{"its record has gone", Write{Contract: adds}, entries{done(0, 1)}, 0, "allowed"},
		{"a like record has come", Write{Contract: adds}, entries{done(0, 1)}, 2, "done"},
		{"the removed record is back", Write{Contract: removes}, entries{done(0, 0)}, 1, "allowed"},
		{"the removed record is still gone", Write{Contract: removes}, entries{done(0, 0)}, 0, "done"},
		{"a second try never got out", Write{Contract: adds}, entries{in(ledger.Unwritten), done(0, 1)}, 1, "done"},
		{"an older one is held", Write{Contract: adds, Again: true}, entries{done(0, 1), in(ledger.Held)}, 1, "held"},
		{"released", Write{Contract: adds}, entries{in(ledger.Released)}, 0, "allowed"},
		{"its owner is at work", Write{Contract: adds}, entries{{State: ledger.Open, Owner: "alive"}}, 0, "running"},
		{"died before sending", Write{Contract: adds}, entries{in(ledger.Open)}, 0, "allowed"},
		{"died with no contract", Write{}, entries{in(ledger.Sending)}, 0, "held"},
		{"died and nothing landed", Write{Contract: adds}, entries{diedSending(3)}, 3, "held"},
		{"died and it landed", Write{Contract: adds}, entries{diedSending(3)}, 4, "done"},
		{"died and it landed twice", Write{Contract: adds}, entries{diedSending(3)}, 5, "held"},
		{"died and it landed, with a frame", Write{Contract: framed}, entries{diedSending(3)}, 4, "held"},
		{"died and it was removed", Write{Contract: removes}, entries{diedSending(3)}, 2, "done"},
		{"died and it was set", Write{Contract: sets}, entries{diedSending(0)}, 1, "done"},
		{"died and every line landed", lines, entries{diedSending(0)}, 6, "done"},
		{"died and a line is missing", lines, entries{diedSending(0)}, 5, "held"},
	} {
		store := mortalLedger{ledger.NewMemory()}
		var earlier []*ledger.Entry
		for i, e := range c.earlier {
			e.ID = strconv.Itoa(i)
			e.Serial = len(c.earlier) - i
			if err := store.AddEntry(t.Context(), &e); err != nil {
				t.Fatal(err)
			}
			earlier = append(earlier, &e)
		}
		guard := repeatGuard{ledger: store, write: c.write, counts: []int{c.count}}
		if got := answer(guard.allow(t.Context(), earlier)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func answer(err error) string {
	held, isHeld := errors.AsType[*HeldError](err)
	switch {
	case err == nil:
		return "allowed"
	case isHeld && held.Running():
		return "running"
	case isHeld:
		return "held"
	case errors.As(err, new(*DoneError)):
		return "done"
	}
	return err.Error()
}
