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
func (c *counter) watch() (uint64, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.changed == nil {
		c.changed = make(chan struct{})
	}
	return c.value, c.changed
}

func (c *counter) add() { c.update(func(v uint64) uint64 { return v + 1 }) }

func (c *counter) raise(to uint64) { c.update(func(v uint64) uint64 { return max(v, to) }) }

func (c *counter) update(f func(uint64) uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.value = f(c.value)
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
}

func (c *counter) await(ctx context.Context, want uint64, ended <-chan struct{}) error {
	for ctx.Err() == nil {
		value, changed := c.watch()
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

func (m ctxMutex) lock(ctx context.Context) error {
	select {
	case m <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (m ctxMutex) unlock() { <-m }

// lockAlways waits for as long as it takes.
func (m ctxMutex) lockAlways() { m <- struct{}{} }

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
