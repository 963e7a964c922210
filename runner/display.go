package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/runner/screens"
)

// opener gives the backend for a flow.
type opener func(context.Context, *bundles.Flow) (backends.Backend, error)

// display is the screen that a runner drives, and keeps from one item to the next.
type display struct {
	// backend is nil until the first item.
	backend backends.Backend
	lock    io.Closer
	// address is the backend's name and URL.
	address string
}

// attach pins a flow's application, and reports whether it had to be launched.
func (d *display) attach(ctx context.Context, flow *bundles.Flow, open opener) (launched bool, err error) {
	// One runner may serve several flows, and a backend that was opened for one URL must not drive another's.
	if address := fmt.Sprint(flow.Backend, " ", flow.URL); address != d.address {
		if err := d.close(); err != nil {
			return false, err
		}
		d.address = address
	}
	if d.backend == nil {
		if err := d.open(ctx, flow, open); err != nil {
			return false, err
		}
	}
	_, launched, err = screens.Attach(ctx, d.backend, flow)
	return launched, err
}

func (d *display) open(ctx context.Context, flow *bundles.Flow, open opener) error {
	if open == nil {
		open = screens.Open
	}
	backend, err := open(ctx, flow)
	if err != nil {
		return err
	}
	lock, err := screens.Lock(backend)
	if err != nil {
		return errors.Join(err, backend.Close())
	}
	d.backend = backend
	d.lock = lock
	return nil
}

func (d *display) close() error {
	if d.backend == nil {
		return nil
	}
	err := errors.Join(d.backend.Close(), d.lock.Close())
	d.backend = nil
	return err
}

// appTracker follows the state in which the runs so far have left the application.
type appTracker struct {
	known bool
	state replay.AppState
	// refused is set when the application refused the last record that it was given.
	refused bool
}

// start says where an item with some values starts. Last is its bundle's latest run, or nil.
func (t *appTracker) start(last *Record, flow *bundles.Flow, params map[string]string, launched bool) replay.Start {
	if !t.known && last != nil {
		t.state = inheritedState(last, flow)
	}
	t.known = true
	start := replay.Start{App: t.state, PickUp: last != nil && last.leftFormOpen() && maps.Equal(last.Params, params)}
	start.Refused = t.refused
	if launched {
		start.App = replay.Launched
	}
	return start
}

// inheritedState is what an earlier process's last run says of the application. One that did no step
// tells nothing, and one that was killed may have left lines on a form.
func inheritedState(last *Record, flow *bundles.Flow) replay.AppState {
	switch {
	case last.Outcome == "" && len(flow.Loops()) > 0:
		return replay.Abandoned
	case last.stopped() || len(last.Steps) == 0:
		return replay.Unsettled
	}
	return replay.AtRest
}

// ended takes in a run of this process.
func (t *appTracker) ended(r *Record) {
	began := slices.ContainsFunc(r.Steps, func(s replay.StepResult) bool { return s.Status == replay.Done && !s.Setup })
	if len(r.Steps) == 0 { // It has left the application as it was.
		return
	}
	t.refused = r.Cause == driver.Rejected
	switch {
	case !r.stopped():
		t.state = replay.AtRest
	case began && r.Outcome != replay.Verified:
		t.state = replay.Abandoned
	default:
		t.state = replay.Unsettled
	}
}
