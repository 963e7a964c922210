package e2e

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/user"
)

func wantOutput(t *testing.T, out user.Output, code int, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if out.Code != code || !strings.Contains(out.Stdout+out.Stderr, text) {
			t.Fatalf("want exit %d and %q, got exit %d:\n%s%s", code, text, out.Code, out.Stdout, out.Stderr)
		}
	}
}

func TestOneKeyApprovesAndAnotherRejects(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	term := n.Terminal(80, 24, "review").Await("All clear")
	n.Clinic.Restart(changed("notice-mid-flow")...)
	run := n.Hold(numbered(1))
	term.Await("1 repair", "Planned maintenance", "▶[ Later ]◀", "1 row waiting", "[a] approve")
	term.Press("data").Await("too soon") // a word typed into the wrong window
	wantOutput(t, n.Reprise("repair", "list"), 0, "pending")
	term.Await("[a] approve").Press("a").Await("Approved fix", "All clear")
	run().Want(replay.Verified)

	n.Clinic.Restart(changed("relabel-button")...)
	n.Enter(numbered(2)).Want(replay.Halted)
	term.Await("in place of", "[r] reject").Press("r").Await("Rejected fix").Press("q").Await("exit 0")
	if stop := n.Enter(numbered(2)).Want(replay.Halted); !strings.Contains(stop.Next, "was rejected") {
		t.Errorf("it says %q", stop.Next)
	}
	n.WantSaved(numbered(1))
}

func TestATaughtBandDecidesWhichDialogsAreDismissed(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart(changed("notice-at-start")...)
	n.Enter(numbered(1)).Want(replay.Halted)
	term := n.Terminal(160, 50, "review").Await("[t] teach band").Press("t").Await("~4.2.0", "✗ recorded screen 1")
	term.Press("V", "Down", "V").
		Await("Refused", "✓ recorded screen 1").
		Press("Enter").
		Await("✗ The band would match any dialog")
	term.Press("R").Await("Clinic 4.2.0 is ready", "✗ recorded screen 1").Press("Enter")
	term.Await("The band is taught", "[a] approve").Press("a").Await("Approved fix")

	n.Enter(numbered(1)).Want(replay.Verified)
	n.Clinic.Restart(changed("notice-new-version")...)
	n.Enter(numbered(2)).Want(replay.Halted, "covers it")
	n.WantSaved(numbered(1))
}

func TestHeldWritesAreSettledOrReleasedWithAReason(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Edit("visit/contract.yaml", "version: 1\n", "version: 1\ntimeout_s: 1\n")
	n.Clinic.Restart("--signed-in", "--fault", "unsaved")
	n.Enter(numbered(1)).Want(replay.Reconcile)
	n.Enter(numbered(2)).Want(replay.Reconcile)
	wantOutput(t, n.Reprise("review"), 0, "no terminal", "2 writes to reconcile")

	term := n.Terminal(80, 24, "review").Await("2 writes to reconcile", "mrn MR-1044", "Visit number 1", "[s] settle")
	term.Press("s").
		Await("Settle: how").
		Press("Enter").
		Await("Give a reason").
		Press("entered on paper", "Enter").
		Await("Settled write")
	term.Await("[r] release").
		Press("r").
		Await("Release: why").
		Press("it is not there", "Enter").
		Await("Released write", "All clear")

	n.Clinic.Restart("--signed-in")
	if again := n.Enter(numbered(1)); !again.AlreadyDone {
		t.Errorf("the settled write ended %s: %s", again.Outcome, again.Reason)
	}
	n.Enter(numbered(2)).Want(replay.Verified)
	n.WantSaved(numbered(2))
}

func TestAnAcceptedExcuseGoesIntoTheContract(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart("--signed-in")
	n.Clinic.DB.Run(t, `CREATE TABLE usage (id INTEGER PRIMARY KEY, screen TEXT);
		CREATE TRIGGER count_usage AFTER INSERT ON visit BEGIN INSERT INTO usage (screen) VALUES ('form'); END`)
	n.Enter(numbered(1)).Want(replay.Reconcile, "usage")
	n.Terminal(80, 24, "review").
		Await("1 excuse to accept", "usage", "[a] accept").
		Press("a").
		Await("Accepted", "All clear")
	if contract := n.Read("visit/contract.yaml"); !strings.Contains(contract, "usage") {
		t.Errorf("the contract is\n%s", contract)
	}
	n.Enter(numbered(2)).Want(replay.Verified)
	n.WantSaved(numbered(1), numbered(2))
}

func TestTheApproveVerbAsksAPersonAtATerminal(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart(changed("rename-field")...)
	flow := n.Read("visit/flow.yaml")
	id := n.Enter(numbered(1)).Want(replay.Halted).Repair
	wantOutput(t, n.Reprise("repair", "show", id[:4]), 0, "Stopped", "Recorded", "same_action",
		"✓ refused on another record")
	wantOutput(t, n.Reprise("repair", "approve", id), 2, "no terminal")
	wantOutput(t, n.Reprise("repair", "approve", id, "--yes"), 2, "unknown flag")
	n.Terminal(100, 60, "repair", "approve", id).
		Await("Change", "[y/N]").
		Press("Enter").
		Await("was not approved", "exit 2")
	wantOutput(t, n.Reprise("repair", "list", "--json"), 0, `"state":"pending"`)
	n.Terminal(100, 60, "repair", "approve", id).Await("[y/N]").Press("y", "Enter").Await("is in its bundle", "exit 0")
	if n.Read("visit/flow.yaml") == flow {
		t.Fatal("the flow is unchanged")
	}
	wantOutput(t, n.Reprise("repair", "reject", id), 2, "is canary")
	wantOutput(t, n.Reprise("repair", "revert", id, "--reason", "withdrawn"), 0, "out of its bundle")
	wantOutput(t, n.Reprise("repair", "show", id), 0, "reverted", "withdrawn")
	if n.Read("visit/flow.yaml") != flow {
		t.Error("the flow is not as it was")
	}
}

func TestTheDemoEndsWithAnApprovalInTheReview(t *testing.T) {
	t.Parallel()
	term := user.New(t, rig.NewDesktop(t)).Terminal(120, 40, "demo")
	term.Await("Reprise review", "[a] approve").Press("a").Await("verified:", "exit 0")
}
