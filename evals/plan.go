package evals

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/reprise/reprise/evals/agent"
	"github.com/reprise/reprise/evals/spending"
	"github.com/reprise/reprise/internal/words"
)

// Assumptions are what an estimate rests on. They limit nothing.
type Assumptions struct {
	// Calls is how many an agent makes on a task, and Call what each uses.
	Calls int         `json:"calls_per_task"`
	Call  agent.Usage `json:"tokens_per_call"`
	// Stops is the share of replays that are handed over.
	Stops float64 `json:"share_handed_over"`
}

// DefaultAssumptions are guesses. A call's input is a screenshot of 1280 by 800, the tool and the turns so far.
var DefaultAssumptions = Assumptions{Calls: 15, Call: agent.Usage{Input: 2500, Output: 150}, Stops: 0.2}

// Plan is what an evaluation would do and cost.
type Plan struct {
	Environment string `json:"env"`
	Tasks       int    `json:"tasks"`
	// Modes are those that a live run would try.
	Modes []Mode `json:"modes"`
	// Steps say what a live run does, and Gates what it still lacks.
	Steps []string `json:"steps"`
	Gates []string `json:"gates"`

	Model   string          `json:"model"`
	Prices  spending.Prices `json:"dollars_per_million_tokens"`
	Limits  spending.Limits `json:"limits"`
	Spent   spending.Money  `json:"spent_before"`
	Assumed Assumptions     `json:"assumed"`
	// Estimates cover every mode, whichever are chosen.
	Estimates []Estimate `json:"estimates"`
}

// Estimate is one mode's share of a plan.
type Estimate struct {
	Mode Mode `json:"mode"`
	// Where is "local" or "cloud".
	Where string         `json:"where"`
	Calls int            `json:"model_calls"`
	Cost  spending.Money `json:"cost"`
	// Most is what the limits let the mode spend.
	Most spending.Money `json:"at_most"`
}

// Estimate fills in the estimates from the rest of the plan.
func (p *Plan) Estimate() {
	p.Estimates = []Estimate{{Mode: Replay, Where: "local"}}
	for i, share := range []float64{p.Assumed.Stops, 1} {
		calls := int(math.Round(share * float64(p.Tasks*p.Assumed.Calls)))
		cost := p.Prices.Of(agent.Usage{Input: calls * p.Assumed.Call.Input, Output: calls * p.Assumed.Call.Output})
		p.Estimates = append(p.Estimates, Estimate{
			Modes[i+1], "cloud", calls, cost, max(min(p.Limits.Run, p.Limits.Total-p.Spent), 0),
		})
	}
}

func (p *Plan) title() string {
	return fmt.Sprintf("%s, environment %s", words.Count(p.Tasks, "task"), p.Environment)
}

func (p *Plan) prices() string {
	return fmt.Sprintf("Prices (cloud): %s at %s for a million tokens in, and %s out.",
		p.Model, p.Prices.Input, p.Prices.Output)
}

// String is the plan as a dry run prints it.
func (p *Plan) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Dry run: %s. Nothing is connected to, started or spent.\n\nWith --live, for each task and mode:\n",
		p.title())
	for i, step := range p.Steps {
		fmt.Fprintf(&b, "  %d. %s\n", i+1, step)
	}
	rows := [][]string{{"Mode", "Chosen", "Model calls", "Estimate", "The limits allow"}}
	for _, e := range p.Estimates {
		chosen := "no"
		if slices.Contains(p.Modes, e.Mode) {
			chosen = "yes"
		}
		rows = append(rows, []string{string(e.Mode), chosen, fmt.Sprint(e.Calls), labelled(e.Cost), labelled(e.Most)})
	}
	b.WriteString("\n")
	WriteTable(&b, rows)
	fmt.Fprintf(&b, "\n%s\nAssumed: %d calls a task, of %d tokens in and %d out; %.0f%% of replays handed over.\n",
		p.prices(), p.Assumed.Calls, p.Assumed.Call.Input, p.Assumed.Call.Output, 100*p.Assumed.Stops)
	fmt.Fprintf(&b,
		"Limits (cloud): %s a run, %s in all (%s spent so far), %d tokens a task, %d billing errors in a row.\n",
		p.Limits.Run, p.Limits.Total, p.Spent, p.Limits.Tokens, spending.BillingErrors)
	b.WriteString("The machine is your own and counts as local ($0). If you rent it, add that.\n")
	if len(p.Gates) > 0 {
		fmt.Fprintf(&b, "\n--live is refused without:\n  %s\n", strings.Join(p.Gates, "\n  "))
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// WriteTable writes rows in columns.
func WriteTable(w io.Writer, rows [][]string) {
	columns := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	columns.Flush()
}
