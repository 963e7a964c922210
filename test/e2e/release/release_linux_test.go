package release

import (
	"archive/zip"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

// madeIn is where the archive was written. The state names its bundle and its database by their paths.
const madeIn = "/var/tmp/reprise-release"

// What the archive's state holds.
const (
	stoppedRun = "20270102-191548-cynb4y"
	proposal   = "6bc0a226"
)

func unpack(t *testing.T, dir string) {
	t.Helper()
	archive, err := zip.OpenReader("testdata/a917d5b.zip")
	rig.Check(t, err)
	defer archive.Close()
	rig.Check(t, os.CopyFS(dir, archive))
}

func wantOutput(t *testing.T, out user.Output, code int, texts ...string) {
	t.Helper()
	if out.Code != code {
		t.Fatalf("got exit %d, want %d:\n%s%s", out.Code, code, out.Stdout, out.Stderr)
	}
	for _, text := range texts {
		if !strings.Contains(out.Stdout, text) {
			t.Errorf("the output lacks %q:\n%s", text, out.Stdout)
		}
	}
}

// work lists what a flow enters, picks and saves, in order. Targets, names and contracts improve from release to
// release, so a parameter goes by the order of its first use, and a save by whether it has a contract.
func work(f *bundles.Flow) []string {
	var used, lines []string
	number := func(name string) string {
		if !slices.Contains(used, name) {
			used = append(used, name)
		}
		return fmt.Sprintf("%s parameter %d", f.Params[name].Type, slices.Index(used, name)+1)
	}
	for _, s := range slices.Concat(f.Setup, f.Steps) {
		for _, name := range s.Target().Params() {
			lines = append(lines, "pick by "+number(name))
		}
		switch value := s.Value(); {
		case value != nil && value.Param != "":
			lines = append(lines, fmt.Sprintf("enter %s, in a loop: %t", number(value.Param), s.Each != ""))
		case value != nil:
			lines = append(lines, "enter "+value.String())
		case s.Saves != "":
			lines = append(lines, fmt.Sprint("save, with a contract: ", s.Saves != bundles.Unchecked))
		}
	}
	return lines
}

func TestReleasedBundlesOpenAndTheirRecordingsStillCompile(t *testing.T) {
	u := user.New(t, rig.NewDesktop(t))
	unpack(t, u.Dir)
	for _, name := range []string{"tree", "browser", "pixels", "lines", "tryton"} {
		folder := filepath.Join("compiled", name)
		wantOutput(t, u.Reprise("check", folder), 0, "The database must then show")
		released, err := bundles.Load(filepath.Join(u.Dir, folder))
		rig.Check(t, err)
		if diff := cmp.Diff(string(released.Files[bundles.FlowFile]), string(released.Flow.Marshal())); diff != "" {
			t.Errorf("%s does not open whole: %s", name, diff)
		}

		wantOutput(t, u.Reprise("compile", filepath.Join("recordings", name), "-o", name), 0)
		again, err := bundles.Load(filepath.Join(u.Dir, name))
		rig.Check(t, err)
		if diff := cmp.Diff(work(&released.Flow), work(&again.Flow)); diff != "" {
			t.Errorf("%s compiles to other work: %s", name, diff)
		}
		if err := again.Covered(); err != nil && released.Covered() == nil {
			t.Errorf("%s can no longer be proved: %v", name, err)
		}
		for file, c := range released.Contracts {
			if c.CheckAgreed(nil) == nil || again.Contracts[file].CheckAgreed(nil) != nil {
				t.Errorf("%s must need an agreement as it was released, and none once it is learned again", name)
			}
		}
	}
}

// upgraded seats a nurse where the release left off.
func upgraded(t *testing.T) *user.Nurse {
	_, unlock := rig.Cache(t, "release")
	t.Cleanup(unlock)
	rig.Check(t, os.RemoveAll(madeIn))
	t.Cleanup(func() { rig.Check(t, os.RemoveAll(madeIn)) })
	unpack(t, madeIn)

	path := filepath.Join(madeIn, "work", "clinic.db")
	pool, err := sql.Open("sqlite", path+"?_pragma=busy_timeout(10000)")
	rig.Check(t, err)
	t.Cleanup(func() { rig.Check(t, pool.Close()) })
	n := user.NewNurse(t, &dbrig.DB{DB: pool, URL: "sqlite:" + path, Name: path})
	n.State = filepath.Join(madeIn, "state")
	n.Dir = filepath.Join(madeIn, "work")
	return n
}

func TestWorkGoesOnFromAReleasedStateFolder(t *testing.T) {
	n := upgraded(t)
	before := n.Clinic.Findings().Visits
	wantOutput(t, n.Reprise("report", stoppedRun), 0, "report.html")
	wantOutput(t, n.Reprise("repair", "list"), 0, proposal)

	// The waiting proposal can be approved, and its fix works.
	waiting := user.Visit
	waiting.MRN = "MR-1045"
	n.Clinic.Restart("--signed-in", "--change", "notice-at-start")
	if approved := n.ApproveNext(); approved.ID != proposal {
		t.Errorf("approved %s, want %s", approved.ID, proposal)
	}

	// The contract leaves columns free that nobody was asked about. It proves nothing new until somebody agrees.
	n.Enter(waiting).Want(replay.Refused, "nobody has agreed", "created_at and created_by in visit", "--agree")
	wantOutput(t, n.Reprise("run", "visit", "--rows", "visits.csv"), 0, "2 verified")
	wantOutput(t, n.Reprise("edit", "visit", "--agree"), 0)
	n.Enter(waiting).Want(replay.Verified, "The proof leaves out the value of created_at and created_by in visit")

	// The held write stays held, and the finished rows stay finished.
	n.Enter(user.Visit).Want(replay.Reconcile, "is held, so nothing was entered")
	n.Write("visits.csv", n.Read("visits.csv")+"MR-1046,Sprain,2027-03-03,Phone call,no,Ankle,nurse\n")
	n.Write("renamed.csv", n.Read("visits.csv"))
	if out := n.Reprise("run", "visit", "--rows", "renamed.csv"); !strings.Contains(out.Stderr, `--batch "visits"`) {
		t.Errorf("a renamed list gave %+v", out)
	}
	// Both stay so under a contract whose effects differ.
	n.Edit("visit/contract.yaml", "kind: record_written\n", "kind: record_written\n    count: 1\n")
	n.Enter(user.Visit).Want(replay.Reconcile, "is held, so nothing was entered")
	out := n.Reprise("run", "visit", "--rows", "visits.csv")
	wantOutput(t, out, 0, "3 verified")
	if done := strings.Count(n.Read("visits.results.csv"), "Already done at"); done != 2 {
		t.Errorf("%d rows were done already, want 2", done)
	}

	// And once the flow has become one of version 2, with the fix still on trial.
	canary := n.Reprise("repair", "list", "--all").Stdout
	wantOutput(t, n.Reprise("edit", "visit", "--skippable", "note"), 0)
	flow := n.Read("visit", "flow.yaml")
	if !strings.HasPrefix(flow, "version: 2") || !strings.Contains(flow, "Update available") {
		t.Fatalf("the flow has become\n%s", flow)
	}
	wantOutput(t, n.Reprise("repair", "list", "--all"), 0, canary)
	n.Enter(user.Visit).Want(replay.Reconcile, "is held, so nothing was entered")
	n.Enter(waiting).Want(replay.Verified, "Already done")
	wantOutput(t, n.Reprise("run", "visit", "--rows", "visits.csv"), 0, "3 verified", "3 had been done before")
	wantOutput(t, n.Reprise("repair", "revert", proposal), 0)
	if flow := n.Read("visit", "flow.yaml"); strings.Contains(flow, "Update available") {
		t.Errorf("the fix cannot be taken back:\n%s", flow)
	}
	// And under one that is learned again.
	wantOutput(t, n.Reprise("compile", filepath.Join(madeIn, "recordings", "tree"), "-o", "visit", "--force"), 0)
	n.Enter(user.Visit).Want(replay.Reconcile, "is held, so nothing was entered")
	wantOutput(t, n.Reprise("run", "visit", "--rows", "visits.csv"), 0, "3 verified", "3 had been done before")

	added := judge.Visit{MRN: "MR-1046", Reason: "Sprain", Date: "2027-03-03", Kind: "TEL", Note: "Ankle"}
	if diff := cmp.Diff(append(before, waiting, added), n.Clinic.Findings().Visits); diff != "" {
		t.Error(diff)
	}
}
