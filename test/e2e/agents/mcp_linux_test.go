package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/mac"
	"github.com/reprise/reprise/test/rig/user"
)

var (
	visit       = judge.Visit{MRN: "MR-1045", Reason: "Cough"}
	shortParams = user.Params{"mrn": visit.MRN, "reason": visit.Reason}
	named       = user.Params{"mrn": "MR-1042", "reason": "Sore throat"}.Flags()
)

func showShortVisit(p *user.Person) {
	p.Click("{role: row, showing: MR-1042}")
	p.Button("New visit")
	p.Fill("Reason", "Sore throat")
	p.Button("Save")
	p.See("{role: label, showing: Visit saved}")
}

func onDesktop(backend string) func(*testing.T) *user.Nurse {
	return func(t *testing.T) *user.Nurse {
		n := user.NewNurse(t, dbrig.SQLite(t))
		n.Clinic.Restart("--signed-in")
		n.Record("visit", clinic.Name, append([]string{"--backend", backend}, named...), showShortVisit)
		n.Clinic.Restart("--signed-in", "--change", "notice-mid-flow")
		return n
	}
}

// onMac runs against the stand-in for Apple's frameworks, where the notice is a sheet.
func onMac(t *testing.T) *user.Nurse {
	m := mac.New(t)
	n := user.NewNurse(t, dbrig.SQLite(t))
	n.Env = append(n.Env, m.Env())
	app := m.OpenClinic(n.Clinic.DB.URL, clinic.Config{SignedIn: true})
	recorder := n.StartCommand(
		n.Command(append([]string{"record", "visit", "--backend", "macos", "--window", clinic.Name}, named...)...),
	)
	n.AwaitLine(recorder, "Recording")
	click := func(role, text string) {
		at := app.Find(role, text)
		time.Sleep(time.Second) // A person's hand takes a while, and the stand-in's takes none.
		m.Click(at)
	}
	click("AXStaticText", "MR-1042")
	click("AXButton", "New visit")
	click("AXTextField", "Reason")
	m.Type("Sore throat")
	click("AXButton", "Save")
	app.Find("AXButton", "New visit")
	rig.Check(t, recorder.Signal(syscall.SIGINT))
	if code := recorder.ExitCode(); code != 0 {
		t.Fatalf("record exited with %d", code)
	}
	app.Quit()
	m.OpenClinic(n.Clinic.DB.URL, clinic.Config{SignedIn: true}, "notice-mid-flow")
	return n
}

func TestAnAgentTeachesAClickAndAPersonApprovesIt(t *testing.T) {
	for name, c := range map[string]struct {
		seat  func(*testing.T) *user.Nurse
		basis repair.Basis
	}{
		"Linux":  {onDesktop("linux"), repair.ElementAndRecordCheck},
		"pixels": {onDesktop("pixel"), repair.RecordCheck},
		"macOS":  {onMac, repair.ElementAndRecordCheck},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := c.seat(t)
			allowScreens(n.User)
			a := connect(t, n.User, "mcp")
			if flows := a.call("list_flows", nil); !strings.Contains(flows.Raw, `"bundle":"visit"`) {
				t.Fatal(flows.Raw)
			}
			stop := a.call("run_flow", args{"flow": "visit", "params": shortParams, "teach": true})
			if stop.State != "held" || stop.Outcome != "halted" || stop.Repair != "" {
				t.Fatal(stop.Raw)
			}
			at := a.button(stop.Token, "Later").Bounds.Center()
			later := a.call("element_identity", args{"token": stop.Token, "x": at.X, "y": at.Y}).Elements[0]
			if later.Name != "Later" || !later.Dialog.Contains(at) || later.Process == "" ||
				!strings.Contains(strings.Join(later.Ancestry, " "), "dialog") {
				t.Errorf("its identity is %+v", later)
			}
			if picture := a.send("screenshot", args{"token": stop.Token}); picture.IsError ||
				!strings.HasPrefix(picture.Content[0].Data, "iVBOR") {
				t.Errorf("no PNG: %.200v", picture.Content)
			}
			id := a.call("teach_click", args{
				"token": stop.Token, "element": a.button(stop.Token, "Later").Number,
			}).Proposal
			if fix := a.call("repair_status", args{"proposal": id}); fix.Approved || fix.Basis != string(c.basis) {
				t.Fatal(fix.Raw)
			}
			n.Terminal(160, 50, "review").
				Await("identity: [{role: dialog, mentioning:", "Planned maintenance", "[a] approve").
				Press("a").
				Await("Approved fix")
			if end := a.call("run_status", args{"wait_s": 50}); end.Outcome != "verified" ||
				!a.call("repair_status", args{"proposal": id}).Approved {
				t.Fatal(end.Raw)
			}
			found := n.Clinic.Findings()
			if last := found.Visits[len(found.Visits)-1]; len(found.Visits) != 2 || last.MRN != visit.MRN ||
				last.Reason != visit.Reason ||
				len(found.Strays) > 0 {
				t.Errorf("the database holds %+v", found)
			}
		})
	}
}

func TestWhatAnAgentCannotDo(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart("--signed-in", "--change", "notice-at-start")
	a := connect(t, n.User, "mcp")
	run := args{"flow": "visit", "params": user.VisitParams(user.Visit), "teach": true}
	if tools := a.tools(); slices.ContainsFunc(tools, func(name string) bool {
		return strings.Contains(name, "approv") || strings.Contains(name, "accept")
	}) {
		t.Errorf("the tools are %v", tools)
	}
	a.refused("run_flow", args{"flow": "../visit"}, "there is no flow")

	first := a.call("run_flow", run)
	if strings.Contains(first.Raw, "Update") || strings.Contains(a.call("run_status", nil).Raw, "Update") {
		t.Errorf("the screen's text got out: %s", first.Raw)
	}
	for _, tool := range []string{"read_stop", "screenshot"} {
		a.refused(tool, args{"token": first.Token}, "has not allowed")
	}
	for _, tool := range []string{"element_identity", "teach_click", "teach_target"} {
		a.refused(tool, args{"token": first.Token, "x": 600, "y": 400}, "has not allowed")
	}
	if out := n.Reprise("mcp", "allow"); out.Code != 2 {
		t.Errorf("consent was given with no terminal: %+v", out)
	}
	allowScreens(n.User)
	a.refused("teach_click", args{"token": first.Token, "element": a.button(first.Token, "Install now").Number},
		"deleting or sending")
	a.call("release_hold", args{"token": first.Token})

	n.Clinic.Restart("--signed-in", "--change", "rename-field")
	second := a.call("run_flow", run)
	a.refused("read_stop", args{"token": first.Token}, "token")
	a.refused("teach_click", args{"token": second.Token, "element": a.button(second.Token, "Save").Number},
		"reads as a save")
	a.refused("teach_target", args{"token": second.Token, "element": a.button(second.Token, "Save").Number},
		"the step acts on a textbox")
	n.Reprise("mcp", "deny")
	a.refused("read_stop", args{"token": second.Token}, "has not allowed")
	n.WantSaved()
}

func TestAHoldLeftAloneEndsAndCleansUp(t *testing.T) {
	t.Parallel()
	n := user.WithVisit(t)
	n.Clinic.Restart("--signed-in", "--change", "destructive-dialog")
	a := connect(t, n.User, "mcp", "--hold-timeout", "1s")
	stop := a.call("run_flow", args{"flow": "visit", "params": user.VisitParams(user.Visit)})
	if end := a.call("run_status", args{"wait_s": 50}); end.State != "ended" || end.Outcome != "halted" {
		t.Fatal(end.Raw)
	}
	a.refused("release_hold", args{"token": stop.Token}, "token")
	if left, _ := os.ReadDir(filepath.Join(n.State, "holds")); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
	n.Clinic.Restart("--signed-in")
	n.Enter(user.Visit).Want("verified") // The display is free again.
}

func TestAnAgentsOwnWriteIsConfirmedAndThenRefutedAfterARestart(t *testing.T) {
	t.Parallel()
	u := user.New(t, rig.NewDesktop(t))
	db := dbrig.Postgres(t)
	db.Run(t, "CREATE TABLE note (id serial PRIMARY KEY, body text, tag text)")
	u.Env = []string{"REPRISE_DB=" + db.URL}
	u.Write("note.yaml", `version: 1
effects:
  - {kind: record_written, table: note, match: {body: {param: body}, tag: {param: tag}}}
frame: {database: {}}
recheck_after_s: 1
`)
	a := connect(t, u, "verify", "serve")
	write := args{"contract": "note.yaml", "params": args{"body": "Call back", "tag": nil}}
	if tools := strings.Join(a.tools(), " "); tools != "verify_begin verify_check verify_contracts verify_recheck" ||
		!strings.Contains(a.call("verify_contracts", nil).Raw, "note.yaml") {
		t.Errorf("the tools are %s", tools)
	}
	attempt := args{"attempt": a.call("verify_begin", write).Attempt}
	db.Run(t, "INSERT INTO note (body) VALUES ('Call back')")
	if checked := a.call("verify_check", attempt); checked.Verdict != "CONFIRMED" || !checked.Provisional {
		t.Fatal(checked.Raw)
	}
	a.leave()
	db.Run(t, "INSERT INTO note (body) VALUES ('Call back')")
	a = connect(t, u, "verify", "serve")
	rig.Eventually(t, "the recheck", func() bool { return !a.call("verify_recheck", attempt).Provisional })
	if late := a.call("verify_recheck", attempt); late.Verdict != "REFUTED" || a.call("verify_begin", write).Proceed {
		t.Fatal(late.Raw)
	}
}
