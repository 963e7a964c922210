package shadow

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// writesPerWindow is how many writes share a window before newcomers pause, so that it can end.
const writesPerWindow = 32

// pauseShare limits that pause to a quarter of hold_ms, which leaves the rest for the next baseline.
const pauseShare = 4

// A boundary divides two windows. It is a snapshot taken while no write is in flight, or why there is none.
type boundary struct {
	ready    chan struct{} // closed when snapshot or err is set
	snapshot *snapshot
	err      error
}

// A window is a run of writes that overlap.
type window struct {
	from, to    *boundary // to is nil while the window is open
	writes      []*write
	inFlight    int
	answered    chan struct{} // closed when inFlight falls to zero
	answeredAt  time.Time
	ended       chan struct{} // closed when to is set
	pausedUntil time.Time
}

// A timeline sorts writes into windows.
type timeline struct {
	snapshots *snapshotPool
	hold      time.Duration
	wake      chan struct{}

	mu      sync.Mutex
	open    *window
	queue   []*window // not yet judged, oldest first
	stopped bool
}

func newTimeline(snapshots *snapshotPool, hold time.Duration) *timeline {
	return &timeline{snapshots: snapshots, hold: hold, wake: make(chan struct{}, 1)}
}

// join puts a write in a window, and waits for that window's baseline. It reports false once the
// timeline has stopped.
func (t *timeline) join(w *write) bool {
	t.mu.Lock()
	t.pauseIfFull()
	if t.stopped {
		t.mu.Unlock()
		return false
	}
	if t.open == nil || t.open.inFlight == 0 {
		t.begin(w.started.Add(t.hold))
	}
	w.window = t.open
	t.open.writes = append(t.open.writes, w)
	t.open.inFlight++
	t.open.pausedUntil = time.Time{}
	t.mu.Unlock()
	<-w.window.from.ready
	return true
}

// pauseIfFull gives a full window a chance to end. It needs t.mu, and lets go of it while it waits.
func (t *timeline) pauseIfFull() {
	open := t.open
	if open == nil || open.inFlight == 0 || len(open.writes)%writesPerWindow != 0 {
		return
	}
	if open.pausedUntil.IsZero() {
		open.pausedUntil = time.Now().Add(t.hold / pauseShare)
	}
	pause := time.Until(open.pausedUntil)
	t.mu.Unlock()
	defer t.mu.Lock()
	select {
	case <-open.answered:
	case <-time.After(pause):
	}
}

// begin opens a window. Its baseline also ends the window before.
func (t *timeline) begin(deadline time.Time) {
	b := &boundary{ready: make(chan struct{})}
	previous := t.open
	if previous != nil {
		previous.to = b
		close(previous.ended)
	}
	t.open = &window{from: b, answered: make(chan struct{}), ended: make(chan struct{})}
	t.queue = append(t.queue, t.open)
	signal(t.wake)

	// A reader may be slow even to give up, so the deadline does not wait for it.
	var once sync.Once
	resolve := func(s *snapshot, err error) (first bool) {
		once.Do(func() {
			first = true
			b.snapshot = s
			b.err = err
			if s != nil && previous != nil {
				s.retain()
			}
			close(b.ready)
		})
		return first
	}
	ctx, cancel := context.WithCancel(context.Background())
	timer := time.AfterFunc(time.Until(deadline), func() {
		resolve(nil, fmt.Errorf("no snapshot was ready within hold_ms (%d)", t.hold.Milliseconds()))
		cancel()
	})
	go func() {
		defer cancel()
		defer timer.Stop()
		if s, err := t.snapshots.baseline(ctx); !resolve(s, err) {
			_ = s.Close() // It only read.
		}
	}()
}

func (t *timeline) leave(in *window) {
	t.mu.Lock()
	defer t.mu.Unlock()
	in.inFlight--
	if in.inFlight == 0 {
		in.answeredAt = time.Now()
		close(in.answered)
	}
}

func (t *timeline) isOpen(w *window) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.open == w
}

// seal ends a window that no write has followed, and reports whether it was such a one.
func (t *timeline) seal(w *window, end *snapshot) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open != w {
		return false
	}
	t.open = nil
	t.snapshots.setSpare(end)
	return true
}

// next takes the oldest window that is not judged, if there is one.
func (t *timeline) next() (w *window, stopped bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.queue) > 0 {
		w = t.queue[0]
		t.queue = t.queue[1:]
	}
	return w, t.stopped
}

func (t *timeline) idle() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.queue) == 0
}

func (t *timeline) stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopped = true
	signal(t.wake)
}
