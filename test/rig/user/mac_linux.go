//go:build linux

package user

import (
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/mac"
)

// MacNurse is a nurse whose practice app runs on the stand-in for a Mac, where its dialogs are sheets.
type MacNurse struct {
	*Nurse
	Mac *mac.Mac
	App *mac.App
}

// NewMacNurse seats a nurse at a stand-in Mac. The application is not yet started.
func NewMacNurse(t testing.TB, db *dbrig.DB) *MacNurse {
	t.Helper()
	n := &MacNurse{Mac: mac.New(t)}
	n.Nurse = NewNurse(t, db)
	n.Env = append(n.Env, n.Mac.Env())
	return n
}

// Open starts the application afresh, signed in, with changes that `reprise practice --change` takes.
func (n *MacNurse) Open(changes ...string) {
	n.t.Helper()
	if n.App != nil {
		n.App.Quit()
	}
	n.App = n.Mac.OpenClinic(n.Clinic.DB.URL, clinic.Config{SignedIn: true}, changes...)
}

// RecordVisit records the bundle "visit" with the macOS backend, and gives the visit that was shown.
func (n *MacNurse) RecordVisit() judge.Visit {
	n.t.Helper()
	n.Open()
	flags := Params{"mrn": "MR-1042", "follow_up": "yes"}.Flags()
	recorder := n.StartCommand(
		n.Command(append([]string{"record", "visit", "--backend", "macos", "--window", clinic.Name}, flags...)...),
	)
	n.AwaitLine(recorder, "Recording")
	// No click is held on a Mac, so the person goes at a pace at which the recorder reads each screen.
	const pace = 4 * reaction
	shown := judge.Visit{
		MRN:      "MR-1042",
		Reason:   "Sore throat",
		Date:     "2027-02-15",
		Kind:     "URG",
		FollowUp: true,
		Note:     "Three days.\nRest.",
	}
	for _, act := range [][3]string{
		{"AXStaticText", shown.MRN}, {"AXButton", "New visit"}, {"AXTextField", "Reason", shown.Reason + "\t" + shown.Date}, {"AXPopUpButton", "Type"},
		{"AXMenuItem", kinds[shown.Kind]}, {"AXCheckBox", "Follow-up needed"}, {"AXTextArea", "Note", shown.Note}, {"AXButton", "Save"},
	} {
		n.Mac.Click(n.App.Find(act[0], act[1]))
		for _, key := range act[2] {
			time.Sleep(reaction / 5)
			n.Mac.Type(string(key))
		}
		time.Sleep(pace)
	}
	if err := recorder.Signal(syscall.SIGINT); err != nil || recorder.ExitCode() != 0 {
		n.t.Fatalf("record failed: %v\n%s", err, recorder.Output())
	}
	n.ListCodes()
	return shown
}

// Enter runs the bundle "visit", which has no sign-in.
func (n *MacNurse) Enter(v judge.Visit, flags ...string) *Result {
	n.t.Helper()
	params := VisitParams(v)
	delete(params, "user")
	return n.Run("visit", params, flags...)
}
