package browser

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/reprise/reprise/backends"
)

// recorder follows the input that pages report: it tells a person's from ours, and queues it for Record.
type recorder struct {
	mu sync.Mutex
	// own holds the last times at which we sent input, and touched is when there last was any other.
	own     []span
	touched time.Time
	// queue takes events while a recording is under way, and failed is the first reason why that must fail.
	queue  chan queued
	failed error
}

// queued is an event, or else a page's report that is yet to become one.
type queued struct {
	event  backends.Event
	report *report
	from   source
	// latest is the last reading before the report came. It may be nil.
	latest *reading
}

// observe takes an event that no page reported.
func (r *recorder) observe(e backends.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.enqueue(queued{event: e})
}

// beginOwnInput marks the input until endOwnInput as ours, and not a person's.
func (r *recorder) beginOwnInput() {
	const kept = 16 // A page's report of our input may come after we have sent more.
	r.mu.Lock()
	defer r.mu.Unlock()
	r.own = append(r.own[max(len(r.own)-kept, 0):], span{from: time.Now()})
}

func (r *recorder) endOwnInput() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.own[len(r.own)-1].to = time.Now()
}

func (r *recorder) lastTouch() time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.touched
}

func (r *recorder) forgetTouch() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.touched = time.Time{}
}

func (r *recorder) start() <-chan queued {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = make(chan queued, backends.Backlog)
	r.failed = nil
	return r.queue
}

func (r *recorder) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = nil
}

func (r *recorder) recording() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.queue != nil
}

func (r *recorder) failure() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failed
}

// take handles a report of input, given the page's last reading.
func (r *recorder) take(in report, from source, latest *reading) {
	r.mu.Lock()
	defer r.mu.Unlock()
	when := time.UnixMilli(in.Time)
	if in.Kind != reportHold && !slices.ContainsFunc(r.own, func(s span) bool { return s.holds(when) }) {
		r.touched = when
	}
	if in.Kind == reportMove {
		return
	}
	r.enqueue(queued{report: &in, from: from, latest: latest})
}

func (r *recorder) enqueue(q queued) {
	select {
	case r.queue <- q:
	default:
		r.failed = cmp.Or(r.failed, backends.ErrLost)
	}
}

// span is a stretch of time. It is still going on while to is zero.
type span struct{ from, to time.Time }

func (s span) holds(t time.Time) bool {
	const precision = 2 * time.Millisecond // of a page's clock
	return t.After(s.from.Add(-precision)) && (s.to.IsZero() || t.Before(s.to.Add(precision)))
}
