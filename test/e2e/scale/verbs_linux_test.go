package scale

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/repair/policy"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
)

// BenchmarkStart times an empty Go program as the small case, and `reprise --help` as the large one.
func BenchmarkStart(b *testing.B) {
	programs := [2]string{rig.Build(b, "./test/e2e/scale/testdata/bare"), rig.Reprise(b)}
	compare(b, "help", programs, func(program string) { rig.Output(b, exec.Command(program, "--help")) })
}

// plainly times commands that need no preparing.
func plainly(b *testing.B, offices [2]*office, lines ...string) {
	for _, line := range lines {
		comparePart(b, line, offices, func(o *office) time.Duration {
			return o.do(
				strings.Fields(
					strings.NewReplacer("FIX", o.fix, "RUN", o.oldest, "END", o.oldest[len(o.oldest)-6:]).Replace(line),
				)...)
		})
	}
}

// BenchmarkVerbs times whole commands, with the state in SQLite.
func BenchmarkVerbs(b *testing.B) {
	offices := both(func(s size) *office { return newOffice(b, s, "") })
	plainly(b, offices, "check long", "check long --rows rows.csv", "doctor", "report", "report RUN", "report END",
		"report --list 20", "repair list", "repair show FIX", "review --json")
	timeReview(b, offices)
	timeDecisions(b, offices)
	comparePart(b, "run visit", offices, func(o *office) time.Duration { return o.enter("visit") })
	comparePart(b, "run long", offices, func(o *office) time.Duration { return o.enter("long") })
	plainly(b, offices, "run visit --rows rows.csv --limit 1")
	comparePart(b, "teach --pick", offices, func(o *office) time.Duration {
		o.Clinic.Restart("--signed-in", "--change", "two-candidates")
		o.Run("long", o.next()).Want(replay.Halted)
		cmd := o.Command("teach", "--pick")
		cmd.Stdin = strings.NewReader("1\n")
		return timed(func() { rig.Output(b, cmd) })
	})
	comparePart(b, "teach by showing", offices, timeTeaching)
	comparePart(b, "practice", offices, func(o *office) time.Duration {
		return timed(func() { o.Clinic.Restart("--signed-in", "--patients", fmt.Sprint(max(o.rows, 40))) })
	})
	comparePart(b, "mcp allow", offices, func(o *office) time.Duration {
		var t *terminal
		asked := timed(func() { t = o.inTerminal("mcp", "allow"); t.answer("", "provider") })
		defer t.hangUp()
		t.answer("", "[y/N]")
		return asked + timed(func() { t.answer("y\n", "Allowed") })
	})
	plainly(b, offices, "mcp deny")
	timePolicies(b, offices)
	plainly(b, offices, "demo --private")
}

// timeTeaching leaves out the person's own time.
func timeTeaching(o *office) time.Duration {
	o.Clinic.Restart("--signed-in", "--change", "notice-at-start")
	stop := o.Run("long", o.next(), "--profile", "demo").Want(replay.Halted)
	var teacher *desktop.Process
	listening := timed(
		func() { teacher = o.StartCommand(o.Command("teach", stop.ID)); o.AwaitLine(teacher, "Recording") },
	)
	o.Person(clinic.Name).Button("Later")
	return listening + timed(func() {
		rig.Check(o.b, teacher.Signal(syscall.SIGINT))
		if teacher.ExitCode() != 0 {
			o.b.Fatal(teacher.Output())
		}
	})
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
	comparePart(
		b,
		"repair reject",
		offices,
		func(o *office) time.Duration { o.reopened(); return o.do("repair", "reject", o.fix) },
	)
}

// timePolicies installs a policy for each flow of the size.
func timePolicies(b *testing.B, offices [2]*office) {
	for _, o := range offices {
		key := filepath.Join(o.Dir, "key")
		rig.Output(b, exec.Command("ssh-keygen", "-t", "ed25519", "-N", "", "-f", key))
		o.do("repair", "policy", "trust", "ada", "key.pub")
		for i := range o.flows {
			name := fmt.Sprintf("p%d.yaml", i)
			o.Write(
				name,
				fmt.Sprintf("version: 1\nexpires: %s\nflows: [flow%d]\nallow: [relabel]\n",
					time.Now().AddDate(0, 1, 0).Format(time.DateOnly), i),
			)
			rig.Output(b,
				exec.Command("ssh-keygen", "-Y", "sign", "-n", policy.Namespace, "-f", key, filepath.Join(o.Dir, name)))
			o.do("repair", "policy", "add", name)
		}
	}
	plainly(b, offices, "repair policy list", "repair policy add p0.yaml", "repair policy trust ada key.pub")
	comparePart(b, "repair policy remove", offices, func(o *office) time.Duration {
		defer o.do("repair", "policy", "add", "p0.yaml")
		return o.do("repair", "policy", "remove", "p0")
	})
}
