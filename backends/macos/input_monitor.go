//go:build darwin || linux

package macos

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/backends/macos/internal/apple"
)

// inputMonitor listens to all input. It tells a person's from our own, and learns when our own has gone through,
// since posting reports nothing.
type inputMonitor struct {
	// Our events are marked with consecutive numbers above base.
	base          int64
	posted, heard atomic.Int64
	arrived       chan struct{}
	touched       atomic.Int64
	stop          apple.Stop
}

// echoLimit is how long posted input may take to pass the window server.
const echoLimit = 3 * time.Second

var errUnconfirmed = errors.New("the system did not confirm the input in time; it may still arrive")

func (m *inputMonitor) listen(sys *apple.System, onInput func()) (err error) {
	m.base = (1 + rand.Int64N(1<<30)) << 32
	m.arrived = make(chan struct{}, 1)
	types := []apple.EventType{
		apple.Moved, apple.LeftDown, apple.LeftUp, apple.RightDown, apple.RightUp, apple.OtherDown, apple.OtherUp,
		apple.LeftDragged, apple.Wheel, apple.KeyDown, apple.FlagsChanged,
	}
	m.stop, err = sys.Tap(apple.SessionTap, types, func(event apple.Event) {
		switch {
		case event.Type == apple.TapDisabled:
		case m.ours(event):
			m.heard.Store(event.Mark)
			select {
			case m.arrived <- struct{}{}:
			default:
			}
		default:
			m.touched.Store(time.Now().UnixNano())
			if event.Type != apple.Moved {
				onInput()
			}
		}
	})
	return err
}

func (m *inputMonitor) ours(event apple.Event) bool { return event.Mark>>32 == m.base>>32 }

func (m *inputMonitor) lastTouched() time.Time {
	if at := m.touched.Load(); at != 0 {
		return time.Unix(0, at)
	}
	return time.Time{}
}

// post marks and posts events, and gives the last one's mark.
func (m *inputMonitor) post(sc *apple.Scope, events ...apple.Event) (mark int64, err error) {
	for i := range events {
		mark = m.base + m.posted.Add(1)
		events[i].Mark = mark
	}
	return mark, sc.Post(events...)
}

// await returns once the event with a mark has passed.
func (m *inputMonitor) await(ctx context.Context, mark int64) error {
	ctx, cancel := context.WithTimeoutCause(ctx, echoLimit, errUnconfirmed)
	defer cancel()
	for m.heard.Load() < mark {
		select {
		case <-m.arrived:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}
