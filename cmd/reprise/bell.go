package main

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/screens"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/runner"
)

// bellLimit is how long the --on-stop command may take.
const bellLimit = 30 * time.Second

// bell runs the --on-stop command, while the work goes on.
type bell struct {
	command string
	stderr  io.Writer
	ringing sync.WaitGroup
}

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
	cmd.Stdout, cmd.Stderr = b.stderr, b.stderr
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
