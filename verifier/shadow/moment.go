package shadow

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/verifier/source"
)

// mostMoments bounds the open snapshots. Each may hold one of the database's connections, which the
// application needs too.
const mostMoments = 24

// moments takes snapshots that several users share. As the verifier's reader it gives the pinned
// moment, so that a recheck never sees a write that has yet to be judged.
type moments struct {
	source.Reader
	scope  source.Scope
	slots  chan struct{}
	serial atomic.Int64
	pinned *moment
	// spare is the last window's end, which is the next baseline too if nothing is committed meanwhile.
	spare atomic.Pointer[moment]
}

func (ms *moments) Snapshot(context.Context, source.Scope) (source.Snapshot, error) {
	return ms.pinned.keep(), nil
}

var errBacklog = errors.New("too many earlier writes are still being checked")

func (ms *moments) take(ctx context.Context) (*moment, error) {
	select {
	case ms.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, errBacklog
	}
	taken := time.Now()
	s, err := ms.Reader.Snapshot(ctx, ms.scope)
	if err != nil {
		<-ms.slots
		return nil, err
	}
	m := &moment{snapshot: s, taken: taken, slots: ms.slots, serial: ms.serial.Add(1)}
	m.users.Store(1)
	return m, nil
}

// keepSpare is how long an idle snapshot may hold back the database's clean-up.
const keepSpare = 30 * time.Second

// offer replaces the spare, with none if m is nil.
func (ms *moments) offer(m *moment) {
	if m != nil {
		m.keep()
		time.AfterFunc(keepSpare, func() {
			if ms.spare.CompareAndSwap(m, nil) {
				_ = m.Close() // It only read.
			}
		})
	}
	_ = ms.spare.Swap(m).Close()
}

// baseline gives the spare if that is still current, and else a new snapshot.
func (ms *moments) baseline(ctx context.Context) (*moment, error) {
	m := ms.spare.Swap(nil)
	if m != nil {
		if stale, err := m.Stale(ctx); !stale && err == nil {
			return m, nil
		}
	}
	_ = m.Close() // It only read.
	return ms.take(ctx)
}

// moment is a snapshot that ends one window, begins the next and feeds a recheck's index. It is closed
// when the last of them is done.
type moment struct {
	mu       sync.Mutex
	snapshot source.Snapshot
	taken    time.Time
	serial   int64
	slots    chan struct{}
	users    atomic.Int32
	// diff is the last comparison, which the index asks for again, and since its other side.
	diff  *source.Diff
	since int64
}

func (m *moment) keep() source.Snapshot {
	m.users.Add(1)
	return m
}

func (m *moment) Close() error {
	if m == nil || m.users.Add(-1) > 0 {
		return nil
	}
	defer func() { <-m.slots }()
	return m.snapshot.Close()
}

func (m *moment) turn() func() {
	m.mu.Lock()
	return m.mu.Unlock
}

func (m *moment) Since(ctx context.Context, earlier source.Snapshot) (_ *source.Diff, err error) {
	old, ok := earlier.(*moment)
	if !ok || old.serial > m.serial {
		return nil, errors.New("the snapshots are out of order")
	}
	if old == m {
		return &source.Diff{}, nil
	}
	defer old.turn()() // The older is always locked first.
	defer m.turn()()
	if m.diff == nil || m.since != old.serial {
		m.since = old.serial
		m.diff, err = m.snapshot.Since(ctx, old.snapshot)
	}
	return m.diff, err
}

func (m *moment) Catalog(ctx context.Context) (*source.Catalog, error) {
	defer m.turn()()
	return m.snapshot.Catalog(ctx)
}

func (m *moment) Find(ctx context.Context, table string, where source.Row, limit int) ([]source.Row, error) {
	defer m.turn()()
	return m.snapshot.Find(ctx, table, where, limit)
}

func (m *moment) Query(ctx context.Context, query string, args source.Row) ([]source.Row, error) {
	defer m.turn()()
	return m.snapshot.Query(ctx, query, args)
}

func (m *moment) Scan(ctx context.Context, table string, each func(source.Row) error) error {
	defer m.turn()()
	return m.snapshot.Scan(ctx, table, each)
}

func (m *moment) Sequences() source.Sequences {
	if s, ok := m.snapshot.(source.Sequenced); ok {
		return s.Sequences()
	}
	return nil
}

// Stale takes no turn, so that a write does not wait for an index that is being read from this moment.
// Every reader asks the store and not the snapshot's own connection.
func (m *moment) Stale(ctx context.Context) (bool, error) { return m.snapshot.Stale(ctx) }
