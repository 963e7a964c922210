package learn

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/bookkeeping"
	"github.com/reprise/reprise/verifier/source"
)

// frameBuilder learns what else may change around one save. It allows what was shown and little more: each
// entry is for a log, or names its rows, or bounds their number.
type frameBuilder struct {
	*habits
	save       *effectBuilder
	saves      []*effectBuilder
	allowances []contract.Allowance
	// lost counts, for each table, the rows that the save removed and that nothing ties to the task.
	lost map[string]int
}

// buildFrame gives the frame of one of a demonstration's saves, and the questions whose answers would widen it.
func buildFrame(save *effectBuilder, saves []*effectBuilder) (contract.Frame, []contract.Question) {
	capture := save.capture
	b := &frameBuilder{habits: capture.habits, save: save, saves: saves, lost: map[string]int{}}
	b.allowChanges(leftOver(capture, saves))
	for _, diff := range capture.Actions {
		for _, move := range diff.Sequences {
			if move.Table == "" {
				b.allow(contract.Allowance{Table: move.Name, Mode: contract.Counter})
			}
		}
	}
	for _, table := range b.renumbered {
		b.allow(contract.Allowance{Table: table, Mode: contract.Renumbered})
	}
	for _, table := range capture.Skipped {
		b.allow(contract.Allowance{Table: table, Mode: contract.Skip, Reason: contract.LeftOutAtRecording})
	}
	slices.SortStableFunc(b.allowances, contract.Allowance.Compare)
	guard := &contract.Guard{AllowTables: b.allowances}
	if capture.Dialect == source.PostgreSQL {
		guard.Dialect = capture.Dialect
	}
	written := save.effectChanges()
	frame := contract.Frame{
		Database:    guard,
		Attribution: b.authors.attribution(written),
		Versions:    findVersions(capture.Dialect, written),
	}
	return frame, askAboutRemovals(b.lost)
}

// leftOver lists all that a demonstration changed, apart from the effects of its saves. An update in a table
// with no key is one change.
func leftOver(capture *Capture, saves []*effectBuilder) []source.Change {
	var seen []*sighting
	for _, c := range capture.Idle {
		seen = append(seen, &sighting{Change: c, action: idle})
	}
	for action, diff := range capture.Actions {
		save := slices.IndexFunc(saves, func(s *effectBuilder) bool { return s.action == action })
		for i, c := range diff.Changes {
			if save < 0 || !saves[save].accountsFor(i) {
				seen = append(seen, &sighting{Change: c, action: action})
			}
		}
	}
	for _, r := range rewritesAmong(capture.schema(), seen) {
		seen[r.Gone] = nil
		seen[r.Came].Change = r.Change
	}
	var changes []source.Change
	for _, c := range seen {
		if c != nil {
			changes = append(changes, c.Change)
		}
	}
	return changes
}

// findVersions finds the column that counts a written record's revisions, or gives nil.
func findVersions(dialect source.Dialect, written []source.Change) *contract.Versions {
	for _, c := range written {
		if dialect == source.FHIR && c.Updated() && len(c.Revisions) <= 1 {
			return &contract.Versions{Table: c.Table, Counter: "meta.versionId"}
		}
		for _, column := range lexicon.VersionColumn.Entries() {
			switch step := bookkeeping.Rise(c, column); {
			case step == 1:
				return &contract.Versions{Table: c.Table, Counter: column}
			case step > 1:
				return &contract.Versions{Table: c.Table, Counter: column, PerSave: step}
			}
		}
	}
	return nil
}

// passingRoom is how many rows that come and go are allowed for each that was seen. The next may push an old one
// out, and a colleague may sign in meanwhile.
const passingRoom = 4

func (b *frameBuilder) allowChanges(changes []source.Change) {
	for n, c := range changes {
		entry, transient := b.transientEntry(c)
		seenBefore := slices.ContainsFunc(changes[:n], func(o source.Change) bool { return b.sameRow(o, c) })
		switch {
		case transient && seenBefore:
		case transient:
			entry.Mode = contract.Transient
			entry.AtMost = passingRoom
			b.allow(entry)
		case b.logs[c.Table]:
			b.allow(contract.Allowance{Table: c.Table, Mode: contract.AppendOnly})
		case c.Updated() && !b.isBookkeeping(c) && slices.ContainsFunc(b.save.changes, isSame(c)):
			// Nothing picks its row, so it is no effect. An entry for it would let any value by.
		case c.Updated():
			b.allowUpdate(c)
		case b.isLost(c):
			if removes(b.save, c) {
				b.lost[c.Table]++
			}
		default:
			b.allowRow(c)
		}
	}
}

// isLost reports whether a save removed a row that is more than a program's own, and that no effect picks. An
// entry for it would let the wrong row go just as well.
func (b *frameBuilder) isLost(c source.Change) bool {
	bySave := slices.ContainsFunc(b.saves, func(s *effectBuilder) bool { return removes(s, c) })
	isSetting := b.save.writes(c.Table) && b.rowsLike(c).Where != nil
	return bySave && !isSetting && !b.isMachinery(c.Table, c.Before)
}

func removes(save *effectBuilder, c source.Change) bool {
	return c.Deleted() && slices.ContainsFunc(save.changes, isSame(c))
}

func isSame(c source.Change) func(source.Change) bool {
	return func(o source.Change) bool {
		return o.Table == c.Table && maps.Equal(o.Before, c.Before) && maps.Equal(o.After, c.After)
	}
}

// allowRow allows one row more of a kind to be added or removed.
func (b *frameBuilder) allowRow(c source.Change) {
	entry := b.rowsLike(c)
	entry.Mode = contract.AppendOnly
	if c.Deleted() {
		entry = contract.Allowance{Table: c.Table, Mode: contract.Removed}
		if b.save.writes(c.Table) {
			entry.Where = b.rowsLike(c).Where
		}
	}
	entry.AtMost = 1
	b.allow(entry)
}

// allowUpdate allows each column of a row to change in the way that it did.
func (b *frameBuilder) allowUpdate(c source.Change) {
	for _, column := range c.After.Columns() {
		entry := b.thatRow(c)
		entry.Columns = []string{column}
		kind := b.cellKind(c, column)
		switch changed := c.Before[column] != c.After[column]; {
		case !changed && b.isToday(c, column), changed && b.isStamp(c, column):
			entry = contract.Allowance{Table: c.Table, Mode: contract.Stamp, Columns: entry.Columns, AtMost: 1}
		case !changed || kind == movedStamp:
			continue
		case kind == signedCell:
			entry = contract.Allowance{Table: c.Table, Mode: contract.Columns, Columns: entry.Columns}
			entry.AnyRow = true
			entry.AtMost = 1
		case kind == countedCell:
			entry.Mode = contract.Counter
			entry.AnyRow = false
			entry.By = b.step(c, column)
		default:
			entry.Mode = contract.Columns
		}
		b.allow(entry)
	}
}

// isStamp reports whether a column was set to now, and a later run may find it empty or in another zone. One
// that only moves on needs no entry.
func (b *frameBuilder) isStamp(c source.Change, column string) bool {
	isEmpty := func(row source.Row) bool { return row[column].Text == "" }
	history := b.capture.history(c.Table)
	mayBeEmpty := len(history) == 0 || slices.ContainsFunc(history, isEmpty)
	kind := b.cellKind(c, column)
	return kind == setStamp || kind == movedStamp && mayBeEmpty || b.isToday(c, column)
}

// isToday reports whether a column of a row with no key holds the day's date. The application writes all of
// such a row each time, so tomorrow it holds another.
func (b *frameBuilder) isToday(c source.Change, column string) bool {
	_, isMoment := source.Moment(c.After[column])
	return len(b.schema.table(c.Table).Key) == 0 && !isMoment && bookkeeping.IsNow(c.After[column], b.period)
}

// step is the most that a counter may rise in a run, or 0 where that varies: with the items of a list, or with
// how many screens are shown.
func (b *frameBuilder) step(c source.Change, column string) int {
	study := b.save.study
	inSave := slices.ContainsFunc(study.capture.Actions[study.action].Changes, func(o source.Change) bool {
		return o.Table == c.Table && maps.Equal(o.After, c.After)
	})
	rises := filter(b.byTable[c.Table], func(o source.Change) bool { return o.Updated() && b.sameRow(o, c) })
	if !inSave || len(rises) > 1 || len(study.demo.Lists) > 0 {
		return 0
	}
	return bookkeeping.Rise(c, column)
}

// thatRow gives an entry that picks the row of an update in a later run too: through the effect's record that
// is that row or refers to it, by its name, by its key, or else as one row of any.
func (b *frameBuilder) thatRow(c source.Change) contract.Allowance {
	entry := contract.Allowance{Table: c.Table, Where: b.throughEffect(c)}
	key := b.schema.table(c.Table).Key
	passing := func(column string) bool { return isPacked(c.After[column]) }
	came := func(o source.Change) bool { return o.Inserted() && b.sameRow(o, c) }
	named := b.rowsLike(c).Where
	switch {
	case entry.Where != nil:
	case len(named) == 1 && b.schema.isUnique(c.Table, named.Columns()[0]):
		entry.Where = named
	case len(key) == 0 || slices.ContainsFunc(key, passing) || slices.ContainsFunc(b.byTable[c.Table], came):
		entry.AnyRow = true
		entry.AtMost = 1
	default:
		entry.Where = contract.Match{}
		for _, column := range key {
			entry.Where[column] = contract.Constant(c.After[column])
		}
	}
	return entry
}

func (b *frameBuilder) throughEffect(c source.Change) contract.Match {
	key := b.schema.table(c.Table).Key
	for i, own := range b.save.capture.Actions[b.save.action].Changes {
		e := b.save.effect(i)
		if e == nil || len(key) != 1 {
			continue
		}
		if b.sameRow(own, c) {
			return contract.Match{key[0]: {Effect: e.RefName() + "." + key[0]}}
		}
		for _, fk := range b.schema.table(own.Table).ForeignKeys {
			if v := own.Row()[fk.Columns[0]]; fk.Table == c.Table && !v.IsNull() && v == c.After[fk.References[0]] {
				return contract.Match{fk.References[0]: {Effect: e.RefName() + "." + fk.Columns[0]}}
			}
		}
	}
	return nil
}

// allow adds an entry. One for further rows of the same kind raises the bound of the first, and one for
// further columns of the same rows joins it.
func (b *frameBuilder) allow(a contract.Allowance) {
	for i := range b.allowances {
		known := &b.allowances[i]
		alike := a
		alike.Columns = known.Columns
		switch {
		case len(a.Columns) == 0 && known.SameRows(a):
			known.AtMost = min(known.AtMost+a.AtMost, contract.MostRows)
			return
		case len(a.Columns) > 0 && known.SameAs(alike):
			known.Columns = slices.Compact(slices.Sorted(slices.Values(slices.Concat(known.Columns, a.Columns))))
			return
		}
	}
	b.allowances = append(b.allowances, a)
}
