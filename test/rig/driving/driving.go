package driving

import (
	"context"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/test/rig"
)

// Driver works an attached backend.
type Driver struct {
	t       testing.TB
	ctx     context.Context
	backend backends.Backend
}

// New returns a driver whose calls end with the test.
func New(t testing.TB, b backends.Backend) *Driver { return &Driver{t, rig.Context(t), b} }

func parse[T any](t testing.TB, text string) *T {
	t.Helper()
	var parsed T
	_, err := strictyaml.Decode("test", []byte(text), &parsed)
	rig.Check(t, err)
	return &parsed
}

// Find waits for the one element that fits a target, such as "{role: button, name: Save}".
func (d *Driver) Find(what string) (screen *target.Screen, index int) {
	d.t.Helper()
	want := parse[bundles.Target](d.t, what)
	rig.Eventually(d.t, what, func() bool {
		snapshot, err := d.backend.Snapshot(d.ctx, backends.Showing)
		if err != nil {
			return false
		}
		rig.Check(d.t, snapshot.Validate())
		screen = &target.Screen{Snapshot: snapshot}
		index, err = target.Resolve(screen, want, bundles.Values{})
		return err == nil
	})
	return screen, index
}

// Try does steps, such as "click: {role: button, name: Save}", and gives the first stop.
func (d *Driver) Try(steps ...string) error {
	d.t.Helper()
	stepper := driver.New(driver.Config{Backend: d.backend})
	for _, text := range steps {
		if err := stepper.Do(d.ctx, parse[bundles.Step](d.t, text)); err != nil {
			return err
		}
	}
	return nil
}

// Do is Try, and fails the test at a stop.
func (d *Driver) Do(steps ...string) {
	d.t.Helper()
	rig.Check(d.t, d.Try(steps...))
}

// Overhear records what a person does, without the first event.
func (d *Driver) Overhear(person func()) (events []backends.Event, err error) {
	ctx, stop := context.WithCancel(d.ctx)
	defer stop()
	listening := false
	err = d.backend.Record(ctx, func(e backends.Event) {
		if listening {
			events = append(events, e)
		} else {
			listening = true
			go func() { defer stop(); person() }()
		}
	})
	if listening {
		<-ctx.Done()
	}
	return events, err
}
