package spending

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/reprise/reprise/evals/agent"
	"github.com/reprise/reprise/internal/atomicfile"
)

// Limits cannot be turned off: zero allows no call.
type Limits struct {
	// Run is for one evaluation, and Total for all that share a ledger.
	Run   Money `json:"run"`
	Total Money `json:"total"`
	// Tokens is for one task in one mode.
	Tokens int `json:"tokens_per_task"`
}

// DefaultLimits are enough to try an agent on a few tasks.
var DefaultLimits = Limits{Run: Dollar / 2, Total: 5 * Dollar, Tokens: 60_000}

// BillingErrors is how many in a row stop all calls.
const BillingErrors = 2

// ErrLimit marks a call that a limit did not allow.
var ErrLimit = errors.New("spending limit")

// Ledger is one run's view of the shared file. It is not for concurrent use; open one for each run.
type Ledger struct {
	Path   string
	Limits Limits
	Prices Prices

	run Money
}

// Account is the file's content.
type Account struct {
	// Spent includes what is reserved for calls under way, and for those that a crash cut short.
	Spent         *Money `json:"spent"`
	BillingErrors int    `json:"billing_errors_in_a_row"`
}

// Read reads the file. It needs no lock, since the file is only ever replaced whole.
func (l *Ledger) Read() (a Account, err error) {
	data, err := os.ReadFile(l.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return Account{Spent: new(Money)}, nil
	}
	if err == nil && (json.Unmarshal(data, &a) != nil || a.Spent == nil) {
		err = fmt.Errorf(
			"the spending ledger %s is damaged; see what was spent in your account, then correct or remove the file",
			l.Path)
	}
	return a, err
}

func (l *Ledger) update(change func(*Account) error) error {
	if err := os.MkdirAll(filepath.Dir(l.Path), 0o700); err != nil {
		return err
	}
	lock := flock.New(l.Path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	a, err := l.Read()
	if err != nil {
		return err
	}
	if err := change(&a); err != nil {
		return err
	}
	data, err := json.Marshal(a)
	if err != nil {
		return err
	}
	return atomicfile.Write(l.Path, append(data, '\n'), 0o600)
}

// BillingFixed allows calls again after billing errors.
func (l *Ledger) BillingFixed() error {
	return l.update(func(a *Account) error { a.BillingErrors = 0; return nil })
}

// Tally is what one task has used.
type Tally struct {
	Calls  int   `json:"model_calls"`
	Tokens int   `json:"tokens"`
	Cost   Money `json:"cost"`
}

// Call makes one call for a task, if its worst case fits every limit. A call that gives no usage
// counts as the worst case.
func (l *Ledger) Call(task *Tally, worst agent.Usage, call func() (agent.Usage, error)) error {
	reserved := l.Prices.Of(worst)
	if err := l.update(func(a *Account) error {
		return l.reserve(a, task.Tokens+worst.Total(), reserved)
	}); err != nil {
		return err
	}
	used, failure := call()
	if used.Input <= 0 || used.Output < 0 {
		used = worst
	}
	cost := l.Prices.Of(used)
	l.run += cost
	*task = Tally{task.Calls + 1, task.Tokens + used.Total(), task.Cost + cost}
	if err := l.update(func(a *Account) error {
		// The file may have been removed meanwhile, to start the count again.
		*a.Spent = min(max(*a.Spent-reserved, 0)+cost, most)
		if errors.Is(failure, agent.ErrBilling) {
			a.BillingErrors++
		} else if failure == nil {
			a.BillingErrors = 0
		}
		return nil
	}); err != nil {
		return err
	}
	return failure
}

func (l *Ledger) reserve(a *Account, tokens int, cost Money) error {
	switch {
	case a.BillingErrors >= BillingErrors:
		return fmt.Errorf("%w: %d billing errors came in a row; put the account right, then add --billing-fixed",
			ErrLimit, a.BillingErrors)
	case *a.Spent+cost > l.Limits.Total:
		return fmt.Errorf("%w: the next call could take the total of all runs from %s past %s (--max-total)",
			ErrLimit, *a.Spent, l.Limits.Total)
	case l.run+cost > l.Limits.Run:
		return fmt.Errorf("%w: the next call could take this run from %s past %s (--max-run)",
			ErrLimit, l.run, l.Limits.Run)
	case tokens > l.Limits.Tokens:
		return fmt.Errorf("%w: the next call could take this task past %d tokens (--max-tokens)",
			ErrLimit, l.Limits.Tokens)
	}
	*a.Spent += cost
	return nil
}
