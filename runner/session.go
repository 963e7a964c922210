package runner

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/repair/approval"
	"github.com/reprise/reprise/repair/policy"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/runner/wording"
)

const (
	// maxFixes bounds how often one item is replayed anew and still goes on after a fix.
	maxFixes = 10
	// maxRestarts bounds how often one item begins again after the application or its session has ended.
	maxRestarts = 2
)

// session is one item under way: it replays, proposes a fix at a stop, and goes on if that is approved.
type session struct {
	runner   *Runner
	item     Item
	job      replay.Job
	record   *Record
	evidence *evidence
	restarts int
	// result is the latest replay's, and followUp is what has been done about it.
	result   *replay.Result
	followUp wording.FollowUp
}

// run fills in the record. An error is a fault in keeping proposals.
func (s *session) run(ctx context.Context) error {
	defer s.updateRecord()
	for fixes := 0; ; fixes++ {
		s.result = replay.Run(ctx, s.job)
		s.followUp = wording.FollowUp{}
		if s.restart(ctx) {
			continue
		}
		if err := s.review(ctx); err != nil {
			return err
		}
		if s.result.Outcome != replay.Halted || !repair.Eligible(s.result) || fixes >= maxFixes {
			return nil
		}
		s.updateRecord()
		if goOn, err := s.awaitFix(ctx); !goOn {
			return err
		}
	}
}

func (s *session) updateRecord() { s.record.take(s.result, s.followUp) }

func (s *session) proposals() approval.Proposals { return approval.Proposals{Store: s.runner.Store} }

// restart prepares the job to begin again, if it halted because the application or its session ended.
func (s *session) restart(ctx context.Context) bool {
	flow := &s.job.Bundle.Flow
	if s.restarts == maxRestarts || ctx.Err() != nil || !canRestart(s.result, flow) {
		return false
	}
	launched, err := s.runner.attach(ctx, flow)
	if err != nil {
		s.followUp.RestartErr = err
		return false
	}
	s.restarts++
	s.job.Start = s.job.Start.Again(s.result, launched)
	return true
}

// canRestart reports whether nothing was written, and the flow can get back into the application.
func canRestart(result *replay.Result, flow *bundles.Flow) bool {
	if result.Outcome != replay.Halted || result.Stop == nil {
		return false
	}
	return result.Stop.Cause == driver.SignedOut || result.Stop.Cause == driver.Closed && flow.Launch != ""
}

// review proposes a fix for a stop, and lets the run count for or against earlier fixes.
func (s *session) review(ctx context.Context) error {
	if s.result.Outcome == replay.Refused || s.result.Outcome == replay.Rehearsed {
		return nil
	}
	proposal, refusal := s.propose(ctx)
	ctx = context.WithoutCancel(ctx)
	reverted, err := s.proposals().Observe(ctx, s.job.Bundle, s.result, proposal)
	if len(reverted) > 0 {
		s.followUp.Reverted = reverted
		return err // The new fix was made for the bundle that had the old one.
	}
	s.followUp.Refusal = refusal
	if proposal == nil || err != nil {
		return err
	}
	filed, err := s.file(ctx, proposal)
	if err != nil {
		return err
	}
	f := &s.followUp
	f.Proposal, f.Unused, f.PolicyErr = policy.In(s.runner.Home).Apply(ctx, s.proposals(), filed, s.job.Profile)
	return nil
}

// file stores a proposal as this run's.
func (s *session) file(ctx context.Context, p *repair.Proposal) (*repair.Proposal, error) {
	filed, err := s.proposals().File(ctx, p, s.job.ID)
	if err != nil {
		return nil, err
	}
	s.record.Repair = filed.ID
	return filed, nil
}

// propose searches for a fix, if the stop is one that a fix could answer.
func (s *session) propose(ctx context.Context) (proposal *repair.Proposal, refusal error) {
	if !repair.Eligible(s.result) || ctx.Err() != nil || s.item.Unaided {
		return nil, nil
	}
	start := time.Now()
	defer func() { s.record.RepairMS = replay.Milliseconds(time.Since(start)) }()
	if s.result.Outcome == replay.Reconcile { // Its attempt is held already, and nothing is clicked.
		return s.proposer().Propose(ctx, repair.Search{})
	}
	return s.probe(ctx, s.proposer(), repair.Search{})
}

func (s *session) proposer() *repair.Proposer {
	setting := repair.Setting{
		Kind:     s.job.Backend.Kind(),
		Bundle:   s.job.Bundle,
		Values:   s.job.Values,
		Profile:  s.job.Profile,
		Verifier: s.runner.Database != nil,
	}
	stop := wording.Run(s.result, s.followUp).Reason()
	return repair.NewProposer(repair.RequestAt(setting, s.result, stop), s.job.Backend)
}

// probe tries a fix with the database watched.
func (s *session) probe(
	ctx context.Context,
	proposer *repair.Proposer,
	source repair.Source,
) (proposal *repair.Proposal, refusal error) {
	err := replay.Probe(ctx, s.job, s.result, func() { proposal, refusal = proposer.Propose(ctx, source) })
	if s.result.Written == replay.ChangedInProbe {
		s.followUp = wording.FollowUp{} // It was about a clean stop.
	}
	if err != nil {
		return nil, err
	}
	if proposal != nil && s.job.Profile.NeedsVerifier() {
		unwritten := repair.Check{Name: "nothing was written while it was tried", Passed: true}
		proposal.Checks = slices.Insert(proposal.Checks, 0, unwritten)
	}
	return proposal, refusal
}

// awaitFix holds the run at its stop until a fix is decided, and prepares the job to go on if that is approval.
// Nothing is open meanwhile: no save was sent, and the record check begins afresh.
func (s *session) awaitFix(ctx context.Context) (goOn bool, err error) {
	h := &heldRun{session: s, proposal: s.followUp.Proposal}
	if !h.applied() && !h.mayWait() {
		return false, nil
	}
	if h.shown, err = s.result.Form.Look(ctx); err != nil {
		return false, nil // The application has gone, so the stop stands as it is.
	}
	if !h.applied() {
		if err := h.wait(ctx); err != nil || s.result.Outcome != replay.Halted {
			return false, err
		}
	}
	if !h.decided() {
		s.followUp.Undecided = true
		return false, nil
	}
	s.followUp.Decided = h.proposal
	if !h.applied() {
		return false, nil
	}
	s.followUp.ResumeErr = s.resume(ctx, h.proposal, h.shown)
	return s.followUp.ResumeErr == nil, nil
}

// resume prepares the job to go on with an approved fix, on the screen that the fix was made on.
func (s *session) resume(ctx context.Context, p *repair.Proposal, shown *target.Screen) error {
	fixed, err := p.Applied(s.job.Bundle)
	if err != nil {
		return err
	}
	if fixed.Digest() != p.After {
		return errors.New("it is for another version of the bundle")
	}
	now, err := s.result.Form.Look(ctx)
	if err != nil {
		return err
	}
	if !sameForm(shown, now) {
		return errors.New("the form is no longer the one that it stopped on")
	}
	if err := s.result.Form.FieldsHold(ctx); err != nil {
		return err
	}
	s.job.Bundle = fixed
	s.job.Start = s.job.Start.After(s.result, p.Resume)
	s.record.Digest = fixed.Digest()
	s.record.Cause = ""
	return nil
}

// sameForm reports whether people have left a form as it was: the same headings and the same values. They
// may well have closed a notice, which the fix allows for.
func sameForm(before, now *target.Screen) bool {
	telling := []backends.Role{backends.RoleHeading, backends.RoleTextbox, backends.RoleCombobox, backends.RoleCheckbox}
	for i, was := range before.Nodes {
		if !slices.Contains(telling, was.Role) {
			continue
		}
		if root := before.Root(i); root == before.TopDialog() && now.Find(before.Nodes[root].Ref) < 0 {
			continue
		}
		j := now.Find(was.Ref)
		if j < 0 || now.Text(j) != before.Text(i) || now.Nodes[j].Is(backends.Checked) != was.Is(backends.Checked) {
			return false
		}
	}
	return true
}
