package scale

import (
	"slices"
	"testing"
	"time"
)

// size is how much of each thing an input has.
type size struct{ steps, elements, runs, proposals, rows, flows, tasks int }

var sizes = [2]size{
	{steps: 8, elements: 100, runs: 10, proposals: 10, rows: 10, flows: 1, tasks: 10},
	{steps: 200, elements: 10_000, runs: 10_000, proposals: 1000, rows: 10_000, flows: 100, tasks: 1540},
}

// A comparison takes mostRounds turns, or fewer once it has lasted for enough.
const (
	mostRounds = 15
	enough     = 2 * time.Second
)

// both makes the small input and the large one.
func both[T any](build func(size) T) [2]T { return [2]T{build(sizes[0]), build(sizes[1])} }

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2]) / float64(time.Millisecond)
}

// compare times a call on the two inputs in turns.
func compare[T any](b *testing.B, name string, inputs [2]T, call func(T)) {
	comparePart(b, name, inputs, func(input T) time.Duration { return timed(func() { call(input) }) })
}

// comparePart is compare for a call that says how much of its time counts.
func comparePart[T any](b *testing.B, name string, inputs [2]T, call func(T) time.Duration) {
	b.Run(name, func(b *testing.B) {
		var small, large []time.Duration
		for start := time.Now(); len(small) == 0 || len(small) < mostRounds && time.Since(start) < enough; {
			small = append(small, call(inputs[0]))
			large = append(large, call(inputs[1]))
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median(small), "small-ms")
		b.ReportMetric(median(large), "large-ms")
		b.ReportMetric(median(large)/median(small), "large/small")
	})
}
