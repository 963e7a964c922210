package approval_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/repair/approval"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/test/rig"
)

const flow = `version: 1
window: Shop
params: {order: {type: text}}
steps:
  - click: {role: button, name: New} # opens the form
  - click: {role: button, name: Details}
  - click: {role: button, name: Save}
    identity: {role: heading, showing: {param: order}}
    saves: unchecked
`

// shop is a bundle on disk with its proposals in a real store.
type shop struct {
	approval.Proposals
	t   *testing.T
	dir string
}

func newShop(t *testing.T) *shop {
	state, err := store.OpenAt(t.Context(), t.TempDir(), "")
	rig.Check(t, err)
	t.Cleanup(func() { _ = state.Close() })
	s := &shop{Proposals: approval.Proposals{Store: state}, t: t, dir: filepath.Join(t.TempDir(), "shop")}
	rig.Check(t, bundles.Files{bundles.FlowFile: []byte(flow)}.Write(s.dir))
	return s
}

func (s *shop) bundle() *bundles.Bundle {
	b, err := bundles.Load(s.dir)
	rig.Check(s.t, err)
	return b
}

func (s *shop) flow() string { return string(s.bundle().Files[bundles.FlowFile]) }

func (s *shop) editByHand(old, replacement string) {
	text := strings.Replace(s.flow(), old, replacement, 1)
	rig.Check(s.t, os.WriteFile(filepath.Join(s.dir, bundles.FlowFile), []byte(text), 0o600))
}

// change makes a pending proposal that alters one step of the bundle as it is now.
func (s *shop) change(index int, alter func(*bundles.Step)) *repair.Proposal {
	b := s.bundle()
	step := b.Flow.Steps[index]
	alter(&step)
	p := &repair.Proposal{
		State:    repair.Pending,
		Bundle:   b.Address(),
		Basis:    repair.SameAction,
		Before:   b.Digest(),
		Edits:    []bundles.Edit{{Place: bundles.Place{Index: index}, Old: &b.Flow.Steps[index], New: &step}},
		Evidence: &repair.Evidence{Files: b.Files},
	}
	after, err := p.Applied(b)
	rig.Check(s.t, err)
	p.After = after.Digest()
	p.ID = fmt.Sprintf("%x", p.After)
	return p
}

func button(name string) *bundles.Target {
	return &bundles.Target{Role: backends.RoleButton, Name: name}
}

func (s *shop) relabel(index int, name string) *repair.Proposal {
	return s.change(index, func(step *bundles.Step) { step.Click = button(name) })
}

func (s *shop) must(p *repair.Proposal, err error) *repair.Proposal {
	s.t.Helper()
	rig.Check(s.t, err)
	return p
}

func (s *shop) file(p *repair.Proposal) *repair.Proposal {
	return s.must(s.File(s.t.Context(), p, "run-1"))
}

func (s *shop) approve(p *repair.Proposal) *repair.Proposal {
	return s.must(s.Approve(s.t.Context(), s.file(p), "ada"))
}

func (s *shop) stored(p *repair.Proposal) *repair.Proposal {
	return s.must(s.Store.Proposal(s.t.Context(), p.ID))
}

// inState files a proposal that is in a state, with the bundle as that state has it.
func (s *shop) inState(state repair.State) *repair.Proposal {
	p := s.relabel(0, "Add")
	p.State = state
	if state.Applied() {
		s.editByHand("name: New", "name: Add")
	}
	return s.file(p)
}

func TestEachDecisionIsTakenOnlyFromItsStates(t *testing.T) {
	states := []repair.State{
		repair.Pending, repair.NeedsBand, repair.Canary, repair.Adopted, repair.Rejected, repair.Reverted, repair.Stale,
	}
	type decide func(*shop, *repair.Proposal) (*repair.Proposal, error)
	for name, c := range map[string]struct {
		decide decide
		from   []repair.State
		to     repair.State
	}{
		"a person approves": {
			func(s *shop, p *repair.Proposal) (*repair.Proposal, error) { return s.Approve(t.Context(), p, "ada") },
			[]repair.State{repair.Pending, repair.Rejected}, repair.Canary,
		},
		"a policy approves": {
			func(s *shop, p *repair.Proposal) (*repair.Proposal, error) {
				return s.ApprovePending(t.Context(), p, "policy")
			},
			[]repair.State{repair.Pending}, repair.Canary,
		},
		"reject": {
			func(s *shop, p *repair.Proposal) (*repair.Proposal, error) {
				return s.Reject(t.Context(), p.ID, "ada", "")
			},
			[]repair.State{repair.Pending, repair.NeedsBand}, repair.Rejected,
		},
		"revert": {
			func(s *shop, p *repair.Proposal) (*repair.Proposal, error) {
				return s.Revert(t.Context(), p.ID, "ada", "")
			},
			[]repair.State{repair.Canary, repair.Adopted}, repair.Reverted,
		},
	} {
		for _, state := range states {
			s := newShop(t)
			p := s.inState(state)
			_, err := c.decide(s, p)
			allowed := slices.Contains(c.from, state)
			want := state
			if allowed {
				want = c.to
			}
			if got := s.stored(p).State; got != want || (err == nil) != allowed {
				t.Errorf("%s, from %s: it is %s, want %s: %v", name, state, got, want, err)
			}
			if inBundle := strings.Contains(s.flow(), "name: Add"); inBundle != want.Applied() {
				t.Errorf("%s, from %s: the flow is\n%s", name, state, s.flow())
			}
		}
	}
}

func TestAnApprovalRecordsWhoGaveItAndForWhichBundles(t *testing.T) {
	s := newShop(t)
	before := s.bundle().Digest()
	d := s.stored(s.approve(s.relabel(0, "Add"))).Decisions[0]
	if d.By != "ada" || d.Before != before || d.After != s.bundle().Digest() || d.Basis != repair.SameAction {
		t.Errorf("the decision is %+v", d)
	}
}

func TestAProposalForAnEditedBundleBecomesStale(t *testing.T) {
	s := newShop(t)
	p := s.file(s.relabel(0, "Add"))
	s.editByHand("Details", "More")
	_, err := s.Approve(t.Context(), p, "ada")
	if !errors.Is(err, approval.ErrStale) || s.stored(p).State != repair.Stale || strings.Contains(s.flow(), "Add") {
		t.Errorf("it is %s: %v", s.stored(p).State, err)
	}
}

func TestAnApprovalThatWasCutShortCanBeGivenAgain(t *testing.T) {
	s := newShop(t)
	p := s.file(s.relabel(0, "Add"))
	after, err := p.Applied(s.bundle())
	rig.Check(t, err)
	s.editByHand(s.flow(), string(after.Files[bundles.FlowFile]))
	if got := s.must(s.Approve(t.Context(), p, "ada")); got.State != repair.Canary || s.bundle().Digest() != p.After {
		t.Errorf("it is %s, and the flow\n%s", got.State, s.flow())
	}
}

func TestAnAlteredProposalIsNotApproved(t *testing.T) {
	for want, propose := range map[string]func(*shop) *repair.Proposal{
		"weakens step 3": func(s *shop) *repair.Proposal {
			return s.file(s.change(2, func(step *bundles.Step) { step.Identity = nil }))
		},
		"does not give the bundle": func(s *shop) *repair.Proposal {
			p := s.relabel(0, "Add")
			p.Edits[0].New.Click = button("Delete")
			return s.file(p)
		},
		"changed since it was shown": func(s *shop) *repair.Proposal {
			shown := *s.file(s.relabel(0, "Add"))
			shown.After = s.relabel(0, "Create").After
			return &shown
		},
	} {
		s := newShop(t)
		_, err := s.Approve(t.Context(), propose(s), "ada")
		if !strings.Contains(fmt.Sprint(err), want) || s.flow() != flow {
			t.Errorf("got %v, want %q, with the flow\n%s", err, want, s.flow())
		}
	}
}

func TestTheSameStopJoinsItsProposalOrOpensItAgain(t *testing.T) {
	for state, want := range map[repair.State]string{
		repair.Pending:  "pending [run-1 run-2]",
		repair.Rejected: "rejected [run-1 run-2]",
		repair.Canary:   "canary [run-1 run-2]",
		repair.Reverted: "pending [run-2]",
		repair.Stale:    "pending [run-2]",
	} {
		s := newShop(t)
		again := s.relabel(0, "Add")
		s.inState(state)
		p := s.stored(s.must(s.File(t.Context(), again, "run-2")))
		if got := fmt.Sprint(p.State, " ", p.Runs); got != want {
			t.Errorf("from %s: got %s, want %s", state, got, want)
		}
	}
}

func TestARevertKeepsLaterEditsToOtherSteps(t *testing.T) {
	s := newShop(t)
	p := s.approve(s.relabel(0, "Add"))
	s.editByHand("Details", "More")
	s.must(s.Revert(t.Context(), p.ID, "ada", ""))
	if want := strings.Replace(flow, "Details", "More", 1); s.flow() != want {
		t.Errorf("the flow is\n%s", s.flow())
	}
}

func TestARevertRefusesAStepThatHasChangedSince(t *testing.T) {
	s := newShop(t)
	p := s.approve(s.relabel(0, "Add"))
	s.editByHand("name: Add", "name: Create")
	_, err := s.Revert(t.Context(), p.ID, "ada", "")
	if !strings.Contains(fmt.Sprint(err), "has been changed since") || s.stored(p).State != repair.Canary {
		t.Errorf("it is %s: %v", s.stored(p).State, err)
	}
}
