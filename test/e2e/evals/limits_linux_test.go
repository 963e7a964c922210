package evals

import (
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/evals"
	"github.com/reprise/reprise/evals/spending"
	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/guestrig"
	"github.com/reprise/reprise/test/rig/user"
)

// payer has two tasks, a model and no desktop.
type payer struct {
	*user.User
	model *guestrig.Model
	t     *testing.T
}

func newPayer(t *testing.T, think func(guestrig.Call) guestrig.Reply) *payer {
	p := &payer{user.New(t, &rig.Desktop{Desktop: &desktop.Desktop{Home: t.TempDir()}}), guestrig.NewModel(t, think), t}
	p.Env = p.model.Env()
	p.Write("all.json", "\ufeff"+`{"d": ["one", "two"]}`)
	p.Write("examples/d/one.json", `{"instruction": "One"}`)
	p.Write("examples/d/two.json", `{"instruction": "Two"}`)
	return p
}

// live gives the arguments for the plain agent on a new guest with a blank screen.
func (p *payer) live(flags ...string) []string {
	guest := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/screenshot" {
			_ = png.Encode(w, image.NewGray(image.Rect(0, 0, 160, 100)))
		} else {
			fmt.Fprint(w, "{}")
		}
	}))
	p.t.Cleanup(guest.Close)
	return slices.Concat(
		[]string{
			"eval",
			"waa",
			"--live",
			"--json",
			"--mode",
			"agent",
			"--tasks",
			"all.json",
			"--url",
			guest.URL,
			"--setup",
			"true",
			"--score",
			"echo 0",
			"--settle=10ms",
			"--max-turns=50",
		},
		flags,
	)
}

func (p *payer) run(flags ...string) *evals.Results {
	p.t.Helper()
	return results(p.t, 0, p.Reprise(p.live(flags...)...))
}

func (p *payer) spent() spending.Money {
	account, err := (&spending.Ledger{Path: filepath.Join(p.State, "evals", "spending.json")}).Read()
	rig.Check(p.t, err)
	return *account.Spent
}

// runaway never finishes. Its action is refused, which saves waiting for the screen.
func runaway(guestrig.Call) guestrig.Reply { return guestrig.Act(`{"action": "left_click"}`) }

// A runaway's call costs 0.9 cents, and its worst case between two and three.
const perCall, cent = 9000, spending.Dollar / 100

func wantLimit(t *testing.T, a evals.Attempt, words string) {
	t.Helper()
	if a.Ending != evals.Limited || !strings.Contains(a.Detail, words) {
		t.Errorf("want the limit %q: %s", words, text(t, a))
	}
}

func TestTheDefaultLimitsStopARunaway(t *testing.T) {
	t.Parallel()
	p := newPayer(t, runaway)
	p.Write("all.json", `{"d": ["one", "two", "three", "four"]}`)
	p.Write("examples/d/three.json", `{"instruction": "Three"}`)
	p.Write("examples/d/four.json", `{"instruction": "Four"}`)
	r := p.run()
	wantLimit(t, r.Attempts[0], "60000 tokens")
	wantLimit(t, r.Attempts[2], "past $0.50")
	billed := spending.Money(p.model.Calls() * perCall)
	if tokens := r.Attempts[0].Tokens; tokens > 60_000 || tokens < 50_000 || billed > 50*cent || billed < 45*cent ||
		p.spent() != billed ||
		r.Modes[0].Limited != 4 {
		t.Errorf("%d tokens in the first task; billed %s, and the ledger has %s", tokens, billed, p.spent())
	}
}

func TestTwoRunsAtOnceShareTheTotal(t *testing.T) {
	t.Parallel()
	both := make(chan struct{})
	p := newPayer(t, func(c guestrig.Call) guestrig.Reply {
		if c.Number == 2 {
			close(both)
		}
		<-both
		return runaway(c)
	})
	var runs sync.WaitGroup
	for range 2 {
		runs.Go(func() { wantLimit(t, p.run("--max-total", "0.15").Attempts[1], "--max-total") })
	}
	runs.Wait()
	if billed := spending.Money(p.model.Calls() * perCall); billed > 15*cent || billed < 9*cent || p.spent() != billed {
		t.Errorf("billed %s, and the ledger has %s", billed, p.spent())
	}
}

func TestACallCutShortByACrashStaysCounted(t *testing.T) {
	t.Parallel()
	p := newPayer(t, func(c guestrig.Call) guestrig.Reply { <-c.Gone; return runaway(c) })
	for calls := 1; calls <= 2; calls++ {
		cmd := p.Command(p.live("--max-total", "0.05")...)
		rig.Check(t, cmd.Start())
		rig.Eventually(t, "a call", func() bool { return p.model.Calls() == calls })
		rig.Check(t, cmd.Process.Kill())
		_ = cmd.Wait()
	}
	a := p.run("--max-total", "0.05").Attempts[0]
	wantLimit(t, a, "--max-total")
	if a.Score != nil || p.model.Calls() != 2 || p.spent() < 4*cent {
		t.Errorf("%d calls, and the ledger has %s", p.model.Calls(), p.spent())
	}
}

func TestAReplyWithoutUsageCountsAsTheWorstCase(t *testing.T) {
	t.Parallel()
	p := newPayer(t, func(c guestrig.Call) guestrig.Reply {
		return guestrig.Reply{Status: http.StatusOK, Body: strings.Replace(runaway(c).Body, "usage", "other", 1)}
	})
	if a := p.run("--max-run", "0.05").Attempts[0]; a.Calls != 2 || a.Cost < 4*cent {
		t.Errorf("%s", text(t, a))
	}
}

func TestTwoBillingErrorsInARowStopThisRunAndTheNext(t *testing.T) {
	t.Parallel()
	p := newPayer(t, func(c guestrig.Call) guestrig.Reply {
		switch c.Number {
		case 1:
			return guestrig.Refuse(402, "billing_error", "No funds.")
		case 2:
			return guestrig.Refuse(400, "invalid_request_error", "Your credit balance is too low to access the API.")
		}
		return guestrig.Act(`{"action": "give_up"}`)
	})
	wantLimit(t, p.run().Attempts[1], "2 billing errors")
	wantLimit(t, p.run().Attempts[0], "2 billing errors")
	if p.model.Calls() != 2 {
		t.Errorf("%d calls", p.model.Calls())
	}
	if a := p.run("--billing-fixed", "--score", `test "$WAA_GAVE_UP" = true && echo 1`).Attempts[0]; !a.Success {
		t.Errorf("%s", text(t, a))
	}
}

func TestAnAgentHasTheArenasTurnsAndIsNotScoredWhenItIsTurnedAway(t *testing.T) {
	t.Parallel()
	const turns = 15
	p := newPayer(t, func(c guestrig.Call) guestrig.Reply {
		if c.Number > turns+1 {
			return guestrig.Refuse(429, "rate_limit_error", "Slow down.")
		}
		return guestrig.Act(`{"action": "wait"}`)
	})
	args := slices.DeleteFunc(p.live("--max-run", "5"), func(arg string) bool { return arg == "--max-turns=50" })
	attempts := results(t, 0, p.Reprise(args...)).Attempts
	wantLimit(t, attempts[0], "it took 15 turns")
	if a := attempts[1]; len(a.Actions) != 1 || a.Score != nil ||
		!strings.Contains(a.Unscored, "turned the agent away") {
		t.Errorf("%s", text(t, a))
	}
}

func TestTheDryRunOpensNoConnectionAndStartsNoProcess(t *testing.T) {
	t.Parallel()
	p := newPayer(t, runaway)
	trace := filepath.Join(t.TempDir(), "trace")
	p.Program = func(args ...string) *exec.Cmd {
		return p.Desktop.Command(
			"strace",
			slices.Concat(
				[]string{
					"-f",
					"-qq",
					"-o",
					trace,
					"-e",
					"signal=none",
					"-e",
					"trace=%network,execve,execveat",
					rig.Reprise(t),
				},
				args,
			)...)
	}
	for want, args := range map[string][]string{
		`(?s)154 tasks.*replay +yes +0 +local \(\$0\).*hybrid +no +462 +cloud \$4\.50.*` +
			`agent +no +2310 +cloud \$22\.52 +cloud \$0\.50.*\$5\.00 in all`: {"eval", "waa", "--tasks", "154"},
		`agent +no +2310 +cloud \$7\.51`:                       {"eval", "waa", "--price-in", "1", "--price-out", "5"},
		`(?s)2 tasks.*never stopped.*\n  REPRISE_PARALLELS=1,`: {"eval", "waa", "--env", "parallels", "--vm", "Windows 11"},
		`"tasks":2,.*"gates":\[\]`:                             slices.DeleteFunc(p.live(), func(arg string) bool { return arg == "--live" }),
	} {
		out := p.Reprise(args...)
		calls, err := os.ReadFile(trace)
		state, _ := os.ReadDir(p.State)
		if ours := regexp.MustCompile(`(?m)^\d+ +\w+\(`).
			FindAll(calls, -1); out.Code != 0 || !regexp.MustCompile(want).MatchString(out.Stdout) || len(ours) != 1 ||
			len(state) > 0 {
			t.Errorf("%q: %v\n%s%s\nSystem calls, of which the first starts it:\n%s",
				args, err, out.Stdout, out.Stderr, calls)
		}
	}
}

func TestBadInputIsRefusedAndAFailedCommandIsNoScore(t *testing.T) {
	t.Parallel()
	p := newPayer(t, func(guestrig.Call) guestrig.Reply { return guestrig.Act(`{"action": "done"}`) })
	p.Write("outside.json", `{"d": ["../d/one"]}`)
	for want, flags := range map[string][]string{
		"not a plain name": {"--tasks", "outside.json"}, "--mode takes": {"--mode", "robot"},
		"--price-in": {"--model", "another"}, "limits off": {"--price-out", "0"},
		"give dollars": {"--max-run", "NaN"}, "--demos": {"--mode", "replay"}, "not empty": {"--out", "."}, "from 1 to": {"--tasks", "0"},
	} {
		if out := p.Reprise(
			p.live(flags...)...); out.Code != 2 || !strings.Contains(out.Stderr, want) ||
			p.model.Calls() > 0 {
			t.Errorf("%q: exit %d: %s", flags, out.Code, out.Stderr)
		}
	}
	for want, flags := range map[string][]string{
		"no disk":      {"--setup", "echo no disk >&2; false"},
		"not a number": {"--score", "echo 2"},
		"status 1":     {"--score", "echo 1; false"},
	} {
		if a := p.run(flags...).Attempts[1]; a.Score != nil || a.Success || !strings.Contains(a.Unscored, want) {
			t.Errorf("%q: %s", flags, text(t, a))
		}
	}
}
