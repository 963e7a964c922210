package recheck

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/internal/judge"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/source"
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
	reader   source.Reader
	ledger   ledger.Ledger
	secret   digest.Secret
	database string
	// identityErr is why the database's identity is not known.
	identityErr error
	// since is when the first of the writes began.
	since time.Time
	// attempts is the latest reading of the ledger.
	attempts *attempts
	// readings holds the last two for each index file, the earlier first.
	readings map[readingKey][]*reading
	// accepted is the bookkeeping that each contract has by now.
	accepted map[contractKey][]contract.Allowance
}

// readingKey is the digests of an index's file and of its scope.
type readingKey struct{ file, scope string }

func keyOf(ix *index, scope source.Scope) readingKey { return readingKey{ix.Sum, digest.Of(scope)} }

// contractKey is a contract's path and the digest of its effects.
type contractKey struct{ path, effects string }

// isForAnotherMachine reports whether an entry's state can be believed, and says that its index is elsewhere.
func (b *round) isForAnotherMachine(e *ledger.Entry) bool {
	var saved digest.Sealed[savedState]
	if json.Unmarshal(e.Trace.Recheck, &saved) != nil || !saved.Intact(b.secret) {
		return false
	}
	return saved.State.Machine != machineID(b.secret, b.ledger)
}

// recheck performs one recheck, and starts it again if someone else changes its entry meanwhile.
func (b *round) recheck(ctx context.Context, saved []byte, id string) (*verdict.Rechecked, error) {
	for {
		entries, err := b.ledger.Entries(ctx, ledger.Filter{ID: id, Limit: 1})
		if err != nil {
			return nil, err
		}
		if id == "" || len(entries) == 0 {
			result := badState("it belongs to no attempt in " + b.ledger.Name())
			result.Receipt = verdict.Receipt{Verdict: verdict.Uncertain, Causes: []verdict.Cause{verdict.BadState}}
			return &verdict.Rechecked{Result: result}, nil
		}
		rechecked, err := b.recheckEntry(ctx, saved, entries[0])
		if !errors.Is(err, ledger.ErrConflict) {
			return rechecked, err
		}
	}
}

func (b *round) recheckEntry(ctx context.Context, saved []byte, e *ledger.Entry) (*verdict.Rechecked, error) {
	owed := !e.RecheckDue.IsZero()
	state, refusal := b.unseal(saved)
	switch {
	case refusal != nil && !owed: // Nothing is owed, so bad state takes nothing back.
		completeReceipt(refusal, e)
		return &verdict.Rechecked{Result: refusal}, nil
	case refusal != nil:
		return b.conclude(ctx, e, refusal)
	case !owed:
		return b.report(e), nil
	}
	result, err := b.judge(ctx, e, state)
	if err != nil {
		return nil, err
	}
	if result == nil || result.Verdict == verdict.Confirmed && time.Now().Before(e.RecheckDue) {
		return b.report(e), nil // It stays provisional.
	}
	return b.conclude(ctx, e, result)
}

// conclude ends an owed recheck. Anything but a confirmation holds the write.
func (b *round) conclude(ctx context.Context, e *ledger.Entry, result *verdict.Result) (*verdict.Rechecked, error) {
	completeReceipt(result, e)
	if result.Verdict != verdict.Confirmed {
		e.State = ledger.Held
	}
	e.Result = result.WithoutValues()
	e.Updated = time.Now()
	e.RecheckDue = time.Time{}
	e.Trace.Recheck = nil
	if err := b.ledger.UpdateEntry(ctx, e); err != nil {
		return nil, err
	}
	removeIndex(indexPath(b.ledger, e.ID))
	return b.report(e), nil
}

// completeReceipt gives a recheck's result the receipt of the first check, with its own evidence of the frame.
func completeReceipt(result *verdict.Result, e *ledger.Entry) {
	if e.Result != nil {
		evidence := result.Receipt.Evidence
		result.Receipt = e.Result.Receipt
		result.Receipt.Evidence.Frame = evidence.Frame
		result.Receipt.Evidence.Reads = evidence.Reads
	}
	result.Receipt.RecheckDueAt = time.Time{}
	result.Finish()
}

func (b *round) report(e *ledger.Entry) *verdict.Rechecked {
	rechecked := &verdict.Rechecked{Result: e.CurrentResult()}
	if e.State == ledger.Held {
		rechecked.Ledger = b.ledger.Name()
	}
	return rechecked
}

func badState(why string) *verdict.Result {
	return verdict.Doubt(verdict.BadState, "The recheck's saved state cannot be used: "+why+".")
}

// unseal gives the saved state, or the result that says why it cannot be used.
func (b *round) unseal(saved []byte) (*savedState, *verdict.Result) {
	var s digest.Sealed[savedState]
	decoder := json.NewDecoder(bytes.NewReader(saved))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&s)
	switch {
	case s.State.Format != stateFormat:
		return nil, badState("it is of another format version")
	case err != nil || !s.Intact(b.secret):
		return nil, badState("it has been altered")
	case b.identityErr != nil:
		return nil, verdict.ReadFailure(b.identityErr)
	case s.State.Database != b.database:
		return nil, badState("it is for another database")
	}
	s.State.Contract.Frame.Guard().Shared = s.State.Profile
	return &s.State, nil
}

// judge gives a recheck's verdict, or nil when it has to wait.
func (b *round) judge(ctx context.Context, e *ledger.Entry, state *savedState) (*verdict.Result, error) {
	w := owedWrite{entry: e, state: state, scope: state.Contract.Scope(), path: indexPath(b.ledger, e.ID)}
	var err error
	w.index, err = b.loadIndex(w.path, w.scope)
	if errors.Is(err, fs.ErrNotExist) {
		return b.withoutIndex(ctx, e)
	}
	if err != nil {
		return badState(err.Error()), nil
	}
	guard := state.Contract.Frame.Guard()
	guard.AllowTables = slices.Concat(guard.AllowTables, b.acceptedSince(ctx, e))
	return b.readUntilSure(ctx, w)
}

// withoutIndex waits for an owner that may still be writing the index.
func (b *round) withoutIndex(ctx context.Context, e *ledger.Entry) (*verdict.Result, error) {
	alive, err := b.ledger.Alive(ctx, e.Owner)
	if err != nil || alive && time.Since(e.Ended) < longestIndexing {
		return nil, err
	}
	return badState("its index is not on this machine, or was never finished"), nil
}

// readUntilSure reads until there is no finding, or two readings in a row show the same ones.
func (b *round) readUntilSure(ctx context.Context, w owedWrite) (*verdict.Result, error) {
	var now *reading
	previous := ""
	for reads := 1; ; reads++ {
		next, failure, err := b.readingAfter(ctx, now, w)
		if next == nil {
			return failure, err
		}
		now = next
		j, explainedBy, err := now.judge(w)
		if err != nil {
			return badState(err.Error()), nil
		}
		result := j.Result()
		result.Receipt.Evidence.Frame.ExcusedBy = explainedBy
		result.Receipt.Evidence.Reads = reads

		repeated := j.Fingerprint() == previous
		switch suspect := now.attempts.suspect; {
		case j.Clean():
			return result, nil
		case follows(now.attempts.running, w.entry): // The findings may be its effects.
			return nil, nil
		case repeated && follows(suspect, w.entry):
			text := fmt.Sprintf("That may be the doing of attempt %s, which went wrong afterwards.", suspect.ID)
			return inDoubt(result, verdict.Reason{Cause: verdict.SharedBlame, Text: text}), nil
		case repeated:
			return result, nil
		case reads > w.state.Contract.MostReadings():
			return inDoubt(result, verdict.NeverSettled()), nil
		}
		previous = j.Fingerprint()
	}
}

// inDoubt takes back a refutation, for a reason.
func inDoubt(result *verdict.Result, reason verdict.Reason) *verdict.Result {
	result.Verdict = verdict.Uncertain
	result.Reasons = append(result.Reasons, reason)
	result.Amendment = nil
	return result
}

func (b *round) loadIndex(path string, scope source.Scope) (*index, error) {
	ix, err := readIndex(b.secret, path)
	if err != nil {
		return nil, err
	}
	if b.readings[keyOf(ix, scope)] != nil { // Its file has been checked, and is not read again.
		return ix, nil
	}
	return ix, ix.matches(path + rowsFile)
}

// acceptedSince gives the allowances that a write's contract has by now, a person's additions among them.
func (b *round) acceptedSince(ctx context.Context, e *ledger.Entry) []contract.Allowance {
	key := contractKey{e.ContractPath, e.Effects}
	allowances, read := b.accepted[key]
	if read {
		return allowances
	}
	if current := e.CurrentContract(ctx, b.ledger); current != nil {
		allowances = current.Frame.Allowances()
	}
	b.accepted[key] = allowances
	return allowances
}

// readingAfter gives the reading that comes after one, or with nil the earliest that is kept. When the
// database cannot be read it gives a result instead.
func (b *round) readingAfter(ctx context.Context, last *reading, w owedWrite) (*reading, *verdict.Result, error) {
	key := keyOf(w.index, w.scope)
	kept := b.readings[key]
	if next := slices.Index(kept, last) + 1; next < len(kept) {
		return kept[next], nil, nil
	}
	diff, err := compareWithIndex(ctx, b.secret, b.reader, w)
	if err != nil {
		return nil, verdict.ReadFailure(err), ctx.Err()
	}
	if b.since.IsZero() {
		b.since = w.entry.Started
	}
	filter := ledger.Filter{Database: b.database, UpdatedSince: b.since}
	if b.attempts, err = readAttempts(ctx, b.ledger, filter, b.attempts); err != nil {
		return nil, nil, err
	}
	if len(b.readings) > mostFiles {
		clear(b.readings)
	}
	next := &reading{diff: diff, attempts: b.attempts, unexplained: map[string]*unexplained{}}
	b.readings[key] = append(kept[max(len(kept)-1, 0):], next)
	return next, nil, nil
}

// owedWrite is a write whose recheck is under way.
type owedWrite struct {
	entry *ledger.Entry
	state *savedState
	scope source.Scope
	path  string // of its index, with no extension
	index *index
}

// reading is the database at one moment, and the ledger just after.
type reading struct {
	diff        *indexDiff
	attempts    *attempts
	unexplained map[string]*unexplained // by the digest of a contract's effects
}

// judge applies a write's frame to what changed after its verdict, less what our later attempts explain.
// It names the first of those.
func (r *reading) judge(w owedWrite) (j *judge.Judgement, explainedBy []string, err error) {
	changes := &source.Diff{Schema: w.index.schemaChanges(r.diff.now)}
	if len(changes.Schema) == 0 {
		effects := w.entry.Effects
		if r.unexplained[effects] == nil {
			r.unexplained[effects] = &unexplained{diff: r.diff, ours: r.attempts.ourWrites(effects)}
		}
		left := r.unexplained[effects]
		if err := left.moveTo(w.index, w.path+logFile, w.entry.Trace.Seen); err != nil {
			return nil, nil, err
		}
		changes = left.changes(w.index, w.scope)
		explainedBy = left.explainedBy()
	}
	subjects := r.diff.known.subjects(w.state.Subjects)
	period := source.Period{From: w.entry.Started, To: time.Now()}
	return judge.Late(w.state.Contract, subjects, r.diff.catalog, changes, period), explainedBy, nil
}

// lookAgain holds each confirmed write of a span whose record has since been copied or removed.
func (b *round) lookAgain(ctx context.Context, span Span) ([]*verdict.Rechecked, error) {
	writes, err := readRecent(ctx, b.ledger, b.database, span)
	if err != nil || len(writes.watched()) == 0 {
		return nil, err
	}
	snapshot, err := b.reader.Snapshot(ctx, ScopeToFind(b.reader.Dialect(), writes.watched()...))
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	finder := newRowFinder(b.secret, b.reader.Dialect(), snapshot)
	if len(writes.findings(ctx, finder)) == 0 {
		return nil, nil
	}
	// Only a reading of the ledger that follows the snapshot has every write that the snapshot shows.
	if writes, err = readRecent(ctx, b.ledger, b.database, span); err != nil {
		return nil, err
	}
	var reopened []*verdict.Rechecked
	for _, f := range writes.findings(ctx, finder) {
		result := &verdict.Result{Verdict: verdict.Refuted, Reasons: []verdict.Reason{f.reason}}
		late, err := b.conclude(ctx, f.entry, result)
		if errors.Is(err, ledger.ErrConflict) { // Someone else has found it.
			continue
		}
		if err != nil {
			return reopened, err
		}
		reopened = append(reopened, late)
	}
	return reopened, nil
}
