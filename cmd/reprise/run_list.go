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

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/worklist"
)

// listFlags are those of run that concern a list.
type listFlags struct {
	rowsFlags
	limit   int
	results string
}

func (f *listFlags) add(cmd *cobra.Command) {
	f.rowsFlags.add(cmd)
	cmd.Flags().
		IntVar(&f.limit, "limit", 0, "run at most `N` of the list's unfinished items (default all, or one with --rehearse)")
	cmd.Flags().
		StringVar(&f.results, "results", "", "the CSV, TSV or XLSX `FILE` for the rows with their outcomes (default beside the list)")
}

func (f *listFlags) check(cmd *cobra.Command) error {
	for _, name := range []string{"again", "key", "resume"} {
		if f.path != "" && cmd.Flags().Changed(name) {
			return fmt.Errorf(
				"--%s is for one item; a list skips its finished rows by itself, and another --batch enters them again",
				name,
			)
		}
	}
	if f.limit < 1 && cmd.Flags().Changed("limit") {
		return errors.New("--limit takes 1 or more")
	}
	return f.unused(cmd, "limit", "results")
}

// runList runs a list. Its error is the verb's.
func (f *runFlags) runList(cmd *cobra.Command, r *runner.Runner, item runner.Item) error {
	list, err := f.list.load(&item.Bundle.Flow, item.Params)
	if err != nil {
		return err
	}
	shift := &worklist.Shift{
		Runner:  r,
		List:    list,
		Item:    item,
		Limit:   f.list.limit,
		Results: cmp.Or(f.list.results, list.ResultsPath()),
	}
	if item.Rehearse {
		shift.Limit = max(shift.Limit, 1)
	}
	var failure error
	bar := newBar(cmd.ErrOrStderr())
	r.Progress = nil
	shift.Ended = func(item *worklist.Item, record *runner.Record, p worklist.Progress) {
		bar.clear()
		if f.json {
			failure = cmp.Or(failure, printJSON(cmd, struct {
				Row int `json:"row"`
				*runner.Record
			}{list.Number(item), record}))
		} else if record.ID != "" || record.Outcome != replay.Halted {
			say(cmd.OutOrStdout(), "row %d: %s: %s", list.Number(item), record.Outcome, record.Reason)
		}
		if record.Outcome == replay.Reconcile && len(record.Steps) > 0 {
			f.onStop.Notify(fmt.Sprintf("Row %d: %s", list.Number(item), record.Reason), record)
		}
		bar.draw(p)
	}
	summary, err := shift.Run(cmd.Context())
	bar.clear()
	if summary == nil {
		return err
	}
	if err = errors.Join(err, failure); err != nil {
		say(cmd.ErrOrStderr(), "reprise: %v", err)
	}
	out := cmd.OutOrStdout()
	if f.json {
		out = cmd.ErrOrStderr()
	}
	say(out, "%s\n  Results: %s\n  Report: %s", strings.Join(summary.Lines, "\n  "), summary.Results, summary.Report)
	if exitFor(summary.Worst) != nil && cmd.Context().Err() == nil {
		f.onStop.Notify(
			strings.Join(summary.Lines, " "),
			cmp.Or(summary.Ending, &runner.Record{Outcome: summary.Worst, Report: summary.Report}),
		)
	}
	return exitFor(summary.Worst)
}

// bar shows a list's progress: on a terminal in one line that is drawn over, and elsewhere in a line now and then.
type bar struct {
	out             io.Writer
	terminal, drawn bool
	last            time.Time
	done            int
}

const (
	barWidth = 24
	logEvery = 10 * time.Second
)

func newBar(out io.Writer) *bar {
	file, ok := out.(*os.File)
	return &bar{out: out, terminal: ok && term.IsTerminal(int(file.Fd()))}
}

func (b *bar) clear() {
	if b.drawn {
		fmt.Fprintf(b.out, "\r%*s\r", 2*barWidth+20, "")
	}
	b.drawn = false
}

func (b *bar) draw(p worklist.Progress) {
	if p.Done == b.done || p.Done == p.Of || !b.terminal && time.Since(b.last) < logEvery {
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
