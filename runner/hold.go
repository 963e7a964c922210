package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
)

// holdPoll is how often a held run asks whether its fix has been decided.
const holdPoll = 150 * time.Millisecond

// await waits at a stop for the decision on its fix, and prepares the job to go on if that is approval.
// Nothing is open meanwhile: no save was sent, and the record check begins afresh.
func (s *session) await(ctx context.Context, p *repair.Proposal, result *replay.Result) (goOn bool, err error) {
	if !p.State.Applied() && (s.hold == 0 || !p.State.Open()) {
		return false, nil
	}
	shown, err := result.Driver.Look(ctx)
	if err != nil {
		return false, nil // The application has gone, so the stop stands as it is.
	}
	if p, err = s.decision(ctx, p); err != nil {
		return false, err
	}
	switch {
	case p.State.Open():
		result.Written += " The hold ended with no decision."
		return false, nil
	case !p.State.Applied():
		result.Next = fmt.Sprintf("Fix %s is %s. Edit the flow, or record the task again.", p.ID, p.State)
		return false, nil
	}
	fixed, err := s.job.Bundle.Edited(p.Edits)
	if err == nil && fixed.Digest() != p.After {
		err = errors.New("it is for another version of the bundle")
	}
	if err == nil {
		err = sameForm(ctx, result.Driver, shown)
	}
	if err != nil {
		result.Next = fmt.Sprintf("Fix %s is approved, but the run cannot go on: %s. Run it again.", p.ID, strings.TrimSuffix(err.Error(), "."))
		return false, nil
	}
	s.job.Bundle, s.job.After, s.job.From, s.job.Starting = fixed, result, p.Resume, false
	s.record.Digest, s.record.Cause = fixed.Digest(), ""
	return true, nil
}

// decision returns the proposal once it is decided, or as it is when the hold ends.
func (s *session) decision(ctx context.Context, p *repair.Proposal) (*repair.Proposal, error) {
	if !p.State.Open() {
		return p, nil
	}
	if err := s.Store.PutRun(ctx, s.record.stored()); err != nil {
		return nil, err
	}
	if s.Holding != nil {
		s.Holding(s.record)
	}
	for limit, tick := time.After(s.hold), time.Tick(holdPoll); ; {
		select {
		case <-ctx.Done():
			return p, nil
		case <-limit:
			return p, nil
		case <-tick:
		}
		open, err := s.Store.Proposals(ctx, p.Bundle, repair.Pending, repair.Unbanded)
		if err == nil && !slices.ContainsFunc(open, func(o *repair.Proposal) bool { return o.ID == p.ID }) {
			return s.Store.Proposal(context.WithoutCancel(ctx), p.ID)
		}
	}
}

// sameForm checks that people have left the form as it was: the same headings and the same values. They
// may well have closed a notice, which the fix allows for.
func sameForm(ctx context.Context, d *replay.Driver, shown *target.Screen) error {
	now, err := d.Look(ctx)
	if err != nil {
		return err
	}
	for i, was := range shown.Nodes {
		telling := was.Role == backends.RoleHeading || was.Role == backends.RoleTextbox || was.Role == backends.RoleCombobox || was.Role == backends.RoleCheckbox
		if root := shown.Root(i); !telling || root == shown.TopDialog() && now.Find(shown.Nodes[root].Ref) < 0 {
			continue
		}
		j := now.Find(was.Ref)
		if j < 0 || now.Text(j) != shown.Text(i) || now.Nodes[j].Is(backends.Checked) != was.Is(backends.Checked) {
			return errors.New("the form is no longer the one that it stopped on")
		}
	}
	return d.FieldsHold(ctx)
}
