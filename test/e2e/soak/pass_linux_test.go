package soak

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/test/judge"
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

// pace is how long a healthy item took, or zero.
func (a answer) pace() time.Duration {
	if !a.calm || a.Outcome != "verified" || len(a.Steps) == 0 {
		return 0
	}
	return time.Duration(a.MS * float64(time.Millisecond))
}

// claimOf is what each outcome says of the database.
var claimOf = map[string]judge.Claim{
	"verified":   judge.Written,
	"unverified": judge.Written,
	"halted":     judge.Unwritten,
	"refused":    judge.Untouched,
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
		claim := claimOf[a.Outcome]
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

// count gives a pass's figures. A stop is needless when no fault had struck and no earlier pass had left its item in doubt.
func (p *pass) count(doubted []bool) figures {
	f := figures{}
	if p.crashed() {
		f[crashes]++
	}
	if p.struck {
		f["faults"]++
		f[p.name]++
	}
	if p.lie != "" {
		f["lies"]++
	}
	for i, a := range p.answers {
		if held := doubted[i] && a.Outcome == "reconcile" &&
			len(a.Steps) == 0; a.calm && a.Outcome != verified &&
			!held {
			f[needless]++
		}
		doubted[i] = doubted[i] || a.Outcome == "" || a.Outcome == "reconcile"
	}
	return f
}
