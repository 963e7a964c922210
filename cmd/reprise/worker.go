package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/fleet"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/verifier"
)

const minLease = 2 * time.Second

type workerFlags struct {
	db     databaseFlag
	bell   bell
	worker fleet.Worker
}

func workerCommand() *cobra.Command {
	var f workerFlags
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Run the queue's items on this desktop",
		Long: "Run the queue's items on this desktop, and log each as a line of JSON. Ctrl-C ends the worker after the item under way.\n\n" +
			"Exit codes: 0 ended as asked, 2 bad set-up, 3 this desktop cannot go on.",
		Example: "  reprise worker --db postgres://reader@db.example.org/clinic\n  reprise worker --db sqlite:clinic.db --drain",
		Args:    cobra.NoArgs,
		RunE:    withQueue(f.run),
	}
	host, _ := os.Hostname() // A worker with no name still works.
	f.db.add(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.worker.Drain, "drain", false, "exit when the queue is empty")
	flags.StringVar(
		&f.worker.Name,
		"name",
		strings.TrimSpace(host+" "+os.Getenv("DISPLAY")),
		"the `NAME` by which queue status calls this desktop",
	)
	flags.DurationVar(
		&f.worker.Lease,
		"lease",
		time.Minute,
		"how long this worker may be silent before its item goes to another",
	)
	f.bell.add(cmd)
	return cmd
}

func (f *workerFlags) run(cmd *cobra.Command, _ []string, state *store.Store, queue *fleet.Queue) error {
	if f.worker.Lease < minLease {
		return fmt.Errorf("--lease takes %v or more", minLease)
	}
	reader, closeReader, err := f.db.open(cmd.Context())
	if err != nil {
		return err
	}
	defer closeReader()
	f.bell.stderr = cmd.ErrOrStderr()
	defer f.bell.ringing.Wait()
	w, r := &f.worker, &runner.Runner{Store: state, Home: state.Home(), Database: reader}
	defer r.Close()
	w.Queue = queue
	w.Desktop = r
	w.Log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
	r.Holding = w.Holding
	r.Reversed = func(late *verifier.Rechecked) {
		w.Log.Warn(
			"an earlier write is reopened",
			"verdict",
			late.Verdict,
			"attempt",
			late.Receipt.CorrelationID,
			"reason",
			late.Summary(),
		)
	}
	r.Calling = func(reason string) { w.Log.Info("waiting for a person", "reason", reason) }
	f.bell.watch(r)
	w.Ended = func(record *runner.Record, state fleet.State) {
		if state == fleet.Held || state == fleet.Stopped {
			f.bell.ringFor(record)
		}
	}
	err = w.Run(cmd.Context())
	var unfit *fleet.Unfit
	if !errors.As(err, &unfit) {
		return err
	}
	f.bell.ring(err.Error(), unfit.Last)
	if unfit.Last.Outcome == replay.Refused {
		return err
	}
	return exitError{exitHalted, err}
}
