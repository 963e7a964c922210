package pixels

import (
	"strings"
	"syscall"
	"testing"

	"github.com/reprise/reprise/backends/vnc"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/remote"
	"github.com/reprise/reprise/test/rig/user"
)

// noTree leaves Reprise no way to the application but the one under test.
var noTree = []string{
	"AT_SPI_BUS_ADDRESS=unix:path=/nonexistent",
	"DBUS_SESSION_BUS_ADDRESS=unix:path=/nonexistent",
	vnc.PasswordVariable + "=" + remote.Password,
}

// seat is a nurse whose practice app runs on a VNC server.
type seat struct {
	*user.Nurse
	server *remote.VNC
	t      testing.TB
}

func newSeat(t testing.TB, width, height int, serverOptions ...string) *seat {
	server := remote.NewVNC(t, width, height, serverOptions...)
	s := &seat{user.NewNurseAt(t, server.Desktop, dbrig.SQLite(t)), server, t}
	s.Env = append(append(s.Env, noTree...), "DISPLAY=")
	return s
}

// record has a person show a task on the desktop that hands returns, given what the recorder printed.
// They aim by the application's tree, which Reprise cannot reach.
func record(
	t testing.TB,
	u *user.User,
	app string,
	args []string,
	hands func(listening string) *rig.Desktop,
	show func(*user.Person),
) {
	t.Helper()
	recorder := u.StartCommand(u.Command(append([]string{"record"}, args...)...))
	desktop := hands(u.AwaitLine(recorder, "Recording"))
	person := u.Person(app)
	person.Desktop = desktop
	person.Remote = true
	show(person)
	rig.Check(t, recorder.Signal(syscall.SIGINT))
	if code := recorder.ExitCode(); code != 0 {
		t.Fatalf("record exited with %d", code)
	}
	flow := u.Read(args[0], bundles.FlowFile)
	if testing.Verbose() {
		t.Log(flow)
	}
}

// viewer connects a real viewer to the address that the recorder names.
func viewer(server *remote.VNC) func(string) *rig.Desktop {
	return func(line string) *rig.Desktop {
		return server.Viewer(strings.TrimSuffix(line[strings.LastIndex(line, " ")+1:], "."))
	}
}

var (
	visitParams   = user.Params{"mrn": "MR-1042", "follow_up": "yes"}.Flags()
	recordedVisit user.Recorded
)

// withVisit gives the nurse the bundle "visit". It is really recorded over VNC, once for each test binary.
func (s *seat) withVisit() *seat {
	recordedVisit.Give(s.User, "visit", func() *user.User {
		first := newSeat(s.t, 1000, 700)
		first.Clinic.Restart()
		args := append(
			[]string{"visit", "--backend", "vnc", "--url", first.server.URL(), "--window", clinic.Name},
			visitParams...)
		record(s.t, first.User, clinic.Name, args, viewer(first.server), user.ShowVisit)
		first.ListCodes()
		first.Clinic.Stop()
		return first.User
	})
	return s
}

func (s *seat) enter(v judge.Visit, flags ...string) *user.Result {
	s.t.Helper()
	return s.Enter(v, append([]string{"--url", s.server.URL()}, flags...)...)
}

// visit is an entry for a patient that differs from the demonstration in every field.
func visit(mrn string) judge.Visit {
	return judge.Visit{
		MRN:    mrn,
		Reason: "Zoë Müller's jab",
		Date:   "2027-03-09",
		Kind:   "VAC",
		Note:   "Left arm.\nSeen by Núñez.",
	}
}
