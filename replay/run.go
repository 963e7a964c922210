package replay

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/verifier"
)

// run is a Job under way.
type run struct {
	Job
	Result
	// begun is set once the application has been brought to the flow's start.
	begun bool
}

// leg is the steps under one record check: those that lead to a save, and after the last save the rest.
type leg struct {
	save       *bundles.Save // nil in a flow that saves nothing
	start, end int
	attempt    *verifier.Attempt
	// announced is set once the ledger knows that the save may go out, and sent once it may have.
	announced, sent bool
}

// Run takes one item from its first input to its outcome. It sends no save twice, and none that the
// ledger does not know of. When the context ends it stops, and still says what was written.
func Run(ctx context.Context, job Job) *Result {
	r := &run{Job: job, Result: Result{Driver: NewDriver(job.Backend, job.Values), Steps: slices.Clone(job.Earlier)}}
	if job.After != nil {
		r.Driver.filled = job.After.Driver.filled
		r.Driver.Outputs = job.After.Outputs
		r.Steps = slices.Clone(job.After.Steps)
	}
	r.Driver.Recorded = job.Bundle.Outlines
	r.Driver.Rejections = job.Bundle.Flow.Rejections
	r.Saves = job.SavesDone
	r.Outputs = r.Driver.Outputs
	r.Driver.Dismissals = slices.DeleteFunc(
		slices.Concat(job.Bundle.Flow.Setup, job.Bundle.Flow.Steps),
		func(s bundles.Step) bool { return !s.Dismisses() },
	)
	if job.Observer != nil {
		r.Driver.BeforeAction = job.Observer.Acting
	}
	r.Form = &Form{r.Driver}
	defer func(d *Driver) {
		d.Patient = false
		d.BeforeAction = nil
		d.BeforeSave = nil
	}(r.Driver)
	legs := legsOf(&job.Bundle.Flow)
	for _, l := range legs[min(job.SavesDone, len(legs)):] {
		r.leg(ctx, &l)
		if r.Outcome != "" {
			return &r.Result
		}
	}
	r.succeed()
	return &r.Result
}

func legsOf(flow *bundles.Flow) []leg {
	saves := flow.Saves()
	legs := make([]leg, max(len(saves), 1))
	for i := range saves {
		legs[i] = leg{save: &saves[i], start: saves[i].Start, end: saves[i].Last + 1}
	}
	legs[len(legs)-1].end = len(flow.Steps)
	return legs
}

// leg runs one leg, and sets the outcome unless the run may go on.
func (r *run) leg(ctx context.Context, l *leg) {
	if l.save != nil {
		// The first screen is read meanwhile. If that fails, the first step reads it again and says why.
		var looking sync.WaitGroup
		looking.Go(func() { _, _ = r.Driver.Look(ctx) })
		var err error
		l.attempt, err = r.Verifier.Begin(ctx, r.Write(r.Saves))
		looking.Wait()
		if err != nil {
			r.notBegun(ctx, err)
			return
		}
		defer l.attempt.Close()
		r.Driver.BeforeSave = l.announce
		if r.Rehearse {
			r.Driver.BeforeSave = func(context.Context) error {
				return stopf(Rehearsal, nil, "The form is filled in and checked, and this step would save it.")
			}
		}
	}
	r.conclude(ctx, l, r.refused(ctx, l, r.walk(ctx, l)))
	if r.Outcome == Halted && r.Stop != nil && r.Stop.Cause == Rehearsal {
		r.Outcome = Rehearsed
	}
}

// Write is what the ledger knows one of the job's saves by, counted from zero.
func (job Job) Write(save int) verifier.Write {
	w := verifier.Write{
		Params:   job.Values.Stored(),
		Label:    job.Bundle.Name(),
		Run:      job.ID,
		Key:      job.Key,
		Again:    job.Again,
		Declared: job.Declared,
	}
	if save > 0 {
		w.Label += fmt.Sprint("#", save+1)
	}
	if job.Profile != Demo {
		w.Contract = job.Bundle.Contracts[job.Bundle.Flow.Saves()[save].Contract]
	}
	// Whoever signs in, it is the same write.
	maps.DeleteFunc(w.Params.Values, func(name string, _ verifier.Value) bool {
		return job.Bundle.Flow.SetupOnly(name) && (w.Contract == nil || !slices.Contains(w.Contract.Params(), name))
	})
	return w
}

// announce puts the save on disk before it is sent.
func (l *leg) announce(ctx context.Context) error {
	if l.announced {
		return nil
	}
	if err := l.attempt.Sending(ctx); err != nil {
		return stopf(NoRecord, nil, "The save was not sent: %v.", err)
	}
	l.announced = true
	return nil
}

// walk does a leg's steps, after the flow's setup if the application needs it.
func (r *run) walk(ctx context.Context, l *leg) *Stop {
	r.Driver.Pictures = r.Bundle.Files
	if stop := r.vouch(ctx, l); stop != nil {
		return stop
	}
	if !r.begun {
		r.begun = true
		if stop := r.enter(ctx, l); stop != nil {
			return stop
		}
	}
	steps := r.Bundle.Flow.Steps
	for _, t := range r.course(l) {
		if stop := r.use(ctx, l, t); stop != nil {
			return stop
		}
		s := &steps[t.Step-1]
		stop, status := r.step(ctx, s, t.Position)
		l.sent = l.sent || s.Saves != "" && (status == Done || stop != nil && stop.Acted)
		if stop != nil {
			r.diagnose(ctx, stop)
			return stop
		}
		r.Driver.Patient = false
	}
	return nil
}

func (r *run) step(ctx context.Context, s *bundles.Step, at Position) (*Stop, Status) {
	start := time.Now()
	var err error
	if s.HandOver != nil {
		err = r.handOver(ctx, s, at)
	} else {
		err = r.Driver.Do(ctx, s)
	}
	result := StepResult{Position: at, Action: s.String(), Status: Done, MS: Milliseconds(time.Since(start))}
	var stop *Stop
	if errors.As(err, &stop) {
		result.Status = Stopped
	} else if err != nil {
		result.Status = Skipped
	}
	r.Steps = append(r.Steps, result)
	if r.Observer != nil {
		r.Observer.Finished(ctx, result)
	}
	return stop, result.Status
}
