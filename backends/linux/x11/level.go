//go:build linux

package x11

import (
	"context"
	"sync"
	"time"
)

// level is a number that only rises, and that goroutines can wait on.
type level struct {
	mu    sync.Mutex
	value uint64
	risen chan struct{}
}

// watch gives the value, and a channel that closes when it next rises.
func (l *level) watch() (uint64, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.risen == nil {
		l.risen = make(chan struct{})
	}
	return l.value, l.risen
}

func (l *level) add()            { l.update(func(v uint64) uint64 { return v + 1 }) }
func (l *level) raise(to uint64) { l.update(func(v uint64) uint64 { return max(v, to) }) }

func (l *level) update(f func(uint64) uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.value = f(l.value)
	if l.risen != nil {
		close(l.risen)
		l.risen = nil
	}
}

func (l *level) await(ctx context.Context, want uint64, ended <-chan struct{}) error {
	for ctx.Err() == nil {
		value, risen := l.watch()
		if value >= want {
			return nil
		}
		select {
		case <-risen:
		case <-ended:
			return errDisconnected
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// turn is a lock that a context can give up waiting for.
type turn chan struct{}

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) leave() { <-t }

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
