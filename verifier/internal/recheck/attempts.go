package recheck

import (
	"context"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/source"
)

// ledgerLag is how long after its stamp an entry may still reach the ledger, the clocks' error included.
const ledgerLag = 10 * time.Second

// attempts are those on one database since some moment, as the ledger had them after one reading of that
// database.
type attempts struct {
	read    time.Time
	entries map[string]*ledger.Entry
	// judged have read the database, and are in the order in which they last did.
	judged []*ledger.Entry
	// running is the latest that has sent its save and has no verdict yet, and suspect the latest that went
	// wrong, whose save may have landed outside its own window.
	running, suspect *ledger.Entry
}

// readAttempts reads the entries that pass a filter. Given an earlier reading, it reads only what is newer.
func readAttempts(ctx context.Context, l ledger.Ledger, filter ledger.Filter, earlier *attempts) (*attempts, error) {
	a := &attempts{read: time.Now(), entries: map[string]*ledger.Entry{}}
	if earlier != nil {
		a.entries = maps.Clone(earlier.entries)
		if complete := earlier.read.Add(-ledgerLag); complete.After(filter.UpdatedSince) {
			filter.UpdatedSince = complete
		}
	}
	entries, err := l.Entries(ctx, filter)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		a.entries[e.ID] = e
	}
	for _, e := range a.entries {
		if err := a.classify(ctx, l, e); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(a.judged, func(x, y *ledger.Entry) int { return x.Trace.Seen.Compare(y.Trace.Seen) })
	return a, nil
}

func (a *attempts) classify(ctx context.Context, l ledger.Ledger, e *ledger.Entry) error {
	if !e.Trace.Seen.IsZero() {
		a.judged = append(a.judged, e)
	}
	switch e.State {
	case ledger.Held, ledger.Released:
		a.suspect = later(a.suspect, e)
	case ledger.Sending:
		alive, err := l.Alive(ctx, e.Owner)
		if err != nil {
			return err
		}
		if alive {
			a.running = later(a.running, e)
		} else {
			a.suspect = later(a.suspect, e)
		}
	}
	return nil
}

// follows reports whether there is an attempt, and it last read the database after another did or has yet to.
func follows(e, other *ledger.Entry) bool {
	switch {
	case e == nil:
		return false
	case e.Trace.Seen.IsZero():
		return true
	}
	return !other.Trace.Seen.IsZero() && e.Trace.Seen.After(other.Trace.Seen)
}

func later(e, other *ledger.Entry) *ledger.Entry {
	if follows(e, other) {
		return e
	}
	return other
}

// ourWrites gathers what can explain a change to a write with some effects: the attempts with the same
// effects, and confirmed or observed ones with any.
func (a *attempts) ourWrites(effects string) *ourWrites {
	w := &ourWrites{rows: map[rowID]*rowHistory{}, sequences: map[string]*ledger.Entry{}}
	for _, e := range a.judged {
		if e.Effects == effects || e.State == ledger.Done || e.Trace.Observed {
			w.add(e)
		}
	}
	return w
}

// ourWrites is the changes that some attempts of ours have seen, and been judged for.
type ourWrites struct {
	attempts []*ledger.Entry // oldest first
	rows     map[rowID]*rowHistory
	// sequences gives the last attempt that saw each sequence move.
	sequences map[string]*ledger.Entry
}

// rowID is a table, and a row's key as hashes.
type rowID struct{ table, key string }

func rowOf(seen ledger.SeenChange) rowID { return rowID{seen.Table, seen.Key.Key(nil)} }

func (w *ourWrites) add(e *ledger.Entry) {
	w.attempts = append(w.attempts, e)
	for name := range e.Trace.Sequences {
		w.sequences[name] = e
	}
	for _, seen := range e.Trace.Changes {
		id := rowOf(seen)
		if w.rows[id] == nil {
			w.rows[id] = &rowHistory{lastOf: map[string]rowChange{}}
		}
		w.rows[id].add(rowChange{cells: seen.Cells, at: e.Trace.Seen})
	}
}

// after lists the attempts that read the database after a moment.
func (w *ourWrites) after(moment time.Time) []*ledger.Entry {
	first := sort.Search(len(w.attempts), func(i int) bool { return w.attempts[i].Trace.Seen.After(moment) })
	return w.attempts[first:]
}

// rowHistory is the changes that our attempts saw in one row.
type rowHistory struct {
	all []rowChange // oldest first
	// removed is when it was last seen to go, and lastOf has the last change to each column since.
	removed time.Time
	lastOf  map[string]rowChange
}

// rowChange is the cells that one attempt saw change. They are nil for a removal.
type rowChange struct {
	cells source.Row
	at    time.Time
}

func (h *rowHistory) add(c rowChange) {
	h.all = append(h.all, c)
	if c.cells == nil {
		h.removed = c.at
		clear(h.lastOf)
	}
	for column := range c.cells {
		h.lastOf[column] = c
	}
}

// discount takes out of the row's changes what was seen after a moment. The history may be nil.
func (h *rowHistory) discount(changes []source.Change, keyed bool, moment time.Time) []source.Change {
	if h == nil {
		return changes
	}
	seen := h.all[sort.Search(len(h.all), func(i int) bool { return h.all[i].at.After(moment) }):]
	var left []source.Change
	for _, c := range changes {
		if keyed && len(seen) > 0 {
			c.Before = h.applied(c.Before, moment)
			seen = nil
		}
		// In a table with no key, each change seen explains one of several equal rows.
		for len(seen) > 0 && differs(c) {
			c.Before = seen[0].cells
			seen = seen[1:]
		}
		if differs(c) {
			left = append(left, c)
		}
	}
	return left
}

// applied gives a row as the changes seen after a moment left it. There is at least one.
func (h *rowHistory) applied(row source.Row, moment time.Time) source.Row {
	if len(h.lastOf) == 0 {
		return nil
	}
	next := source.Row{}
	if !h.removed.After(moment) {
		maps.Copy(next, row)
	}
	for column, c := range h.lastOf {
		switch {
		case !c.at.After(moment):
		case c.cells[column].IsNull():
			delete(next, column)
		default:
			next[column] = c.cells[column]
		}
	}
	return next
}

// differs reports whether a change still is one.
func differs(c source.Change) bool {
	return c.Inserted() != c.Deleted() || !maps.Equal(c.Before, c.After)
}
