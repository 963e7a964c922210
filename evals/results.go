package evals

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/reprise/reprise/evals/agent"
	"github.com/reprise/reprise/evals/spending"
	"github.com/reprise/reprise/internal/atomicfile"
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

// Summary is one mode over all tasks.
type Summary struct {
	Mode Mode `json:"mode"`
	// Scored counts the tasks that the environment judged, and Succeeded those that it gave a score of 1.
	Scored    int `json:"scored"`
	Succeeded int `json:"succeeded"`
	// Score is the mean over all of the evaluation's tasks, in which one with no score counts as 0.
	Score     float64 `json:"mean_score"`
	MS        float64 `json:"ms"`
	Handovers int     `json:"handovers"`
	// Limited counts the tasks on which a limit stopped the agent.
	Limited int `json:"stopped_by_a_limit"`
	Counts
	spending.Tally
}

// Caveat goes with every result.
const Caveat = "Replay and hybrid had a demonstration of each task, so their scores are not comparable with those of agents that had none. " +
	"A result is a Windows Agent Arena score only if it was measured on that benchmark's own machine, tasks and evaluators."

// Results is an evaluation as far as it has gone.
type Results struct {
	Plan    *Plan     `json:"plan"`
	Started time.Time `json:"started"`
	Caveat  string    `json:"caveat"`
	// Ended says why the evaluation ended early, if it did.
	Ended    string    `json:"ended_early,omitempty"`
	Modes    []Summary `json:"modes"`
	Attempts []Attempt `json:"attempts"`
	// Dir holds results.json and report.html.
	Dir string `json:"dir"`
}

// NewResults begins the results of a plan.
func NewResults(plan *Plan, dir string) *Results {
	r := &Results{Plan: plan, Started: time.Now(), Caveat: Caveat, Attempts: []Attempt{}, Dir: dir}
	for _, mode := range plan.Modes {
		r.Modes = append(r.Modes, Summary{Mode: mode})
	}
	return r
}

// Add counts an attempt in one of the plan's modes.
func (r *Results) Add(a Attempt) {
	s := &r.Modes[slices.Index(r.Plan.Modes, a.Mode)]
	s.add(a.Counts)
	s.MS = s.MS + a.MS
	s.Calls = s.Calls + a.Calls
	s.Tokens = s.Tokens + a.Tokens
	s.Cost = s.Cost + a.Cost
	if a.Score != nil {
		s.Scored = s.Scored + 1
		s.Score = s.Score + *a.Score/float64(r.Plan.Tasks)
	}
	if a.Success {
		s.Succeeded++
	}
	if a.HandedOver {
		s.Handovers++
	}
	if a.Ending == Limited {
		s.Limited++
	}
	r.Attempts = append(r.Attempts, a)
}

// ReportPath is where Write puts the report.
func (r *Results) ReportPath() string { return filepath.Join(r.Dir, "report.html") }

// Write replaces results.json and report.html.
func (r *Results) Write() error {
	var page bytes.Buffer
	data, err := json.MarshalIndent(r, "", "  ")
	if err = errors.Join(err, r.page().Write(&page), os.MkdirAll(r.Dir, 0o700)); err != nil {
		return err
	}
	return errors.Join(
		atomicfile.Write(filepath.Join(r.Dir, "results.json"), append(data, '\n'), 0o600),
		atomicfile.Write(r.ReportPath(), page.Bytes(), 0o600),
	)
}
