//go:build linux

package linux

import (
	"errors"
	"fmt"
	"sync"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/linux/internal/atspi"
)

// get waits for an answer. One that was never asked for is the zero value.
func get[T any](r *reader, a *atspi.Answer) (value T) {
	if a == nil || r.ctx.Err() != nil {
		return value
	}
	value, err := atspi.Await[T](r.ctx, a)
	if err == nil || r.ctx.Err() != nil {
		return value
	}
	_, refused := errors.AsType[atspi.Refusal](err)
	if refused && a.Question.Optional {
		return value
	}
	if refused && r.tolerates(a) {
		return value
	}
	if refused { // which is how toolkits speak of an element that has just been destroyed
		err = fmt.Errorf("%w: %w", backends.ErrGone, err)
	}
	r.cache.forget(a.From)
	r.fail(fmt.Errorf("%s of %s: %w", a.Question.Member(), a.From.Path, err))
	return value
}

// askAll puts a question to each of thousands of objects, and remembers no answer. Numbers, if set,
// completes it. Some hundred calls are always under way.
func askAll[T any](r *reader, q *atspi.Question, objects []atspi.Object, numbers func(i int) []int) []T {
	const burst = 256
	values := make([]T, len(objects))
	asked := make([]*atspi.Answer, len(objects))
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
func now[T any](r *reader, o atspi.Object, q *atspi.Question, numbers ...int) T {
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
