package verifier

import (
	"context"
	"maps"
	"slices"
	"sort"
	"time"
)

// ledgerLag is how long after its stamp an entry may still reach the ledger, the clocks' error included.
const ledgerLag = 10 * time.Second

// sequel is the attempts on one database since some moment, as the ledger had them after one reading of
// that database.
type sequel struct {
	read    time.Time
	entries map[string]*Entry
	// judged have read the database, and are in the order in which they last did.
	judged []*Entry
	// running is the latest that has sent its save and has no verdict yet, and suspect the latest that went
	// wrong, whose save may have landed outside its own window.
	running, suspect *Entry
}

// readSequel reads the attempts since a moment. Given an earlier sequel, it reads only what is newer.
func (r *round) readSequel(ctx context.Context, since time.Time, earlier *sequel) (*sequel, error) {
	s := &sequel{read: time.Now(), entries: map[string]*Entry{}}
	if earlier != nil {
		s.entries = maps.Clone(earlier.entries)
		if earlier.read.Add(-ledgerLag).After(since) {
			since = earlier.read.Add(-ledgerLag)
		}
	}
	entries, err := r.ledger.Entries(ctx, Filter{Database: r.database, UpdatedSince: since})
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		s.entries[e.ID] = e
	}
	for _, e := range s.entries {
		if !e.Trace.Seen.IsZero() {
			s.judged = append(s.judged, e)
		}
		latest := &s.suspect
		if e.State == Sending {
			if alive, err := r.ledger.Alive(ctx, e.Owner); err != nil {
				return nil, err
			} else if alive {
				latest = &s.running
			}
		}
		if (e.State == Sending || e.State == Held || e.State == Released) && (*latest == nil || !follows((*latest), e)) {
			*latest = e
		}
	}
	slices.SortFunc(s.judged, func(a, b *Entry) int { return a.Trace.Seen.Compare(b.Trace.Seen) })
	return s, nil
}

// accounts is what the attempts that answer for their changes have seen, from the view of one contract:
// those on the same contract, and confirmed ones on any.
type accounts struct {
	attempts []*Entry // oldest first
	rows     map[rowID]*account
	// sequences gives the last attempt that saw each move.
	sequences map[string]*Entry
}

// account is the sightings of one row, oldest first, and the last of them for its removal and for each column.
type account struct {
	all     []dated
	removed time.Time
	cells   map[string]dated
}

type dated struct {
	*SeenChange
	at time.Time
}

func (s *sequel) accountsFor(effects string) *accounts {
	a := &accounts{rows: map[rowID]*account{}, sequences: map[string]*Entry{}}
	for _, e := range s.judged {
		if e.Effects != effects && e.State != Done && !e.Trace.Observed {
			continue
		}
		a.attempts = append(a.attempts, e)
		for name := range e.Trace.Sequences {
			a.sequences[name] = e
		}
		for i := range e.Trace.Changes {
			seen := dated{&e.Trace.Changes[i], e.Trace.Seen}
			id := seenRow(seen.SeenChange)
			if a.rows[id] == nil {
				a.rows[id] = &account{cells: map[string]dated{}}
			}
			row := a.rows[id]
			row.all = append(row.all, seen)
			if seen.Cells == nil {
				row.removed = seen.at
				clear(row.cells)
			}
			for column := range seen.Cells {
				row.cells[column] = seen
			}
		}
	}
	return a
}

// after lists the attempts that read the database after a moment.
func (a *accounts) after(moment time.Time) []*Entry {
	return a.attempts[sort.Search(len(a.attempts), func(i int) bool { return a.attempts[i].Trace.Seen.After(moment) }):]
}

// discount takes out of one row's changes what was seen after a moment.
func (a *account) discount(changes []Change, keyed bool, moment time.Time) []Change {
	if a == nil {
		return changes
	}
	later := a.all[sort.Search(len(a.all), func(i int) bool { return a.all[i].at.After(moment) }):]
	var left []Change
	for _, c := range changes {
		if keyed && len(later) > 0 {
			c.Before = a.applied(c.Before, moment)
			later = nil
		}
		// In a table with no key, a sighting accounts for one of several equal rows.
		for ; len(later) > 0 && !void(c); later = later[1:] {
			c.Before = later[0].Cells
		}
		if !void(c) {
			left = append(left, c)
		}
	}
	return left
}

// applied gives a row as the sightings after a moment left it. There is at least one.
func (a *account) applied(row Row, moment time.Time) Row {
	if len(a.cells) == 0 {
		return nil
	}
	next := Row{}
	if !a.removed.After(moment) {
		maps.Copy(next, row)
	}
	for column, seen := range a.cells {
		if v := seen.Cells[column]; seen.at.After(moment) && v.IsNull() {
			delete(next, column)
		} else if seen.at.After(moment) {
			next[column] = v
		}
	}
	return next
}

func void(c Change) bool { return c.Inserted() == c.Deleted() && maps.Equal(c.Before, c.After) }

const unsettled = "The records kept changing, so no two readings agreed."

func seenRow(s *SeenChange) rowID { return rowID{s.Table, s.Key.Key(nil)} }

func follows(e, other *Entry) bool {
	return e != nil && (e.Trace.Seen.IsZero() || !other.Trace.Seen.IsZero() && e.Trace.Seen.After(other.Trace.Seen))
}
