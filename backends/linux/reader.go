//go:build linux

package linux

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/godbus/dbus/v5"

	"github.com/reprise/reprise/backends"
)

// reader puts questions to the application. Asking does not wait, so that many calls are under way
// at once. After the first failure every answer is a zero value, and failure says why.
type reader struct {
	*application
	ctx  context.Context
	fail context.CancelCauseFunc

	hidden bool // also read what does not show
	popups bool // a menu or list is open somewhere

	// unplaced is set by an element of one pixel, as GTK's are from being shown until the next frame.
	unplaced        atomic.Bool
	focusedCombobox func() object
}

func (a *application) reader(ctx context.Context) *reader {
	r := &reader{application: a}
	r.ctx, r.fail = context.WithCancelCause(ctx)
	r.focusedCombobox = sync.OnceValue(r.findFocusedCombobox)
	return r
}

// failure ends the reading, and gives the first thing that went wrong.
func (r *reader) failure() error {
	defer r.fail(nil)
	return context.Cause(r.ctx)
}

// ask sends a question, unless its answer is known. Numbers follow the question's own arguments.
func (r *reader) ask(o object, q *question, numbers ...int) *answer {
	key := query{question: q}
	for _, n := range numbers {
		key.a, key.b = key.b, int32(n)
	}
	send := func() *answer {
		args := q.args
		for _, n := range numbers {
			args = append(args, int32(n))
		}
		if q == atPoint {
			args = append(args, screenCoordinates)
		}
		return r.call(o, key, args...)
	}
	if r.ctx.Err() != nil {
		return &answer{}
	}
	if q.life == forever || q.life == untilTold && r.gtk3 {
		return r.memory.recall(o, key, send)
	}
	return send()
}

func (r *reader) call(o object, q query, args ...any) *answer {
	conn := r.bus
	if o.Bus == r.root.Bus {
		conn = r.direct
	}
	a := &answer{from: o, query: q, calls: make(chan *dbus.Call, 1), ready: make(chan struct{})}
	conn.Object(o.Bus, o.Path).Go(q.method, dbus.FlagNoAutoStart, a.calls, args...)
	return a
}

// get waits for an answer. One that was never asked for is the zero value.
func get[T any](r *reader, a *answer) (value T) {
	if a == nil || r.ctx.Err() != nil {
		return value
	}
	select {
	case call := <-a.calls:
		if a.err = call.Err; a.err == nil && len(call.Body) > 0 {
			a.err = dbus.Store(call.Body[:1], &value)
		}
		a.value = value
		close(a.ready)
	case <-a.ready:
	case <-r.ctx.Done():
		return value
	}
	var refusal dbus.Error
	switch refused := errors.As(a.err, &refusal); {
	case a.err == nil, refused && a.query.optional:
	case refused: // which is how toolkits speak of an element that has just been destroyed
		r.memory.forget(a.from)
		r.fail(fmt.Errorf("%w: %s of %s: %s", backends.ErrGone, a.query.method, a.from.Path, refusal.Name))
	default:
		r.memory.forget(a.from)
		r.fail(fmt.Errorf("%s: %w", a.query.method, a.err))
	}
	value, _ = a.value.(T)
	return value
}

// now asks and waits.
func now[T any](r *reader, o object, q *question, numbers ...int) T {
	return get[T](r, r.ask(o, q, numbers...))
}

// each runs f for 0 to n-1 at once, so that the calls of one go out while another waits.
func each[T any](n int, f func(i int) T) []T {
	const maxWorkers = 64
	results := make([]T, n)
	workers := min(n, maxWorkers)
	work := func(first int) {
		for i := first; i < n; i += workers {
			results[i] = f(i)
		}
	}
	var group sync.WaitGroup
	for w := 1; w < workers; w++ {
		group.Go(func() { work(w) })
	}
	work(0)
	group.Wait()
	return results
}
