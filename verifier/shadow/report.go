package shadow

import (
	"slices"
	"time"

	"github.com/reprise/reprise/verifier/verdict"
)

const reportVersion = 1

// Outcome is where a write stands.
type Outcome string

// The outcomes.
const (
	Pending   Outcome = "pending"   // not yet checked
	Confirmed Outcome = "confirmed" // as asked, once, and nothing else changed
	Refused   Outcome = "refused"   // upstream turned it down, and nothing changed
	Refuted   Outcome = "refuted"
	Uncertain Outcome = "uncertain"
	Reversed  Outcome = "reversed" // confirmed, and then taken back by its recheck
)

// Flagged reports whether a person should look at the write.
func (o Outcome) Flagged() bool { return o == Refuted || o == Uncertain || o == Reversed }

// Record is one write. It holds no header, query or body.
type Record struct {
	Number int       `json:"number"`
	At     time.Time `json:"at"`
	// Request is the route, or else the method and the plain parts of the path.
	Request string `json:"request"`
	// Status is upstream's answer, or 0 with none.
	Status int `json:"status"`
	// HeldMS is how long the write waited for its baseline.
	HeldMS  float64 `json:"held_ms"`
	Outcome Outcome `json:"outcome"`
	// Result is the latest check: the recheck, once that is done.
	*verdict.Result
}

func (r Record) isPending() bool { return r.Outcome == Pending }

// owesRecheck reports whether its confirmation is still provisional.
func (r Record) owesRecheck() bool { return r.Result != nil && r.Provisional }

// with gives the record after a check or a recheck.
func (r Record) with(result *verdict.Result) Record {
	switch {
	case r.isPending():
		r.Outcome = outcomeOf(result)
	case result.Verdict != verdict.Confirmed:
		r.Outcome = Reversed
	}
	r.Result = result.WithoutValues()
	r.Rows = nil
	r.Recheck = nil // They would only take up memory.
	return r
}

func outcomeOf(result *verdict.Result) Outcome {
	switch {
	case result.SafeToRetry:
		return Refused
	case result.Verdict == verdict.Confirmed:
		return Confirmed
	case result.Verdict == verdict.Refuted:
		return Refuted
	}
	return Uncertain
}

// unchecked is the result for a write that could not be judged.
func unchecked(why string) *verdict.Result {
	return &verdict.Result{Verdict: verdict.Uncertain, Reasons: []verdict.Reason{{Cause: verdict.Unchecked, Text: why}}}
}

// Report is all that has been seen.
type Report struct {
	Version  int             `json:"version"`
	Upstream string          `json:"upstream"`
	Updated  time.Time       `json:"updated"`
	Counts   map[Outcome]int `json:"counts"`
	// Owed counts the confirmations that await their rechecks.
	Owed          int      `json:"rechecks_owed"`
	MedianHeldMS  float64  `json:"median_held_ms"`
	LongestHeldMS float64  `json:"longest_held_ms"`
	Reversals     []Record `json:"reversals"`
	Writes        []Record `json:"writes"`
}

func newReport(upstream string, writes []Record) *Report {
	r := &Report{
		Version:   reportVersion,
		Upstream:  upstream,
		Updated:   time.Now(),
		Counts:    map[Outcome]int{},
		Reversals: []Record{},
		Writes:    writes,
	}
	var held []float64
	for _, w := range writes {
		r.Counts[w.Outcome]++
		held = append(held, w.HeldMS)
		if w.Outcome == Reversed {
			r.Reversals = append(r.Reversals, w)
		} else if w.owesRecheck() {
			r.Owed++
		}
	}
	slices.Sort(held)
	if len(held) > 0 {
		r.MedianHeldMS = held[len(held)/2]
		r.LongestHeldMS = held[len(held)-1]
	}
	return r
}

// Flagged counts the writes that a person should look at.
func (r *Report) Flagged() int { return r.Counts[Refuted] + r.Counts[Uncertain] + r.Counts[Reversed] }

// Findings lists the writes that their first check flagged.
func (r *Report) Findings() []Record {
	unflagged := func(w Record) bool { return w.Outcome != Refuted && w.Outcome != Uncertain }
	return slices.DeleteFunc(slices.Clone(r.Writes), unflagged)
}
