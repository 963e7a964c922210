package evals

import (
	"fmt"
	"strings"

	"github.com/reprise/reprise/evals/agent"
	"github.com/reprise/reprise/evals/spending"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/replay"
)

// Attempt is one task in one mode.
type Attempt struct {
	Task agent.Task `json:"task"`
	Mode Mode       `json:"mode"`
	// Score is the environment's, and Success is a score of 1. Without a score, Unscored says why.
	Score    *float64 `json:"score"`
	Success  bool     `json:"success"`
	Unscored string   `json:"unscored,omitempty"`
	// MS is the wall time from the end of the set-up to the start of the scoring.
	MS float64 `json:"ms"`
	Replayed
	spending.Tally
	// HandedOver is set when the agent took over from the replay. Kept says why it did not, after a stop.
	HandedOver bool   `json:"handed_over"`
	Kept       string `json:"kept,omitempty"`
	// Ending, Detail and Actions are the agent's.
	Ending  Ending   `json:"agent_ending,omitempty"`
	Detail  string   `json:"agent_detail,omitempty"`
	Actions []string `json:"agent_actions,omitempty"`

	// refused is set while the agent's last call was turned away, for the service's load or for money.
	refused bool
}

// Replayed is what the replay of an attempt did, by its own account.
type Replayed struct {
	Outcome replay.Outcome `json:"outcome,omitempty"`
	Reason  string         `json:"reason,omitempty"`
	Report  string         `json:"report,omitempty"`
	Counts
}

// Counts are a replay's figures, or the sum of several.
type Counts struct {
	// Steps counts those that looked for a target, and ByStructure those that found it in an element tree.
	Steps       int `json:"steps"`
	ByStructure int `json:"steps_by_structure"`
	// Share is ByStructure over Steps, or nil without steps.
	Share *float64 `json:"structure_share"`
	// Repairs counts the fixes proposed. Nobody approves one during an evaluation.
	Stops   int `json:"stops"`
	Repairs int `json:"repairs"`
}

func (c *Counts) add(o Counts) {
	*c = Counts{c.Steps + o.Steps, c.ByStructure + o.ByStructure, nil, c.Stops + o.Stops, c.Repairs + o.Repairs}
	if c.Steps > 0 {
		c.Share = new(float64(c.ByStructure) / float64(c.Steps))
	}
}

func (c Counts) structure() string {
	if c.Share == nil {
		return "-"
	}
	return fmt.Sprintf("%d of %d (%.0f%%)", c.ByStructure, c.Steps, 100**c.Share)
}

// Verdict is the environment's judgement in a word or two.
func (a *Attempt) Verdict() string {
	switch {
	case a.Score == nil:
		return "not scored"
	case a.Success:
		return "succeeded"
	case *a.Score > 0:
		return fmt.Sprintf("scored %.2f", *a.Score)
	}
	return "failed"
}

// Lines give the attempt's figures, then what there is to explain.
func (a *Attempt) Lines() (lines []string) {
	if a.MS > 0 {
		lines = append(lines,
			strings.Join([]string{duration(a.MS), words.Count(a.Calls, "model call"), labelled(a.Cost)}, ", "))
	}
	if a.Outcome != "" {
		lines = append(lines, fmt.Sprintf("Replay %s; steps by structure: %s.", a.Outcome, a.structure()))
	}
	if a.Outcome != "" && (a.Stops > 0 || a.Steps == 0) {
		lines = append(lines, a.Reason)
	}
	if a.Repairs > 0 {
		lines = append(lines, "A fix was proposed.")
	}
	if a.Kept != "" {
		lines = append(lines, "Not handed over. "+a.Kept)
	}
	if a.Ending != "" {
		lines = append(lines, strings.TrimSuffix(
			fmt.Sprintf("The agent %s after %s: %s",
				endings[a.Ending], words.Count(len(a.Actions), "action"), a.Detail),
			": ",
		)+".")
	}
	if a.Unscored != "" {
		lines = append(lines, a.Unscored)
	}
	return lines
}

var endings = map[Ending]string{
	Finished: "said that it was done",
	GaveUp:   "gave up",
	Limited:  "was stopped",
	Failed:   "met an error",
}
