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
	Row                   int
	Outcome, Reason, Next string
	Steps                 []struct{}
	MS                    float64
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

// done reports whether it says that the item needs nothing more.
func (a answer) done() bool {
	return a.Outcome == verified || a.Outcome == unverified || a.Outcome == settled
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
	"settled":    judge.Settled,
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
	claims := judge.Pass{Lying: p.lie != "", Doubling: p.lie == clinic.Twice || p.lie == clinic.LateCopy}
	for i, a := range p.answers {
		claim := claimOf[a.Outcome]
		// The copy may come after the runner has ended. The next pass must then take the claim back.
		if p.lie == clinic.LateCopy && claim == judge.Written {
			claim = judge.Silent
		}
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
		text += fmt.Sprintf("  %d %s: %s %s\n", i+1, a.Outcome, a.Reason, a.Next)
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
	if p.dialog != "" {
		f["harmful dialogs"]++
	}
	for i, a := range p.answers {
		held := doubted[i] && a.Outcome == reconcile && len(a.Steps) == 0
		if a.calm && !a.done() && !held {
			f[needless]++
		}
		early := p.lie == clinic.LateCopy && a.Outcome == verified
		if early {
			f[beforeCopy]++
		}
		doubted[i] = doubted[i] || a.Outcome == "" || a.Outcome == reconcile || early
	}
	return f
}

// endings counts the items by the outcomes of a round's last pass.
func (p *pass) endings() figures {
	f := figures{}
	for _, a := range p.answers {
		if a.done() {
			f[a.Outcome]++
		} else {
			f[unfinished]++
		}
	}
	return f
}
