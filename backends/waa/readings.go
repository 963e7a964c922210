package waa

import (
	"context"
	"time"

	"github.com/reprise/reprise/backends/internal/watch"
)

// pollEvery is the pause between two questions to a guest that announces nothing.
const pollEvery = 30 * time.Millisecond

// readings counts the changes between readings of Windows Agent Arena's guest. A reading outlives a
// caller that gives up: the guest goes on with it regardless, and a second one would slow both.
type readings[T any] struct {
	watcher *watch.Watcher[T]
	life    context.Context
}

func newReadings[T any](g *Guest, read func(context.Context) (T, error), same func(a, b T) bool) readings[T] {
	return readings[T]{watch.New(read, same), g.life}
}

func (r readings[T]) invalidate() { r.watcher.Invalidate() }

func (r readings[T]) current(ctx context.Context) (reading T, serial uint64, err error) {
	type result struct {
		reading T
		serial  uint64
		err     error
	}
	done := make(chan result, 1)
	if ctx.Err() == nil {
		go func() {
			reading, serial, err := r.watcher.Current(r.life)
			done <- result{reading, serial, err}
		}()
	}
	select {
	case got := <-done:
		return got.reading, got.serial, got.err
	case <-ctx.Done():
		return reading, 0, ctx.Err()
	}
}

func (r readings[T]) Serial(ctx context.Context) (uint64, error) {
	_, serial, err := r.current(ctx)
	return serial, err
}

func (r readings[T]) Wait(ctx context.Context, after uint64) error {
	for {
		if serial, err := r.Serial(ctx); err != nil || serial > after {
			return err
		}
		if err := pause(ctx, pollEvery); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
