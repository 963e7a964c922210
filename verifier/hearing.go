package verifier

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"
)

// Observed is a write that somebody else made, and that nothing could have stopped.
type Observed struct {
	Contract *Contract
	Params   Params
	Label    string
	Started  time.Time
	// Refused says that the application turned it down, so only bookkeeping may have changed.
	Refused bool
	// Doubt, when set, is why its effects are not known. Its contract then has only a frame.
	Doubt string
}

// Window is two snapshots between which some writes began and ended.
type Window struct {
	Before, After Snapshot
	// Keep gives a further handle on After, which the verifier closes when a recheck's index is made.
	Keep func() Snapshot
	// Failure is why there are no snapshots.
	Failure error
}

// Hearing judges the writes of one window together, each declared to the others. A change is excused
// for one write only if it is another's effect, or counts against another.
type Hearing struct {
	panel
	verifier   *Verifier
	window     Window
	writes     []Observed
	judgements []*judgement
	failures   []error
}

// Hear judges a window. Of two writes that a single row would satisfy, the first gets it.
func (v *Verifier) Hear(ctx context.Context, w Window, writes []Observed) *Hearing {
	n := len(writes)
	h := &Hearing{
		panel{w.Before, w.After, nil, make([][]bool, n)},
		v,
		w,
		writes,
		make([]*judgement, n),
		make([]error, n),
	}
	if w.Failure == nil {
		h.diff, w.Failure = w.After.Since(ctx, w.Before)
	}
	if w.Failure != nil {
		h.failures = slices.Repeat([]error{w.Failure}, n)
		return h
	}
	// Each write first takes what it asked for. Of the rest it then takes what is its own gone wrong.
	for i := range writes {
		h.hear(ctx, i)
		h.claims[i] = h.judgements[i].claimed(false)
	}
	if n == 1 {
		return h
	}
	faults := make([][]bool, n)
	for i := range writes {
		h.hear(ctx, i)
		faults[i] = h.judgements[i].claimed(true)
	}
	h.claims = faults
	for i := range writes {
		if j := h.judgements[i]; j != nil && len(j.reasons) > 0 {
			h.hear(ctx, i)
		}
	}
	return h
}

func (w Observed) sent() bool { return !w.Refused && w.Doubt == "" }

func (h *Hearing) hear(ctx context.Context, i int) {
	w := h.writes[i]
	h.judgements[i], h.failures[i] = h.judge(ctx, i, Declared{w.Contract, w.Params}, w.sent())
}

// Waiting reports whether a write's effects are incomplete and may yet arrive, and whether none of them
// has, so that a later window can judge the whole write.
func (h *Hearing) Waiting(i int) (waiting, untouched bool) {
	j := h.judgements[i]
	if j == nil || j.waiting == 0 || j.waiting < len(j.reasons) {
		return false, false
	}
	return true, j.untouched()
}

// shared reports whether all that stands against a write might as well be another's doing.
func (h *Hearing) shared(i int) bool {
	j := h.judgements[i]
	if len(h.writes) == 1 || j == nil || len(j.reasons) == 0 {
		return false
	}
	for k, role := range j.roles {
		if role == RoleUnexplained && h.claims[i] != nil && h.claims[i][k] {
			return false
		}
	}
	return !slices.ContainsFunc(j.reasons, func(r Reason) bool {
		return !slices.Contains([]Cause{OtherRow, OtherTable, SchemaChanged, SequenceMoved, CounterBack}, r.Cause)
	})
}

// Conclude gives one write's verdict, and puts it in the ledger.
func (h *Hearing) Conclude(ctx context.Context, i int) (*Result, error) {
	w, r := h.writes[i], &Result{Reasons: []Reason{}}
	id := strings.ToLower(rand.Text()[:10])
	a := &Attempt{
		verifier: h.verifier,
		write:    Write{Contract: w.Contract, Params: w.Params, Key: id},
		reads:    1,
		entry: &Entry{
			ID:      id,
			Serial:  1,
			Label:   w.Label,
			Started: w.Started,
			Trace:   Trace{Seen: time.Now(), Observed: true},
		},
	}
	if err := a.identify(ctx); err != nil {
		return nil, err
	}
	if h.failures[i] == nil {
		a.latest = h.window.Keep()
		defer a.release()
	}
	a.weigh(ctx, r, h.judgements[i], h.failures[i], w.sent())
	switch {
	case w.Doubt != "" && (!w.Refused || h.failures[i] != nil):
		if r.SafeToRetry || h.failures[i] != nil {
			r.Reasons = nil
		}
		r.Verdict, r.SafeToRetry, r.Reasons = Uncertain, false, slices.Insert(
			r.Reasons,
			0,
			Reason{Cause: Unchecked, Text: w.Doubt},
		)
	case h.shared(i):
		r.Verdict = Uncertain
		r.Reasons = append(
			r.Reasons,
			Reason{Cause: SharedBlame, Text: "That may be the doing of another write that ran at the same time."},
		)
	}
	a.sign(r)
	a.entry.State = stateAfter(r)
	a.entry.Result = r
	a.entry.Updated = time.Now()
	a.entry.Ended = time.Now()
	return r, h.verifier.ledger.AddEntry(ctx, a.entry)
}
