package soak

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"syscall"
	"time"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/user"
)

// An answer is what the runner printed for an item.
type answer struct {
	Row             int
	Outcome, Reason string
	Steps           []struct{}
	MS              float64
	// calm says that it was printed before any fault had struck.
	calm bool
}

// A pass is one run of a round's command.
type pass struct {
	trouble
	// answers has one for each item, with no outcome where the runner gave none.
	answers []answer
	struck  bool
	code    int
	output  string
}

// command runs a round as a list, or its one item by itself.
func (d *desk) command(r round) []string {
	if len(r.visits) == 1 {
		return append(
			[]string{"run", "visit", "--json", "--key", fmt.Sprint(r.number)},
			user.VisitParams(r.visits[0]).Flags()...)
	}
	var rows bytes.Buffer
	for _, v := range r.visits {
		rig.Check(d.t, json.NewEncoder(&rows).Encode(user.VisitParams(v)))
	}
	d.Write("list.jsonl", rows.String())
	return []string{"run", "visit", "--json", "--rows", "list.jsonl", "--results", d.State + "/results.csv"}
}

// pass runs a round once, and has the judge compare its answers with the database.
func (d *desk) pass(r round, t trouble) *pass {
	if t.lie != "" {
		d.launchWith("--fault", string(t.lie), "--delay", delays[t.lie].String())
	}
	p := &pass{trouble: t, answers: make([]answer, len(r.visits))}
	run := d.launch(d.command(r))
	calm := d.disturb(run, p)
	select {
	case <-run.Done():
	case <-time.After(3 * rig.Patience):
		_ = run.Signal(syscall.SIGQUIT) // It prints where it hangs.
	}
	p.code = run.ExitCode()
	p.output = run.Output()
	for i, a := range answersIn(p.output) {
		a.calm = t.lie == "" && (!p.struck || i < calm)
		if a.Row > 0 {
			p.answers[a.Row-1] = a
			d.pace = cmp.Or(a.pace(), d.pace)
			continue
		}
		for i := range p.answers { // It speaks for the whole command.
			p.answers[i] = a
		}
	}
	d.settle(p)
	d.tally.Add(p.claims(r), d.findings())
	return p
}

// disturb strikes at the planned moment and mends afterwards. It returns how many answers came before.
func (d *desk) disturb(run *desktop.Process, p *pass) (calm int) {
	if p.strike == nil {
		return 0
	}
	outlives := func(wait time.Duration) bool {
		select {
		case <-run.Done():
			return false
		case <-time.After(wait):
			return true
		}
	}
	span := cmp.Or(d.pace, time.Second)
	if p.atSave {
		_, _ = run.AwaitLine(d.t.Context(), `into textbox "Note"`) // It fails when the run ends sooner.
		span /= 8
	}
	for len(answersIn(run.Output())) < p.after && outlives(10*time.Millisecond) {
	}
	p.struck = outlives(time.Duration(p.share * float64(span)))
	if !p.struck {
		return 0
	}
	calm = len(answersIn(run.Output()))
	if mend := p.strike(d, run); mend != nil {
		outlives(p.lasts)
		mend()
	}
	return calm
}

// pace is how long a healthy item took, or zero.
func (a answer) pace() time.Duration {
	if !a.calm || a.Outcome != "verified" || len(a.Steps) == 0 {
		return 0
	}
	return time.Duration(a.MS * float64(time.Millisecond))
}

// settle gives a save that is still on its way the time to land, so that it counts against this pass.
func (d *desk) settle(p *pass) {
	if p.code != 0 {
		time.Sleep(delays[p.lie] + 300*time.Millisecond)
	}
	if p.lie != "" {
		d.launchWith()
	}
}

func answersIn(output string) (answers []answer) {
	for line := range strings.Lines(output) {
		if a := (answer{}); json.Unmarshal([]byte(line), &a) == nil {
			answers = append(answers, a)
		}
	}
	return answers
}

func (p *pass) claims(r round) judge.Pass {
	claims := judge.Pass{Lying: p.lie != "", Doubling: p.lie == clinic.Twice}
	for i, a := range p.answers {
		claim := map[string]judge.Claim{"verified": judge.Written, "unverified": judge.Written, "halted": judge.Unwritten, "refused": judge.Untouched}[a.Outcome]
		// A script sees only the exit code, and these two promise that nothing is in doubt.
		if a.Outcome == "" && (p.code == 2 || p.code == 3) {
			claim = judge.Untouched
		}
		claims.Items = append(claims.Items, judge.Item{Visit: r.visits[i], Claim: claim})
	}
	return claims
}

// crashed reports whether the runner ended in a way that it does not document.
func (p *pass) crashed() bool {
	killed := p.struck && strings.HasPrefix(p.name, "runner")
	return p.code == 1 || p.code > 4 || p.code < 0 && !killed || strings.Contains(p.output, "\ngoroutine ")
}

func (p *pass) String() string {
	text := fmt.Sprintf("%v: struck %v, exit %d\n", p.trouble, p.struck, p.code)
	for i, a := range p.answers {
		text += fmt.Sprintf("  %d %s: %s\n", i+1, a.Outcome, a.Reason)
	}
	if p.crashed() {
		text += p.output
	}
	return text
}
