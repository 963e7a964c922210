package evals

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/reprise/reprise/evals/spending"
	"github.com/reprise/reprise/internal/atomicfile"
	"github.com/reprise/reprise/runner/report"
)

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
	s.MS += a.MS
	s.Calls += a.Calls
	s.Tokens += a.Tokens
	s.Cost += a.Cost
	if a.Score != nil {
		s.Scored++
		s.Score += *a.Score / float64(r.Plan.Tasks)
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

// Table is the modes side by side: a row of headings, then a row for each figure.
func (r *Results) Table() [][]string {
	rows := [][]string{
		{""}, {"Succeeded"}, {"Mean score"}, {"Not scored"}, {"Steps by structure"}, {"Stops"}, {"Fixes proposed"},
		{"Handovers"}, {"Cut short by a limit"}, {"Model calls"}, {"Tokens"}, {"Cost"}, {"Wall time"},
	}
	for _, s := range r.Modes {
		for i, figure := range []string{
			string(s.Mode), fmt.Sprintf("%d of %d", s.Succeeded, r.Plan.Tasks), fmt.Sprintf("%.2f", s.Score), fmt.Sprint(r.Plan.Tasks - s.Scored),
			s.structure(), fmt.Sprint(s.Stops), fmt.Sprint(s.Repairs), fmt.Sprint(s.Handovers), fmt.Sprint(s.Limited),
			fmt.Sprint(s.Calls), fmt.Sprint(s.Tokens), labelled(s.Cost), duration(s.MS),
		} {
			rows[i] = append(rows[i], figure)
		}
	}
	return rows
}

func (r *Results) page() *report.Evaluation {
	page := &report.Evaluation{
		Title:   r.Plan.title(),
		Started: r.Started,
		Ended:   r.Ended,
		Notes:   []string{r.Caveat, r.Plan.prices()},
		Figures: r.Table(),
	}
	for i, a := range r.Attempts {
		if i == 0 || r.Attempts[i-1].Task.ID != a.Task.ID {
			page.Tasks = append(page.Tasks, report.Task{
				Name: a.Task.Domain + "/" + a.Task.ID, Instruction: a.Task.Instruction,
			})
		}
		cell := report.Attempt{Verdict: a.Verdict(), Scored: a.Score != nil, Success: a.Success, Lines: a.Lines()}
		if link, err := filepath.Rel(r.Dir, a.Report); err == nil {
			cell.Link = filepath.ToSlash(link)
		}
		task := &page.Tasks[len(page.Tasks)-1]
		task.Attempts = append(task.Attempts, cell)
	}
	return page
}

// labelled says where a cost arises.
func labelled(cost spending.Money) string {
	if cost == 0 {
		return "local ($0)"
	}
	return "cloud " + cost.String()
}

func duration(ms float64) string { return fmt.Sprintf("%.1f s", ms/1000) }
