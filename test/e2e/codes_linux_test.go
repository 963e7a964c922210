package e2e

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig/user"
)

func withOneCode(t *testing.T) *user.Nurse {
	n := user.WithVisit(t)
	n.ForgetCodes()
	n.Clinic.Restart("--signed-in")
	return n
}

func TestACodeThatAbbreviatesItsChoiceNeedsNoPerson(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Edit("visit/contract.yaml", user.VisitCodes, "")
	n.Clinic.Restart("--signed-in")
	n.Enter(numbered(1)).Want(replay.Verified)
	phoned := numbered(2)
	phoned.Kind = "TEL"
	n.Enter(phoned).Want(replay.Reconcile, "nothing proves")
}

func TestAChoiceThatDidNotTakeIsNeverVerified(t *testing.T) {
	t.Parallel()
	n := withOneCode(t)
	held := n.Enter(numbered(1)).Want(replay.Reconcile, "nothing proves", "kind")
	wantOutput(t, n.Reprise("verify", "ledger", "--held"), 0, `"Vaccination" is stored as "VAC" in visit.kind`)
	wantOutput(t, n.Reprise("verify", "ledger", "accept", held.Attempt, "--reason", "The chart says Vaccination"), 0,
		"done")
	n.Enter(numbered(1)).Want(replay.Verified, "Already done")
	n.Enter(numbered(2)).Want(replay.Verified)

	n.Clinic.DB.Run(t,
		"CREATE TRIGGER forget AFTER INSERT ON visit BEGIN UPDATE visit SET kind = '0' WHERE id = new.id; END")
	n.Enter(numbered(3)).Want(replay.Reconcile, "wrong value in kind")
	phoned := numbered(4)
	phoned.Kind = "TEL"
	n.Enter(phoned).Want(replay.Reconcile, "nothing proves")
}

func TestAListBringsUpEachCodeOnce(t *testing.T) {
	t.Parallel()
	n := withOneCode(t)
	rows := "mrn,reason,date,type,follow_up,note\n"
	var visits []judge.Visit
	for i, kind := range strings.Fields("URG VAC TEL LAB VAC TEL URG") {
		v := numbered(i)
		v.Kind = kind
		v.FollowUp = false
		v.Note = "None"
		v.Reason = "Row " + string(rune('A'+i))
		visits = append(visits, v)
		rows = rows + strings.Join([]string{v.MRN, v.Reason, v.Date, user.VisitParams(v)["type"], "no", v.Note},
			",") + "\n"
	}
	n.Write("list.csv", rows)
	run := []string{"run", "visit", "--rows", "list.csv", "--param", "user=nurse"}
	wantOutput(t, n.Reprise(run...), 4)
	n.WantSaved(visits[0], visits[1], visits[2], visits[3], visits[6])

	term := n.Terminal(120, 40, "review").Await("3 excuses to accept", "shows what was chosen", "[a] accept")
	term.Press("a").
		Await("2 excuses to accept", "[a] accept").
		Press("a").
		Await("1 excuse to accept", "[a] accept").
		Press("a").
		Await("All clear")
	wantOutput(t, n.Reprise(run...), 0)
	n.WantSaved(visits...)
}
