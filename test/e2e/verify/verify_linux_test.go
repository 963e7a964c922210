package verify

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
)

const addVisit = `sqlite3 -cmd '.timeout 9000' "$APP" "INSERT INTO visit (patient_id, note)
	SELECT id, '$REPRISE_PARAM_NOTE' FROM patient WHERE mrn = '$REPRISE_PARAM_MRN'"`

type shell struct {
	*testing.T
	dir string
	db  *dbrig.DB
}

// learned is a folder with a contract that was learned from the script.
func learned(t *testing.T) shell {
	t.Parallel()
	s := shell{t, t.TempDir(), dbrig.SQLite(t)}
	s.db.Run(t, `CREATE TABLE patient (id INTEGER PRIMARY KEY, mrn TEXT); CREATE TABLE log (what TEXT);
		CREATE TABLE visit (id INTEGER PRIMARY KEY, patient_id INTEGER REFERENCES patient, note TEXT);
		INSERT INTO patient (mrn) VALUES ('MR-1042'), ('MR-1043')`)
	s.want(0, "the patient whose mrn = {mrn}", "learn", "-o", "visit.yaml", "--param", "mrn=MR-1042", "--param",
		"note=Fever", "--", "sh", "-c", addVisit)
	return s
}

func (s shell) command(args ...string) *exec.Cmd {
	cmd := exec.Command(rig.Reprise(s), append([]string{"verify"}, args...)...)
	cmd.Dir = s.dir
	cmd.Env = append(os.Environ(), "REPRISE_HOME="+filepath.Join(s.dir, "state"), "REPRISE_STORE=",
		"REPRISE_DB="+s.db.URL, "APP="+s.db.Name)
	return cmd
}

func (s shell) want(code int, phrase string, args ...string) string {
	s.Helper()
	cmd := s.command(args...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !strings.Contains(string(out), phrase) {
		s.Fatalf("%q exits %d, want %d and %q:\n%s", args, cmd.ProcessState.ExitCode(), code, phrase, out)
	}
	return string(out)
}

func run(note, script string, flags ...string) []string {
	return append(append([]string{"run", "visit.yaml", "--param", "mrn=MR-1043", "--param", "note=" + note}, flags...),
		"--", "sh", "-c", script)
}

func (s shell) wantVisits(note, count string) {
	s.Helper()
	if got := s.db.Text(s, "SELECT count(*) FROM visit WHERE note = ?", note); got != count {
		s.Errorf("%s visits say %s, want %s", got, note, count)
	}
}

func (s shell) held() string {
	return regexp.MustCompile(`"id":"(\w+)"`).FindStringSubmatch(s.want(0, `"state":"held"`, "ledger", "--held", "--json"))[1]
}

func TestAScriptIsCheckedAndNotRepeated(t *testing.T) {
	s := learned(t)
	s.want(0, `"verdict":"CONFIRMED"`, run("Cough", addVisit+"; exit 28", "--json")...)
	s.want(0, "already done", run("Cough", addVisit)...)
	s.wantVisits("Cough", "1")
	s.want(0, "CONFIRMED", run("Cough", addVisit, "--again")...)

	s.want(4, "saved twice", run("Rash", addVisit+";"+addVisit)...)
	s.want(4, `"skipped":"held"`, run("Rash", addVisit, "--json")...)
	s.want(2, "would make a second", "ledger", "release", s.held(), "--reason", "try again")
	s.want(2, "reason", "ledger", "settle", s.held())
	s.want(0, "settled", "ledger", "settle", s.held(), "--reason", "removed one")
	s.want(0, `"verdict":"SETTLED"`, run("Rash", addVisit, "--json")...)

	logged := addVisit + `; sqlite3 "$APP" "INSERT INTO log VALUES ('x')"`
	s.want(4, "new row in log", run("Limp", logged)...)
	s.want(0, "done", "ledger", "accept", s.held(), "--reason", "it is a log")
	s.want(0, "CONFIRMED", run("Itch", logged)...)
}

func TestBadInputRunsNothing(t *testing.T) {
	s := learned(t)
	s.want(2, `the nearest is "note"`, run("x", addVisit, "--param", "nots=x")...)
	s.want(2, "needs the parameter note", "run", "visit.yaml", "--param", "mrn=MR-1043", "--", "true")
	s.want(2, "no row of patient", "run", "visit.yaml", "--param", "mrn=MR-9", "--param", "note=x", "--", "true")
	s.want(2, "usage", "run", "visit.yaml")
	s.want(2, "not found", "run", "visit.yaml", "--", "no-such-script")
	s.want(2, "exists", "learn", "-o", "visit.yaml", "--", "sh", "-c", addVisit)
	s.want(4, "no contract was learned", "learn", "-o", "other.yaml", "--param", "note=x", "--", "true")
	s.wantVisits("x", "0")
}

func TestAKilledCheckNeverWritesTwice(t *testing.T) {
	s := learned(t)
	const kill = "kill -9 $PPID;" // The script's parent is the verb that the test started.
	indexed := "until ls " + s.dir + "/state/rechecks/before-*.json; do sleep 0.01; done;"
	s.want(-1, "", run("After", addVisit+";"+indexed+kill)...)
	s.want(0, "CONFIRMED: already done", run("After", addVisit)...)
	s.wantVisits("After", "1")

	s.want(-1, "", run("Before", indexed+kill)...)
	id := s.held()
	s.want(4, "may still arrive", run("Before", addVisit)...)
	s.want(0, "released", "ledger", "release", id, "--reason", "it never ran")
	s.want(0, "CONFIRMED", run("Before", addVisit)...)
	s.wantVisits("Before", "1")
}

func TestALateWriteHoldsTheRetry(t *testing.T) {
	s := learned(t)
	path := filepath.Join(s.dir, "visit.yaml")
	text, err := os.ReadFile(path)
	rig.Check(t, err)
	rig.Check(t, os.WriteFile(path, append(text, "recheck_after_s: 0.001\n"...), 0o600))
	s.want(0, "Provisional", run("Early", addVisit)...)
	s.want(0, "CONFIRMED\n  No attempt was reopened", "recheck")
	s.want(0, `"provisional":true`, run("Late", addVisit, "--json", "--recheck-file", "recheck.json")...)
	s.db.Run(t, "INSERT INTO visit (patient_id, note) VALUES (2, 'Late')")
	s.want(4, "is reopened in "+filepath.Join(s.dir, "state"), "recheck", "recheck.json")
	s.want(4, "After the verdict: It was saved twice", run("Late", addVisit)...)
	s.want(0, "No recheck is due", "recheck")
}
