// Package heap tunes the garbage collector for a short-lived process that starts with a small heap.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Left alone, Go collects seven times in a run's first 50 ms, while the heap is small, and later lets the
// heap double. So the heap grows freely up to heapFloor, which any run reaches, and by half after that.
const (
	heapFloor   = 12 << 20
	leastGrowth = 50
	// mostGrowth is the percentage at which Go's own least heap, of 4 MB at 100, is heapFloor.
	mostGrowth = 300
	// A large heap is mostly a list or a table that stays, so room to grow in is only waste. A million rows take 145 MB.
	largeHeap   = 96 << 20
	largeGrowth = 20
)

// Tune paces the collector from now on, unless GOGC is set. Code that later sets its own percentage takes over.
func Tune() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(mostGrowth)
		paceAfterCollection(mostGrowth)
	}
}

// growthFor is the percentage by which a heap may grow before the next collection.
func growthFor(live uint64) int {
	if live > largeHeap {
		return largeGrowth
	}
	return min(max(int(100*heapFloor/max(live, 1))-100, leastGrowth), mostGrowth)
}

// paceAfterCollection sets the growth anew after each collection, until other code sets its own.
func paceAfterCollection(current int) {
	runtime.AddCleanup(new(*byte), func(current int) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		next := growthFor(live[0].Value.Uint64())
		if theirs := debug.SetGCPercent(next); theirs != current {
			debug.SetGCPercent(theirs)
			return
		}
		paceAfterCollection(next)
	}, current)
}
