package watch

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func counter() (*Watcher[int64], *atomic.Int64) {
	var value atomic.Int64
	return New(
		func(context.Context) (int64, error) { return value.Load(), nil },
		func(a, b int64) bool { return a == b },
	), &value
}

func TestWaitSeesAChangeThatNoEventAnnounces(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, value := counter()
		before, _ := w.Serial(t.Context())
		time.AfterFunc(time.Second, func() { value.Add(1) })
		if err := w.Wait(t.Context(), before); err != nil || value.Load() != 1 {
			t.Fatalf("Wait = %v with the value at %d", err, value.Load())
		}
	})
}

func TestAnEventWithoutAChangeLeavesTheSerial(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, _ := counter()
		before, _ := w.Serial(t.Context())
		time.AfterFunc(time.Millisecond, w.Invalidate)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := w.Wait(ctx, before); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("Wait = %v", err)
		}
	})
}

func TestAnEventEndsAFreshReading(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, value := counter()
		before, _ := w.Serial(t.Context())
		value.Store(7)
		w.Invalidate()
		if got, serial, _ := w.Current(t.Context()); got != 7 || serial <= before {
			t.Fatalf("Current = %d at serial %d, after serial %d", got, serial, before)
		}
	})
}
