package worklist

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/report"
)

// Summary is what came of a shift.
type Summary struct {
	// Worst is the worst outcome of any item.
	Worst replay.Outcome
	// Lines count the outcomes, and say why the list ended early if it did.
	Lines []string
	// Ending is the item with which it ended early, or nil.
	Ending          *runner.Record
	Started         time.Time
	Results, Report string
}

var byGravity = []replay.Outcome{
	replay.Verified,
	replay.Unverified,
	replay.Rehearsed,
	replay.Refused,
	replay.Halted,
	replay.Reconcile,
}

func (s *Shift) summary(started time.Time, ending *runner.Record) *Summary {
	summary := &Summary{Worst: replay.Verified, Ending: ending, Started: started, Results: s.Results}
	counts, earlier := map[replay.Outcome]int{}, 0
	for _, r := range s.results {
		counts[r.Outcome]++
		if r.Earlier {
			earlier++
		}
	}
	var parts []string
	for _, outcome := range byGravity {
		if counts[outcome] > 0 {
			summary.Worst = outcome
			parts = append(parts, fmt.Sprint(counts[outcome], " ", outcome))
		}
	}
	if counts[""] > 0 {
		parts = append(parts, fmt.Sprint(counts[""], " not run"))
	}
	line := fmt.Sprintf("%s: %s.", words.Count(len(s.results), "item"), strings.Join(parts, ", "))
	if earlier > 0 {
		line += fmt.Sprintf(" %d had been done before.", earlier)
	}
	if took := time.Since(started); s.progress.Done > 0 {
		line += fmt.Sprintf(
			" Ran %d in %v, %.0f a minute.",
			s.progress.Done,
			took.Round(time.Second),
			float64(s.progress.Done)/took.Minutes(),
		)
	}
	summary.Lines = append([]string{line}, s.List.Table.Notes...)
	switch waiting := words.Count(s.progress.Of-s.progress.Done+1, "item"); {
	case ending == nil:
	case ending.Repair != "":
		summary.Lines = append(
			summary.Lines,
			fmt.Sprintf(
				"The list ended with %s waiting on fix %s. Decide it with `reprise review`, then run the list again.",
				waiting,
				ending.Repair,
			),
		)
	default:
		summary.Lines = append(
			summary.Lines,
			strings.TrimSpace("The list ended early. "+ending.Reason+" "+ending.Next),
			"Running it again skips the finished rows.",
		)
	}
	return summary
}

// report writes the one page for the whole list.
func (s *Shift) report(summary *Summary) (err error) {
	page := &report.List{
		Name:    filepath.Base(s.List.Path),
		Bundle:  s.Item.Bundle.Name(),
		Outcome: string(summary.Worst),
		Started: summary.Started,
		Lines:   summary.Lines,
	}
	for i, r := range s.results {
		item := &s.List.Items[i]
		var values []string
		for _, column := range slices.Compact(slices.Sorted(maps.Values(s.List.Table.Index))) {
			if text := s.List.Table.Rows[item.Rows[0]].Cells[column].Text; text != "" {
				values = append(values, fmt.Sprintf("%.40s", text))
			}
		}
		page.Add(
			report.Row{
				Label:   fmt.Sprint("row ", s.List.Number(item)),
				Values:  strings.Join(values, " · "),
				Outcome: string(r.Outcome),
				Reason:  r.Reason,
				Report:  r.Report,
			},
		)
	}
	summary.Report, err = s.Runner.Keep(s.Item, "list.html", page.Write)
	return err
}
