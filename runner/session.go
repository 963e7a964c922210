package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
)

// session is one item under way: it replays, proposes a fix at a stop, and goes on if that is approved.
type session struct {
	*Runner
	job        replay.Job
	record     *Record
	hold       time.Duration
	unaided    bool
	unattended <-chan struct{}
	restarts   int
}

// maxFixes bounds how often one item goes on after a fix.
const maxFixes = 10

func (s *session) office() repair.Office { return repair.Office{Store: s.Store} }

// run fills in the record. An error is a fault in keeping proposals.
func (s *session) run(ctx context.Context) error {
	for fixes := 0; ; fixes++ {
		result := replay.Run(ctx, s.job)
		if s.restart(ctx, result) {
			continue
		}
		proposal, err := s.review(ctx, result)
		s.record.take(result)
		if err != nil || result.Outcome != replay.Halted || !repair.Eligible(result) || fixes >= maxFixes {
			return err
		}
		if goOn, err := s.await(ctx, proposal, result); !goOn {
			s.record.take(result)
			return err
		}
	}
}

// review proposes a fix for a stop, and lets the run count for or against earlier fixes. It says in the
// result what came of both.
func (s *session) review(ctx context.Context, result *replay.Result) (*repair.Proposal, error) {
	if result.Outcome == replay.Refused || result.Outcome == replay.Rehearsed {
		return nil, nil
	}
	proposal, refusal := s.mend(ctx, result)
	ctx = context.WithoutCancel(ctx)
	reverted, err := s.office().Observe(ctx, s.job.Bundle, result, proposal)
	for _, p := range reverted {
		proposal, refusal = nil, nil // It was made for the bundle that had the fix.
		result.Written += fmt.Sprintf(
			" Fix %s was taken out again, because %s.",
			p.ID,
			p.Decisions[len(p.Decisions)-1].Reason,
		)
	}
	if refusal != nil && !errors.Is(refusal, repair.ErrNothingChanged) {
		result.Written += " No fix is proposed: " + strings.TrimSuffix(refusal.Error(), ".") + "."
	}
	if proposal == nil || err != nil {
		return nil, err
	}
	if proposal, err = s.office().File(ctx, proposal, s.job.ID); err != nil {
		return nil, err
	}
	s.record.Repair = proposal.ID
	proposal, unused, err := s.office().ApplyPolicy(ctx, repair.PoliciesIn(s.Home), proposal, s.job.Profile)
	if err != nil {
		unused = []string{fmt.Sprintf("No policy was used: %s.", err)}
	}
	for _, why := range unused {
		result.Written += " " + why
	}
	advice := Proposed(proposal)
	switch proposal.State {
	case repair.Canary:
		advice = fmt.Sprintf(
			"Fix %s was applied under %s. Run it again.",
			proposal.ID,
			proposal.Decisions[len(proposal.Decisions)-1].By,
		)
	case repair.Rejected:
		advice = fmt.Sprintf(
			"The fix for this, %s, was rejected. Edit the flow, or record the task again.",
			proposal.ID,
		)
	case repair.Unbanded:
		result.Written += " The fix is refused for now: " + repair.ErrNoBand.Error() + "."
		advice = fmt.Sprintf("Run `reprise review` to teach a band for fix %s: %s.", proposal.ID, proposal.Summary())
	}
	if result.Outcome == replay.Reconcile {
		advice += " " + result.Next
	}
	result.Next = advice
	return proposal, nil
}

func (s *session) mend(ctx context.Context, result *replay.Result) (proposal *repair.Proposal, refusal error) {
	if !repair.Eligible(result) || ctx.Err() != nil || s.unaided {
		return nil, nil
	}
	defer func(start time.Time) { s.record.RepairMS = replay.Milliseconds(time.Since(start)) }(time.Now())
	try := func() (*repair.Proposal, error) { return repair.Mend(ctx, s.setting(), s.job.Backend, result) }
	if result.Outcome == replay.Reconcile { // Its attempt is held already, and nothing is clicked.
		return try()
	}
	return s.probe(ctx, result, try)
}

func (s *session) setting() repair.Setting {
	return repair.Setting{
		Kind:     s.job.Backend.Kind(),
		Bundle:   s.job.Bundle,
		Values:   s.job.Values,
		Profile:  s.job.Profile,
		Verifier: s.Database != nil,
	}
}

// probe tries a fix with the database watched.
func (s *session) probe(
	ctx context.Context,
	result *replay.Result,
	try func() (*repair.Proposal, error),
) (proposal *repair.Proposal, refusal error) {
	if err := replay.Probe(ctx, s.job, result, func() { proposal, refusal = try() }); err != nil {
		return nil, err
	}
	if proposal != nil && s.job.Profile != replay.Demo {
		proposal.Checks = append(
			[]repair.Check{{Name: "nothing was written while it was tried", Passed: true}},
			proposal.Checks...)
	}
	return proposal, refusal
}
