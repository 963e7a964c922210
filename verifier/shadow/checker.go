package shadow

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/verifier"
)

const (
	// longestReading bounds one reading of a store that has stopped answering.
	longestReading = time.Minute
	// lookEvery is how often the checker looks for due rechecks while no write comes.
	lookEvery = 100 * time.Millisecond
)

// checker judges the windows in order, one at a time, which bounds the load on the database.
type checker struct {
	*Proxy
	// carried are writes that have been answered and have not reached the store. They join each later
	// window until they do, or their time is up.
	carried []*write
	// due is when the next round of rechecks is, or zero.
	due time.Time
}

func (c *checker) run(ctx context.Context) {
	c.planRechecks(time.Time{})
	for {
		w, stopped := c.timeline.next()
		switch {
		case w != nil:
			c.judge(ctx, w)
		case c.rechecksDue():
			c.recheckIdle(ctx)
		case stopped:
			return
		default:
			select {
			case <-c.timeline.wake:
			case <-time.After(lookEvery):
			}
		}
	}
}

// judge waits for a window's end. That is the next write's baseline, or else a snapshot taken once all
// has been quiet and no effect is awaited.
func (c *checker) judge(ctx context.Context, w *window) {
	<-w.landed
	<-w.from.ready
	defer w.from.moment.Close()
	writes := slices.Concat(w.writes, c.carried)
	for rest := time.Until(w.rested.Add(c.config.quiet)); ; rest = c.config.quiet {
		select {
		case <-w.ended:
		case <-time.After(rest):
		}
		if !c.timeline.isOpen(w) {
			<-w.to.ready
			c.conclude(ctx, c.hear(ctx, w, w.to, writes))
			return
		}
		end := w.from
		if end.err == nil {
			end = c.snapshot(ctx)
		}
		if c.timeline.isOpen(w) {
			s := c.hear(ctx, w, end, writes)
			if !slices.ContainsFunc(s.patient(), func(waits bool) bool { return waits }) &&
				c.timeline.seal(w, end.moment) {
				c.conclude(ctx, s)
				return
			}
		}
		_ = end.moment.Close() // It only read.
	}
}

func (c *checker) snapshot(ctx context.Context) *cut {
	ctx, cancel := context.WithTimeout(ctx, longestReading)
	defer cancel()
	m, err := c.moments.take(ctx)
	return &cut{moment: m, err: err}
}

// sitting is the hearing of one window.
type sitting struct {
	*verifier.Hearing
	writes []*write
	end    *cut
}

func (c *checker) hear(ctx context.Context, w *window, end *cut, writes []*write) *sitting {
	ctx, cancel := context.WithTimeout(ctx, longestReading)
	defer cancel()
	observed := make([]verifier.Observed, len(writes))
	for i, write := range writes {
		observed[i] = write.observe(ctx)
	}
	between := verifier.Window{Failure: w.from.err}
	if w.from.err == nil {
		between = verifier.Window{Before: w.from.moment, After: end.moment, Keep: end.moment.keep, Failure: end.err}
	}
	return &sitting{Hearing: c.verifier.Hear(ctx, between, observed), writes: writes, end: end}
}

// patient says of each write whether its effects are awaited and not yet overdue.
func (s *sitting) patient() []bool {
	waits := make([]bool, len(s.writes))
	for i, w := range s.writes {
		waiting, _ := s.Waiting(i)
		waits[i] = waiting && s.end.moment.taken.Sub(w.ended) < w.observed.Contract.Timeout()
	}
	return waits
}

func (c *checker) conclude(ctx context.Context, s *sitting) {
	defer s.end.moment.Close()
	c.carried = nil
	for i, waits := range s.patient() {
		w := s.writes[i]
		if _, untouched := s.Waiting(i); waits && untouched {
			c.carried = append(c.carried, w)
			continue
		}
		c.record(ctx, s.Hearing, i, w.number, w.status)
	}
	if c.rechecksDue() && s.end.err == nil {
		c.recheck(ctx, s.end.moment)
	}
}

func (c *checker) record(ctx context.Context, h *verifier.Hearing, i, number, status int) {
	result, err := h.Conclude(ctx, i)
	if err != nil {
		result = unchecked("The ledger failed: " + err.Error() + ".")
	}
	c.journal.conclude(number, status, result)
	if due := result.Receipt.RecheckDueAt; result.Provisional && (c.due.IsZero() || due.Before(c.due)) {
		c.due = due
	}
}

func (c *checker) rechecksDue() bool { return !c.due.IsZero() && time.Now().After(c.due) }

// recheckIdle rechecks against a snapshot of its own, unless a write came that it might show.
func (c *checker) recheckIdle(ctx context.Context) {
	end := c.snapshot(ctx)
	defer end.moment.Close()
	if end.err != nil {
		c.notice("The rechecks stay owed, because the database cannot be read: " + end.err.Error())
		c.planRechecks(time.Now().Add(10 * time.Second))
	} else if c.timeline.idle() {
		c.recheck(ctx, end.moment)
	}
}

// recheck performs the due rechecks against a moment up to which every write has been judged.
func (c *checker) recheck(ctx context.Context, m *moment) {
	start := time.Now()
	c.moments.pinned = m
	results, err := c.verifier.RecheckDue(ctx)
	if err != nil {
		c.notice("The rechecks stay owed: " + err.Error())
	}
	c.journal.rechecked(results)
	// A round reads the whole database, so it is followed by a rest.
	c.planRechecks(
		time.Now().
			Add(max(min(9*time.Since(start), time.Duration(c.config.RecheckS)*time.Second), time.Since(start), lookEvery)),
	)
}

func (c *checker) planRechecks(notBefore time.Time) {
	c.due = c.journal.nextRecheck()
	if !c.due.IsZero() && c.due.Before(notBefore) {
		c.due = notBefore
	}
}
