package shadow

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/verifier"
)

const (
	// longestReading bounds one reading of a store that has stopped answering.
	longestReading = time.Minute
	// pollEvery is how often the checker looks for due rechecks while no write comes.
	pollEvery = 100 * time.Millisecond
	// retryRechecks is how soon rechecks are tried again when the database cannot be read.
	retryRechecks = 10 * time.Second
)

// A checker judges the windows in order, one at a time, which bounds the load on the database.
type checker struct {
	config    *Config
	notice    func(string)
	timeline  *timeline
	snapshots *snapshotPool
	verifier  *verifier.Verifier
	verdicts  *verdicts
	// carried are writes that have been answered and have not reached the store. They join each later
	// window until they do, or their time is up.
	carried []*write
	// due is when the next round of rechecks is, or zero.
	due time.Time
}

// run first deals with the writes that an earlier start left pending, and returns once the timeline has stopped.
func (c *checker) run(ctx context.Context, interrupted []Record) {
	c.resume(ctx, interrupted)
	c.planRechecks(time.Time{})
	for {
		w, stopped := c.timeline.next()
		switch {
		case w != nil:
			c.check(ctx, w)
		case c.rechecksDue():
			c.recheckIdle(ctx)
		case stopped:
			return
		default:
			select {
			case <-c.timeline.wake:
			case <-time.After(pollEvery):
			}
		}
	}
}

// resume gives each interrupted write the verdict that the ledger has for it, or else enters it there as
// unchecked, so that it shares the blame for whatever a recheck finds.
func (c *checker) resume(ctx context.Context, interrupted []Record) {
	const why = "Shadow mode was stopped before it had checked this write."
	unjudged, err := c.verdicts.recover(ctx, interrupted)
	if err != nil {
		c.notice("The ledger cannot be read: " + err.Error())
	}
	lost := verifier.Window{Failure: errors.New("its baseline is lost")}
	for _, r := range unjudged {
		write := verifier.Observed{Contract: c.config.frame, Label: r.Request, Started: r.At, Doubt: why}
		c.concludeWrite(ctx, c.verifier.CheckBatch(ctx, lost, []verifier.Observed{write}), 0, r)
	}
}

// check waits for a window's end, and gives its writes their verdicts. The end is the next write's baseline, or
// else a snapshot taken once all has been quiet and no effect is awaited.
func (c *checker) check(ctx context.Context, w *window) {
	<-w.answered
	<-w.from.ready
	defer w.from.snapshot.Close()
	writes := slices.Concat(w.writes, c.carried)
	for rest := time.Until(w.answeredAt.Add(c.config.quiet)); ; rest = c.config.quiet {
		select {
		case <-w.ended:
		case <-time.After(rest):
		}
		if !c.timeline.isOpen(w) {
			<-w.to.ready
			c.conclude(ctx, c.judge(ctx, w.from, w.to, writes))
			return
		}
		if c.tryToEnd(ctx, w, writes) {
			return
		}
	}
}

// tryToEnd ends a window at a snapshot of its own, unless an effect is awaited or another write has come.
func (c *checker) tryToEnd(ctx context.Context, w *window, writes []*write) bool {
	end := w.from
	if end.err == nil {
		end = c.newBoundary(ctx)
	}
	if c.timeline.isOpen(w) {
		j := c.judge(ctx, w.from, end, writes)
		if !j.awaitsAny() && c.timeline.seal(w, end.snapshot) {
			c.conclude(ctx, j)
			return true
		}
	}
	_ = end.snapshot.Close() // It only read.
	return false
}

func (c *checker) newBoundary(ctx context.Context) *boundary {
	ctx, cancel := context.WithTimeout(ctx, longestReading)
	defer cancel()
	s, err := c.snapshots.take(ctx)
	return &boundary{snapshot: s, err: err}
}

func (c *checker) judge(ctx context.Context, from, to *boundary, writes []*write) *judgedWindow {
	ctx, cancel := context.WithTimeout(ctx, longestReading)
	defer cancel()
	observed := make([]verifier.Observed, len(writes))
	for i, write := range writes {
		observed[i] = write.observe(ctx)
	}
	between := verifier.Window{Failure: from.err}
	if from.err == nil {
		between = verifier.Window{Before: from.snapshot, After: to.snapshot, Keep: to.snapshot.retain, Failure: to.err}
	}
	return &judgedWindow{batch: c.verifier.CheckBatch(ctx, between, observed), writes: writes, end: to}
}

// conclude records a window's verdicts, but carries over each write of which nothing has arrived yet.
func (c *checker) conclude(ctx context.Context, j *judgedWindow) {
	defer j.end.snapshot.Close()
	c.carried = nil
	for i, w := range j.writes {
		if _, untouched := j.batch.Waiting(i); untouched && j.awaits(i) {
			c.carried = append(c.carried, w)
			continue
		}
		r := w.record
		r.Status = w.status
		c.concludeWrite(ctx, j.batch, i, r)
	}
	if c.rechecksDue() && j.end.err == nil {
		c.recheck(ctx, j.end.snapshot)
	}
}

func (c *checker) concludeWrite(ctx context.Context, batch *verifier.Batch, i int, r Record) {
	result, err := batch.Conclude(ctx, i)
	if err != nil {
		result = unchecked("The ledger failed: " + err.Error() + ".")
	}
	c.verdicts.record(r, result)
	if due := result.Receipt.RecheckDueAt; result.Provisional && (c.due.IsZero() || due.Before(c.due)) {
		c.due = due
	}
}

func (c *checker) rechecksDue() bool { return !c.due.IsZero() && time.Now().After(c.due) }

// recheckIdle rechecks against a snapshot of its own, unless a write came that it might show.
func (c *checker) recheckIdle(ctx context.Context) {
	end := c.newBoundary(ctx)
	defer end.snapshot.Close()
	if end.err != nil {
		c.notice("The rechecks stay owed, because the database cannot be read: " + end.err.Error())
		c.planRechecks(time.Now().Add(retryRechecks))
	} else if c.timeline.idle() {
		c.recheck(ctx, end.snapshot)
	}
}

// recheck performs the due rechecks against a snapshot up to which every write has been judged.
func (c *checker) recheck(ctx context.Context, s *snapshot) {
	start := time.Now()
	c.snapshots.pinned = s
	_, failure := c.verifier.RecheckDue(ctx)
	if err := cmp.Or(failure, c.verdicts.catchUp(ctx)); err != nil {
		c.notice("The rechecks stay owed: " + err.Error())
	}
	// A round reads the whole database, so it is followed by a rest.
	took := time.Since(start)
	rest := min(restFactor*took, time.Duration(c.config.RecheckS)*time.Second)
	c.planRechecks(time.Now().Add(max(rest, took, pollEvery)))
}

func (c *checker) planRechecks(notBefore time.Time) {
	c.due = c.verdicts.nextRecheck()
	if !c.due.IsZero() && c.due.Before(notBefore) {
		c.due = notBefore
	}
}

// A judgedWindow is a window's writes, judged together against one possible end.
type judgedWindow struct {
	batch  *verifier.Batch
	writes []*write
	end    *boundary
}

// awaits reports whether a write's effects are incomplete and not yet overdue.
func (j *judgedWindow) awaits(i int) bool {
	w := j.writes[i]
	waiting, _ := j.batch.Waiting(i)
	return waiting && j.end.snapshot.taken.Sub(w.ended) < w.observed.Contract.Timeout()
}

func (j *judgedWindow) awaitsAny() bool {
	for i := range j.writes {
		if j.awaits(i) {
			return true
		}
	}
	return false
}
