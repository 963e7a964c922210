package shadow

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// crowd is how many writes share a window before newcomers pause, so that it can end.
const crowd = 32

// cut is the boundary between two windows: a snapshot taken while no write is in flight.
type cut struct {
	ready  chan struct{}
	moment *moment
	err    error
}

// window is a run of writes that overlap.
type window struct {
	from, to *cut // to is nil while the window is open
	writes   []*write
	flying   int
	landed   chan struct{} // closed when flying falls to zero
	ended    chan struct{} // closed when to is set
	rested   time.Time     // when flying fell to zero
	pausedTo time.Time
}

// timeline sorts writes into windows.
type timeline struct {
	moments *moments
	hold    time.Duration
	wake    chan struct{}

	mu      sync.Mutex
	open    *window
	queue   []*window // not yet judged, oldest first
	stopped bool
}

// join puts a write in a window, and waits for that window's baseline. It reports false once the
// timeline has stopped.
func (t *timeline) join(w *write) bool {
	t.mu.Lock()
	if open := t.open; open != nil && open.flying > 0 && len(open.writes)%crowd == 0 {
		if open.pausedTo.IsZero() {
			open.pausedTo = time.Now().Add(t.hold / 4)
		}
		pause := time.Until(open.pausedTo)
		t.mu.Unlock()
		select {
		case <-open.landed:
		case <-time.After(pause):
		}
		t.mu.Lock()
	}
	if t.stopped {
		t.mu.Unlock()
		return false
	}
	if t.open == nil || t.open.flying == 0 {
		t.begin(w.started.Add(t.hold))
	}
	in := t.open
	in.writes, in.flying, in.pausedTo, w.window = append(in.writes, w), in.flying+1, time.Time{}, in
	t.mu.Unlock()
	<-in.from.ready
	return true
}

// begin opens a window. Its baseline also ends the window before.
func (t *timeline) begin(deadline time.Time) {
	c := &cut{ready: make(chan struct{})}
	previous := t.open
	if previous != nil {
		previous.to = c
		close(previous.ended)
	}
	t.open = &window{from: c, landed: make(chan struct{}), ended: make(chan struct{})}
	t.queue = append(t.queue, t.open)
	t.signal()

	// A reader may be slow even to give up, so the deadline does not wait for it.
	var once sync.Once
	settle := func(m *moment, err error) (first bool) {
		once.Do(func() {
			first = true
			c.moment = m
			c.err = err
			if m != nil && previous != nil {
				m.keep()
			}
			close(c.ready)
		})
		return first
	}
	ctx, cancel := context.WithCancel(context.Background())
	timer := time.AfterFunc(time.Until(deadline), func() {
		settle(nil, fmt.Errorf("no snapshot was ready within hold_ms (%d)", t.hold.Milliseconds()))
		cancel()
	})
	go func() {
		defer cancel()
		defer timer.Stop()
		if m, err := t.moments.baseline(ctx); !settle(m, err) {
			_ = m.Close() // It only read.
		}
	}()
}

func (t *timeline) signal() {
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

func (t *timeline) leave(in *window) {
	t.mu.Lock()
	defer t.mu.Unlock()
	in.flying--
	if in.flying == 0 {
		in.rested = time.Now()
		close(in.landed)
	}
}

func (t *timeline) isOpen(w *window) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.open == w
}

// seal ends a window that no write has followed, and reports whether it was such a one.
func (t *timeline) seal(w *window, end *moment) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open != w {
		return false
	}
	t.open = nil
	t.moments.offer(end)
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
	t.signal()
}
