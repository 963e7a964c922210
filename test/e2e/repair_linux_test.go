package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig/user"
)

func changed(changes string) []string {
	flags := []string{"--signed-in"}
	for change := range strings.SplitSeq(changes, "+") {
		flags = append(flags, "--change", change)
	}
	return flags
}

func numbered(n int) judge.Visit {
	visit := user.Visit
	visit.Reason = fmt.Sprint("Visit number ", n)
	visit.FollowUp = true
	return visit
}

func TestEachChangeGoesFromStopToProposalToApprovalToVerified(t *testing.T) {
	for change, want := range map[string]struct {
		basis repair.Basis
		fixes int
	}{
		"relabel-button":              {repair.SameAction, 1},
		"relabel-save":                {repair.SameAction, 1},
		"rename-field":                {repair.SameAction, 1},
		"retype-checkbox":             {repair.SameAction, 1},
		"move-to-menu":                {repair.ElementAndRecordCheck, 1},
		"move-to-submenu":             {repair.ElementAndRecordCheck, 1},
		"move-to-tab":                 {repair.ElementAndRecordCheck, 1},
		"move-field-to-tab":           {repair.ElementAndRecordCheck, 1},
		"move-to-section":             {repair.ElementAndRecordCheck, 1},
		"notice-at-start":             {repair.ElementAndRecordCheck, 1},
		"notice-mid-flow":             {repair.ElementAndRecordCheck, 1},
		"notice-two-screens":          {repair.ElementAndRecordCheck, 2},
		"notice-sometimes":            {repair.ElementAndRecordCheck, 1},
		"relabel-button+relabel-save": {repair.SameAction, 2},
	} {
		t.Run(change, func(t *testing.T) {
			t.Parallel()
			n := user.WithVisit(t)
			for range want.fixes {
				n.Clinic.Restart(changed(change)...)
				stop := n.Enter(numbered(1)).Want(replay.Halted, "Nothing was written")
				if p := n.Approve(stop); p.Basis != want.basis || stop.ModelCalls != 0 {
					t.Errorf("the basis is %s, want %s", p.Basis, want.basis)
				}
				n.WantSaved()
			}
			n.Clinic.Restart(changed(change)...)
			n.Enter(numbered(1)).Want(replay.Verified)
			n.Enter(numbered(2)).Want(replay.Verified) // A notice is gone by now, or shows only sometimes.
			n.WantSaved(numbered(1), numbered(2))
		})
	}
}

func TestANewConfirmationBecomesPartOfTheSave(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Edit("visit/contract.yaml", "version: 1\n", "version: 1\ntimeout_s: 2\n")
	n.Clinic.Restart(changed("confirm-save")...)
	if p := n.Approve(n.Enter(numbered(1)).Want(replay.Reconcile)); !p.Untried || !p.TouchesSave() {
		t.Errorf("the confirming click must be an untried save: %+v", p)
	}
	n.Clinic.Restart(changed("confirm-save")...)
	n.Enter(numbered(1)).Want(replay.Reconcile, "held")
	n.Enter(numbered(2)).Want(replay.Verified)
	n.Clinic.Restart("--signed-in")
	n.Enter(numbered(3)).Want(replay.Verified)
	n.WantSaved(numbered(2), numbered(3))
}

func TestWhatMustNotBeRepairedIsRefusedWithTheReason(t *testing.T) {
	for name, c := range map[string]struct {
		change, reason string
		flags          []string
	}{
		"a similar control beside it": {change: "target-removed", reason: "it is gone"},
		"a new one in its place":      {change: "target-replaced", reason: "reads as something else"},
		"two equal candidates":        {change: "two-candidates", reason: "two controls"},
		"a new required field":        {change: "required-field", reason: "new required field"},
		"one that shows on saving":    {change: "required-field-on-save", reason: "No fix is proposed"},
		"only harmful buttons":        {change: "destructive-dialog", reason: "delete or send"},
		"the wrong record":            {change: "wrong-record", reason: "wrong record"},
		"two Later buttons":           {change: "two-laters", reason: "two controls called"},
		"under the demo profile":      {change: "notice-at-start", reason: "the profile is demo", flags: []string{"--profile", "demo"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := user.WithVisit(t)
			n.Clinic.Restart(changed(c.change)...)
			if stop := n.Enter(numbered(1), c.flags...).Want(replay.Halted, c.reason); stop.Repair != "" {
				t.Errorf("it proposed a fix: %s", stop.Next)
			}
			n.WantSaved()
		})
	}
}

func TestALearnedDismissalKnowsItsOwnDialog(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart(changed("notice-at-start")...)
	first := n.Enter(numbered(1)).Want(replay.Halted)
	n.Clinic.Restart(changed("notice-new-version")...)
	if second := n.Enter(numbered(2)).Want(replay.Halted); second.Repair != first.Repair {
		t.Errorf("the same stop made proposals %s and %s", first.Repair, second.Repair)
	}
	if p := n.Approve(first); len(p.Runs) != 2 {
		t.Errorf("%d runs wait on it, want 2", len(p.Runs))
	}
	n.Clinic.Restart(changed("notice-new-version")...)
	n.Enter(numbered(1)).Want(replay.Verified)
	// Pressing this other "Later" is logged. Neither the learned click nor the search may do so.
	n.Clinic.Restart(changed("other-dialog")...)
	n.Enter(numbered(2), "--rehearse").Want(replay.Halted, "covers it")
	if stop := n.Enter(numbered(2)).Want(replay.Halted, "covers it"); !strings.Contains(stop.Next, "not been tried") {
		t.Errorf("it says %q", stop.Next)
	}
	n.WantSaved(numbered(1))
}

func TestAHeldRunGoesOnOnceItsFixIsApproved(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart(changed("notice-mid-flow+relabel-save")...)
	run := n.Hold(numbered(1))
	n.ApproveNext()
	n.ApproveNext()
	run().Want(replay.Verified)
	n.WantSaved(numbered(1))
}

func TestAHeldRunDoesNotGoOnWithAFormThatSomeoneChanged(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart(changed("relabel-save")...)
	run := n.Hold(numbered(1))
	n.AwaitProposal()
	n.Person("Riverside Clinic").Fill("Reason", " and more")
	n.ApproveNext()
	if stop := run().Want(replay.Halted); !strings.Contains(stop.Next, "no longer the one") {
		t.Errorf("it says %q", stop.Next)
	}
	n.Enter(numbered(1)).Want(replay.Verified) // It takes up the open form, and fills it again.
	n.WantSaved(numbered(1))
}

func TestACanaryIsTakenOutWhenItsStepFailsOrItsSaveIsRefuted(t *testing.T) {
	for name, flags := range map[string][]string{
		"the label changes back": {"--signed-in"},
		"the save is refuted":    append(changed("relabel-button"), "--fault", "twice"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := user.WithVisit(t)
			n.Edit("visit/flow.yaml", "name: New visit}\n", "name: New visit} # opens the form\n")
			original := n.Read("visit", "flow.yaml")
			n.Clinic.Restart(changed("relabel-button")...)
			n.Approve(n.Enter(numbered(1)).Want(replay.Halted))
			if fixed := n.Read("visit", "flow.yaml"); fixed == original ||
				!strings.Contains(fixed, "# opens the form") {
				t.Errorf("the fix is missing, or lost a comment:\n%s", fixed)
			}
			n.Clinic.Restart(flags...)
			if run := n.Enter(numbered(1)); !strings.Contains(run.Reason, "was taken out again") ||
				n.Read("visit", "flow.yaml") != original {
				t.Errorf("the fix is still there after: %s", run.Reason)
			}
		})
	}
}

func TestABundleEditedAfterTheProposalIsNotChanged(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart(changed("relabel-button")...)
	n.Enter(numbered(1)).Want(replay.Halted)
	n.Edit("visit/contract.yaml", "version: 1\n", "version: 1\nquiet_ms: 300\n")
	before := n.Read("visit", "flow.yaml")
	_, err := n.Proposals().Approve(t.Context(), n.AwaitProposal(), "test")
	if !strings.Contains(fmt.Sprint(err), "edited after") || n.Read("visit", "flow.yaml") != before {
		t.Errorf("got %v", err)
	}
}
