package learn

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/internal/bookkeeping"
	"github.com/reprise/reprise/verifier/source"
)

// fewestBusyTables is in how many tables strangers must have been seen to write, for any change beside a save
// that has no tie to it to count as theirs. With fewer, only the kinds of change that they were seen to make do.
const fewestBusyTables = 3

// idle stands for an action's number, for what changed while the person did nothing.
const idle = -1

// sighting is a change, with when it was seen.
type sighting struct {
	source.Change
	action int
	// params are the parameters that it holds.
	params []string
	// ours is set when it is part of the task: it holds the parameters, or is tied to what does.
	ours bool
}

// changeKind is a table and what was done to a row of it.
type changeKind struct {
	table             string
	inserted, deleted bool
}

func (s *sighting) kind() changeKind { return changeKind{s.Table, s.Inserted(), s.Deleted()} }

// sifter tells the demonstration's changes from those that colleagues made meanwhile.
type sifter struct {
	conduct
	demo Demonstration
	seen []*sighting
	// holders are the fewest changes that hold the parameters between them, the best first.
	holders []*sighting
	authors *authorship
}

// withoutColleagues leaves out of a capture what other people wrote, so that none of it is learned as an effect
// or as bookkeeping. The change that holds the most parameters is ours, and says who we are. The result knows
// the application's habits.
func withoutColleagues(capture *Capture, d Demonstration) *Capture {
	sifted, renumbered := withoutRenumbering(capture)
	s := &sifter{conduct: newConduct(sifted), demo: d}
	s.traceParams()
	s.pickHolders()
	s.authors = newAuthorship(s.conduct, d, s.holders, s.seen)
	s.seen = slices.DeleteFunc(s.seen, func(c *sighting) bool {
		return !slices.Contains(s.holders, c) && s.authors.byColleague(c)
	})
	for _, c := range lastingChanges(s.conduct, d, s.seen) {
		if !s.saves(c.action) {
			s.demo.Saves = append(slices.Clip(s.demo.Saves), c.action)
		}
	}
	s.spreadOurs()
	kept, strays := s.partStrays()

	sifted.Idle = nil
	for action := range sifted.Actions {
		sifted.Actions[action].Changes = nil
	}
	for _, c := range kept {
		if c.action == idle {
			sifted.Idle = append(sifted.Idle, c.Change)
		} else {
			sifted.Actions[c.action].Changes = append(sifted.Actions[c.action].Changes, c.Change)
		}
	}
	for action, diff := range capture.Actions {
		if len(diff.Changes) > 0 && len(sifted.Actions[action].Changes) == 0 {
			sifted.Actions[action].Sequences = nil // They moved for the rows of others.
		}
	}
	sifted.habits = newHabits(newConduct(sifted), s, kept)
	sifted.habits.strays = strays
	sifted.habits.marked = s.demo.Saves
	sifted.habits.renumbered = filter(renumbered, func(table string) bool { // Among strangers' rows, it is chance.
		return !slices.ContainsFunc(strays, func(c *sighting) bool { return c.Table == table })
	})
	return sifted
}

// withoutRenumbering copies a capture without the rows that only got another key, and names their tables.
func withoutRenumbering(capture *Capture) (*Capture, []string) {
	k := newConduct(capture)
	netted := *capture
	netted.Actions = slices.Clone(capture.Actions)
	var tables []string
	for _, table := range slices.Sorted(maps.Keys(k.byTable)) {
		if k.isReferredTo(table) {
			continue
		}
		for i := range netted.Actions {
			changes, found := bookkeeping.WithoutRenumbering(k.schema.table(table), netted.Actions[i].Changes)
			netted.Actions[i].Changes = changes
			if found && !slices.Contains(tables, table) {
				tables = append(tables, table)
			}
		}
	}
	return &netted, tables
}

func (s *sifter) signsIn(c *sighting) bool { return slices.Contains(s.demo.SignIns, c.action) }

func (s *sifter) traceParams() {
	for _, c := range s.capture.Idle {
		s.seen = append(s.seen, &sighting{Change: c, action: idle})
	}
	for action, diff := range s.capture.Actions {
		finder := newFinder(newWorld(s.capture, action))
		for _, c := range diff.Changes {
			seen := &sighting{Change: c, action: action}
			if !s.signsIn(seen) {
				seen.params = paramsHeld(finder, s.demo, c)
			}
			s.seen = append(s.seen, seen)
		}
	}
}

// onlyCopies reports whether a change is to a table that copies what was entered, and is not where it is saved.
func (s *sifter) onlyCopies(c *sighting) bool {
	looksToo := func(o *sighting) bool {
		return o.Table == c.Table && (s.signsIn(o) || slices.Contains(s.demo.Selects, o.action))
	}
	return s.mayBeLog(c.Table) &&
		(s.namesTable(c.Change) || s.notesEdit(c.Change) || slices.ContainsFunc(s.seen, looksToo))
}

// addsTo reports whether a change was made with some others, and holds a parameter that none of them does.
func addsTo(records []*sighting, c *sighting) bool {
	onlyHere := func(name string) bool {
		return !slices.ContainsFunc(records, func(o *sighting) bool { return slices.Contains(o.params, name) })
	}
	together := func(o *sighting) bool { return o.action == c.action }
	return slices.ContainsFunc(records, together) && slices.ContainsFunc(c.params, onlyHere)
}

// pickHolders picks the fewest changes that hold the parameters between them. After the first, a change must
// be tied to one that is picked, or be the only one to hold some value.
func (s *sifter) pickHolders() {
	holding := filter(s.seen, func(c *sighting) bool { return len(c.params) > 0 })
	if records := filter(holding, func(c *sighting) bool { return !s.onlyCopies(c) }); len(records) > 0 {
		holding = filter(holding, func(c *sighting) bool { return slices.Contains(records, c) || addsTo(records, c) })
	}
	counts := map[string]int{}
	for _, c := range holding {
		for _, name := range c.params {
			counts[name]++
		}
	}
	heldOnce := func(name string) bool { return counts[name] == 1 }
	covered := map[string]bool{}
	for {
		var best *sighting
		most := 0
		for _, c := range holding {
			fresh := filter(c.params, func(name string) bool { return !covered[name] })
			tied := func(ours *sighting) bool { return s.isTied(c, ours) }
			if len(fresh) > most && !s.isSignedByAnother(c) &&
				(len(s.holders) == 0 || slices.ContainsFunc(s.holders, tied) || slices.ContainsFunc(fresh, heldOnce)) {
				best = c
				most = len(fresh)
			}
		}
		if best == nil {
			return
		}
		best.ours = true
		s.holders = append(s.holders, best)
		for _, name := range best.params {
			covered[name] = true
		}
	}
}

// isSignedByAnother reports whether a change names another author than the first of the holders does.
func (s *sifter) isSignedByAnother(c *sighting) bool {
	if len(s.holders) == 0 {
		return false
	}
	ours := s.schema.author(s.holders[0].Table).Named(s.holders[0].Change)
	theirs := s.schema.author(c.Table).Wrote(c.Change)
	return ours.Text != "" && theirs.Text != "" && theirs.Text != systemAccount && theirs.Kind == ours.Kind &&
		theirs != ours
}

// isTied reports whether a change is to the same row as one of ours, to its child or to a row that it refers to.
// Other people work on old records too, so there it must come in the same action, and a child must hold more
// than one parameter.
func (s *sifter) isTied(c, ours *sighting) bool {
	together := c.action == ours.action
	switch {
	case s.sameRow(c.Change, ours.Change):
		return together || ours.Inserted() || c.Inserted() || slices.Contains(s.holders, ours)
	case s.schema.refers(c.Change, ours.Change):
		return ours.Inserted() || together && len(c.params) > 1 && slices.Contains(s.holders, ours)
	}
	return s.schema.refers(ours.Change, c.Change) && (together || c.Inserted())
}

// spreadOurs marks all that is tied to the holders, however indirectly.
func (s *sifter) spreadOurs() {
	for waiting := slices.Clone(s.holders); len(waiting) > 0; waiting = waiting[1:] {
		for _, c := range s.seen {
			if !c.ours && s.isTied(c, waiting[0]) {
				c.ours = true
				waiting = append(waiting, c)
			}
		}
	}
}

// saves reports whether an action may be a save. With no parameter to be found anywhere, any may.
func (s *sifter) saves(action int) bool {
	if action == idle || slices.Contains(s.demo.SignIns, action) {
		return false
	}
	holds := func(c *sighting) bool { return c.action == action }
	return len(s.holders) == 0 || slices.Contains(s.demo.Saves, action) || slices.ContainsFunc(s.holders, holds)
}

// partStrays parts the changes into the demonstration's and those of strangers, whom nothing names.
func (s *sifter) partStrays() (kept, strays []*sighting) {
	strange := map[changeKind]bool{}
	tables := map[string]bool{}
	isStray := map[*sighting]bool{}
	rewritten := s.rewrittenRows()
	for _, c := range s.seen {
		if !s.saves(c.action) && !rewritten[c] && !s.isOwn(c) {
			isStray[c] = true
			strange[c.kind()] = true
			tables[c.Table] = true
		}
	}
	for _, c := range s.seen {
		suspect := s.saves(c.action) && (strange[c.kind()] || len(tables) >= fewestBusyTables)
		if isStray[c] || suspect && !rewritten[c] && !s.isOwn(c) {
			strays = append(strays, c)
		} else {
			kept = append(kept, c)
		}
	}
	return kept, strays
}

// rewrittenRows finds both halves of each update of stamps and counters in a table with no key.
func (s *sifter) rewrittenRows() map[*sighting]bool {
	halves := map[*sighting]bool{}
	for _, r := range rewritesAmong(s.schema, s.seen) {
		if s.changesOnly(r.Change, movedStamp, setStamp, countedCell, packedCell) {
			halves[s.seen[r.Gone]] = true
			halves[s.seen[r.Came]] = true
		}
	}
	return halves
}

// rewritesAmong finds the updates in tables with no key, within each action.
func rewritesAmong(tables schema, seen []*sighting) []bookkeeping.Rewrite {
	changes := make([]source.Change, len(seen))
	places := map[int][]int{}
	for i, c := range seen {
		changes[i] = c.Change
		places[c.action] = append(places[c.action], i)
	}
	var all []bookkeeping.Rewrite
	for _, action := range slices.Sorted(maps.Keys(places)) {
		all = append(all, bookkeeping.Rewrites(&source.Catalog{Tables: tables}, changes, places[action])...)
	}
	return all
}

// isOwn reports whether there is reason to take a change for the person's or the application's own.
func (s *sifter) isOwn(c *sighting) bool {
	switch {
	case c.ours || s.authors.byUs(c) || s.concernsOurs(c):
		return true
	case s.signsIn(c):
		return !s.happensAnyway(c)
	case c.Updated():
		return s.onlyTouches(c.Change) || s.isHeartbeat(c)
	}
	passing := s.isPassing(c.Change) && (!s.holdsRecords(c.Table) || s.rowsLike(c.Change).NamesRows())
	return passing || s.mayBeLog(c.Table) && s.logsOurs(c.Table)
}

// concernsOurs reports whether a change is a log's entry about the record that was picked, or marks that record.
func (s *sifter) concernsOurs(c *sighting) bool {
	picks := func(name string) bool { return hasParam(s.demo.Params, name, Param.selects) }
	isEntry := c.Inserted() && s.mayBeLog(c.Table) && !s.holdsRecords(c.Table)
	isMark := !c.Inserted() && !s.othersDoLikewise(c)
	return (isEntry || isMark) && slices.ContainsFunc(c.params, picks)
}

// othersDoLikewise reports whether the same columns changed in another row while nothing was saved.
func (s *sifter) othersDoLikewise(c *sighting) bool {
	return slices.ContainsFunc(s.seen, func(o *sighting) bool {
		alike := o.kind() == c.kind() && slices.Equal(o.Columns(), c.Columns())
		return alike && !s.saves(o.action) && !s.sameRow(o.Change, c.Change)
	})
}

// holdsRecords reports whether a table is one in which the task saves.
func (s *sifter) holdsRecords(table string) bool {
	return slices.ContainsFunc(s.holders, func(c *sighting) bool { return c.Table == table })
}

// happensAnyway reports whether a change that came with signing in is of a kind that was also seen while the
// person did nothing, and is nothing of the application's own.
func (s *sifter) happensAnyway(c *sighting) bool {
	if c.Updated() && s.changesOnly(c.Change, movedStamp, setStamp, signedCell, packedCell) ||
		!c.Updated() && s.isMachinery(c.Table, c.Row()) {
		return false
	}
	return slices.ContainsFunc(s.seen, func(o *sighting) bool { return o.action == idle && o.kind() == c.kind() })
}

// logsOurs reports whether a table noted that we signed in or picked a record.
func (s *sifter) logsOurs(table string) bool {
	return !s.holdsRecords(table) && slices.ContainsFunc(s.seen, func(c *sighting) bool {
		return c.Table == table && (s.signsIn(c) && !s.happensAnyway(c) || s.concernsOurs(c))
	})
}

// isHeartbeat reports whether an update is a program's care of a row of its own: one that came in this
// demonstration, or one in which only packed values change, or only a counter that was seen to rise before.
func (s *sifter) isHeartbeat(c *sighting) bool {
	if s.isReferredTo(c.Table) {
		return false
	}
	again := func(o *sighting) bool { return o != c && s.sameRow(o.Change, c.Change) }
	came := func(o *sighting) bool { return again(o) && o.Inserted() && s.isMachinery(o.Table, o.After) }
	switch {
	case slices.ContainsFunc(s.seen, came):
		return true
	case s.changesOnly(c.Change, movedStamp, packedCell):
		return true
	}
	return s.changesOnly(c.Change, movedStamp, packedCell, countedCell) && slices.ContainsFunc(s.seen, again)
}
