//go:build linux

package linux

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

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

// ask sends a question, unless its answer is known. Numbers complete it.
func (r *reader) ask(o object, q *question, numbers ...int) *answer {
	if r.ctx.Err() != nil {
		return nil
	}
	if q.life == moment || q.life == untilTold && !r.gtk3 {
		return r.call(o, q, numbers...)
	}
	key := query{question: q}
	for _, n := range numbers {
		key.a = key.b
		key.b = int32(n)
	}
	return r.memory.recall(o, key, func() *answer { return r.call(o, q, numbers...) })
}

func (a *application) call(o object, q *question, numbers ...int) *answer {
	if o.Bus == a.root.Bus {
		return a.direct.call(o, q, numbers...)
	}
	return a.bus.call(o, q, numbers...)
}

// get waits for an answer. One that was never asked for is the zero value.
func get[T any](r *reader, a *answer) (value T) {
	if a == nil || r.ctx.Err() != nil {
		return value
	}
	value, err := await[T](r.ctx, a)
	if err == nil || r.ctx.Err() != nil {
		return value
	}
	if _, refused := errors.AsType[refusal](err); refused && a.question.optional {
		return value
	} else if refused { // which is how toolkits speak of an element that has just been destroyed
		err = fmt.Errorf("%w: %w", backends.ErrGone, err)
	}
	r.memory.forget(a.from)
	r.fail(fmt.Errorf("%s of %s: %w", a.question.member, a.from.Path, err))
	return value
}

// askAll puts a question to each of thousands of objects, and remembers no answer. Numbers, if set,
// completes it. Some hundred calls are always under way.
func askAll[T any](r *reader, q *question, objects []object, numbers func(i int) []int) []T {
	const burst = 256
	values := make([]T, len(objects))
	asked := make([]*answer, len(objects))
	for sent, got := 0, 0; got < len(objects) && r.ctx.Err() == nil; {
		for ; sent < min(got+2*burst, len(objects)); sent++ {
			var extra []int
			if numbers != nil {
				extra = numbers(sent)
			}
			asked[sent] = r.call(objects[sent], q, extra...)
		}
		for until := min(got+burst, sent); got < until; got++ {
			values[got] = get[T](r, asked[got])
			asked[got] = nil
		}
	}
	return values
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
