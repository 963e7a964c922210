package e2e

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

func TestRecordingEndsWithItsQuestions(t *testing.T) {
	t.Parallel()
	n := user.NewNurse(t, dbrig.SQLite(t))
	n.Clinic.Restart()
	n.Clinic.DB.Run(t, `CREATE TABLE delivery (id INTEGER PRIMARY KEY, boxes INTEGER);
		CREATE TRIGGER deliver AFTER INSERT ON visit WHEN new.reason LIKE 'Visit number%'
		BEGIN INSERT INTO delivery (boxes) VALUES (12); END`)
	named := user.Params{"mrn": "MR-1042", "follow_up": "yes"}
	term := n.Terminal(80, 60, append([]string{"record", "visit", "--window", clinic.Name}, named.Flags()...)...)
	term.Await("Recording")
	n.Clinic.DB.Run(t, "INSERT INTO delivery (boxes) VALUES (40)")
	user.ShowVisit(n.Person(clinic.Name))
	term.Press("C-c").Await("In delivery, rows were added", "1. Yes", "2. No", "Enter to leave it open")
	term.Press("9", "Enter").Await("the answers 1 to 2")
	term.Press("1", "Enter").Await("`reprise edit visit`", "exit 0")

	n.ListCodes()
	n.Clinic.Restart("--signed-in")
	n.Enter(numbered(1)).Want(replay.Verified, "The proof leaves out new rows in delivery with no tie to the write")
}

func TestAContractWithNoFrameIsRefusedUntilItHasOne(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	effects, _, _ := strings.Cut(n.Read("visit/contract.yaml"), "frame:")
	n.Write("visit/contract.yaml", effects)
	n.Enter(numbered(1)).Want(replay.Refused, "has no frame", "--guard")
	wantOutput(t, n.Reprise("edit", "visit", "--guard"), 0, "The database must then show")

	n.Clinic.Restart("--signed-in")
	n.Clinic.DB.Run(t, "CREATE TRIGGER harm AFTER INSERT ON visit BEGIN UPDATE patient SET mrn = 'x' WHERE id = 1; END")
	n.Enter(numbered(1)).Want(replay.Reconcile, `found "x"`)
}
