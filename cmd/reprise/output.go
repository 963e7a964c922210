package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
)

// say prints a line that may hold text from an application or a database.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, words.Printable(fmt.Sprintf(format, args...)))
}

// printJSON prints one object on one line.
func printJSON[T any](cmd *cobra.Command, v T) error { return printEach(cmd, true, []T{v}, nil) }

// printEach prints a line for each item: its JSON, or its words.
func printEach[T any](cmd *cobra.Command, asJSON bool, items []T, line func(T) string) error {
	out := bufio.NewWriter(cmd.OutOrStdout())
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for _, item := range items {
		if !asJSON {
			say(out, "%s", line(item))
		} else if err := encoder.Encode(item); err != nil {
			return fault(err)
		}
	}
	return fault(out.Flush())
}

func progressTo(w io.Writer) func(replay.StepResult) {
	return func(s replay.StepResult) {
		place := fmt.Sprintf("%d/%d", s.Step, s.Of)
		note := ""
		if s.Setup {
			place = "setup " + place
		}
		if s.Status != replay.Done {
			note = " (" + string(s.Status) + ")"
		}
		say(w, "  %9s %5.0f ms  %s%s", place, s.MS, s.Action, note)
	}
}

func printRecord(w io.Writer, r *runner.Record) {
	lines := r.Lines()
	say(w, "%s: %s", r.Outcome, lines[0])
	for _, line := range lines[1:] {
		say(w, "  %s", line)
	}
	for _, name := range sortedKeys(r.Outputs) {
		say(w, "  %s = %q", name, r.Outputs[name])
	}
	if r.Report != "" {
		say(w, "  Report: %s", r.Report)
	}
}

var exitCodes = map[replay.Outcome]int{
	replay.Refused:   exitRefused,
	replay.Halted:    exitHalted,
	replay.Reconcile: exitReconcile,
}

// exitFor ends a verb with an outcome's code.
func exitFor(outcome replay.Outcome) error {
	if code, bad := exitCodes[outcome]; bad {
		return exitError{code: code}
	}
	return nil
}
