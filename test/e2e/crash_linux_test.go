package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"filippo.io/age"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/user"
)

func start(n *user.Nurse, v judge.Visit) *desktop.Process {
	run, _ := n.Begin("visit", user.VisitParams(v))
	return run
}

// TestAKilledRunNeverWritesTwice ends the run at each stage of its save, then gives the same command again.
func TestAKilledRunNeverWritesTwice(t *testing.T) {
	saving := func(n *user.Nurse, run *desktop.Process) { n.AwaitLine(run, `click button "Save"`) }
	for name, c := range map[string]struct {
		flags []string
		stage func(*user.Nurse, *desktop.Process)
		// keep leaves the application running, since it has a write under way.
		keep bool
		// lands says that the write is in the database by the next run, which must then confirm it.
		lands bool
	}{
		"while filling the form": {stage: func(n *user.Nurse, run *desktop.Process) { n.AwaitLine(run, "New visit") }},
		"as the save goes out":   {stage: func(n *user.Nurse, run *desktop.Process) { n.AwaitLine(run, `"Note"`) }},
		"before the write lands": {flags: []string{"--fault", "late", "--delay", "1500ms"}, stage: saving, keep: true},
		"after the write landed": {stage: saving, keep: true, lands: true},
		"when the write is lost": {flags: []string{"--fault", "unsaved"}, stage: saving},
	} {
		for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
			t.Run(fmt.Sprint(name, ", ", signal), func(t *testing.T) {
				t.Parallel()
				n := user.WithVisit(t)
				n.Edit("visit/contract.yaml", "version: 1\n", "version: 1\ntimeout_s: 3\n")
				n.Clinic.Restart(append(c.flags, "--signed-in")...)
				run := start(n, user.Visit)
				c.stage(n, run)
				_ = run.Signal(signal) // It may have ended by itself, which is one more stage to survive.
				first := run.ExitCode()
				if saved := len(n.Clinic.Findings().Visits); first == 0 && saved != 1 || first == 3 && saved != 0 {
					t.Fatalf("exit %d with %d visits saved", first, saved)
				}
				if !c.keep {
					n.Clinic.Restart("--signed-in")
				}
				switch again := n.Enter(user.Visit); again.Outcome {
				case replay.Verified:
					n.WantSaved(user.Visit)
				default:
					if c.lands {
						t.Errorf("it needs a person: %s", again.Reason)
					}
					again.Want(replay.Reconcile, "held")
					if wrong := n.Clinic.Findings().Wrong(user.Visit); len(wrong) > 0 || len(again.Steps) > 0 {
						t.Fatalf("a held write was entered again: %q", wrong)
					}
				}
			})
		}
	}
}

func TestOneRunDrivesADisplayAtATime(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart("--signed-in", "--fault", "unsaved")
	n.AwaitLine(start(n, user.Visit), "New visit")
	n.Enter(shown).Want(replay.Refused, "another run is driving")
}

func TestRegulatedEvidenceIsEncrypted(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	key, err := age.GenerateX25519Identity()
	rig.Check(t, err)
	n.Write("key.txt", key.String())
	n.Env = append(n.Env, "REPRISE_EVIDENCE_RECIPIENTS="+key.Recipient().String())
	n.Clinic.Restart("--signed-in")
	n.Enter(user.Visit, "--profile", "regulated").Want(replay.Verified)
	wantNone(t, n.State, user.Visit.MRN, "Left arm")
	if out := n.Reprise("report", "-o", "page.html"); out.Code != 2 {
		t.Errorf("with no key: %+v", out)
	}
	if out := n.Reprise("report", "-o", "page.html", "--identity", "key.txt"); out.Code != 0 ||
		!strings.Contains(n.Read("page.html"), user.Visit.MRN) {
		t.Errorf("with the key: %+v", out)
	}
}

func TestARunThatStopsBetweenTwoSavesGoesOnAfterTheFirst(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	flow := n.Read("visit/flow.yaml")
	other := strings.NewReplacer("param: reason", "param: second", "param: mrn", "param: other", "contract.yaml",
		"second.yaml")
	_, steps, _ := strings.Cut(flow, "\nsteps:\n")
	steps = strings.ReplaceAll(steps, "    id: ", "    id: second-")
	n.Write("visit/second.yaml", other.Replace(n.Read("visit/contract.yaml")))
	n.Write(
		"visit/flow.yaml",
		strings.Replace(flow, "params:\n", "params:\n  second: {type: text}\n  other: {type: text}\n",
			1)+other.Replace(steps),
	)
	first := numbered(1)
	second := numbered(2)
	second.MRN = "MR-1045"

	n.Clinic.Restart("--signed-in", "--double", second.MRN)
	stop := n.Run("visit", user.VisitParams(first).With("second", second.Reason).With("other", second.MRN)).
		Want(replay.Reconcile, "1 of 2 saves done")
	n.WantSaved(first)

	n.Clinic.DB.Run(t, "DELETE FROM patient WHERE id = (SELECT max(id) FROM patient WHERE mrn = 'MR-1045')")
	n.Clinic.Restart("--signed-in")
	n.Result(n.Reprise("run", "--resume", stop.ID, "--json")).Want(replay.Verified, "All 2 saves")
	n.WantSaved(first, second)
}

func TestACrashIsNotTakenForARefusal(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart("--signed-in", "--fault", "unsaved")
	run := start(n, user.Visit)
	n.AwaitLine(run, `click button "Save"`)
	rig.Check(t, run.Signal(syscall.SIGSEGV))
	if code := run.ExitCode(); code >= 0 && code <= 4 {
		t.Errorf("it exited with %d", code)
	}
}
