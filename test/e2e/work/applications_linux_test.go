package work

import (
	"testing"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

func TestAValueThatIsReadInABrowserIsEnteredOnTheDesktop(t *testing.T) {
	t.Parallel()
	n := user.NewNurse(t, dbrig.SQLite(t))
	c := newClub(t, n.User)
	c.show(
		"referral",
		append(user.Params{"member": "Ada Byrne"}.Flags(), "--app", "club", "--db", c.db.URL),
		func(p *user.Person) {
			p.Click("{role: link, name: Ada Byrne}")
			copyField(p, "Patient number")
			replace(p, "Town", "Otley")
			saveMember(p)
		},
	)
	n.Clinic.Restart("--signed-in")
	n.Record("referral", clinic.Name, []string{"--then", "--app", "clinic", "--param", "follow_up=yes"}, user.ShowEntry)
	flags := []string{"--db", "club=" + c.db.URL}
	visit := n.Clinic.Findings().Visits[0]
	params := func(member, mrn string) user.Params {
		visit.MRN = mrn
		p := user.VisitParams(visit).With("member", member).With("town", "Rye")
		delete(p, "mrn")
		delete(p, "user")
		return p
	}
	saved := n.Clinic.Findings().Visits
	wantVisit := func() {
		t.Helper()
		saved = append(saved, visit)
		n.WantSaved(saved...)
	}

	c.wantSaves(1, func() {
		r := n.Run("referral", params("Ben Okafor", "MR-1044"), flags...).Want(replay.Verified)
		if got := r.Outputs["patient_number"]; got != "MR-1044" {
			t.Errorf("the results have %q", r.Outputs)
		}
		n.Run("referral", params("Ben Okafor", "MR-1044"), flags...).Want(replay.Verified, "Already done")
	})
	wantVisit()

	c.wantSaves(1, func() {
		c.killAtSave("referral", params("Cy Novak", "MR-1045"), flags...)
		n.Run("referral", params("Cy Novak", "MR-1045"), flags...).Want(replay.Verified)
	})
	wantVisit()

	n.Clinic.Restart("--signed-in", "--change", "notice-at-start")
	c.wantSaves(1, func() {
		stop := n.Run("referral", params("Di Marsh", "MR-1046"), flags...).Want(replay.Reconcile, "1 of 2 saves done")
		n.Approve(stop)
		n.Result(n.Reprise(append([]string{"run", "--json", "--resume", stop.ID}, flags...)...)).Want(replay.Verified)
	})
	wantVisit()
}
