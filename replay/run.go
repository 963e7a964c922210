package replay

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/verifier"
)

// NewDriver returns a driver for single steps with one run's values. For more settings, see driver.New.
func NewDriver(b backends.Backend, values bundles.Values) *driver.Driver {
	return driver.New(driver.Config{Backend: b, Values: values})
}

// Run takes one item from its first input to its outcome. It sends no save twice, and none that the
// ledger does not know of. When the context ends it stops, and still says what was written.
func Run(ctx context.Context, job Job) *Result {
	r := newRun(&job)
	segments := segmentsOf(&job.Bundle.Flow)
	for i, seg := range segments {
		if i < job.Start.Saves {
			r.recall(ctx, i, seg)
		} else {
			r.segment(ctx, seg)
		}
		if r.result.Outcome != "" {
			return r.result
		}
	}
	r.result.AlreadyDone = !r.begun
	r.result.succeed(max(r.proof, job.proof()))
	return r.result
}

// run is a Job under way.
type run struct {
	job        *Job
	result     *Result
	stepper    *stepper
	lookAlikes *lookAlikeCheck
	// begun is set once the run has set out to bring the application to its first step.
	begun bool
	// proof is the weakest among the saves that were found done.
	proof proof
}

func newRun(job *Job) *run {
	flow := &job.Bundle.Flow
	notDismissal := func(s bundles.Step) bool { return !s.Dismisses() }
	d := driver.New(driver.Config{
		Backend:    job.Backend,
		Values:     job.Values,
		Pictures:   job.Bundle.Files,
		Recorded:   job.Bundle.Outlines,
		Dismissals: slices.DeleteFunc(slices.Concat(flow.Setup, flow.Steps), notDismissal),
		Rejections: flow.Rejections,
		Previous:   job.Start.previous(),
	})
	result := &Result{
		ID:        job.ID,
		Steps:     slices.Clone(job.Start.steps),
		Form:      &Form{driver: d},
		Saves:     job.Start.Saves,
		FlowSaves: len(flow.Saves()),
		Outputs:   d.Outputs(),
	}
	return &run{
		job:        job,
		result:     result,
		stepper:    newStepper(job, d, result),
		lookAlikes: &lookAlikeCheck{job: job, driver: d},
	}
}

// recall reads how a save stands that an earlier run made, since a person may have settled it or a later look have
// taken it back. It sets the outcome unless the run may go on.
func (r *run) recall(ctx context.Context, save int, seg segment) {
	if seg.save == nil {
		return
	}
	done, err := r.job.Verifier.LastDone(ctx, r.job.LedgerWrite(save))
	if err != nil {
		r.notBegun(ctx, err)
	} else if done != nil {
		r.proof = max(r.proof, proofOf(done))
	}
}

// segment runs one segment, and sets the outcome unless the run may go on.
func (r *run) segment(ctx context.Context, seg segment) {
	if seg.save == nil {
		r.result.Stop = r.walk(ctx, seg, nil)
		r.closeRejection(ctx)
		if r.result.Stop != nil {
			r.result.unwritten(NoSaveSent)
		}
		return
	}
	attempt, err := r.begin(ctx)
	if err != nil {
		r.notBegun(ctx, err)
		return
	}
	defer attempt.Close()
	sv := &save{steps: *seg.save, attempt: attempt, rehearse: r.job.Write.Rehearse, commits: seg.commits()}
	r.result.Stop = r.walk(ctx, seg, sv)
	if r.closeRejection(ctx) {
		sv.reject(r.result.lastStep().Step - 1)
	}
	r.conclude(ctx, seg, sv)
}

// begin opens the record check for the next save, and reads the first screen meanwhile.
func (r *run) begin(ctx context.Context) (*verifier.Attempt, error) {
	var looking sync.WaitGroup
	defer looking.Wait()
	looking.Go(func() { _, _ = r.stepper.driver.Look(ctx) }) // The first step reads it again, and says why it cannot.
	return r.job.Verifier.Begin(ctx, r.job.LedgerWrite(r.result.Saves))
}

// walk does a segment's steps, after the flow's setup or reset if the application needs it.
func (r *run) walk(ctx context.Context, seg segment, sv *save) *driver.Stop {
	if stop := r.lookAlikes.ask(ctx, seg); stop != nil {
		return stop
	}
	if !r.begun {
		r.begun = true
		first, stop := newStartup(r.job, r.stepper, seg, r.result.Saves).enter(ctx)
		if stop != nil {
			return stop
		}
		seg.start = first
	}
	return r.stepsOf(ctx, seg, sv)
}

// useValues gives the driver a step's values. Each line of a loop may pick a record of its own.
func (r *run) useValues(ctx context.Context, seg segment, values bundles.Values) *driver.Stop {
	d := r.stepper.driver
	newLine := values.Item() != d.Values().Item()
	d.SetValues(values)
	if newLine {
		return r.lookAlikes.ask(ctx, seg)
	}
	return nil
}

// stepsOf does a segment's steps from its start.
func (r *run) stepsOf(ctx context.Context, seg segment, sv *save) *driver.Stop {
	refusals := refusals{job: r.job, stepper: r.stepper, save: sv}
	plan := seg.plan(r.job.Values, r.job.Start.line(r.result.Saves))
	for i, p := range plan {
		if stop := r.useValues(ctx, seg, p.values); stop != nil {
			return stop
		}
		if stop := r.stepper.do(ctx, p.Position, saveGate{sv, p.Step - 1}); stop != nil {
			r.stepper.diagnose(ctx, stop)
			refusals.explain(ctx, stop)
			return stop
		}
		r.stepper.setSlowStart(false)
		if !refusals.sent() || p.Step-1 != sv.steps.Last && i != len(plan)-1 {
			continue
		}
		if stop := refusals.await(ctx, p.Step-1 > sv.steps.Last); stop != nil {
			r.result.lastStep().Status = Stopped
			return stop
		}
	}
	return nil
}

// closeRejection reports whether the run stopped on the application's refusal, and closes a dialog that the
// flow was taught.
func (r *run) closeRejection(ctx context.Context) bool {
	stop := r.result.Stop
	if stop == nil || stop.Cause != driver.Rejected {
		return false
	}
	d := r.stepper.unobserved()
	if closing, _ := driver.Rejection(stop.Screen, r.job.Bundle.Flow.Rejections, d.Values()); closing != nil {
		_ = d.Dismiss(ctx, closing) // The refusal is the news. The next item's reset meets a dialog that stays.
	}
	return true
}

// notBegun handles a write that the ledger or the database will not let begin.
func (r *run) notBegun(ctx context.Context, err error) {
	result := r.result
	result.Err = err
	if done, ok := errors.AsType[*verifier.DoneError](err); ok {
		result.FoundDone = true
		r.proof = max(r.proof, proofOf(done.Entry))
		r.countSave(ctx, done.Entry.ID)
		return
	}
	if held, ok := errors.AsType[*verifier.HeldError](err); ok {
		result.Outcome = Reconcile
		result.Attempt = held.Entry.ID
		return
	}
	exists := errors.As(err, new(*verifier.ExistsError)) || errors.As(err, new(*verifier.GoneError))
	pending, isPending := errors.AsType[*verifier.PendingError](err)
	if !exists && !isPending && !r.begun {
		*result = *Refusal(err)
		return
	}
	result.unwritten(NothingWritten)
	if isPending && result.Outcome == Halted {
		result.Attempt = pending.Entry.ID
	}
}

// conclude asks the verifier about a segment that has run to its end or stopped.
func (r *run) conclude(ctx context.Context, seg segment, sv *save) {
	result := r.result
	checked := r.job.Profile.NeedsVerifier()
	stoppedAfterSending := result.Stop != nil && sv.mayHaveSaved()
	if stoppedAfterSending && seg.commitsBesidesSave() && sv.cutShort(result.lastStep().Step-1) {
		result.CheckErr = sv.attempt.Abandon(
			ctx,
			"A step that saves or commits was sent, and the task was not finished.",
		)
		result.doubt(PartlyCommitted, sv.attempt.ID())
		return
	}
	if stoppedAfterSending && !checked {
		result.doubt(SentUnchecked, sv.attempt.ID())
		return
	}
	verdict, err := sv.check(ctx)
	// A ledger that cannot be written, as on a full disk, casts no doubt on a save that was never announced.
	clean := sv.state == unannounced && verdict != nil && verdict.SafeToRetry
	if err != nil && !clean {
		result.CheckErr = err
		result.doubt(CheckFailed, sv.attempt.ID())
		return
	}
	if checked {
		result.Checks = append(result.Checks, verdict)
	}
	passed := verdict.Verdict == verifier.Confirmed || verdict.Verdict == verifier.Unverified
	switch {
	case sv.mayHaveSaved() && passed:
		r.countSave(ctx, sv.attempt.ID())
		result.confirmed(seg.end)
	case verdict.SafeToRetry && checked:
		result.unwritten(NothingWritten)
	case verdict.SafeToRetry && sv.state == rejected:
		result.unwritten(SaveRefused)
	case verdict.SafeToRetry:
		result.unwritten(NoSaveSent)
	default:
		result.Doubt = verdict
		result.doubt(NotConfirmed, sv.attempt.ID())
	}
}

func (r *run) countSave(ctx context.Context, attempt string) {
	r.result.Attempt = attempt
	r.result.Saves++
	if r.job.Observer != nil {
		r.job.Observer.Saved(ctx, r.result.Saves)
	}
}

// Probe calls try with the database watched, after a job has halted. Try must send no save. If
// anything but bookkeeping changes meanwhile, the result becomes Reconcile and the write is held.
func Probe(ctx context.Context, job Job, halted *Result, try func()) error {
	if len(job.Bundle.Flow.Saves()) == 0 {
		try()
		return nil
	}
	attempt, err := job.Verifier.Begin(ctx, job.LedgerWrite(halted.Saves))
	if err != nil {
		return err
	}
	defer attempt.Close()
	try()
	verdict, err := attempt.CheckUnsaved(ctx)
	if err != nil || verdict.SafeToRetry {
		return err
	}
	halted.Doubt = verdict
	halted.Checks = []*verifier.Result{verdict}
	halted.doubt(ChangedInProbe, attempt.ID())
	return errors.New("the database changed while it was tried")
}
