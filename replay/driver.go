package replay

import (
	"context"
	"errors"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// Driver does steps on an attached backend, one at a time. It knows nothing of databases; Run does.
type Driver struct {
	backend backends.Backend
	values  bundles.Values

	// Dismissals are the steps that run whenever their dialog is in the way.
	Dismissals []bundles.Step
	// Rejections are conditional on the dialogs that end a run as refused.
	Rejections []bundles.Step
	// Recorded is the demonstration's screens, by which a new required field is noticed.
	Recorded []bundles.Outline
	// Pictures holds the files that targets name.
	Pictures bundles.Files
	// Patient makes every wait last to its deadline, as it must while an application starts or signs in.
	Patient bool
	// BeforeSave is called when everything is checked and a save is about to be sent. An error keeps it from being sent.
	BeforeSave func(context.Context) error
	// BeforeAction is shown the screen and the target's place, just before each step's input.
	BeforeAction func(context.Context, *target.Screen, backends.Rect)
	// Outputs holds what the read steps have read.
	Outputs map[string]string

	sight     sight
	hand      hand
	pixels    pixels
	filled    []filled
	dismissed map[string]int
}

// NewDriver returns a driver for one run's values.
func NewDriver(b backends.Backend, values bundles.Values) *Driver {
	d := &Driver{backend: b, values: values, Outputs: map[string]string{}, dismissed: map[string]int{}}
	if b.Kind() == backends.Pixels {
		d.backend = corrected{b, d}
	}
	return d
}

// ErrSkipped is what Do returns for a conditional step whose condition does not hold.
var ErrSkipped = errors.New("the step's condition does not hold")

// element is a target as it was found, ready to be acted on.
type element struct {
	screen *target.Screen
	index  int
	point  backends.Point
}

func (e element) node() *backends.Node { return &e.screen.Nodes[e.index] }

// Do does one step and waits for what it expects. The error is nil, ErrSkipped or a *Stop.
func (d *Driver) Do(ctx context.Context, s *bundles.Step) error {
	if s.If != nil {
		due, err := d.due(ctx, s)
		if err != nil {
			return d.stopped(ctx, err, false)
		}
		if !due {
			return ErrSkipped
		}
	}
	if d.unfolded(ctx, s) {
		return ErrSkipped
	}
	return d.step(ctx, s)
}

func (d *Driver) step(ctx context.Context, s *bundles.Step) error {
	acted, err := d.attempt(ctx, s)
	for try := 1; try < attempts && mayRetry(s, acted, err); try++ {
		var again bool
		again, err = d.attempt(ctx, s)
		acted = acted || again
	}
	if err != nil {
		return d.stopped(ctx, err, acted)
	}
	before := d.sight.screen
	if err = d.await(ctx, s); d.onlySelected(s, before, err) {
		if _, err = d.attempt(ctx, s); err == nil {
			err = d.await(ctx, s)
		}
	}
	return d.stopped(ctx, err, acted)
}

// attempt finds the step's target and acts on it. It reports whether any input may have gone out.
func (d *Driver) attempt(ctx context.Context, s *bundles.Step) (acted bool, err error) {
	el, err := d.find(ctx, s)
	if err != nil {
		return false, err
	}
	if d.BeforeAction != nil {
		d.BeforeAction(ctx, el.screen, el.screen.Visible(el.index))
	}
	if s.Saves != "" {
		if err := d.beforeSave(ctx, s, el); err != nil {
			return false, err
		}
	}
	before := d.hand.sent
	err = d.act(ctx, s, el)
	acted = d.hand.sent > before
	if acted && s.Saves != "" {
		d.filled = nil
	}
	return acted, err
}

// attempts is how often a step is tried when something gets in its way after the checks have passed.
const attempts = 3

// mayRetry allows a second try when nothing went out, or when the step replaces a field's content and
// so comes to the same however often it runs. A save is never sent twice.
func mayRetry(s *bundles.Step, acted bool, err error) bool {
	return errors.As(err, &disturbed{}) && (!acted || s.Value() != nil && s.Saves == "")
}

// disturbed wraps a stop that came after a step's checks had passed.
type disturbed struct{ *Stop }

func (e disturbed) Unwrap() error { return e.Stop }

func (d *Driver) stopped(ctx context.Context, err error, acted bool) error {
	if err == nil {
		return nil
	}
	stop := asStop(ctx, err)
	stop.Acted = acted
	stop.Screen = d.sight.screen
	return stop
}

// await waits for what the step expects.
func (d *Driver) await(ctx context.Context, s *bundles.Step) error {
	if s.Expect == nil && s.ExpectGone == nil && !s.Dismisses() {
		return nil
	}
	return d.until(ctx, s, func(screen *target.Screen) error {
		if s.Dismisses() && holds(screen, s, d.values) {
			return stopf(Unexpected, s.If, "The %s did not close.", s.If)
		}
		return Expected(screen, s, d.values)
	})
}

// conditionGrace is how long a condition may take to show. A dismissal needs none, since it also runs
// later, whenever its dialog is in the way.
const conditionGrace = 300 * time.Millisecond

// due reports whether a conditional step should run now.
func (d *Driver) due(ctx context.Context, s *bundles.Step) (bool, error) {
	grace := time.Duration(s.Timeout) * time.Second
	switch {
	case grace > 0 || s.Dismisses():
	case s.Saves != "":
		grace = settled
	default:
		grace = conditionGrace
	}
	for end := time.Now().Add(grace); ; {
		screen, err := d.Look(ctx)
		if err != nil {
			return false, err
		}
		// A confirmation will not come once what follows it is there.
		passed := s.Saves != "" && (s.Expect != nil || s.ExpectGone != nil) && Expected(screen, s, d.values) == nil
		if due := holds(screen, s, d.values); due || passed || !time.Now().Before(end) {
			return due, nil
		}
		d.pause(ctx, screen.Serial, time.Until(end))
	}
}

// holds reports whether a step's condition is on screen. A dismissal's band is part of its condition,
// so another dialog with the same title and button is left alone.
func holds(screen *target.Screen, s *bundles.Step, values bundles.Values) bool {
	return len(target.Matches(screen, s.If, values)) > 0 &&
		(!s.Dismisses() || Identified(screen, s.Identity, values) == nil)
}

// maxDismissals keeps a dialog that comes back for ever from holding a run.
const maxDismissals = 5

// dismiss runs the first dismissal whose dialog is on screen, and reports whether there was one.
func (d *Driver) dismiss(ctx context.Context, screen *target.Screen, during *bundles.Step) (bool, error) {
	if during.Dismisses() {
		return false, nil
	}
	for i := range d.Dismissals {
		s := &d.Dismissals[i]
		if key := s.String(); d.dismissed[key] < maxDismissals && holds(screen, s, d.values) {
			d.dismissed[key]++
			return true, d.step(ctx, s)
		}
	}
	return false, nil
}
