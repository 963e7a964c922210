package evals

import (
	"encoding/json"
	"image"
	"image/png"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/evals"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/guestrig"
	"github.com/reprise/reprise/test/rig/user"
)

// lab is a nurse whose practice app runs in a stand-in guest. Reprise cannot reach that desktop itself.
type lab struct {
	*user.Nurse
	arena *guestrig.Arena
	t     *testing.T
	ids   []string
}

func newLab(t *testing.T) *lab {
	l := &lab{Nurse: user.NewNurse(t, dbrig.SQLite(t)), t: t}
	l.arena = guestrig.NewArena(t, l.Desktop)
	l.arena.Launch = func(args []string) { l.Clinic.Restart(args[1:]...) }
	l.Env = append(l.Env, "DISPLAY=", "AT_SPI_BUS_ADDRESS=", "DBUS_SESSION_BUS_ADDRESS=", "ANTHROPIC_API_KEY=")
	l.Clinic.Restart("--signed-in")
	return l
}

// record has a person enter a visit, who gives the recorder time to look since it holds no click.
func (l *lab) record(url string) {
	l.Record(
		"visit",
		clinic.Name,
		[]string{"--backend", "waa", "--url", url, "--param", "mrn=MR-1042"},
		func(p *user.Person) {
			wait := func() {
				before := l.arena.Readings()
				rig.Eventually(l.t, "the recorder to look", func() bool { return l.arena.Readings() > before+4 })
			}
			click := func(what string) { p.See(what); wait(); p.Click(what) }
			click("{role: row, showing: MR-1042}")
			click("{role: button, name: New visit}")
			click("{role: textbox, label: Reason}")
			wait()
			p.Type("Sore throat")
			click("{role: textbox, label: Note}")
			wait()
			p.Type("Three days.\nRest and fluids.")
			click("{role: button, name: Save}")
			p.See("{role: label, showing: Visit saved}")
			wait()
		},
	)
}

var recordedDemo user.Recorded

// demonstration is really recorded through the guest, once.
func demonstration(t *testing.T) bundles.Files {
	return recordedDemo.Make(t, "visit", func() *user.User {
		l := newLab(t)
		l.record(l.arena.URL + "?view=tree")
		l.Clinic.Stop()
		return l.User
	})
}

func text[T any](t *testing.T, v T) string {
	data, err := json.Marshal(v)
	rig.Check(t, err)
	return string(data)
}

func values(v judge.Visit) user.Params {
	return user.Params{"mrn": v.MRN, "reason": v.Reason, "note": v.Note}
}

// task adds a task in the benchmark's format, whose set-up starts the practice app with these flags.
func (l *lab) task(id string, v judge.Visit, flags ...string) {
	l.ids = append(l.ids, id)
	l.Write("test_all.json", text(l.t, map[string][]string{"clinic": l.ids}))
	l.Write(
		"examples/clinic/"+id+".json",
		`{"id": "`+id+`", "instruction": `+text(l.t, "Enter a visit for "+v.MRN+" with the reason "+v.Reason)+
			`, "config": [{"type": "launch", "parameters": {"command": `+
			text(l.t, append([]string{"clinic", "--signed-in"}, flags...))+
			`}}], "evaluator": {"func": "exact_match", `+
			`"result": {"path": `+text(l.t, strings.TrimPrefix(l.Clinic.DB.URL, "sqlite:"))+`}, "expected": `+text(l.t, []string{v.MRN, v.Reason, v.Note})+`}}`,
	)
	l.Write("demos/"+id+".json", text(l.t, values(v)))
	rig.Check(l.t, demonstration(l.t).Write(filepath.Join(l.Dir, "demos", id)))
}

// eval runs the tasks live.
func (l *lab) eval(flags ...string) *evals.Results {
	l.t.Helper()
	host, err := filepath.Abs("testdata/host.py")
	rig.Check(l.t, err)
	host = guestrig.Python + " '" + host + "' "
	return results(l.t, 0, l.Reprise(
		slices.Concat([]string{"eval", "waa", "--live", "--json", "--url", l.arena.URL, "--tasks", "test_all.json",
			"--demos", "demos", "--setup", host + "setup", "--score", host + "score", "--settle=500ms"}, flags)...))
}

func results(t *testing.T, code int, out user.Output) *evals.Results {
	t.Helper()
	var r evals.Results
	if err := json.Unmarshal([]byte(out.Stdout), &r); err != nil || out.Code != code {
		t.Fatalf("exit %d, want %d: %v\n%s%s", out.Code, code, err, out.Stdout, out.Stderr)
	}
	t.Log(out.Stderr)
	return &r
}

func (l *lab) screen() image.Image {
	var data strings.Builder
	rig.Check(l.t, rig.Screenshot(l.Display, &data))
	picture, err := png.Decode(strings.NewReader(data.String()))
	rig.Check(l.t, err)
	return picture
}

func (l *lab) click(what string) guestrig.Reply {
	at := l.Person(clinic.Name).See(what).Center()
	return guestrig.Act(`{"action": "left_click", "coordinate": [%d, %d]}`, at.X, at.Y)
}
