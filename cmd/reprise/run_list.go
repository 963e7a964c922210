package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/wording"
	"github.com/reprise/reprise/runner/worklist"
)

// listFlags are those of run that concern a list.
type listFlags struct {
	rowsFlags
	limit   int
	results string
	missing bool
}

func (f *listFlags) add(cmd *cobra.Command) {
	f.rowsFlags.add(cmd)
	flags := cmd.Flags()
	flags.IntVar(&f.limit, "limit", 0,
		"run at most `N` of the list's unfinished items (default all, or one with --rehearse)")
	flags.BoolVar(&f.missing, "missing", false, "enter again the list's finished rows that the database no longer has")
	flags.StringVar(&f.results, "results", "",
		"the CSV, TSV or XLSX `FILE` for the rows with their outcomes (default beside the list)")
}

func (f *listFlags) check(cmd *cobra.Command) error {
	for _, name := range []string{"key", "resume"} {
		if f.path != "" && cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is for one item; a list skips its finished rows by itself", name)
		}
	}
	if f.limit < 1 && cmd.Flags().Changed("limit") {
		return errors.New("--limit takes 1 or more")
	}
	return f.unused(cmd, "limit", "results", "missing")
}

// run runs a list. Its error is the verb's.
func (f *listFlags) run(cmd *cobra.Command, r *runner.Runner, item runner.Item, asJSON bool, onStop *onStopFlag) error {
	list, err := f.load(cmd, &item.Bundle.Flow, item.Params)
	if err != nil {
		return err
	}
	bar := newProgressBar(cmd.ErrOrStderr())
	printer := &listPrinter{cmd: cmd, list: list, asJSON: asJSON, onStop: onStop, bar: bar}
	run := &worklist.ListRun{
		Runner:       r,
		List:         list,
		Template:     item,
		Limit:        f.limit,
		EnterMissing: f.missing,
		Results:      cmp.Or(f.results, list.ResultsPath()),
		Ended:        printer.itemEnded,
	}
	if item.Write.Rehearse {
		run.Limit = max(run.Limit, 1)
	}
	r.Progress = nil
	summary, err := run.Run(cmd.Context())
	bar.clear()
	err = adviseOnBatch(adviseOnResults(err))
	if summary == nil {
		return err
	}
	lines := listSummary(list, summary)
	report, unreported := run.WriteReport(summary, lines)
	if err := errors.Join(err, unreported, printer.failure); err != nil {
		say(cmd.ErrOrStderr(), "reprise: %v", err)
	}
	out := cmd.OutOrStdout()
	if asJSON {
		out = cmd.ErrOrStderr()
	}
	say(out, "%s\n  Results: %s\n  Report: %s", strings.Join(lines, "\n  "), run.Results, report)
	exit := exitFor(summary.Worst)
	if exit != nil && cmd.Context().Err() == nil {
		cause := cmp.Or(summary.Ending, &runner.Record{Outcome: summary.Worst, Report: report})
		onStop.Notify(strings.Join(lines, " "), cause)
	}
	return exit
}

// adviseOnBatch says which flag settles what list a file is.
func adviseOnBatch(err error) error {
	if e, ok := errors.AsType[*worklist.OverlapError](err); ok {
		return fmt.Errorf("%w. %s. If the file is a new list, add --again to enter every row", err, goingOnWith(e))
	}
	if errors.As(err, new(*worklist.ReshapedError)) {
		return fmt.Errorf("%w. Take the finished rows out of the file, and add --again", err)
	}
	if errors.As(err, new(*worklist.UnfinishedError)) {
		return fmt.Errorf("%w. Leave out --again to go on with it, or give a new --batch to begin once more", err)
	}
	return err
}

// goingOnWith says how to take a file for the list that it overlaps, and which rows that would enter again.
func goingOnWith(e *worklist.OverlapError) string {
	advice := fmt.Sprintf("If it is that list, add --batch %q to skip them", e.Batch.Name)
	if e.Other != nil {
		const text = "Take those rows out of the file unless they are due again. Then --batch %q skips only that list's"
		advice = fmt.Sprintf(text, e.Batch.Name)
	}
	if e.Lost > 0 {
		advice += "; a finished row whose values you have changed counts as new, so take that out first"
	}
	return advice
}

// adviseOnResults words what is wrong with the results file in terms of its flag.
func adviseOnResults(err error) error {
	if errors.Is(err, worklist.ErrResultsAreList) {
		return errors.New("--results names the list itself")
	}
	unwritten, ok := errors.AsType[*worklist.ResultsError](err)
	if !ok {
		return err
	}
	if errors.Is(err, worklist.ErrNotResults) {
		return fmt.Errorf("%w; move it, or name another file with --results", err)
	}
	const advice = "close it if it is open, or name another file with --results"
	advised := fmt.Sprintf("the results cannot be written to %s; %s: %v", unwritten.Path, advice, unwritten.Err)
	return errors.New(strings.Replace(err.Error(), unwritten.Error(), advised, 1))
}

// listSummary counts a list's outcomes, and says why it ended early if it did.
func listSummary(list *worklist.List, s *worklist.Summary) []string {
	lines := append([]string{outcomeCounts(list.Len(), s)}, list.Notes...)
	if s.Missing > 0 {
		const text = "This database does not have %s that went in before. %s"
		lines = append(lines, fmt.Sprintf(text, words.Count(s.Missing, "item"), wording.EnterMissing))
	}
	switch {
	case s.Ending == nil:
		return lines
	case s.Ending.Repair != "":
		const text = "The list ended with %s waiting on fix %s. Decide it with `reprise review`, then run the list again."
		waiting := s.Progress.Of - s.Progress.Done + 1 // The item that met the stop waits too.
		return append(lines, fmt.Sprintf(text, words.Count(waiting, "item"), s.Ending.Repair))
	default:
		why := strings.TrimSpace("The list ended early. " + s.Ending.Reason + " " + s.Ending.Next)
		return append(lines, why, "Running it again skips the finished rows.")
	}
}

func outcomeCounts(items int, s *worklist.Summary) string {
	var parts []string
	for _, count := range s.Counts {
		parts = append(parts, fmt.Sprint(count.Items, " ", count.Outcome))
	}
	if s.NotRun > 0 {
		parts = append(parts, fmt.Sprint(s.NotRun, " not run"))
	}
	line := fmt.Sprintf("%s: %s.", words.Count(items, "item"), strings.Join(parts, ", "))
	if s.Earlier > 0 {
		line += fmt.Sprintf(" %d had been done before.", s.Earlier)
	}
	if ran := s.Progress.Done; ran > 0 {
		perMinute := float64(ran) / s.Took.Minutes()
		line += fmt.Sprintf(" Ran %d in %v, %.0f a minute.", ran, s.Took.Round(time.Second), perMinute)
	}
	return line
}

// listPrinter tells of a list's items as they end.
type listPrinter struct {
	cmd    *cobra.Command
	list   *worklist.List
	asJSON bool
	onStop *onStopFlag
	bar    *progressBar
	// failure is the first error in printing.
	failure error
}

// rowRecord is what --json prints for an item.
type rowRecord struct {
	Row int `json:"row"`
	*runner.Record
}

func (p *listPrinter) itemEnded(item *worklist.Item, record *runner.Record, progress worklist.Progress) {
	row := p.list.Number(item)
	notStarted := record.ID == "" && record.Outcome == replay.Halted
	p.bar.clear()
	switch {
	case p.asJSON:
		p.failure = cmp.Or(p.failure, printJSON(p.cmd, rowRecord{row, record}))
	case !notStarted:
		say(p.cmd.OutOrStdout(), "row %d: %s: %s", row, record.Outcome, record.Reason)
		if record.Outcome == replay.Reconcile && record.Next != "" {
			say(p.cmd.OutOrStdout(), "  %s", record.Next)
		}
	}
	if record.Outcome == replay.Reconcile && len(record.Steps) > 0 {
		p.onStop.Notify(fmt.Sprintf("Row %d: %s", row, record.Reason), record)
	}
	p.bar.draw(progress)
}

// progressBar shows how far a list is: on a terminal in one line that is drawn over, and elsewhere in a line
// now and then.
type progressBar struct {
	out             io.Writer
	terminal, drawn bool
	last            time.Time
	done            int
}

const (
	barWidth = 24
	// barLineWidth covers the bar with its counts and the time that is left.
	barLineWidth = 68
	// barLogInterval is the least time between two lines, where there is no terminal.
	barLogInterval = 10 * time.Second
)

func newProgressBar(out io.Writer) *progressBar {
	file, ok := out.(*os.File)
	return &progressBar{out: out, terminal: ok && term.IsTerminal(int(file.Fd()))}
}

func (b *progressBar) clear() {
	if b.drawn {
		fmt.Fprintf(b.out, "\r%*s\r", barLineWidth, "")
	}
	b.drawn = false
}

func (b *progressBar) draw(p worklist.Progress) {
	tooSoon := !b.terminal && time.Since(b.last) < barLogInterval
	if p.Done == b.done || p.Done == p.Of || tooSoon {
		return
	}
	full := barWidth * p.Done / p.Of
	line := fmt.Sprintf("[%s%s] %d/%d", strings.Repeat("#", full), strings.Repeat(".", barWidth-full), p.Done, p.Of)
	if p.Left > 0 {
		line += fmt.Sprintf(", %v left", p.Left.Round(time.Second))
	}
	b.last = time.Now()
	b.done = p.Done
	b.drawn = b.terminal
	if !b.terminal {
		line += "\n"
	}
	fmt.Fprint(b.out, line)
}
