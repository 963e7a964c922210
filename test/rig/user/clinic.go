//go:build linux

package user

import (
	"fmt"
	"testing"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/clinicrig"
	"github.com/reprise/reprise/test/rig/dbrig"
)

// Nurse is a user at the practice app, with REPRISE_DB and the password set.
type Nurse struct {
	*User
	Clinic *clinicrig.Clinic
}

// NewNurse seats a nurse at a new desktop. The application is not yet started.
func NewNurse(t testing.TB, db *dbrig.DB) *Nurse {
	t.Helper()
	return NewNurseAt(t, rig.NewDesktop(t), db)
}

// NewNurseAt seats a nurse at a given desktop.
func NewNurseAt(t testing.TB, d *rig.Desktop, db *dbrig.DB) *Nurse {
	n := &Nurse{New(t, d), clinicrig.New(t, d, db)}
	n.Env = []string{"REPRISE_DB=" + db.URL, "REPRISE_SECRET_PASSWORD=" + records.Password}
	return n
}

// ShowVisit signs in and enters one visit, using every kind of field.
func ShowVisit(p *Person) {
	p.Fill("User", records.User+"\t"+records.Password+"\n")
	ShowEntry(p)
}

// ShowEntry is ShowVisit after the sign-in.
func ShowEntry(p *Person) {
	p.Click("{role: row, showing: MR-1042}")
	p.Button("New visit")
	p.Fill("Reason", "Sore thraot")
	p.Key("BackSpace", "BackSpace", "BackSpace")
	p.Type("oat\t2027-02-15")
	p.Click("{role: combobox, label: Type}")
	p.Click("{role: option, name: Urgent care}")
	p.Click("{role: checkbox, name: Follow-up needed}")
	p.Fill("Note", "Three days, no fever.\nRest and fluids.")
	p.Button("Save")
	p.See("{role: label, showing: Visit saved}")
}

// RecordVisit records ShowVisit as the bundle "visit", lists its codes, and returns its flow.
func (n *Nurse) RecordVisit() string {
	n.t.Helper()
	n.Clinic.Restart()
	flow := n.Record("visit", clinic.Name, Params{"mrn": "MR-1042", "follow_up": "yes"}.Flags(), ShowVisit)
	n.ListCodes()
	return flow
}

// VisitCodes are the codes of the types of visit that ShowVisit does not choose, as a contract lists them.
const VisitCodes = `codes:
  - {column: visit.kind, choice: Routine check, code: RTN}
  - {column: visit.kind, choice: Vaccination, code: VAC}
  - {column: visit.kind, choice: Lab work, code: LAB}
  - {column: visit.kind, choice: Phone call, code: TEL}
`

var recordedVisit Recorded

// WithVisit seats a nurse who has the bundle "visit", at a fresh SQLite database. The application is not yet started.
func WithVisit(t testing.TB) *Nurse {
	t.Helper()
	return NewNurse(t, dbrig.SQLite(t)).GiveVisit()
}

// GiveVisit gives the nurse the bundle "visit". It is really recorded, once for each test binary.
func (n *Nurse) GiveVisit() *Nurse {
	t := n.t
	t.Helper()
	recordedVisit.Give(n.User, "visit", func() *User {
		first := NewNurse(t, dbrig.SQLite(t))
		first.RecordVisit()
		first.Clinic.Stop()
		return first.User
	})
	return n
}

// Visit is an entry that differs from the demonstration in every field.
var Visit = judge.Visit{
	MRN:    "MR-1044",
	Reason: `Zoë's "flu" jab`,
	Date:   "2027-03-09",
	Kind:   "VAC",
	Note:   "Left arm.\nФельдшер 山田",
}

var kinds = map[string]string{
	"RTN": "Routine check",
	"URG": "Urgent care",
	"VAC": "Vaccination",
	"LAB": "Lab work",
	"TEL": "Phone call",
}

// VisitParams gives the parameters with which the bundle "visit" enters a visit.
func VisitParams(v judge.Visit) Params {
	return Params{
		"user":      records.User,
		"mrn":       v.MRN,
		"reason":    v.Reason,
		"date":      v.Date,
		"type":      kinds[v.Kind],
		"follow_up": fmt.Sprint(v.FollowUp),
		"note":      v.Note,
	}
}

// Enter runs the bundle "visit".
func (n *Nurse) Enter(v judge.Visit, flags ...string) *Result {
	n.t.Helper()
	return n.Run("visit", VisitParams(v), flags...)
}

// WantSaved fails the test unless the database holds exactly these visits, and no trace of any other action.
func (n *Nurse) WantSaved(visits ...judge.Visit) {
	n.t.Helper()
	found := n.Clinic.Findings()
	if wrong := found.Wrong(visits...); len(wrong) > 0 || len(found.Visits) != len(visits) {
		n.t.Fatalf("the database holds %d visits, want %d; wrong actions: %q", len(found.Visits), len(visits), wrong)
	}
}

// Hold starts the bundle "visit" with --hold, and returns a function that waits for the result.
func (n *Nurse) Hold(v judge.Visit) func() *Result {
	n.t.Helper()
	_, result := n.Begin("visit", VisitParams(v), "--hold", "--hold-timeout", rig.Patience.String())
	return result
}
