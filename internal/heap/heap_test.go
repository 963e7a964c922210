package heap

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"

	"github.com/reprise/reprise/test/rig"
)

func growth() int {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

func TestHeapGrowthFollowsTheHeapUntilOtherCodeSetsIt(t *testing.T) {
	t.Setenv("GOGC", "")
	Tune()
	large := make([]byte, 2*heapFloor)
	rig.Eventually(t, "the least growth", func() bool { runtime.GC(); return growth() == leastGrowth })
	runtime.KeepAlive(large)
	large = make([]byte, largeHeap)
	rig.Eventually(t, "a large heap's growth", func() bool { runtime.GC(); return growth() == largeGrowth })
	runtime.KeepAlive(large)
	rig.Eventually(t, "more growth", func() bool { runtime.GC(); return growth() > 100 })

	defer debug.SetGCPercent(debug.SetGCPercent(30))
	for range 3 {
		runtime.GC()
	}
	rig.Eventually(t, "the growth that was set", func() bool { return growth() == 30 })
}
