package replay

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
)

// handOverLimit is how long a person has, unless the step has its own timeout.
const handOverLimit = 10 * time.Minute

// stepper does a run's steps one at a time, and adds each to the result.
type stepper struct {
	job       *Job
	result    *Result
	landmarks landmarks
	// driver shows its steps to the job's observer.
	driver *driver.Driver
	// slowStart is set from a launch or a sign-in until the flow's first step is done.
	slowStart bool
}

func newStepper(job *Job, d *driver.Driver, result *Result) *stepper {
	s := &stepper{job: job, result: result, landmarks: landmarks{&job.Bundle.Flow, job.Values}}
	s.driver = d.With(s.options())
	return s
}

func (s *stepper) options() driver.Options {
	o := driver.Options{SlowStart: s.slowStart}
	if s.job.Observer != nil {
		o.BeforeAction = s.job.Observer.Acting
	}
	return o
}

func (s *stepper) setSlowStart(slow bool) {
	if slow != s.slowStart {
		s.slowStart = slow
		s.driver = s.driver.With(s.options())
	}
}

// unobserved is the driver for input that is no step of the run.
func (s *stepper) unobserved() *driver.Driver {
	return s.driver.With(driver.Options{SlowStart: s.slowStart})
}

// do does the step at a position. The gate is used only by a step that saves.
func (s *stepper) do(ctx context.Context, at Position, gate driver.Gate) *driver.Stop {
	step := at.In(&s.job.Bundle.Flow)
	start := time.Now()
	var err error
	if step.HandOver != nil {
		err = s.handOver(ctx, step, at)
	} else {
		err = s.driver.DoThrough(ctx, step, gate)
	}
	result := StepResult{Position: at, Action: step.String(), Status: Done, MS: Milliseconds(time.Since(start))}
	result.WithValues = s.driver.Values().Spell(result.Action)
	stop, stopped := errors.AsType[*driver.Stop](err)
	if stopped {
		result.Status = Stopped
	} else if err != nil {
		result.Status = Skipped
	}
	s.result.Steps = append(s.result.Steps, result)
	if s.job.Observer != nil {
		s.job.Observer.Finished(ctx, result)
	}
	return stop
}

// handOver waits for a person to deal with something, if it shows before what follows it does.
func (s *stepper) handOver(ctx context.Context, step *bundles.Step, at Position) error {
	flow := &s.job.Bundle.Flow
	rest := flow.List(at.Place())[at.Step:]
	if at.Setup {
		rest = slices.Concat(rest, flow.Steps)
	}
	gone := func(screen *target.Screen) bool {
		return len(target.Matches(screen, step.HandOver, s.driver.Values())) == 0
	}
	screen, _ := s.driver.Await(ctx, func(screen *target.Screen) bool {
		return !gone(screen) || s.landmarks.showsFirst(screen, rest)
	})
	if screen == nil {
		return driver.ErrSkipped
	}
	if gone(screen) {
		if err := s.landmarks.signedIn(screen); err != nil {
			return s.driver.StopFor(ctx, err)
		}
		return driver.ErrSkipped
	}
	if s.job.Calling != nil {
		s.job.Calling("The application waits for a person at the " + step.HandOver.String() + ".")
	}
	limit := cmp.Or(time.Duration(step.Timeout)*time.Second, handOverLimit)
	if screen := s.driver.Poll(ctx, limit, gone); screen != nil && gone(screen) {
		return nil
	}
	if _, err := s.driver.Look(ctx); err != nil {
		return s.driver.StopFor(ctx, err)
	}
	return s.driver.StopFor(ctx,
		driver.Stopf(driver.Unattended, step.HandOver, "Nobody dealt with it within %v.", limit))
}

// diagnose gives a stop its true cause when the application has closed, or gone back to its sign-in.
func (s *stepper) diagnose(ctx context.Context, stop *driver.Stop) {
	switch stop.Cause {
	case driver.Interrupted, driver.Closed, driver.Rehearsal, driver.Rejected:
		return
	}
	screen, err := s.driver.Look(ctx)
	switch {
	case errors.Is(err, backends.ErrClosed):
		stop.Cause = driver.Closed
		stop.Message = driver.AsStop(ctx, err).Message
	case err == nil && s.landmarks.setupStep(screen) >= 0:
		stop.Cause = driver.SignedOut
		stop.Message = "The application asks to sign in again."
		steps := s.result.Steps
		if justSignedIn := len(steps) > 1 && steps[len(steps)-2].Setup; justSignedIn {
			stop.Cause = driver.NotSignedIn
		}
	}
}
