package macos

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

func TestASheetIsRepairedOnItsElementAndTheRecordCheck(t *testing.T) {
	n := user.NewMacNurse(t, dbrig.SQLite(t))
	shown := n.RecordVisit()

	n.Open("notice-mid-flow")
	fix := n.Approve(n.Enter(user.Visit).Want(replay.Halted, "dialog"))
	after, err := bundles.Load(filepath.Join(n.Dir, "visit"))
	rig.Check(t, err)
	dismissal := after.Flow.Steps[slices.IndexFunc(after.Flow.Steps, func(s bundles.Step) bool { return s.Dismisses() })]
	if fix.Basis != repair.ElementAndRecordCheck || len(dismissal.Identity) == 0 ||
		dismissal.Identity[0].Role != backends.RoleDialog {
		t.Fatalf("the fix rests on %s, with the band %v", fix.Basis, dismissal.Identity)
	}
	n.WantSaved(shown)

	n.Open("notice-mid-flow")
	n.Enter(user.Visit).Want(replay.Verified)
	n.WantSaved(shown, user.Visit)

	// Another sheet has a button with the same name, and the band keeps the fix from it.
	n.Open("other-dialog")
	other := user.Visit
	other.Reason = "Another visit"
	if stop := n.Enter(other).Want(replay.Halted); stop.Steps[0].Status != replay.Stopped {
		t.Errorf("the run went on: %s", stop.Reason)
	}
}
