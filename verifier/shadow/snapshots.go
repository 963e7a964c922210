package shadow

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/verifier/source"
)

const (
	// maxSnapshots bounds the open snapshots. Each may hold one of the database's connections, which the
	// application needs too.
	maxSnapshots = 24
	// keepSpare is how long an idle snapshot may hold back the database's clean-up.
	keepSpare = 30 * time.Second
)

var errBacklog = errors.New("too many earlier writes are still being checked")

// A snapshotPool takes snapshots that several users share. As the verifier's reader it gives the pinned
// one, so that a recheck never sees a write that has yet to be judged.
type snapshotPool struct {
	source.Reader
	scope  source.Scope
	slots  chan struct{}
	serial atomic.Int64
	pinned *snapshot
	// spare is the last window's end, which is the next baseline too if nothing is committed meanwhile.
	spare atomic.Pointer[snapshot]
}

func newSnapshotPool(reader source.Reader, scope source.Scope) *snapshotPool {
	return &snapshotPool{Reader: reader, scope: scope, slots: make(chan struct{}, maxSnapshots)}
}

func (p *snapshotPool) Snapshot(context.Context, source.Scope) (source.Snapshot, error) {
	return p.pinned.retain(), nil
}

func (p *snapshotPool) take(ctx context.Context) (*snapshot, error) {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, errBacklog
	}
	taken := time.Now()
	inner, err := p.Reader.Snapshot(ctx, p.scope)
	if err != nil {
		<-p.slots
		return nil, err
	}
	s := &snapshot{inner: inner, taken: taken, slots: p.slots, serial: p.serial.Add(1)}
	s.users.Store(1)
	return s, nil
}

// setSpare replaces the spare, with none if s is nil.
func (p *snapshotPool) setSpare(s *snapshot) {
	if s != nil {
		s.retain()
		time.AfterFunc(keepSpare, func() {
			if p.spare.CompareAndSwap(s, nil) {
				_ = s.Close() // It only read.
			}
		})
	}
	_ = p.spare.Swap(s).Close()
}

// baseline gives the spare if that is still current, and else a new snapshot.
func (p *snapshotPool) baseline(ctx context.Context) (*snapshot, error) {
	spare := p.spare.Swap(nil)
	if spare != nil {
		if stale, err := spare.Stale(ctx); !stale && err == nil {
			return spare, nil
		}
	}
	_ = spare.Close() // It only read.
	return p.take(ctx)
}

// A snapshot has several users: it ends one window, begins the next and feeds a recheck's index. They take turns
// to read it, and the last to close it ends it.
type snapshot struct {
	taken  time.Time
	serial int64
	slots  chan struct{}
	users  atomic.Int32

	mu    sync.Mutex
	inner source.Snapshot
	// diff is the last comparison, which the index asks for again, and diffSince the serial of its other side.
	diff      *source.Diff
	diffSince int64
}

// retain counts one more user, who must close it.
func (s *snapshot) retain() source.Snapshot {
	s.users.Add(1)
	return s
}

// Close does nothing on a nil snapshot.
func (s *snapshot) Close() error {
	if s == nil || s.users.Add(-1) > 0 {
		return nil
	}
	defer func() { <-s.slots }()
	return s.inner.Close()
}

func (s *snapshot) Since(ctx context.Context, earlier source.Snapshot) (_ *source.Diff, err error) {
	old, ok := earlier.(*snapshot)
	if !ok || old.serial > s.serial {
		return nil, errors.New("the snapshots are out of order")
	}
	if old == s {
		return &source.Diff{}, nil
	}
	old.mu.Lock() // The older is always locked first.
	defer old.mu.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.diff == nil || s.diffSince != old.serial {
		s.diffSince = old.serial
		s.diff, err = s.inner.Since(ctx, old.inner)
	}
	return s.diff, err
}

func (s *snapshot) Catalog(ctx context.Context) (*source.Catalog, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.inner.Catalog(ctx)
}

func (s *snapshot) Find(ctx context.Context, table string, where source.Row, limit int) ([]source.Row, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.inner.Find(ctx, table, where, limit)
}

func (s *snapshot) Query(ctx context.Context, query string, args source.Row) ([]source.Row, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.inner.Query(ctx, query, args)
}

func (s *snapshot) Scan(ctx context.Context, table string, each func(source.Row) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.inner.Scan(ctx, table, each)
}

func (s *snapshot) Sequences() source.Sequences { return source.SequencesOf(s.inner) }

// Stale takes no lock, so that a write does not wait for an index that is being read from this snapshot.
// Every reader asks the store and not the snapshot's own connection.
func (s *snapshot) Stale(ctx context.Context) (bool, error) { return s.inner.Stale(ctx) }
