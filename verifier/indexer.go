package verifier

import (
	"context"
	"errors"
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
	shortestLog, longestLog = 2000, MaxChanges / 2
	// keepSnapshot is how long the last indexed snapshot is held for the next write to compare with.
	keepSnapshot = 30 * time.Second
	// mostWaiting bounds the snapshots that wait to be indexed, each of which holds a connection.
	mostWaiting = 4
)

// indexer writes the indexes that rechecks need, behind the caller's back and one at a time. After the
// first, each is the one before plus the changes between the two, so a list of writes reads the whole
// database once.
type indexer struct {
	waiting chan struct{}
	// done is closed when the last index that was asked for is written.
	done atomic.Pointer[chan struct{}]

	mu     sync.Mutex
	last   *indexed
	expiry *time.Timer
}

// indexed is a snapshot and its index.
type indexed struct {
	snapshot Snapshot
	// It was taken between these two moments.
	taken, added time.Time
	scope        Scope
	path         string // with no extension
	index        *index
}

const rowsFile, logFile, indexFile = ".rows", ".log", ".json"

// add takes over a snapshot, and writes its index at next.path.
func (x *indexer) add(h hasher, next *indexed) {
	next.added = time.Now()
	x.waiting <- struct{}{}
	done := make(chan struct{})
	turn := x.done.Swap(&done)
	go func() {
		defer close(done)
		defer func() { <-x.waiting }()
		if turn != nil { // Out of order, one could not be derived from the last.
			<-*turn
		}
		x.mu.Lock()
		defer x.mu.Unlock()
		err := os.MkdirAll(filepath.Dir(next.path), 0o700)
		if err == nil && !x.extend(h, next) {
			next.index, err = buildIndex(context.Background(), h, next.snapshot, next.scope, next.path+rowsFile)
		}
		if err != nil {
			next.index = &index{Failure: err.Error()}
		}
		// Without this file the recheck is UNCERTAIN, and says why.
		_ = atomicfile.Write(next.path+indexFile, seal(h, next.index), 0o600)
		x.forget()
		x.last, x.expiry = next, time.AfterFunc(keepSnapshot, func() {
			x.mu.Lock()
			defer x.mu.Unlock()
			if x.last == next {
				x.forget()
			}
		})
	}()
}

// extend derives an index from the last one, if it can.
func (x *indexer) extend(h hasher, next *indexed) bool {
	last := x.last
	if last == nil || last.index.Failure != "" || digest.Of(last.scope) != digest.Of(next.scope) ||
		!last.added.Before(next.taken) {
		return false
	}
	diff, err := next.snapshot.Since(context.Background(), last.snapshot)
	if err != nil || len(diff.Schema) > 0 ||
		last.index.Log.Entries+2*len(diff.Changes) > min(max(last.index.Rows, shortestLog), longestLog) {
		return false
	}
	if err = os.Link(last.path+rowsFile, next.path+rowsFile); err == nil && last.index.Log.Bytes > 0 {
		err = os.Link(last.path+logFile, next.path+logFile)
	}
	if err == nil {
		next.index, err = last.index.advanced(h, diff.Changes, next.path+logFile)
	}
	if err != nil {
		removeIndex(next.path)
		return false
	}
	next.index.Sequences = source.SequencesOf(next.snapshot)
	return true
}

func (x *indexer) forget() {
	if x.last != nil {
		_ = x.last.snapshot.Close() // It only read.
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
	x.drain()
	x.mu.Lock()
	defer x.mu.Unlock()
	x.forget()
}

func removeIndex(path string) {
	_ = errors.Join(
		os.Remove(path+rowsFile),
		os.Remove(path+logFile),
		os.Remove(path+indexFile),
	) // What is left over costs only room.
}
