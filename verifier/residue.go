package verifier

import (
	"cmp"
	"encoding/hex"
	"maps"
	"slices"
	"time"
)

// rowID is a table, and a row's key as hashes.
type rowID [2]string

// residue is what has changed since one write's verdict, and that no later write of ours accounts for. It
// moves on from write to write and looks again only at the rows that those between touched, so that a
// round of rechecks takes time in step with their number. Its rows are hashes.
type residue struct {
	drift    *drift
	accounts *accounts
	// log and moment say which verdict it stands at.
	log    bookmark
	moment time.Time
	// moves counts, for each row, the records that have come (above zero) and gone since.
	moves map[rowID]map[string]int
	left  map[rowID][]Change
}

// moveTo has the residue stand at the verdict that an index describes, whose log is at a path.
func (r *residue) moveTo(ix *index, path string, moment time.Time) error {
	maps.Copy(r.drift.now.Names, ix.Names)
	touched := map[rowID]bool{}
	passed, err := movesBetween(path, r.log, ix.Log)
	if afresh := r.moves == nil || err != nil || moment.Before(r.moment) || len(ix.Moves) > 0; afresh {
		if passed, err = movesBetween(path, bookmark{}, ix.Log); err != nil {
			return err
		}
		r.moves = map[rowID]map[string]int{}
		r.left = map[rowID][]Change{}
		r.count(r.drift.moves, 1, touched)
	} else {
		later := r.accounts.after(r.moment)
		for _, e := range later[:len(later)-len(r.accounts.after(moment))] {
			for i := range e.Trace.Changes {
				touched[seenRow(&e.Trace.Changes[i])] = true
			}
		}
	}
	r.log = ix.Log
	r.moment = moment
	for text, n := range ix.Moves {
		record, _ := hex.DecodeString(text) // It is sealed, so it is our own hex.
		passed[string(record)] += n
		r.log.Chain = "leads to no other index"
	}
	r.count(passed, -1, touched)
	for id := range touched {
		r.review(id)
	}
	return nil
}

func (r *residue) count(moves map[string]int, sign int, touched map[rowID]bool) {
	for record, n := range moves {
		table, row := decode([]byte(record), r.drift.now.Names)
		id := rowID{table, row.Only(r.drift.catalog.Table(table).Key).Key(nil)}
		touched[id] = true
		if r.moves[id] == nil {
			r.moves[id] = map[string]int{}
		}
		r.moves[id][record] += sign * n
		if r.moves[id][record] == 0 {
			delete(r.moves[id], record)
		}
	}
}

func (r *residue) review(id rowID) {
	var gone, come []Row
	for record, n := range r.moves[id] {
		_, row := decode([]byte(record), r.drift.now.Names)
		gone = append(gone, slices.Repeat([]Row{row}, max(-n, 0))...)
		come = append(come, slices.Repeat([]Row{row}, max(n, 0))...)
	}
	table := r.drift.catalog.Table(id[0])
	r.left[id] = r.accounts.rows[id].discount(Pair(table, gone, come), len(table.Key) > 0, r.moment)
	if len(r.left[id]) == 0 {
		delete(r.left, id)
	}
}

// diff gives the residue with the values that are at hand. An earlier value stays a hash, unless some
// changed row holds it now.
func (r *residue) diff(ix *index, scope Scope) *Diff {
	diff := &Diff{
		Sequences: slices.DeleteFunc(r.drift.now.Sequences.Since(ix.Sequences, scope), func(m SequenceMove) bool {
			last := r.accounts.sequences[m.Name]
			if last == nil || !last.Trace.Seen.After(r.moment) {
				return false
			}
			seen := Sequences{m.Name: {Table: m.Table, Next: last.Trace.Sequences[m.Name]}}
			since := r.drift.now.Sequences.Since(seen, scope)
			return len(since) == 0 || m.Back && !since[0].Back
		}),
	}
	for _, id := range slices.SortedFunc(maps.Keys(r.left), func(a, b rowID) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) }) {
		for _, c := range r.left[id] {
			diff.Changes = append(
				diff.Changes,
				Change{Table: c.Table, Before: r.drift.known.row(c.Before), After: r.drift.known.row(c.After)},
			)
		}
	}
	return diff
}

// mostExcusers bounds a receipt, which the rest of a long list would otherwise fill.
const mostExcusers = 20

// excusers names the first of the later attempts that account for something.
func (r *residue) excusers() (ids []string) {
	for _, e := range r.accounts.after(r.moment) {
		if slices.ContainsFunc(e.Trace.Changes, func(s SeenChange) bool { return len(r.moves[seenRow(&s)]) > 0 }) {
			ids = append(ids, e.ID)
			if len(ids) == mostExcusers {
				break
			}
		}
	}
	return ids
}
