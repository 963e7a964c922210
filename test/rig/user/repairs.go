//go:build linux

package user

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/repair/approval"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
)

// Proposals opens the user's proposals, for tests that are not about the terminal in which a person decides.
func (u *User) Proposals() approval.Proposals {
	u.t.Helper()
	if u.store == nil {
		var err error
		u.store, err = store.OpenAt(u.t.Context(), u.State, "")
		rig.Check(u.t, err)
		u.t.Cleanup(func() { _ = u.store.Close() })
	}
	return approval.Proposals{Store: u.store}
}

// Approve approves the fix that a run proposed.
func (u *User) Approve(stop *Result) *repair.Proposal {
	u.t.Helper()
	if stop.Repair == "" {
		u.t.Fatalf("no fix was proposed: %s", stop.Reason)
	}
	p, err := u.Proposals().Store.Proposal(u.t.Context(), stop.Repair)
	rig.Check(u.t, err)
	return u.approve(p)
}

func (u *User) approve(p *repair.Proposal) *repair.Proposal {
	u.t.Helper()
	u.t.Logf("approving: %s", p.Summary())
	p, err := u.Proposals().Approve(u.t.Context(), p, "test")
	rig.Check(u.t, err)
	return p
}

// AwaitProposal waits until a proposal is pending.
func (u *User) AwaitProposal() *repair.Proposal {
	u.t.Helper()
	var pending []*repair.Proposal
	rig.Eventually(u.t, "a proposal", func() bool {
		var err error
		pending, err = u.Proposals().Store.Proposals(u.t.Context(), "", repair.Pending)
		rig.Check(u.t, err)
		return len(pending) > 0
	})
	return pending[0]
}

// ApproveNext waits for a proposal and approves it.
func (u *User) ApproveNext() *repair.Proposal {
	u.t.Helper()
	return u.approve(u.AwaitProposal())
}

// Begin starts a run. It returns the process, and a function that waits for the result.
func (u *User) Begin(bundle string, params Params, flags ...string) (*desktop.Process, func() *Result) {
	u.t.Helper()
	cmd := u.Command(slices.Concat([]string{"run", bundle, "--json"}, params.Flags(), flags)...)
	var stdout strings.Builder
	cmd.Stdout = &stdout
	run := u.StartCommand(cmd)
	return run, func() *Result {
		u.t.Helper()
		code := run.ExitCode()
		return u.Result(Output{code, stdout.String(), run.Output()})
	}
}

// Hold starts the bundle "visit" with --hold, and returns a function that waits for the result.
func (n *Nurse) Hold(v judge.Visit) func() *Result {
	n.t.Helper()
	_, result := n.Begin("visit", VisitParams(v), "--hold", "--hold-timeout", rig.Patience.String())
	return result
}
