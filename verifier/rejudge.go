package verifier

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"
)

func (r *round) loadIndex(path string) (*index, error) {
	data, err := os.ReadFile(path + indexFile)
	if err != nil {
		return nil, err
	}
	var s sealed[*index]
	if json.Unmarshal(data, &s) != nil || !s.intact(r.hash) {
		return nil, errAltered
	}
	if s.State.Failure != "" {
		return nil, errors.New("its index could not be made: " + s.State.Failure)
	}
	if r.drifts[s.State.Sum] != nil {
		return s.State, nil
	}
	return s.State, s.State.matches(path + rowsFile)
}

// judge gives a recheck's verdict, or nil when it has to wait. A finding must show in two readings.
func (r *round) judge(ctx context.Context, e *Entry, state *recheckState) (*Result, error) {
	path, c := r.indexPath(e.ID), state.Contract
	ix, err := r.loadIndex(path)
	if errors.Is(err, fs.ErrNotExist) {
		if alive, err := r.ledger.Alive(ctx, e.Owner); err != nil || alive && time.Since(e.Ended) < longestIndexing {
			return nil, err
		}
		err = errors.New("its index is not on this machine, or was never finished")
	}
	if err != nil {
		return badState(err.Error()), nil
	}
	scope, gist := c.Scope(), ""
	// Bookkeeping that a person has accepted since counts here too.
	if current := amended(ctx, r.ledger, e); current != nil {
		c.Frame.guard().AllowTables = slices.Concat(c.Frame.guard().AllowTables, current.Frame.allowances())
	}
	for reads := 1; ; reads++ {
		d := r.drifts[ix.Sum]
		if d == nil || reads > 1 {
			if d, err = measureDrift(ctx, r.hash, r.reader, scope, ix, path+rowsFile); err != nil {
				return unreadable(err), ctx.Err()
			}
			r.drifts[ix.Sum] = d
		}
		after, err := r.attemptsAfter(ctx, e)
		if err != nil {
			return nil, err
		}
		diff, known := d.since(r.hash, ix)
		var excusedBy []string
		diff.Changes, excusedBy = discount(diff.Changes, after.judged, d.catalog, known)
		j := judgeLate(c, state.Watch, d.catalog, diff, known)
		j.evidence.Frame.ExcusedBy, j.evidence.Reads = excusedBy, reads
		result := &Result{Verdict: Uncertain, Reasons: j.chief(), Rows: j.rows(), Receipt: Receipt{Evidence: j.evidence}}
		switch {
		case len(j.reasons) == 0:
			result.Verdict = Confirmed
		case after.running:
			return nil, nil
		case j.gist() != gist && reads <= c.settleAttempts():
			gist = j.gist()
			continue
		case j.gist() != gist:
			result.Reasons = append(result.Reasons, Reason{Cause: Unsettled, Text: unsettled})
		case after.suspect != "":
			result.Reasons = append(result.Reasons, Reason{Cause: SharedBlame, Text: fmt.Sprintf("That may be the doing of attempt %s, which went wrong afterwards.", after.suspect)})
		default:
			result.Verdict, result.Excuse = Refuted, j.narrowestExcuse(true)
		}
		return result, nil
	}
}

// longestIndexing is how long a living owner is given to finish an index.
const longestIndexing = time.Hour
