//go:build linux

package x11

import (
	"context"
	"sync"
	"time"
)

// counter is a number that only rises, and that goroutines can wait on.
type counter struct {
	mu      sync.Mutex
	value   uint64
	changed chan struct{}
}

// watch gives the value, and a channel that closes when it next rises.
func (l *counter) watch() (uint64, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.changed == nil {
		l.changed = make(chan struct{})
	}
	return l.value, l.changed
}

func (l *counter) add() { l.update(func(v uint64) uint64 { return v + 1 }) }

func (l *counter) raise(to uint64) { l.update(func(v uint64) uint64 { return max(v, to) }) }

func (l *counter) update(f func(uint64) uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.value = f(l.value)
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
}

func (l *counter) await(ctx context.Context, want uint64, ended <-chan struct{}) error {
	for ctx.Err() == nil {
		value, changed := l.watch()
		if value >= want {
			return nil
		}
		select {
		case <-changed:
		case <-ended:
			return errDisconnected
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// ctxMutex is a lock that a context can give up waiting for.
type ctxMutex chan struct{}

func (t ctxMutex) lock(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t ctxMutex) unlock() { <-t }

// lockAlways waits for as long as it takes.
func (t ctxMutex) lockAlways() { t <- struct{}{} }

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
