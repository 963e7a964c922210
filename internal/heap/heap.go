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
)

// Tune paces the collector from now on, unless GOGC is set. Code that later sets its own percentage takes over.
func Tune() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(mostGrowth)
		paceAfterCollection(mostGrowth)
	}
}

// paceAfterCollection sets the growth anew after each collection, until other code sets its own.
func paceAfterCollection(current int) {
	runtime.AddCleanup(new(*byte), func(current int) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		next := min(max(int(100*heapFloor/max(live[0].Value.Uint64(), 1))-100, leastGrowth), mostGrowth)
		if theirs := debug.SetGCPercent(next); theirs != current {
			debug.SetGCPercent(theirs)
			return
		}
		paceAfterCollection(next)
	}, current)
}
