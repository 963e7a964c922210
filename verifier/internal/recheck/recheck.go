package recheck

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/internal/judge"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// Checker schedules and performs the rechecks of one database. It is safe for concurrent use.
type Checker struct {
	reader  source.Reader
	ledger  ledger.Ledger
	indexer *indexer
}

// New returns a Checker. With a nil reader it performs none.
func New(reader source.Reader, l ledger.Ledger) *Checker {
	return &Checker{reader: reader, ledger: l, indexer: newIndexer()}
}

// Close waits for the indexes that are being written.
func (c *Checker) Close() { c.indexer.close() }

// Confirmed is a write that has just been confirmed.
type Confirmed struct {
	Entry    *ledger.Entry
	Contract *contract.Contract
	Subjects judge.Subjects
	// Snapshot is the one that was judged.
	Snapshot source.Snapshot
}

// Schedule notes in a write's entry that a recheck is owed. It takes the snapshot over, to index and close it.
func (c *Checker) Schedule(secret digest.Secret, w Confirmed) {
	e := w.Entry
	e.RecheckDue = time.Now().Add(w.Contract.RecheckAfter())
	e.Trace.Recheck = digest.Seal(secret, savedState{
		Format:   stateFormat,
		Attempt:  e.ID,
		Database: e.Database,
		Machine:  machineID(secret, c.ledger),
		Contract: w.Contract,
		Profile:  w.Contract.Frame.Guard().Shared,
		Subjects: hashSubjects(secret, w.Subjects),
	})
	c.indexer.add(secret, &indexed{
		snapshot: w.Snapshot,
		taken:    e.Trace.Seen,
		scope:    w.Contract.Scope(),
		path:     indexPath(c.ledger, e.ID),
	})
}

// RunDue performs the rechecks that are due for this database and whose index is on this machine.
func (c *Checker) RunDue(ctx context.Context) ([]*verdict.Rechecked, error) {
	due, err := c.ledger.Entries(ctx, ledger.Filter{DueBy: time.Now()})
	if err != nil || len(due) == 0 || c.reader == nil {
		return nil, err
	}
	b, err := c.newRound(ctx)
	if err != nil {
		return nil, err
	}
	if b.identityErr != nil { // It is not known which are this database's, so all stay owed.
		return nil, b.identityErr
	}
	b.since = slices.MinFunc(due, func(a, b *ledger.Entry) int { return a.Started.Compare(b.Started) }).Started
	var results []*verdict.Rechecked
	for _, e := range slices.Backward(due) {
		if e.Database != b.database || b.isForAnotherMachine(e) {
			continue
		}
		result, err := b.recheck(ctx, e.Trace.Recheck, e.ID)
		if err != nil {
			return results, err
		}
		results = append(results, result)
	}
	return results, nil
}

// Run performs the recheck of some saved state.
func (c *Checker) Run(ctx context.Context, saved []byte) (*verdict.Rechecked, error) {
	b, err := c.newRound(ctx)
	if err != nil {
		return nil, err
	}
	return b.recheck(ctx, saved, attemptNamedIn(saved))
}

// LookAgain holds each confirmed write of a span whose record has since been copied or removed. Of a SQL database it
// reads only those records, and the rows that were added after them.
func (c *Checker) LookAgain(ctx context.Context, span Span) ([]*verdict.Rechecked, error) {
	if c.reader == nil {
		return nil, nil
	}
	b, err := c.emptyRound(ctx)
	if err != nil {
		return nil, err
	}
	return b.lookAgain(ctx, span)
}

// WithoutCopies takes out of a diff what is late copies of recent writes. It gives nil when there is none.
func (c *Checker) WithoutCopies(ctx context.Context, span Span, window judge.Window) *source.Diff {
	b, err := c.emptyRound(ctx)
	if err != nil {
		return nil
	}
	writes, unread := readRecent(ctx, c.ledger, b.database, span)
	catalog, err := window.After.Catalog(ctx)
	if unread != nil || err != nil {
		return nil
	}
	return writes.withoutCopies(b.secret, catalog, window.Diff)
}

// Describe gives what is to be remembered of the record that a judgement found in a snapshot, or nil.
func (c *Checker) Describe(
	ctx context.Context,
	secret digest.Secret,
	by *contract.Contract,
	j *judge.Judgement,
	s source.Snapshot,
) *ledger.Record {
	return newRowFinder(secret, c.reader.Dialect(), s).describe(ctx, by, j.Subjects())
}

func (c *Checker) newRound(ctx context.Context) (*round, error) {
	c.indexer.drain()
	return c.emptyRound(ctx)
}

func (c *Checker) emptyRound(ctx context.Context) (*round, error) {
	if c.reader == nil {
		return nil, contract.ErrNoDatabase
	}
	secret, err := c.ledger.Secret(ctx)
	if err != nil {
		return nil, err
	}
	identity, err := c.reader.Identity(ctx)
	return &round{
		reader:      c.reader,
		ledger:      c.ledger,
		secret:      secret,
		database:    digest.Secret(secret).Keyed(identity),
		identityErr: err,
		readings:    map[readingKey][]*reading{},
		accepted:    map[contractKey][]contract.Allowance{},
	}, nil
}

// indexPath is where an attempt's index is, with no extension.
func indexPath(l ledger.Ledger, id string) string {
	return filepath.Join(l.IndexDir(), filepath.Base(id))
}

func machineID(secret digest.Secret, l ledger.Ledger) string {
	host, _ := os.Hostname() // With no name, the folder alone tells machines apart.
	return secret.Keyed(host, l.IndexDir())
}
