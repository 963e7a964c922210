//go:build linux

package x11

import (
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/test/rig"
)

func TestAClickWaitsWhereItCouldJoinTheLast(t *testing.T) {
	const since = 100 * time.Millisecond
	const rest = backends.DoubleClickTime - since
	now := time.Now()
	here := backends.Point{X: 100, Y: 100}
	near := backends.Point{X: 100 + doubleDistance, Y: 100}
	far := backends.Point{X: 100, Y: 101 + doubleDistance}
	ours := click{at: here, when: now.Add(-since), ours: true}
	earlierRun := click{at: here, when: now.Add(-since)}
	for name, c := range map[string]struct {
		last click
		next backends.Click
		want time.Duration
	}{
		"the first, where the pointer was": {earlierRun, backends.Click{At: here}, rest},
		"the first, near the pointer":      {earlierRun, backends.Click{At: near}, rest},
		"the first, elsewhere":             {earlierRun, backends.Click{At: far}, 0},
		"again on the same point":          {ours, backends.Click{At: here}, 0},
		"near the last":                    {ours, backends.Click{At: near}, rest},
		"far from the last":                {ours, backends.Click{At: far}, 0},
		"a double click anywhere":          {ours, backends.Click{At: far, Double: true}, rest},
		"long after the last":              {click{at: here, when: now.Add(-time.Minute)}, backends.Click{At: near}, 0},
	} {
		if got := c.last.delay(c.next, now); got != c.want {
			t.Errorf("%s waits %v, want %v", name, got, c.want)
		}
	}
}

func TestOpenTakesThePointerForTheLastClick(t *testing.T) {
	display := rig.NewDesktop(t).Display
	earlier, err := Open(t.Context(), display)
	rig.Check(t, err)
	defer earlier.Close()
	at := backends.Point{X: 123, Y: 45}
	earlier.server.fake(xproto.MotionNotify, 0, at)
	rig.Check(t, earlier.server.sync(t.Context()))

	opening := time.Now()
	screen, err := Open(t.Context(), display)
	rig.Check(t, err)
	defer screen.Close()
	if delay := screen.mouse.lastClick.delay(backends.Click{At: at}, opening); delay < backends.DoubleClickTime {
		t.Errorf("a first click where an earlier run left the pointer waits %v", delay)
	}
}
