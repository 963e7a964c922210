package soak

import (
	"syscall"
	"time"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/practice/clinic"
)

// A fault strikes a desk while a run is under way. It returns what undoes it, or nil.
type fault struct {
	name   string
	strike func(*desk, *desktop.Process) (mend func())
}

var faults = []fault{
	{"application killed", func(d *desk, _ *desktop.Process) func() { d.signalApp(syscall.SIGKILL); return nil }},
	{"application frozen", func(d *desk, _ *desktop.Process) func() {
		d.signalApp(syscall.SIGSTOP)
		return func() { d.signalApp(syscall.SIGCONT) }
	}},
	{"database restarted", func(d *desk, _ *desktop.Process) func() {
		d.Clinic.DB.Server.Stop()
		return func() { d.Clinic.DB.Server.Start(d.t) }
	}},
	{"disk full", (*desk).fillDisk},
	{"focus stolen", func(d *desk, _ *desktop.Process) func() {
		return d.Start("xmessage", "-title", "Chat", "-geometry", "200x80+0+0", "hello").Stop
	}},
	{"runner killed", func(_ *desk, run *desktop.Process) func() { _ = run.Signal(syscall.SIGKILL); return nil }},
	{"runner interrupted", func(_ *desk, run *desktop.Process) func() { _ = run.Signal(syscall.SIGINT); return nil }},
	{"display cut", func(d *desk, _ *desktop.Process) func() { d.display.cut(); return nil }},
	{
		"display stalled",
		func(d *desk, _ *desktop.Process) func() { d.display.flow.Lock(); return d.display.flow.Unlock },
	},
	{"accessibility cut", func(d *desk, _ *desktop.Process) func() { d.app.cut(); d.bus.cut(); return nil }},
	{"accessibility stalled", func(d *desk, _ *desktop.Process) func() { d.app.flow.Lock(); return d.app.flow.Unlock }},
}

// lies are the ways in which the application's own save goes wrong.
var lies = []clinic.Fault{
	clinic.Unsaved,
	clinic.Twice,
	clinic.WrongPatient,
	clinic.Late,
	clinic.LateCopy,
	clinic.OtherTable,
	clinic.Slow,
	clinic.DisabledSave,
}

// delays puts a late save beyond the check's wait, a late copy beyond its quiet period, and a slow save within the wait.
var delays = map[clinic.Fault]time.Duration{
	clinic.Late:     3 * time.Second,
	clinic.LateCopy: time.Second,
	clinic.Slow:     time.Second,
}

// dialogs are changes that bring up a dialog whose buttons do harm.
var dialogs = []string{"other-dialog", "harmful-notice", "destructive-dialog", "two-laters"}
