package agents

import (
	"strings"
	"syscall"
	"testing"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/user"
)

func teach(t *testing.T, n *user.Nurse, show func(*user.Person), args ...string) (code int, output string) {
	t.Helper()
	teacher := n.StartCommand(n.Command(append([]string{"teach"}, args...)...))
	n.AwaitLine(teacher, "Recording")
	show(n.Person(clinic.Name))
	rig.Check(t, teacher.Signal(syscall.SIGINT))
	return teacher.ExitCode(), teacher.Output()
}

func TestAPersonTeachesANewRequiredField(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart("--signed-in", "--change", "required-field")
	stop := n.Enter(user.Visit).Want(replay.Halted, "new required field")
	if code, out := teach(
		t,
		n,
		func(p *user.Person) { p.Fill("Clinician", "Dr") },
		stop.ID,
	); code != 2 ||
		!strings.Contains(out, "go on to save") {
		t.Fatalf("without the save: exit %d, %s", code, out)
	}
	code, out := teach(t, n, func(p *user.Person) {
		p.Fill("Clinician", " Okoro")
		p.Button("Save")
		p.See("{role: label, showing: Visit saved}")
	}, stop.ID, "--param", "doctor=Dr Okoro")
	if code != 0 {
		t.Fatal(out)
	}
	n.Terminal(160, 50, "review").Await("new parameter doctor", "[a] approve").Press("a").Await("Approved fix")

	params := user.VisitParams(user.Visit)
	n.Run("visit", params).Want(replay.Refused, "no value for doctor")
	n.Run("visit", params.With("doctor", "Dr Okoro")).Want(replay.Settled, "A person counted it as done")
	n.Run("visit", params.With("mrn", "MR-1046").With("doctor", "Dr Ibáñez")).Want(replay.Verified)
	if found := n.Clinic.Findings(); len(found.Visits) != 2 || len(found.Strays) != 2 ||
		!strings.Contains(found.Strays[1], "Dr Ibáñez") {
		t.Errorf("the database holds %+v", found)
	}
	if !strings.Contains(n.Read("visit/contract.yaml"), "{param: doctor") {
		t.Error("the contract does not check the new value")
	}
}

func TestAPersonTeachesWithNoVerifierWhileTheRunIsHeld(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart("--signed-in", "--change", "notice-at-start")
	run, result := n.Begin("visit", user.VisitParams(user.Visit), "--profile", "demo", "--hold")
	n.AwaitLine(run, "Holding")
	if code, out := teach(t, n, func(p *user.Person) { p.Button("Later") }); code != 0 {
		t.Fatal(out)
	}
	result().Want(replay.Halted)
	n.ApproveNext()
	n.Clinic.Restart("--signed-in", "--change", "notice-new-version")
	n.Enter(user.Visit, "--profile", "demo").Want(replay.Unverified)
	n.WantSaved(user.Visit)
}

func TestAPersonPicksBetweenTwoEqualCandidates(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart("--signed-in", "--change", "two-candidates")
	n.Enter(user.Visit).Want(replay.Halted, "two controls")
	n.Terminal(100, 30, "teach", "--pick").
		Await("1. button", "2. button", "Which is").
		Press("1", "Enter").
		Await("Proposed fix", "exit 0")
	if p := n.ApproveNext(); p.Basis != "taught" ||
		!strings.Contains(n.Read("visit/flow.yaml"), "was: {role: button, name: New visit}") {
		t.Errorf("got %+v", p)
	}
}
