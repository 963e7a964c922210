package soak

import (
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/test/rig"
)

var (
	seed  = flag.Uint64("seed", 1, "chooses the items, the faults and their moments")
	items = flag.Int("items", 1000, "how many items the benchmark runs")
	trace = flag.Bool("passes", false, "print every pass")
)

// The figures that fail the soak.
const (
	falseVerified = "false-verified"
	falseHalted   = "false-halted"
	doubles       = "double-writes"
	wrongWrites   = "wrong-writes"
	dropped       = "dropped-rows"
	crashes       = "crashes"
	unfinished    = "unfinished"
)

var failures = []string{falseVerified, falseHalted, doubles, wrongWrites, dropped, crashes, unfinished}

// The other figures.
const (
	needless   = "needless-stops"
	beforeCopy = "verified-before-its-copy"
	questions  = "asked-which-list"
	// An item that needed the operator's decision counts as one of these.
	heldSaved   = "held-and-saved"
	heldAbsent  = "held-and-not-saved"
	heldLies    = "held-after-a-lie"
	heldCommits = "held-commits"
)

// The outcomes.
const (
	verified   = "verified"
	unverified = "unverified"
	settled    = "settled"
	halted     = "halted"
	reconcile  = "reconcile"
)

// figures are counts by name.
type figures map[string]int

func (f figures) add(more figures) {
	for name, n := range more {
		f[name] += n
	}
}

func (f figures) failed() bool {
	return slices.ContainsFunc(failures, func(name string) bool { return f[name] > 0 })
}

// soak shares rounds out among desks, which work side by side since most of a fault's time is waiting.
func soak(t testing.TB, desks int, rounds []round) figures {
	recorded := record(t)
	waiting := make(chan round, len(rounds))
	for _, r := range rounds {
		waiting <- r
	}
	close(waiting)
	var working sync.WaitGroup
	var mu sync.Mutex
	all := figures{needless: 0, crashes: 0, dropped: 0, heldSaved: 0, heldAbsent: 0}
	for range desks {
		working.Go(func() {
			d := newDesk(t)
			for name, files := range recorded {
				rig.Check(t, files.Write(filepath.Join(d.Dir, name)))
			}
			for r := range waiting {
				f := d.work(r)
				mu.Lock()
				all.add(f)
				mu.Unlock()
			}
		})
	}
	working.Wait()
	t.Log(all)
	return all
}

func TestNoFaultGivesAFalseOutcomeOrADoubleWrite(t *testing.T) {
	// A run can end before its fault is due, but not most of them.
	if f := soak(t, 6, eachOnce(*seed)); f["faults"] <= len(faults)/2 || f[verified] < len(faults) {
		t.Errorf("too little was tried: %v", f)
	}
}

func BenchmarkSoak(b *testing.B) {
	for name, n := range soak(b, 3, atRandom(*seed, *items)) {
		b.ReportMetric(float64(n), strings.ReplaceAll(name, " ", "-"))
	}
}
