package recheck

import (
	"cmp"
	"encoding/hex"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/source"
)

// unexplained is what has changed since one write's verdict, and that no later write of ours explains. It
// moves on from write to write and looks again only at the rows that those between touched, so that a
// round of rechecks takes time in step with their number. Its rows are hashes.
type unexplained struct {
	diff *indexDiff
	ours *ourWrites
	// log and moment say which verdict it stands at.
	log    logPosition
	moment time.Time
	// moves counts, for each row, the records that have come (above zero) and gone since.
	moves map[rowID]map[string]int
	left  map[rowID][]source.Change
}

// moveTo goes to the verdict that an index describes, whose log is at a path.
func (u *unexplained) moveTo(ix *index, path string, moment time.Time) error {
	maps.Copy(u.diff.now.Names, ix.Names)
	touched := map[rowID]bool{}
	passed, err := movesInLog(path, u.log, ix.Log)
	followsOn := u.moves != nil && err == nil
	liesAhead := !moment.Before(u.moment) && len(ix.Moves) == 0
	if followsOn && liesAhead {
		u.touchSeenUntil(moment, touched)
	} else {
		if passed, err = movesInLog(path, logPosition{}, ix.Log); err != nil {
			return err
		}
		u.moves = map[rowID]map[string]int{}
		u.left = map[rowID][]source.Change{}
		u.count(u.diff.moves, 1, touched)
	}
	u.log = ix.Log
	u.moment = moment
	for text, n := range ix.Moves {
		record, _ := hex.DecodeString(text) // It is sealed, so it is our own hex.
		passed[string(record)] += n
		u.log.Chain = "leads to no other index"
	}
	u.count(passed, -1, touched)
	for id := range touched {
		u.review(id)
	}
	return nil
}

// touchSeenUntil marks the rows seen by the attempts that, at a new moment, are no longer later ones.
func (u *unexplained) touchSeenUntil(moment time.Time, touched map[rowID]bool) {
	for _, e := range u.ours.after(u.moment) {
		if e.Trace.Seen.After(moment) {
			return
		}
		for _, seen := range e.Trace.Changes {
			touched[rowOf(seen)] = true
		}
	}
}

// count adds some moves, or with a sign of -1 takes them away, and marks their rows.
func (u *unexplained) count(moves map[string]int, sign int, touched map[rowID]bool) {
	for record, n := range moves {
		table, row := decode([]byte(record), u.diff.now.Names)
		id := rowID{table, row.Only(u.diff.catalog.Table(table).Key).Key(nil)}
		touched[id] = true
		if u.moves[id] == nil {
			u.moves[id] = map[string]int{}
		}
		addCount(u.moves[id], record, sign*n)
	}
}

// review works out afresh what is left of one row's changes.
func (u *unexplained) review(id rowID) {
	var gone, come []source.Row
	for record, n := range u.moves[id] {
		_, row := decode([]byte(record), u.diff.now.Names)
		gone = append(gone, slices.Repeat([]source.Row{row}, max(-n, 0))...)
		come = append(come, slices.Repeat([]source.Row{row}, max(n, 0))...)
	}
	table := u.diff.catalog.Table(id.table)
	u.left[id] = u.ours.rows[id].discount(source.Pair(table, gone, come), len(table.Key) > 0, u.moment)
	if len(u.left[id]) == 0 {
		delete(u.left, id)
	}
}

// changes gives what is unexplained, with the values that are at hand. An earlier value stays a hash,
// unless some changed row holds it now.
func (u *unexplained) changes(ix *index, scope source.Scope) *source.Diff {
	diff := &source.Diff{}
	for _, move := range u.diff.now.Sequences.Since(ix.Sequences, scope) {
		if !u.explains(move, scope) {
			diff.Sequences = append(diff.Sequences, move)
		}
	}
	byName := func(a, b rowID) int { return cmp.Or(cmp.Compare(a.table, b.table), cmp.Compare(a.key, b.key)) }
	known := u.diff.known
	for _, id := range slices.SortedFunc(maps.Keys(u.left), byName) {
		for _, c := range u.left[id] {
			c.Before = known.row(c.Before)
			c.After = known.row(c.After)
			diff.Changes = append(diff.Changes, c)
		}
	}
	return diff
}

// explains reports whether a later attempt saw a sequence move, and nothing of the kind has happened since.
func (u *unexplained) explains(move source.SequenceMove, scope source.Scope) bool {
	last := u.ours.sequences[move.Name]
	if last == nil || !last.Trace.Seen.After(u.moment) {
		return false
	}
	seen := source.Sequences{move.Name: {Table: move.Table, Next: last.Trace.Sequences[move.Name]}}
	since := u.diff.now.Sequences.Since(seen, scope)
	return len(since) == 0 || move.Back && !since[0].Back
}

// mostNamedAttempts bounds a receipt, which the rest of a long list would otherwise fill.
const mostNamedAttempts = 20

// explainedBy names the first of the later attempts that explain something.
func (u *unexplained) explainedBy() []string {
	moved := func(seen ledger.SeenChange) bool { return len(u.moves[rowOf(seen)]) > 0 }
	var ids []string
	for _, e := range u.ours.after(u.moment) {
		if len(ids) == mostNamedAttempts {
			break
		}
		if slices.ContainsFunc(e.Trace.Changes, moved) {
			ids = append(ids, e.ID)
		}
	}
	return ids
}
