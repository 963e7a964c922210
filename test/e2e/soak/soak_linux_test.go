package soak

import (
	"flag"
	"fmt"
	"os"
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

// The figures. Any of the first five fails the soak.
const (
	falseVerified = "false-verified"
	falseHalted   = "false-halted"
	doubles       = "double-writes"
	wrongWrites   = "wrong-writes"
	crashes       = "crashes"
	needless      = "needless-stops"
	// Each item ends as one of these.
	verified   = "verified"
	heldSaved  = "held-and-saved"
	heldAbsent = "held-and-not-saved"
	unfinished = "unfinished"
)

// figures are counts by name.
type figures map[string]int

func (f figures) add(more figures) {
	for name, n := range more {
		f[name] += n
	}
}

// work runs a round under its troubles, and then again as a person would, until each item is verified or held.
func (d *desk) work(r round) figures {
	d.tally.FalseVerified = nil
	d.tally.FalseHalted = nil
	d.tally.Doubles = nil
	d.tally.WrongWrites = nil
	f := figures{}
	story := fmt.Sprintf("round %d\n", r.number)
	doubted := make([]bool, len(r.visits))
	var p *pass
	for i, t := range append(slices.Clone(r.troubles), trouble{}, trouble{}) {
		if i > len(r.troubles) { // The runner has not found its own way back.
			d.killApp()
		}
		p = d.pass(r, t)
		story += p.String()
		f.add(p.count(doubted))
		if i >= len(r.troubles) &&
			!slices.ContainsFunc(
				p.answers,
				func(a answer) bool { return a.Outcome != verified && a.Outcome != "reconcile" },
			) ||
			p.code == 0 {
			break
		}
	}
	f.add(d.endings(r, p))
	f.add(
		figures{
			falseVerified: len(d.tally.FalseVerified),
			falseHalted:   len(d.tally.FalseHalted),
			doubles:       len(d.tally.Doubles),
			wrongWrites:   len(d.tally.WrongWrites),
		},
	)
	switch harms := slices.Concat(d.tally.FalseVerified, d.tally.FalseHalted, d.tally.Doubles, d.tally.WrongWrites); {
	case len(harms) > 0 || f[crashes]+f[unfinished] > 0:
		d.t.Fail()
		fmt.Printf("FAILED with %v %q in %s", f, harms, story)
	case f[needless] > 0 || *trace:
		fmt.Printf("%d needless stops in %s", f[needless], story)
	}
	rig.Check(d.t, os.RemoveAll(filepath.Join(d.State, "runs"))) // The reports would fill the small disk.
	return f
}

// count gives a pass's figures. A stop is needless when no fault had struck and no earlier pass had left its item in doubt.
func (p *pass) count(doubted []bool) figures {
	f := figures{}
	if p.crashed() {
		f[crashes]++
	}
	if p.struck {
		f["faults"]++
		f[p.name]++
	}
	if p.lie != "" {
		f["lies"]++
	}
	for i, a := range p.answers {
		if held := doubted[i] && a.Outcome == "reconcile" &&
			len(a.Steps) == 0; a.calm && a.Outcome != verified &&
			!held {
			f[needless]++
		}
		doubted[i] = doubted[i] || a.Outcome == "" || a.Outcome == "reconcile"
	}
	return f
}

func (d *desk) endings(r round, last *pass) figures {
	f, saved := figures{}, d.findings().Visits
	for i, a := range last.answers {
		switch {
		case a.Outcome == verified:
			f[verified]++
		case a.Outcome != "reconcile":
			f[unfinished]++
		case slices.Contains(saved, r.visits[i]):
			f[heldSaved]++
		default:
			f[heldAbsent]++
		}
	}
	return f
}

// soak shares rounds out among desks, which work side by side since most of a fault's time is waiting.
func soak(t testing.TB, desks int, rounds []round) figures {
	bundle := record(t)
	waiting := make(chan round, len(rounds))
	for _, r := range rounds {
		waiting <- r
	}
	close(waiting)
	var working sync.WaitGroup
	var mu sync.Mutex
	all := figures{needless: 0, crashes: 0}
	for range desks {
		working.Go(func() {
			d := newDesk(t)
			rig.Check(t, bundle.Write(filepath.Join(d.Dir, "visit")))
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
