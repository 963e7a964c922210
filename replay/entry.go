package replay

import (
	"cmp"
	"context"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// enter brings the run to its first step: it signs in if the application asks for that, or moves the
// leg's start to where an earlier run left off.
func (r *run) enter(ctx context.Context, l *leg) *Stop {
	r.Driver.Patient = r.Starting
	switch {
	case r.After != nil && r.From.Setup:
		return r.setup(ctx, r.From.Index)
	case r.After != nil:
		l.start = r.From.Index
		return nil
	}
	if from := r.needsSetup(ctx, l); from >= 0 {
		if stop := r.setup(ctx, from); stop != nil {
			return stop
		}
	} else if start := l.start; r.PickUp && !r.loops(l) {
		l.start = r.leftOff(ctx, l)
		if l.start != start {
			return nil
		}
	}
	return r.reset(ctx, l)
}

// shows reports whether the first target of some steps is on screen.
func (r *run) shows(screen *target.Screen, steps []bundles.Step) bool {
	i := slices.IndexFunc(steps, func(s bundles.Step) bool { return s.If == nil && s.Target() != nil })
	if i < 0 {
		return false
	}
	t := steps[i].Target()
	if t.Picture != "" {
		t = cmp.Or(t.Within, &bundles.Target{Role: t.Role, Label: t.Label})
	}
	return len(target.Matches(screen, t, r.Values)) > 0 || t.Column != "" && hasColumn(screen, t.Column)
}

// needsSetup gives the step of the setup that the application is at, or -1. One that is still
// starting shows neither that nor the flow's, so it waits for one of them.
func (r *run) needsSetup(ctx context.Context, l *leg) int {
	flow := &r.Bundle.Flow
	if len(flow.Setup) == 0 {
		return -1
	}
	screen, _ := r.Driver.Await(ctx, func(screen *target.Screen) bool {
		return !r.Starting || r.setupEntry(screen) >= 0 || r.shows(screen, flow.Steps[l.start:])
	})
	if screen == nil {
		return -1
	}
	return r.setupEntry(screen)
}

func (r *run) setup(ctx context.Context, from int) *Stop {
	steps := r.Bundle.Flow.Setup
	r.Driver.Patient = true
	for i := from; i < len(steps); i++ {
		if stop, _ := r.step(ctx, &steps[i], Position{Setup: true, Step: i + 1, Of: len(steps)}); stop != nil {
			return stop
		}
	}
	r.Driver.filled = nil
	return r.admitted(ctx)
}

// leftOff finds the step at which to take up a form that is still open. That is its first field, so
// that all are filled again, and only when the flow's start is not on screen and the save's band is.
func (r *run) leftOff(ctx context.Context, l *leg) int {
	steps := r.Bundle.Flow.Steps
	screen, err := r.Driver.Look(ctx)
	if err != nil || l.save == nil || r.shows(screen, steps[l.start:]) {
		return l.start
	}
	band := steps[l.save.First].Identity
	first := l.start + slices.IndexFunc(
		steps[l.start:l.save.First],
		func(s bundles.Step) bool { return s.Value() != nil && !s.Transient },
	)
	if first < l.start || len(band.Params()) == 0 || Identified(screen, band, r.Values) != nil ||
		slices.ContainsFunc(steps[l.start:first], func(s bundles.Step) bool { return s.Read != nil }) {
		return l.start
	}
	for first > l.start && steps[first-1].Opens() {
		first--
	}
	r.Driver.doubtChoices(screen)
	return first
}
