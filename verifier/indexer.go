package verifier

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/atomicfile"
)

const (
	// mostMoves is how far an index may drift from its file before the file is written afresh.
	mostMoves = 2000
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
	mu      sync.Mutex
	last    *indexed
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

const rowsFile, indexFile = ".rows", ".json"

// add takes over a snapshot, and writes its index at next.path.
func (x *indexer) add(h hasher, next *indexed) {
	next.added = time.Now()
	x.waiting <- struct{}{}
	go func() {
		defer func() { <-x.waiting }()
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
		x.last = next
		time.AfterFunc(keepSnapshot, func() {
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
	if last == nil || last.index.Failure != "" || digest(last.scope) != digest(next.scope) || !last.added.Before(next.taken) {
		return false
	}
	diff, err := next.snapshot.Since(context.Background(), last.snapshot)
	if err != nil || len(diff.Schema) > 0 || len(last.index.Moves)+2*len(diff.Changes) > mostMoves {
		return false
	}
	next.index = last.index.advanced(h, diff.Changes)
	return os.Link(last.path+rowsFile, next.path+rowsFile) == nil
}

func (x *indexer) forget() {
	if x.last != nil {
		_ = x.last.snapshot.Close() // It only read.
		x.last = nil
	}
}

// drain waits until every index that was asked for is written.
func (x *indexer) drain() {
	for len(x.waiting) > 0 {
		time.Sleep(staleEvery)
	}
}

func (x *indexer) close() {
	x.drain()
	x.mu.Lock()
	defer x.mu.Unlock()
	x.forget()
}

func removeIndex(path string) {
	_ = errors.Join(os.Remove(path+rowsFile), os.Remove(path+indexFile)) // What is left over costs only room.
}
