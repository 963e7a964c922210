// Package notify runs a shell command whenever a run needs a person.
package notify

import (
	"io"
	"os/exec"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/environ"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/screens"
	"github.com/reprise/reprise/runner/wording"
	"github.com/reprise/reprise/verifier"
)

// timeLimit is how long the command may take.
const timeLimit = 30 * time.Second

// Notifier runs its command in the background, while the work goes on. With no command it does nothing.
type Notifier struct {
	// Command is a line for the shell.
	Command string
	// Output takes what the command prints.
	Output io.Writer
	// Failed, if set, is told when the command fails.
	Failed func(error)

	running sync.WaitGroup
}

// Watch notifies whenever a runner holds at a stop, hands over to a person or finds an earlier write
// reversed. The listeners that the runner has already are told first.
func (n *Notifier) Watch(r *runner.Runner) {
	r.Holding = both(r.Holding, n.Stopped)
	r.Reversed = both(r.Reversed, func(late *verifier.Rechecked) { n.Notify(wording.Reversal(late), &runner.Record{}) })
	r.Calling = both(r.Calling, func(reason string) { n.Notify(reason, &runner.Record{}) })
}

// both returns a listener that tells two. The first may be nil.
func both[T any](first, second func(T)) func(T) {
	return func(event T) {
		if first != nil {
			first(event)
		}
		second(event)
	}
}

// Stopped notifies of a run that has stopped.
func (n *Notifier) Stopped(r *runner.Record) { n.Notify(r.Reason+" "+r.Next, r) }

// Notify runs the command, for a reason that concerns a run.
func (n *Notifier) Notify(reason string, r *runner.Record) {
	if n.Command == "" {
		return
	}
	cmd := screens.Shell(n.Command)
	cmd.Env = append(environ.For(n.Command), variables(reason, r)...)
	cmd.Stdout = n.Output
	cmd.Stderr = n.Output
	n.running.Go(func() {
		if err := runLimited(cmd); err != nil && n.Failed != nil {
			n.Failed(err)
		}
	})
}

// Wait returns once every command has ended.
func (n *Notifier) Wait() { n.running.Wait() }

// variables say what happened, so that no text from a record reaches the shell as code. A reason that may
// only be stored encrypted is left out.
func variables(reason string, r *runner.Record) []string {
	if public := r.PublicReason(); public != r.Reason {
		reason = public
	}
	return []string{
		"REPRISE_REASON=" + words.Printable(reason),
		"REPRISE_OUTCOME=" + string(r.Outcome),
		"REPRISE_RUN=" + r.ID,
		"REPRISE_REPAIR=" + r.Repair,
		"REPRISE_REPORT=" + r.Report,
	}
}

func runLimited(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	timer := time.AfterFunc(timeLimit, func() { _ = cmd.Process.Kill() }) // It may have ended just then.
	defer timer.Stop()
	return cmd.Wait()
}
