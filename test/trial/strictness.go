package trial

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/test/mutation"
)

// Strictness is what a task's contract made of the mutations of its verified saves.
type Strictness struct {
	Saves int
	// Tried counts the mutations of the saves' own rows that a contract must stop, and Missed those that passed.
	Tried, Missed int
	// Holes names the places of those. Beside names all else that passed: text that is no parameter, and bookkeeping.
	Holes, Beside []string
	// Failure says why a verified save could not be measured.
	Failure string
}

func (s *Strictness) add(report mutation.Report) {
	s.Saves++
	for _, m := range report.Stopped {
		if m.MustStop() {
			s.Tried++
		}
	}
	for _, m := range report.Passed {
		list := &s.Beside
		if m.MustStop() {
			list = &s.Holes
			s.Tried++
			s.Missed++
		}
		if !slices.Contains(*list, m.Place()) {
			*list = append(*list, m.Place())
		}
	}
}

// StrictnessTable gives the tasks' mutations and their totals as a Markdown table.
func StrictnessTable(scores []Score) string {
	var table strings.Builder
	table.WriteString("| Task | Saves | Mutations | Missed | Where | Also passes |\n")
	table.WriteString("| --- | --- | --- | --- | --- | --- |\n")
	var total Strictness
	for _, score := range scores {
		s := score.Strictness
		table.WriteString(s.line(score.Task))
		total.Saves += s.Saves
		total.Tried += s.Tried
		total.Missed += s.Missed
	}
	table.WriteString(total.line("Total"))
	return table.String()
}

func (s *Strictness) line(task string) string {
	where := strings.TrimSpace(strings.Join(s.Holes, ", ") + " " + shorten(s.Failure))
	const format = "| %-20s | %d | %d | %d | %s | %s |\n"
	return fmt.Sprintf(format, task, s.Saves, s.Tried, s.Missed, where, strings.Join(s.Beside, ", "))
}
