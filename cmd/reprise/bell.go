package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/notify"
)

// bell is the former wiring of onStopFlag.
type bell struct {
	onStopFlag
	stderr  io.Writer
	ringing *notify.Notifier
}

func (b *bell) add(cmd *cobra.Command) {
	b.onStopFlag.add(cmd)
	b.ringing = &b.Notifier
}

func (b *bell) watch(r *runner.Runner) {
	b.onStopFlag.watch(r, b.stderr)
}
func (b *bell) ringFor(r *runner.Record)             { b.Stopped(r) }
func (b *bell) ring(reason string, r *runner.Record) { b.Notify(reason, r) }
