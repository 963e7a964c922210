package recheck

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/internal/atomicfile"
	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/source"
)

const (
	// An index's file is written afresh once its log has more entries than it has rows, within these bounds.
	shortestLog = 2000
	longestLog  = source.MaxChanges / 2
	// keepSnapshot is how long the last indexed snapshot is held for the next write to compare with.
	keepSnapshot = 30 * time.Second
	// mostWaiting bounds the snapshots that wait to be indexed, each of which holds a connection.
	mostWaiting = 4
)

// indexer writes the indexes that rechecks need, in the background and one at a time. After the
// first, each is the one before plus the changes between the two, so a list of writes reads the whole
// database once.
type indexer struct {
	waiting chan struct{}
	// done is closed when the last index that was asked for is written.
	done    atomic.Pointer[chan struct{}]
	closing atomic.Bool

	mu     sync.Mutex
	last   *indexed
	expiry *time.Timer
}

// indexed is a snapshot and its index.
type indexed struct {
	snapshot source.Snapshot
	// It was taken between these two moments.
	taken, added time.Time
	scope        source.Scope
	path         string // with no extension
	index        *index
	// proceed is as for buildIndex.
	proceed func(rows int) error
	// The files go once they are dropped and the indexer, which makes the next index from them, has forgotten them.
	dropped, forgotten atomic.Bool
}

func (i *indexed) drop() {
	i.dropped.Store(true)
	i.removeIfUnused()
}

func (i *indexed) removeIfUnused() {
	if i.dropped.Load() && i.forgotten.Load() {
		removeIndex(i.path)
	}
}

func newIndexer() *indexer { return &indexer{waiting: make(chan struct{}, mostWaiting)} }

// add takes over a snapshot, and writes its index at next.path.
func (x *indexer) add(secret digest.Secret, next *indexed) {
	next.added = time.Now()
	x.waiting <- struct{}{}
	done := make(chan struct{})
	previous := x.done.Swap(&done)
	go func() {
		defer close(done)
		defer func() { <-x.waiting }()
		if previous != nil { // Out of order, one could not be derived from the last.
			<-*previous
		}
		x.mu.Lock()
		defer x.mu.Unlock()
		x.write(secret, next)
		x.remember(next)
	}()
}

func (x *indexer) write(secret digest.Secret, next *indexed) {
	var err error
	if next.index, err = x.makeIndex(secret, next); err != nil {
		next.index = &index{Failure: err.Error()}
	}
	// Without this file the recheck is UNCERTAIN, and says why.
	_ = atomicfile.Write(next.path+indexFile, digest.Seal(secret, next.index), 0o600)
}

func (x *indexer) makeIndex(secret digest.Secret, next *indexed) (*index, error) {
	if err := os.MkdirAll(filepath.Dir(next.path), 0o700); err != nil {
		return nil, err
	}
	if changes, ok := x.changesSinceLast(next); ok {
		if ix, err := x.extendLast(secret, next, changes); err == nil {
			return ix, nil
		}
		removeIndex(next.path)
	}
	return buildIndex(context.Background(), secret, next.snapshot, next.scope, next.path+rowsFile, next.proceed)
}

// changesSinceLast gives what changed since the last index, and whether that is a fit way to make the next.
func (x *indexer) changesSinceLast(next *indexed) ([]source.Change, bool) {
	last := x.last
	if last == nil || last.index.Failure != "" {
		return nil, false
	}
	if digest.Of(last.scope) != digest.Of(next.scope) || !last.added.Before(next.taken) {
		return nil, false
	}
	diff, err := next.snapshot.Since(context.Background(), last.snapshot)
	if err != nil || len(diff.Schema) > 0 {
		return nil, false
	}
	entries := last.index.Log.Entries + 2*len(diff.Changes) // An update is two entries.
	return diff.Changes, entries <= min(max(last.index.Rows, shortestLog), longestLog)
}

// extendLast makes an index that shares the last one's file and log.
func (x *indexer) extendLast(secret digest.Secret, next *indexed, changes []source.Change) (*index, error) {
	last := x.last
	if err := os.Link(last.path+rowsFile, next.path+rowsFile); err != nil {
		return nil, err
	}
	if last.index.Log.Bytes > 0 {
		if err := os.Link(last.path+logFile, next.path+logFile); err != nil {
			return nil, err
		}
	}
	ix, err := last.index.advanced(secret, changes, next.path+logFile)
	if err != nil {
		return nil, err
	}
	ix.Sequences = source.SequencesOf(next.snapshot)
	return ix, nil
}

// remember keeps a snapshot for a while, in place of the last.
func (x *indexer) remember(next *indexed) {
	x.forget()
	x.last = next
	x.expiry = x.forgetAfter(keepSnapshot, next)
}

// forgetAfter closes a snapshot after a time, if it is then the last.
func (x *indexer) forgetAfter(wait time.Duration, next *indexed) *time.Timer {
	return time.AfterFunc(wait, func() {
		x.mu.Lock()
		defer x.mu.Unlock()
		if x.last == next {
			x.forget()
		}
	})
}

func (x *indexer) forget() {
	if x.last != nil {
		_ = x.last.snapshot.Close() // It only read.
		x.last.forgotten.Store(true)
		x.last.removeIfUnused()
		x.last = nil
		x.expiry.Stop()
	}
}

// drain waits until every index that was asked for is written.
func (x *indexer) drain() {
	if done := x.done.Load(); done != nil {
		<-*done
	}
}

func (x *indexer) close() {
	x.closing.Store(true)
	defer x.closing.Store(false)
	x.drain()
	x.mu.Lock()
	defer x.mu.Unlock()
	x.forget()
}
