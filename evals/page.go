package evals

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/reprise/reprise/evals/spending"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/runner/report"
)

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

func (c Counts) structure() string {
	if c.Share == nil {
		return "-"
	}
	return fmt.Sprintf("%d of %d (%.0f%%)", c.ByStructure, c.Steps, 100**c.Share)
}

// labelled says where a cost arises.
func labelled(cost spending.Money) string {
	if cost == 0 {
		return "local ($0)"
	}
	return "cloud " + cost.String()
}

func duration(ms float64) string { return fmt.Sprintf("%.1f s", ms/1000) }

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

var endings = map[Ending]string{
	Finished: "said that it was done",
	GaveUp:   "gave up",
	Limited:  "was stopped",
	Failed:   "met an error",
}

// Lines give the attempt's figures, then what there is to explain.
func (a *Attempt) Lines() (lines []string) {
	if a.MS > 0 {
		lines = append(
			lines,
			strings.Join([]string{duration(a.MS), words.Count(a.Calls, "model call"), labelled(a.Cost)}, ", "),
		)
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
		lines = append(
			lines,
			strings.TrimSuffix(
				fmt.Sprintf(
					"The agent %s after %s: %s",
					endings[a.Ending],
					words.Count(len(a.Actions), "action"),
					a.Detail,
				),
				": ",
			)+".",
		)
	}
	if a.Unscored != "" {
		lines = append(lines, a.Unscored)
	}
	return lines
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
			page.Tasks = append(
				page.Tasks,
				report.Task{Name: a.Task.Domain + "/" + a.Task.ID, Instruction: a.Task.Instruction},
			)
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
