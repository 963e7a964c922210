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

	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/verdict"
)

const (
	// longestIndexing is how long a living owner is given to finish an index.
	longestIndexing = time.Hour
	// mostFiles bounds the index files whose readings a round keeps in memory.
	mostFiles = 4
)

// round is some rechecks made together. Those that share an index file share their readings of the
// database and of the ledger.
type round struct {
	*Verifier
	hash     hasher
	database string
	unread   error // why the database's identity is not known
	// since is when the first of the writes began.
	since  time.Time
	sequel *sequel
	// readings holds the last two for each index file and scope, the earlier first.
	readings map[[2]string][]*reading
	// accepted is the bookkeeping that each contract has by now, by its path and effects.
	accepted map[[2]string][]Allowance
}

// reading is the database at one moment, and the ledger just after.
type reading struct {
	drift    *drift
	sequel   *sequel
	residues map[string]*residue // by the digest of a contract's effects
}

func (v *Verifier) newRound(ctx context.Context) (*round, error) {
	if v.reader == nil {
		return nil, ErrNoDatabase
	}
	secret, err := v.ledger.Secret(ctx)
	if err != nil {
		return nil, err
	}
	v.indexer.drain()
	r := &round{Verifier: v, hash: secret, readings: map[[2]string][]*reading{}, accepted: map[[2]string][]Allowance{}}
	identity, err := v.reader.Identity(ctx)
	r.database = r.hash.keyed(identity)
	r.unread = err
	return r, nil
}

func (r *round) loadIndex(path string, scope Scope) (*index, error) {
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
	if r.readings[[2]string{s.State.Sum, digest.Of(scope)}] != nil {
		return s.State, nil
	}
	return s.State, s.State.matches(path + rowsFile)
}

// nextReading gives the reading that comes after one, or with nil the earliest that is kept. When the
// database cannot be read it gives a verdict instead.
func (r *round) nextReading(
	ctx context.Context,
	after *reading,
	e *Entry,
	scope Scope,
	ix *index,
) (*reading, *Result, error) {
	file := [2]string{ix.Sum, digest.Of(scope)}
	kept := r.readings[file]
	if next := slices.Index(kept, after) + 1; next < len(kept) {
		return kept[next], nil, nil
	}
	d, err := measureDrift(ctx, r.hash, r.reader, scope, ix, r.indexPath(e.ID)+rowsFile)
	if err != nil {
		return nil, verdict.ReadFailure(err), ctx.Err()
	}
	if r.since.IsZero() {
		r.since = e.Started
	}
	if r.sequel, err = r.readSequel(ctx, r.since, r.sequel); err != nil {
		return nil, nil, err
	}
	if len(r.readings) > mostFiles {
		clear(r.readings)
	}
	next := &reading{d, r.sequel, map[string]*residue{}}
	r.readings[file] = append(kept[max(len(kept)-1, 0):], next)
	return next, nil, nil
}

// widen adds to a saved contract the bookkeeping that a person has accepted since.
func (r *round) widen(ctx context.Context, e *Entry, c *Contract) {
	file := [2]string{e.ContractPath, e.Effects}
	if _, read := r.accepted[file]; !read {
		if current := e.CurrentContract(ctx, r.ledger); current != nil {
			r.accepted[file] = current.Frame.Allowances()
		} else {
			r.accepted[file] = nil
		}
	}
	c.Frame.Guard().AllowTables = slices.Concat(c.Frame.Guard().AllowTables, r.accepted[file])
}

// judge gives a recheck's verdict, or nil when it has to wait. A finding must show in two readings.
func (r *round) judge(ctx context.Context, e *Entry, state *recheckState) (*Result, error) {
	path := r.indexPath(e.ID)
	c := state.Contract
	scope := state.Contract.Scope()
	ix, err := r.loadIndex(path, scope)
	if errors.Is(err, fs.ErrNotExist) {
		if alive, err := r.ledger.Alive(ctx, e.Owner); err != nil || alive && time.Since(e.Ended) < longestIndexing {
			return nil, err
		}
		err = errors.New("its index is not on this machine, or was never finished")
	}
	if err != nil {
		return badState(err.Error()), nil
	}
	r.widen(ctx, e, c)
	var now *reading
	for reads, gist := 1, ""; ; reads++ {
		var failure *Result
		now, failure, err = r.nextReading(ctx, now, e, scope, ix)
		if now == nil {
			return failure, err
		}
		diff, excusedBy, err := now.since(e, ix, path, scope)
		if err != nil {
			return badState(err.Error()), nil
		}
		j := judgeLate(c, state.Watch, now.drift.catalog, diff, now.drift.known)
		j.evidence.Frame.ExcusedBy = excusedBy
		j.evidence.Reads = reads
		result := &Result{
			Verdict: Uncertain,
			Reasons: j.chief(),
			Rows:    j.rows(),
			Receipt: Receipt{Evidence: j.evidence},
		}
		switch {
		case len(j.reasons) == 0:
			result.Verdict = Confirmed
		case follows(now.sequel.running, e):
			return nil, nil
		case j.gist() != gist && reads <= c.MostReadings():
			gist = j.gist()
			continue
		case j.gist() != gist:
			result.Reasons = append(result.Reasons, Reason{Cause: Unsettled, Text: unsettled})
		case follows(now.sequel.suspect, e):
			result.Reasons = append(
				result.Reasons,
				Reason{
					Cause: SharedBlame,
					Text: fmt.Sprintf(
						"That may be the doing of attempt %s, which went wrong afterwards.",
						now.sequel.suspect.ID,
					),
				},
			)
		default:
			result.Verdict = Refuted
			result.Excuse = j.narrowestExcuse(true)
		}
		return result, nil
	}
}

// since gives what changed after a write's verdict, less what our later attempts account for, and names those.
func (now *reading) since(e *Entry, ix *index, path string, scope Scope) (diff *Diff, excusedBy []string, err error) {
	if reshaped := ix.reshaped(now.drift.now); len(reshaped) > 0 {
		return &Diff{Schema: reshaped}, nil, nil
	}
	if now.residues[e.Effects] == nil {
		now.residues[e.Effects] = &residue{drift: now.drift, accounts: now.sequel.accountsFor(e.Effects)}
	}
	left := now.residues[e.Effects]
	if err := left.moveTo(ix, path+logFile, e.Trace.Seen); err != nil {
		return nil, nil, err
	}
	return left.diff(ix, scope), left.excusers(), nil
}
