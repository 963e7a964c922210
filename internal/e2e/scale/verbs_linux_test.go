package scale

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/clinic"
	"github.com/reprise/reprise/internal/rig"
	"github.com/reprise/reprise/internal/rig/dbrig"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
)

// BenchmarkStart times an empty Go program as the small case, and `reprise --help` as the large one.
func BenchmarkStart(b *testing.B) {
	programs := [2]string{rig.Build(b, "./internal/e2e/scale/testdata/bare"), rig.Reprise(b)}
	compare(b, "help", programs, func(program string) { rig.Output(b, exec.Command(program, "--help")) })
}

// plainly times commands that need no preparing.
func plainly(b *testing.B, offices [2]*office, lines ...string) {
	for _, line := range lines {
		comparePart(b, line, offices, func(o *office) time.Duration {
			return o.do(strings.Fields(strings.NewReplacer("FIX", o.fix, "RUN", o.oldest, "END", o.oldest[len(o.oldest)-6:]).Replace(line))...)
		})
	}
}

// BenchmarkVerbs times whole commands, with the state in SQLite.
func BenchmarkVerbs(b *testing.B) {
	offices := both(func(s size) *office { return newOffice(b, s, "") })
	plainly(b, offices, "check long", "check long --rows rows.csv", "doctor", "report", "report RUN", "report END", "report --list 20",
		"repair list", "repair show FIX", "review --json")
	timeReview(b, offices)
	timeDecisions(b, offices)
	comparePart(b, "run visit", offices, func(o *office) time.Duration { return o.enter("visit") })
	comparePart(b, "run long", offices, func(o *office) time.Duration { return o.enter("long") })
	comparePart(b, "teach --pick", offices, func(o *office) time.Duration {
		o.Clinic.Restart("--signed-in", "--change", "two-candidates")
		o.Run("long", o.next()).Want(replay.Halted)
		cmd := o.Command("teach", "--pick")
		cmd.Stdin = strings.NewReader("1\n")
		return timed(func() { rig.Output(b, cmd) })
	})
	timePolicies(b, offices)
	plainly(b, offices, "demo --private")
}

func timeReview(b *testing.B, offices [2]*office) {
	review := func(o *office) (paint, key time.Duration) {
		var t *terminal
		paint = timed(func() { t = o.inTerminal("review"); t.answer("", stops[0]) })
		defer t.hangUp()
		return paint, timed(func() { t.answer("j", stops[1]) })
	}
	comparePart(b, "review first paint", offices, func(o *office) time.Duration { paint, _ := review(o); return paint })
	comparePart(b, "review key press", offices, func(o *office) time.Duration { _, key := review(o); return key })
}

func timeDecisions(b *testing.B, offices [2]*office) {
	// The wait before an answer is taken is the person's, and does not count.
	approve := func(o *office) time.Duration {
		o.reopened()
		var t *terminal
		asked := timed(func() { t = o.inTerminal("repair", "approve", o.fix); t.answer("", "Checks") })
		defer t.hangUp()
		t.answer("", "[y/N]")
		return asked + timed(func() { t.answer("y\n", "is in its bundle") })
	}
	revert := func(o *office) time.Duration { return o.do("repair", "revert", o.fix) }
	comparePart(b, "repair approve", offices, func(o *office) time.Duration { defer revert(o); return approve(o) })
	comparePart(b, "repair revert", offices, func(o *office) time.Duration { approve(o); return revert(o) })
	comparePart(b, "repair reject", offices, func(o *office) time.Duration { o.reopened(); return o.do("repair", "reject", o.fix) })
}

// timePolicies installs a policy for each flow of the size.
func timePolicies(b *testing.B, offices [2]*office) {
	for _, o := range offices {
		key := filepath.Join(o.Dir, "key")
		rig.Output(b, exec.Command("ssh-keygen", "-t", "ed25519", "-N", "", "-f", key))
		o.do("repair", "policy", "trust", "ada", "key.pub")
		for i := range o.flows {
			name := fmt.Sprintf("p%d.yaml", i)
			o.Write(name, fmt.Sprintf("version: 1\nexpires: %s\nflows: [flow%d]\nallow: [relabel]\n", time.Now().AddDate(0, 1, 0).Format(time.DateOnly), i))
			rig.Output(b, exec.Command("ssh-keygen", "-Y", "sign", "-n", repair.Namespace, "-f", key, filepath.Join(o.Dir, name)))
			o.do("repair", "policy", "add", name)
		}
	}
	plainly(b, offices, "repair policy list", "repair policy add p0.yaml", "repair policy trust ada key.pub")
	comparePart(b, "repair policy remove", offices, func(o *office) time.Duration {
		defer o.do("repair", "policy", "add", "p0.yaml")
		return o.do("repair", "policy", "remove", "p0")
	})
}

// BenchmarkRecording times the wait from Ctrl-C to the bundle, and compiling the recording again.
func BenchmarkRecording(b *testing.B) {
	offices := both(func(s size) *office { return newOffice(b, size{steps: s.steps}, "") })
	record := func(o *office) (listening, ending time.Duration) {
		o.Clinic.Restart("--signed-in")
		cmd := o.Command("record", "shown", "--force", "--window", clinic.Name, "--param", "mrn=MR-1042")
		start := time.Now()
		recorder := o.StartCommand(cmd)
		o.AwaitLine(recorder, "Recording")
		listening = time.Since(start)
		p := o.Person(clinic.Name)
		p.Click("{role: row, showing: MR-1042}")
		for i := range (o.steps - 4) / 3 {
			p.Button("New visit")
			p.Fill("Reason", word("Draft", i))
			p.Button("Cancel")
		}
		p.Button("New visit")
		p.Fill("Reason", "Sore throat")
		p.Button("Save")
		p.See("{role: label, showing: Visit saved}")
		return listening, timed(func() {
			if rig.Check(b, recorder.Signal(syscall.SIGINT)); recorder.ExitCode() != 0 {
				b.Fatal(recorder.Output())
			}
		})
	}
	var took [2][2]time.Duration
	for i, o := range offices {
		took[i][0], took[i][1] = record(o)
	}
	comparePart(b, "record until listening", took, func(t [2]time.Duration) time.Duration { return t[0] })
	comparePart(b, "record after Ctrl-C", took, func(t [2]time.Duration) time.Duration { return t[1] })
	comparePart(b, "compile", offices, func(o *office) time.Duration {
		recordings, err := filepath.Glob(filepath.Join(o.State, "recordings", "*"))
		rig.Check(b, err)
		return o.do("compile", recordings[0], "-o", "again", "--force")
	})
}

// BenchmarkQueueVerbs times whole commands, with the state in PostgreSQL.
func BenchmarkQueueVerbs(b *testing.B) {
	databases, batches := map[*office]*dbrig.DB{}, 0
	offices := both(func(s size) *office {
		db := dbrig.Postgres(b)
		o := newOffice(b, s, db.URL)
		databases[o] = db
		return o
	})
	add := func(o *office, list string) time.Duration {
		batches++
		return o.do("queue", "add", "visit", "--rows", list, "--batch", fmt.Sprint(batches))
	}
	comparePart(b, "queue add", offices, func(o *office) time.Duration {
		if batches >= len(offices) {
			databases[o].Run(b, "TRUNCATE items, river_job")
		}
		return add(o, "rows.csv")
	})
	plainly(b, offices, "queue status", "report END", "repair list")
	comparePart(b, "queue pull", offices, func(o *office) time.Duration { return o.do("queue", "pull", filepath.Join(b.TempDir(), "visit")) })
	comparePart(b, "worker until its first item is done", offices, func(o *office) time.Duration {
		start := time.Now()
		worker := o.StartCommand(o.Command("worker"))
		o.AwaitLine(worker, `"state":"done"`)
		took := time.Since(start)
		if rig.Check(b, worker.Signal(syscall.SIGINT)); worker.ExitCode() != 0 {
			b.Fatal(worker.Output())
		}
		return took
	})
}
