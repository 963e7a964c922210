package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/screens"
	"github.com/reprise/reprise/verifier"
)

// bellLimit is how long the --on-stop command may take.
const bellLimit = 30 * time.Second

// bell runs the --on-stop command, while the work goes on.
type bell struct {
	command string
	stderr  io.Writer
	ringing sync.WaitGroup
}

func (b *bell) add(cmd *cobra.Command) {
	cmd.Flags().
		StringVar(&b.command, "on-stop", "", "a shell `COMMAND` to run when a person is needed; $REPRISE_REASON says why")
}

// watch rings whenever a runner needs a person, after telling the listeners that it has already.
func (b *bell) watch(r *runner.Runner) {
	holding := r.Holding
	reversed := r.Reversed
	calling := r.Calling
	r.Holding = func(record *runner.Record) { holding(record); b.ringFor(record) }
	r.Reversed = func(late *verifier.Rechecked) { reversed(late); b.ring(reversal(late), &runner.Record{}) }
	r.Calling = func(reason string) { calling(reason); b.ring(reason, &runner.Record{}) }
}

func reversal(late *verifier.Rechecked) string {
	return fmt.Sprintf("An earlier write is now %s: %s %s", late.Verdict, late.Summary(), late.Aftermath())
}

// ringFor rings for a run that has stopped.
func (b *bell) ringFor(r *runner.Record) { b.ring(r.Reason+" "+r.Next, r) }

// ring passes what happened in variables, so that no text from a record reaches the shell as code. Under
// the regulated profile it passes none of the screen's.
func (b *bell) ring(reason string, r *runner.Record) {
	if b.command == "" {
		return
	}
	if r.PublicReason() != r.Reason {
		reason = r.PublicReason()
	}
	cmd := screens.Shell(b.command)
	cmd.Env = append(os.Environ(), "REPRISE_REASON="+words.Printable(reason), "REPRISE_OUTCOME="+string(r.Outcome),
		"REPRISE_RUN="+r.ID, "REPRISE_REPAIR="+r.Repair, "REPRISE_REPORT="+r.Report)
	cmd.Stdout = b.stderr
	cmd.Stderr = b.stderr
	b.ringing.Go(func() {
		err := cmd.Start()
		if err == nil {
			defer time.AfterFunc(bellLimit, func() { _ = cmd.Process.Kill() }).Stop()
			err = cmd.Wait()
		}
		if err != nil {
			say(b.stderr, "reprise: the --on-stop command failed: %v", err)
		}
	})
}
