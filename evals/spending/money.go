package spending

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/reprise/reprise/evals/agent"
)

// Money is in millionths of a US dollar.
type Money int64

// Dollar is one US dollar.
const Dollar Money = 1_000_000

// most is the largest amount that is taken. It keeps every sum far from overflow.
const most = 1_000_000 * Dollar

// String gives cents, or hundredths of a cent for a small amount.
func (m Money) String() string {
	if m < Dollar && m%(Dollar/100) != 0 {
		return fmt.Sprintf("$%.4f", m.dollars())
	}
	return fmt.Sprintf("$%.2f", m.dollars())
}

func (m Money) dollars() float64 { return float64(m) / float64(Dollar) }

// Set reads an amount in dollars, which makes Money a flag.
func (m *Money) Set(text string) error {
	dollars, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
	if inRange := dollars >= 0 && dollars <= most.dollars(); err != nil || !inRange {
		return errors.New("give dollars between 0 and 1000000, such as 0.50")
	}
	*m = Money(math.Round(dollars * float64(Dollar)))
	return nil
}

// Type names the flag's value.
func (*Money) Type() string { return "DOLLARS" }

// MarshalJSON writes a number of dollars.
func (m Money) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, m.dollars(), 'f', -1, 64), nil
}

// UnmarshalJSON reads a number of dollars.
func (m *Money) UnmarshalJSON(data []byte) error { return m.Set(string(data)) }

// Prices are for a million tokens.
type Prices struct {
	Input  Money `json:"input"`
	Output Money `json:"output"`
}

// Of is what some tokens cost, rounded up.
func (p Prices) Of(u agent.Usage) Money {
	const million = 1e6
	return Money(
		min(math.Ceil((float64(u.Input)*float64(p.Input)+float64(u.Output)*float64(p.Output))/million), float64(most)),
	)
}
