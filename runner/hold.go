package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/runner/hold"
)

// holdPoll is how often a held run asks whether its fix has been decided.
const holdPoll = 150 * time.Millisecond

// await holds a run at its stop until a fix is decided, and prepares the job to go on if that is approval.
// P is nil when no fix has been proposed. Nothing is open meanwhile: no save was sent, and the record
// check begins afresh.
func (s *session) await(ctx context.Context, p *repair.Proposal, result *replay.Result) (goOn bool, err error) {
	h := &held{session: s, result: result, proposal: p}
	if !h.applied() && (s.hold == 0 || h.decided() || p == nil && s.unattended != nil) {
		return false, nil
	}
	if h.shown, err = result.Driver.Look(ctx); err != nil {
		return false, nil // The application has gone, so the stop stands as it is.
	}
	if !h.applied() {
		err = h.wait(ctx)
	}
	p = h.proposal
	switch {
	case err != nil || result.Outcome != replay.Halted:
		return false, err
	case !h.decided():
		result.Written += " The hold ended with no decision."
		return false, nil
	case !h.applied():
		result.Next = fmt.Sprintf("Fix %s is %s. Edit the flow, or record the task again.", p.ID, p.State)
		return false, nil
	}
	fixed, err := p.Applied(s.job.Bundle)
	if err == nil && fixed.Digest() != p.After {
		err = errors.New("it is for another version of the bundle")
	}
	if err == nil {
		err = sameForm(ctx, result.Driver, h.shown)
	}
	if err != nil {
		result.Next = fmt.Sprintf(
			"Fix %s is approved, but the run cannot go on: %s. Run it again.",
			p.ID,
			strings.TrimSuffix(err.Error(), "."),
		)
		return false, nil
	}
	s.job.Bundle = fixed
	s.job.After = result
	s.job.From = p.Resume
	s.job.Starting = false
	s.record.Digest = fixed.Digest()
	s.record.Cause = ""
	return true, nil
}

// held is a run while it waits at a stop.
type held struct {
	*session
	result *replay.Result
	// proposal is the latest one for the stop, and shown the screen that it was left on.
	proposal *repair.Proposal
	shown    *target.Screen
	pupil    *repair.Pupil
	// numbered are the elements of the last viewport.
	numbered []backends.Ref
}

func (h *held) decided() bool { return h.proposal != nil && !h.proposal.State.Open() }
func (h *held) applied() bool { return h.proposal != nil && h.proposal.State.Applied() }

// wait answers visitors until the fix is decided, the run is released or its time is up.
func (h *held) wait(ctx context.Context) error {
	server, err := hold.Listen(h.Home, h.job.ID)
	if err != nil {
		return err
	}
	defer server.Close()
	if err := h.Store.PutRun(ctx, h.record.stored()); err != nil {
		return err
	}
	if h.Holding != nil {
		h.Holding(h.record)
	}
	defer func() {
		if h.pupil != nil {
			_ = h.result.Driver.CloseMenus(
				context.WithoutCancel(ctx),
			) // One that stays open is the next run's to close.
		}
	}()
	for limit, tick := time.After(h.hold), time.Tick(holdPoll); !h.decided() && h.result.Outcome == replay.Halted; {
		select {
		case <-ctx.Done():
			return nil
		case <-limit:
			return nil
		case <-h.unattended:
			return nil
		case call := <-server.Calls:
			call.Reply <- h.answer(ctx, call.Request)
			if call.Op == hold.Release {
				return nil
			}
		case <-tick:
			h.refresh(ctx)
		}
	}
	return nil
}

// refresh notices a decision. While the store cannot be read, the run simply goes on waiting.
func (h *held) refresh(ctx context.Context) {
	if h.proposal == nil {
		return
	}
	if state, err := h.Store.ProposalState(ctx, h.proposal.ID); err != nil || state.Open() {
		return
	}
	if p, err := h.Store.Proposal(ctx, h.proposal.ID); err == nil {
		h.proposal = p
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
		telling := was.Role == backends.RoleHeading || was.Role == backends.RoleTextbox ||
			was.Role == backends.RoleCombobox ||
			was.Role == backends.RoleCheckbox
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
