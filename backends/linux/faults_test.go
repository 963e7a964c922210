//go:build linux

package linux_test

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/test/rig"
)

func TestAnUnwellApplication(t *testing.T) {
	t.Parallel()
	open(t).parts(t, part{"busy", busy}, part{"frozen", frozen}, part{"closed", closed})
}

func second[T any](_ T, err error) error { return err }

// busy sends input that the application is slow to take. It arrives once, and the next read shows it.
func busy(f *form) {
	box := f.find(backends.RoleCheckbox, "Urgent")
	button := f.at(backends.RoleButton, "Busy")
	f.send(backends.Click{At: button}, backends.Click{At: box.Bounds.Center()})
	if !f.read(box.Ref).Is(backends.Checked) {
		f.t.Error("a read overtook the click before it")
	}
	f.hear("Urgent=on")
	if n := strings.Count(f.process.Output(), "pressed=Busy"); n != 1 {
		f.t.Errorf("the slow button was pressed %d times", n)
	}
}

func frozen(f *form) {
	f.click(backends.RoleTextbox, "Name")
	reads := f.reads()
	rig.Check(f.t, f.process.Signal(syscall.SIGSTOP))
	defer func() { _ = f.process.Signal(syscall.SIGCONT) }() // only a failed test gets here with the form stopped
	f.send(backends.Text("late"))
	returns := func(name string, call func(context.Context) error) {
		brief, cancel := context.WithTimeout(f.ctx, 50*time.Millisecond)
		defer cancel()
		if err := call(brief); !errors.Is(err, context.DeadlineExceeded) {
			f.t.Errorf("%s gives %v", name, err)
		}
	}
	for name, read := range reads {
		returns(name, read)
	}
	returns("Attach", func(ctx context.Context) error { return f.Attach(ctx, f.window.ID) })
	if _, err := f.Capture(f.ctx, f.window.Bounds); err != nil || !f.deskAt(backends.Point{}).Front.Ours {
		f.t.Errorf("the screen cannot be seen: %v", err)
	}
	rig.Check(f.t, f.process.Signal(syscall.SIGCONT))
	rig.Check(f.t, f.Attach(f.ctx, f.window.ID))
	f.hear("Name=late")
	if n := f.find(backends.RoleTextbox, "Name"); n.Value != "late" {
		f.t.Errorf("afterwards the field is %+v", n)
	}
}

func closed(f *form) {
	reads := f.reads()
	waited := make(chan error)
	go func() { waited <- reads["Wait"](f.ctx) }()
	rig.Check(f.t, f.process.Signal(syscall.SIGKILL))
	if err := <-waited; !errors.Is(err, backends.ErrClosed) {
		f.t.Errorf("a Wait under way gives %v", err)
	}
	// The server gives the next program the same window numbers.
	next := launch(f.t, f.desk, python, "testdata/gtk.py").attach()
	for name, read := range reads {
		if err := read(f.ctx); !errors.Is(err, backends.ErrClosed) {
			f.t.Errorf("%s gives %v", name, err)
		}
	}
	if err := f.Send(f.ctx, backends.Text("stray")); !errors.Is(err, backends.ErrClosed) || backends.MaybeSent(err) {
		f.t.Errorf("Send gives %v", err)
	}
	if f.deskAt(backends.Point{}).Front.Ours {
		f.t.Error("the next program counts as the closed one")
	}
	rig.Check(f.t, f.Attach(f.ctx, next.window.ID))
	f.send(backends.Text("again"))
	next.hear("Name=again")
}
