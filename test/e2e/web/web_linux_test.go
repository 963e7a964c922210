package web

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/chromium"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

func TestRecordReplayRepairAndVerify(t *testing.T) {
	t.Parallel()
	d := rig.NewDesktop(t)
	first, files := record(t, d)
	first.WantSaved(judge.Visit{
		MRN:      "MR-1042",
		Reason:   "Sore throat",
		Date:     "2027-02-15",
		Kind:     "URG",
		FollowUp: true,
		Note:     "Three days, no fever.\nRest and fluids.",
	})
	if flow := first.Read("visit", "flow.yaml"); strings.Contains(flow, records.Password) ||
		!strings.Contains(flow, "choose: {param: type}") {
		t.Fatalf("the recorded flow is\n%s", flow)
	}

	t.Run("in a browser that it starts, from the sign-in", func(t *testing.T) {
		n := seat(t, d, dbrig.SQLite(t), files, chromium.Program(t))
		visit := user.Visit
		visit.MRN = "MR-40038" // It is out of view.
		n.Enter(visit, "--url", serve(n)).Want(replay.Verified)
		n.WantSaved(visit)
	})

	running, _ := chromium.Start(t, nil)
	t.Run("a second write is caught", func(t *testing.T) {
		n := seat(t, d, dbrig.SQLite(t), files, running)
		n.Enter(user.Visit, "--url", serve(n, "--signed-in", "--fault", "twice")).Want(replay.Reconcile)
	})
	t.Run("another record stops it", func(t *testing.T) {
		n := seat(t, d, dbrig.SQLite(t), files, running)
		n.Enter(user.Visit, "--url", serve(n, "--signed-in", "--change", "wrong-record")).
			Want(replay.Halted, "wrong record")
		n.WantSaved()
	})
	t.Run("a click inside the record is admitted", func(t *testing.T) {
		n := seat(t, d, dbrig.SQLite(t), files, running)
		stop := n.Enter(user.Visit, "--url", serve(n, "--signed-in", "--change", "move-to-section")).Want(replay.Halted)
		if fix := n.Approve(stop); fix.Basis != repair.RecordIdentity {
			t.Errorf("the fix rests on %s", fix.Basis)
		}
		n.Enter(user.Visit, "--url", serve(n, "--signed-in", "--change", "move-to-section")).Want(replay.Verified)
		n.WantSaved(user.Visit)
	})
	t.Run("a click outside the record is refused", func(t *testing.T) {
		n := seat(t, d, dbrig.SQLite(t), files, running)
		stop := n.Enter(user.Visit, "--url", serve(n, "--signed-in", "--change", "notice-mid-flow")).
			Want(replay.Halted, "inside the record")
		n.WantSaved()
		if stop.Repair != "" {
			t.Errorf("the fix %s was proposed", stop.Repair)
		}
	})
}

// With no flag, no GTK, no display and no browser named, the demo finds the installed one.
func TestTheDemoChoosesABrowserWhereThereIsNoGTK(t *testing.T) {
	t.Parallel()
	u := user.New(t, rig.NewDesktop(t))
	// The loader stops at a library that is broken, and the browser is looked for under this name first.
	dir := t.TempDir()
	rig.Check(t, os.WriteFile(filepath.Join(dir, "libgtk-3.so.0"), nil, 0o600))
	rig.Check(
		t,
		os.WriteFile(filepath.Join(dir, "google-chrome"),
			fmt.Appendf(nil, "#!/bin/sh\nunset LD_LIBRARY_PATH\nexec %s \"$@\"\n", chromium.Program(t)), 0o700),
	)
	u.Env = []string{"LD_LIBRARY_PATH=" + dir, "PATH=" + dir + ":" + os.Getenv("PATH"), "DISPLAY=", "REPRISE_BROWSER="}
	out := u.Reprise("demo")
	for _, want := range []string{"in a browser of its own", "verified: ", "reconcile: ", string(repair.RecordIdentity)} {
		if out.Code != 0 || !strings.Contains(out.Stdout, want) {
			t.Fatalf("the demo exited with %d, and should say %q:\n%s%s", out.Code, want, out.Stdout, out.Stderr)
		}
	}
}
