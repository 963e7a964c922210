package e2e

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/linux/x11"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
	"github.com/reprise/reprise/verifier/contract"
)

const rounds = 15

func milliseconds(f func()) float64 {
	start := time.Now()
	f()
	return replay.Milliseconds(time.Since(start))
}

// bareScript enters a visit as the simplest script would: xdotool at full speed, at fixed positions,
// with no checks. It waits only where the application needs it to, for its title, its menu or its focus.
type bareScript struct {
	*user.Nurse
	at map[string]backends.Point
	// windows is only asked whether the menu is open.
	windows backends.Backend
	// x is only asked whether the window manager has let a click through.
	x *xgb.Conn
	b *testing.B
}

func newBareScript(b *testing.B, n *user.Nurse) *bareScript {
	s := &bareScript{Nurse: n, at: map[string]backends.Point{}, b: b}
	p := n.Person(clinic.Name)
	for _, what := range []string{
		"row, showing: MR-1044", "button, name: New visit", "textbox, label: Date", "combobox",
		"option, name: Vaccination", "checkbox", "textbox, label: Note", "button, name: Save",
	} {
		s.at[what] = p.See("{role: " + what + "}").Center()
		if what == "button, name: Save" {
			what = "button, name: Cancel"
		}
		p.Click("{role: " + what + "}")
	}
	screen, err := x11.Open(b.Context(), n.Display)
	rig.Check(b, err)
	b.Cleanup(func() { _ = screen.Close() })
	s.windows = screen
	s.x, err = xgb.NewConnDisplay(n.Display)
	rig.Check(b, err)
	b.Cleanup(s.x.Close)
	return s
}

func (s *bareScript) until(done func([]backends.Window) bool) {
	for ctx := rig.Context(s.b); ; time.Sleep(time.Millisecond) {
		windows, err := s.windows.Windows(ctx)
		rig.Check(s.b, context.Cause(ctx))
		if err == nil && done(windows) {
			return
		}
	}
}

// focus clicks a field, and waits while the window manager holds the click, which keys would overtake.
func (s *bareScript) focus(what string) {
	s.Click(s.at[what].X, s.at[what].Y)
	for {
		pointer, err := xproto.QueryPointer(s.x, xproto.Setup(s.x).DefaultScreen(s.x).Root).Reply()
		rig.Check(s.b, err)
		if pointer.Mask&xproto.ButtonMask1 == 0 {
			return
		}
	}
}

func (s *bareScript) enter(reason string) {
	click := func(what string) { s.Click(s.at[what].X, s.at[what].Y) }
	write := func(text string) { s.Xdotool("type", "--delay", "0", strings.ReplaceAll(text, "\n", "\r")) }
	titled := func(prefix string) func([]backends.Window) bool {
		return func(w []backends.Window) bool { return strings.HasPrefix(w[0].Title, prefix) }
	}
	painted := func() { time.Sleep(17 * time.Millisecond) } // A new page or menu takes no click before its first frame.
	click("row, showing: MR-1044")
	s.until(titled("MR-1044"))
	click("button, name: New visit")
	painted()
	write(reason)
	s.focus("textbox, label: Date")
	write(user.Visit.Date)
	click("combobox")
	s.until(func(w []backends.Window) bool { return len(w) == 2 })
	painted()
	click("option, name: Vaccination")
	s.until(func(w []backends.Window) bool { return len(w) == 1 })
	click("checkbox")
	s.focus("textbox, label: Note")
	write(plainNote)
	s.until(titled("*"))
	click("button, name: Save")
	s.until(titled("MR-1044"))
}

const plainNote = "Left arm.\nNo reaction after ten minutes."

// installed copies a binary, as installing does. Straight from the linker, Linux maps up to 6 MB more of the file.
func installed(b *testing.B, path string) string {
	copied := filepath.Join(b.TempDir(), "reprise")
	rig.Output(b, exec.CommandContext(b.Context(), "cp", path, copied))
	return copied
}

// BenchmarkRun times the whole command on the practice app, in turns with a bare script that sends the same input.
func BenchmarkRun(b *testing.B) {
	for name, c := range map[string]struct {
		database func(testing.TB) *dbrig.DB
		patients string
	}{"SQLite": {dbrig.SQLite, "40"}, "PostgreSQL": {dbrig.Postgres, "40"}, "SQLite-10000-rows": {dbrig.SQLite, "10000"}} {
		b.Run(name, func(b *testing.B) {
			n := user.NewNurse(b, c.database(b))
			n.RecordVisit()
			n.Clinic.Restart("--signed-in", "--patients", c.patients)
			script := newBareScript(b, n)
			binary := installed(b, n.Command().Path)
			var steps, runs, quiet, bare, memory []float64
			for i := range rounds {
				visit := numbered(i)
				visit.Note = plainNote
				cmd := n.Command(append([]string{"run", "visit", "--json"}, user.VisitParams(visit).Flags()...)...)
				cmd.Path = binary
				var out string
				took := milliseconds(func() { out = rig.Output(b, cmd) })
				run := n.Result(user.Output{Stdout: out}).Want(replay.Verified)
				for _, s := range run.Steps {
					steps = append(steps, s.MS)
				}
				// The quiet period starts with the check's first reading, which QuietMS leaves out.
				period := max(run.QuietMS, replay.Milliseconds(contract.DefaultQuiet))
				runs = append(runs, took-period)
				quiet = append(quiet, period)
				if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
					memory = append(memory, float64(usage.Maxrss)/1024)
				}
				bare = append(bare, milliseconds(func() { script.enter("By script") }))
			}
			if saved := n.Clinic.Findings().Visits; len(saved) != 1+2*rounds || saved[len(saved)-1].Kind != "VAC" ||
				saved[len(saved)-1].Note != plainNote {
				b.Fatalf("%d visits were saved, the last %+v", len(saved), saved[len(saved)-1])
			}
			recordings, err := filepath.Glob(filepath.Join(n.State, "recordings", "*"))
			rig.Check(b, err)
			b.ReportMetric(milliseconds(func() { rig.Output(b, n.Command("compile", recordings[0], "-o", "again")) }),
				"compile-ms")
			b.ReportMetric(median(steps), "step-ms")
			b.ReportMetric(median(runs), "run-ms")
			b.ReportMetric(median(quiet), "quiet-ms")
			b.ReportMetric(median(bare), "script-ms")
			b.ReportMetric(median(runs)/median(bare), "run/script")
			b.ReportMetric(slices.Max(memory), "peak-MB")
		})
	}
}
