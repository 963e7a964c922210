package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

var shown = judge.Visit{
	MRN:      "MR-1042",
	Reason:   "Sore throat",
	Date:     "2027-02-15",
	Kind:     "URG",
	FollowUp: true,
	Note:     "Three days, no fever.\nRest and fluids.",
}

func TestATaskShownOnceIsReplayedAndProved(t *testing.T) {
	for name, database := range map[string]func(testing.TB) *dbrig.DB{"SQLite": dbrig.SQLite, "PostgreSQL": dbrig.Postgres} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := user.NewNurse(t, database(t))
			want, err := os.ReadFile("testdata/visit.yaml")
			rig.Check(t, err)
			if diff := cmp.Diff(string(want), withoutTimeouts(n.RecordVisit())); diff != "" {
				t.Errorf("the flow (-want +got):\n%s", diff)
			}
			n.Enter(user.Visit).Want(replay.Verified)

			n.Clinic.Restart() // Now it must sign in.
			bare := judge.Visit{MRN: "A-10", Reason: "Check", Kind: "RTN", FollowUp: true}
			report := n.Enter(bare).Want(replay.Verified).Report
			if again := n.Enter(bare).
				Want(replay.Verified, "Already done"); len(again.Steps) > 0 ||
				!again.AlreadyDone {
				t.Errorf("the same item ran again: %+v", again.Steps)
			}
			n.Enter(bare, "--again").Want(replay.Verified)
			n.WantSaved(shown, user.Visit, bare, bare)

			if out := n.Reprise("report", filepath.Base(filepath.Dir(report))); !strings.Contains(out.Stdout, report) {
				t.Errorf("report printed %+v", out)
			}
			wantNone(t, n.State, records.Password, dbrig.Password)
			wantNone(t, n.Dir, records.Password, dbrig.Password, "Alma", "MR-1042", "Sore throat", "Phil")
		})
	}
}

// withoutTimeouts drops the lines that a slow machine adds to a flow.
func withoutTimeouts(flow string) string {
	var kept strings.Builder
	for line := range strings.Lines(flow) {
		if !strings.HasPrefix(line, "    timeout:") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// wantNone fails the test if any file under a folder holds one of the texts.
func wantNone(t *testing.T, dir string, texts ...string) {
	t.Helper()
	rig.Check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		for _, text := range texts {
			if strings.Contains(string(content), text) {
				t.Errorf("%s holds %q", path, text)
			}
		}
		return err
	}))
}

func TestATaskShownWithKeysAndNoDatabaseRunsUnverified(t *testing.T) {
	t.Parallel()
	n := user.NewNurse(t, dbrig.SQLite(t))
	n.Env = nil
	n.Clinic.Restart("--signed-in")
	flow := n.Record("visit", clinic.Name, nil, func(p *user.Person) {
		p.Click("{role: row, showing: MR-1041}")
		p.Key("Down")
		p.See("{role: heading, showing: MR-1042}")
		p.Consider() // A key cannot be held, so the row is known only from the recorder's own reading.
		p.Key("ctrl+n")
		p.See("{role: textbox, label: Reason}")
		p.Type("Sore throat\t2027-02-15\t")
		p.Key("Down")
		p.See("{role: combobox, showing: Urgent care}")
		p.Consider()
		p.Key("ctrl+s")
		p.See("{role: label, showing: Visit saved}")
	})
	if !strings.Contains(flow, "saves: unchecked") || strings.Contains(flow, "MR-104") {
		t.Errorf("the flow has no save, or holds a record's data")
	}
	params := user.Params{"mrn": "MR-1046", "reason": "Cough", "date": "2027-04-01", "type": "Phone call"}
	n.Run("visit", params).Want(replay.Unverified, "no record check")
	n.Run("visit", params).Want(replay.Unverified, "Already done")
	n.Run("visit", params.With("mrn", "MR-9")).Want(replay.Halted, "No save was sent")
	n.Run("visit", params, "--profile", "standard").Want(replay.Refused, "without a contract")
	n.WantSaved(
		judge.Visit{MRN: "MR-1042", Reason: "Sore throat", Date: "2027-02-15", Kind: "URG"},
		judge.Visit{MRN: "MR-1046", Reason: "Cough", Date: "2027-04-01", Kind: "TEL"},
	)
}

func TestEachFaultEndsInReconcileAndIsNamed(t *testing.T) {
	for fault, words := range map[string]string{
		"unsaved": "nothing was written", "twice": "twice", "wrong-patient": "saved to another record",
		"late": "may still", "other-table": "in charge, a row was added",
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			n := user.WithVisit(t)
			n.Edit("visit/contract.yaml", "version: 1\n", "version: 1\ntimeout_s: 2\n")
			n.Clinic.Restart("--signed-in", "--fault", fault, "--delay", "1h")
			n.Enter(user.Visit).Want(replay.Reconcile, words)
			before := len(n.Clinic.Findings().Visits)
			n.Clinic.Restart("--signed-in")
			if again := n.Enter(user.Visit).
				Want(replay.Reconcile, "held"); len(again.Steps) > 0 ||
				len(n.Clinic.Findings().Visits) != before {
				t.Error("a held write was entered again")
			}
		})
	}
}

func TestTheDemoTellsItsStoryWithNoDisplay(t *testing.T) {
	t.Parallel()
	u := user.New(t, rig.NewDesktop(t))
	u.Env = []string{"DISPLAY=", "DBUS_SESSION_BUS_ADDRESS=", "AT_SPI_BUS_ADDRESS="}
	out := u.Reprise("demo")
	for _, want := range []string{"hidden display", "verified:", "reconcile:", "report.html", "Proposed fix", "run: reprise review"} {
		if out.Code != 0 || !strings.Contains(out.Stdout, want) {
			t.Fatalf("want %q in %+v", want, out)
		}
	}
}

func TestDoctorSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	n := user.NewNurse(t, dbrig.Postgres(t))
	if out := n.Reprise("doctor"); out.Code != 0 || !strings.Contains(out.Stdout, "database") {
		t.Errorf("on a good desktop: %+v", out)
	}
	n.Env = append(n.Env, "DISPLAY=")
	if out := n.Reprise("doctor"); out.Code != 2 || !strings.Contains(out.Stdout, "DISPLAY") {
		t.Errorf("with no display: %+v", out)
	}
}
