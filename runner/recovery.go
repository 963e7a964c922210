package runner

import (
	"context"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
)

// standing is what the runs so far have left on the screen.
type standing struct {
	known bool
	// unsettled and abandoned are as in replay.Job.
	unsettled, abandoned bool
}

// recall takes the standing from an earlier process's last run. One that did no step tells nothing, and
// one that was killed may have left lines on a form.
func (s *standing) recall(last *Record, flow *bundles.Flow) {
	if !s.known && last != nil {
		s.unsettled = last.stopped() || len(last.Steps) == 0
		s.abandoned = last.Outcome == "" && len(flow.Loops()) > 0
	}
	s.known = true
}

func (s *standing) note(r *Record) {
	if len(r.Steps) > 0 {
		began := slices.ContainsFunc(
			r.Steps,
			func(step replay.StepResult) bool { return step.Status == replay.Done && !step.Setup },
		)
		s.unsettled = r.stopped()
		s.abandoned = r.stopped() && began && r.Outcome != replay.Verified
	}
}

func (r *Record) stopped() bool {
	return r.Outcome != replay.Verified && r.Outcome != replay.Unverified || r.Cause != ""
}

// InSetup reports whether the run stopped while it was signing in.
func (r *Record) InSetup() bool {
	return r.Cause == replay.NotSignedIn || r.Cause != "" && len(r.Steps) > 0 && r.Steps[len(r.Steps)-1].Setup
}

// maxRestarts bounds how often one item begins again after the application or its session has ended.
const maxRestarts = 2

// restart prepares the job to begin again, if it halted for that reason and the flow can get back in.
func (s *session) restart(ctx context.Context, result *replay.Result) bool {
	flow := &s.job.Bundle.Flow
	if result.Outcome != replay.Halted || result.Stop == nil || s.restarts == maxRestarts || ctx.Err() != nil ||
		result.Stop.Cause != replay.SignedOut && (result.Stop.Cause != replay.Closed || flow.Launch == "") {
		return false
	}
	launched, err := s.attach(ctx, flow)
	if err != nil {
		result.Written += " It could not be started again: " + err.Error() + "."
		return false
	}
	s.restarts++
	s.job.Earlier = result.Steps
	s.job.After = nil
	s.job.PickUp = false
	s.job.Starting = launched
	s.job.Unsettled = !launched
	s.job.Abandoned = !launched
	return true
}
