package spending_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/evals/agent"
	"github.com/reprise/reprise/evals/spending"
)

var prices = spending.Prices{Input: 3 * spending.Dollar, Output: 15 * spending.Dollar}

// Calls overlap, fail and crash in any order, and the vendor bills each whatever its reply says.
func TestNoLimitIsEverExceeded(t *testing.T) {
	limits := spending.Limits{Run: 60_000, Total: 100_000, Tokens: 8000}
	rapid.Check(t, func(rt *rapid.T) {
		path := filepath.Join(t.TempDir(), "spending.json")
		var billed spending.Money
		var run func(depth int)
		run = func(depth int) {
			defer func() {
				if crash := recover(); crash != nil && crash != "crash" {
					panic(crash)
				}
			}()
			ledger := &spending.Ledger{Path: path, Limits: limits, Prices: prices}
			var own spending.Money
			var task spending.Tally
			for tokens, calls := 0, rapid.IntRange(1, 4).Draw(rt, "calls"); calls > 0; calls-- {
				worst := agent.Usage{Input: rapid.IntRange(2000, 4000).Draw(rt, "worst"), Output: 1000}
				_ = ledger.Call(&task, worst, func() (agent.Usage, error) {
					used := agent.Usage{Input: worst.Input - rapid.IntRange(0, 1999).Draw(rt, "spare"), Output: 1000}
					billed += prices.Of(used)
					own += prices.Of(used)
					tokens += used.Total()
					if billed > limits.Total || own > limits.Run || tokens > limits.Tokens {
						rt.Fatalf("billed %s in all, %s to this run, and %d tokens", billed, own, tokens)
					}
					switch rapid.IntRange(0, 4).Draw(rt, "fate") {
					case 0:
						panic("crash")
					case 1:
						return agent.Usage{}, agent.ErrPassing
					case 2:
						if depth < 2 {
							run(depth + 1)
						}
					}
					return used, nil
				})
			}
		}
		run(0)
		run(0)
	})
}

func TestASuccessEndsARowOfBillingErrors(t *testing.T) {
	ledger := &spending.Ledger{
		Path:   filepath.Join(t.TempDir(), "spending.json"),
		Limits: spending.DefaultLimits,
		Prices: prices,
	}
	var task spending.Tally
	var err error
	for _, failure := range []error{agent.ErrBilling, nil, agent.ErrBilling, agent.ErrPassing, agent.ErrBilling, nil} {
		err = ledger.Call(&task, agent.Usage{Input: 1}, func() (agent.Usage, error) { return agent.Usage{}, failure })
	}
	if task.Calls != 5 || !errors.Is(err, spending.ErrLimit) {
		t.Errorf("%d calls, and then %v", task.Calls, err)
	}
}

func TestADamagedLedgerAllowsNoCall(t *testing.T) {
	for _, content := range []string{"", "{}", `{"spent": -1}`, `{"spent": 0.1`} {
		ledger := &spending.Ledger{
			Path:   filepath.Join(t.TempDir(), "spending.json"),
			Limits: spending.DefaultLimits,
			Prices: prices,
		}
		var task spending.Tally
		err := errors.Join(
			os.WriteFile(ledger.Path, []byte(content), 0o600),
			ledger.Call(&task, agent.Usage{Input: 1}, nil),
		)
		if err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%q: %v", content, err)
		}
	}
}
