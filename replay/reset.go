package replay

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

const (
	// resetPasses is how often the reset is gone through while it still finds something to do.
	resetPasses = 3
	// resetGrace is how long the next step of a reset may take to become possible.
	resetGrace = 700 * time.Millisecond
)

// reset brings the application back to the flow's start, if a stop or its screen says that it is elsewhere.
func (r *run) reset(ctx context.Context, l *leg) *Stop {
	flow := &r.Bundle.Flow
	if r.Saves > 0 || len(flow.Reset) == 0 && !r.Abandoned {
		return nil
	}
	atStart := func(screen *target.Screen) bool { return r.shows(screen, flow.Steps) }
	screen, _ := r.Driver.Await(
		ctx,
		func(screen *target.Screen) bool { return !r.Driver.Patient || atStart(screen) || r.onForm(screen) },
	)
	if screen == nil || atStart(screen) && !r.Unsettled && !r.Abandoned {
		return nil // The first step says what is wrong with a screen that cannot be read.
	}
	if len(flow.Reset) == 0 {
		// A flow that starts with a field types over what was left, unless it adds lines to it.
		if r.onForm(screen) && (r.loops(l) || flow.Steps[0].Value() == nil) {
			return stopf(NotAtStart, nil, "The form of the item before is still open, and the bundle has no reset.")
		}
		return nil
	}
	for pass, acted := 0, true; pass < resetPasses && acted; pass++ {
		var stop *Stop
		acted, stop = r.resetOnce(ctx, pass)
		if stop != nil {
			return stop
		}
		screen = r.Driver.within(
			ctx,
			resetGrace,
			func(s *target.Screen) bool { return !acted || atStart(s) && s.TopDialog() < 0 },
		)
		if screen == nil || atStart(screen) && screen.TopDialog() < 0 {
			return nil
		}
	}
	if !atStart(screen) && r.onForm(screen) {
		return stopf(
			NotAtStart,
			nil,
			"The reset did not bring the application back to the start of the task.%s",
			dialogNote(screen, nil, r.Values),
		)
	}
	return nil
}

// resetSteps starts with closing a refusal, which may be what was left on screen.
func resetSteps(flow *bundles.Flow) []bundles.Step { return slices.Concat(flow.Rejections, flow.Reset) }

// resetOnce does those steps of the reset that the screen allows, since a run can be left at any point.
func (r *run) resetOnce(ctx context.Context, pass int) (acted bool, _ *Stop) {
	steps := resetSteps(&r.Bundle.Flow)
	for i := range steps {
		s := &steps[i]
		grace := time.Duration(0)
		if acted {
			grace = resetGrace
		}
		possible := func(screen *target.Screen) bool { _, err := Ready(screen, s, r.Values); return err == nil }
		screen := r.Driver.within(ctx, grace, possible)
		if screen == nil || !possible(screen) ||
			s.Target() == nil && s.If == nil && (pass > 0 || screen.TopDialog() >= 0) {
			continue
		}
		acted = true
		if stop, _ := r.step(ctx, s, Position{Reset: true, Step: i + 1, Of: len(steps)}); stop != nil {
			if stop.Cause != Closed && stop.Cause != Interrupted {
				stop.Cause = NotAtStart
			}
			return true, stop
		}
	}
	return acted, nil
}

// onForm reports whether the screen shows a field that the flow fills and saves.
func (r *run) onForm(screen *target.Screen) bool {
	return slices.ContainsFunc(r.Bundle.Flow.Steps, func(s bundles.Step) bool {
		return s.Value() != nil && s.Into != nil && (!s.Transient || s.Each != "") &&
			len(target.Matches(screen, s.Into, r.Values)) > 0
	})
}

// within returns the first screen that passes a test, or the last one read in that time. It is nil when none can be.
func (d *Driver) within(ctx context.Context, limit time.Duration, passes func(*target.Screen) bool) *target.Screen {
	for end := time.Now().Add(limit); ; {
		screen, err := d.Look(ctx)
		if err != nil {
			return nil
		}
		if passes(screen) || !time.Now().Before(end) {
			return screen
		}
		d.pause(ctx, screen.Serial, min(time.Until(end), poll))
	}
}
