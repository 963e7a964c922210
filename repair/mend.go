package repair

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/verifier"
)

// MaxActions is the most that one fix adds.
const MaxActions = 3

var errGone = errors.New("it is gone")

// Eligible reports whether a run stopped in a way that a change in the application could explain. That is
// a halted run, or one whose save a dialog has interrupted with the database unchanged. It is never the
// wrong record, a locked screen or any other possible write.
func Eligible(r *replay.Result) bool {
	if r.Outcome == replay.Halted {
		return r.Stop != nil &&
			slices.Contains(
				[]replay.Cause{replay.Missing, replay.Ambiguous, replay.Covered, replay.Unexpected, replay.NewField},
				r.Stop.Cause,
			)
	}
	return r.Outcome == replay.Reconcile && r.Saves == 0 && len(r.Checks) == 1 &&
		r.Checks[0].Verdict == verifier.Uncertain &&
		!slices.ContainsFunc(
			r.Checks[0].Reasons,
			func(reason verifier.Reason) bool { return reason.Cause != verifier.NotWritten },
		) &&
		(r.Stop == nil || r.Stop.Cause == replay.Unexpected || r.Stop.Cause == replay.Covered || r.Stop.Cause == replay.Missing)
}

// mender works out one fix on the live application.
type mender struct {
	Setting
	backend backends.Backend
	driver  *replay.Driver
	draft
	// goal is the step that must become possible. Pending is the one before it, when that has acted
	// and has not seen what it expects.
	goal    bundles.Place
	pending *bundles.Step
	// fixed is the view of a screen that is no longer live.
	fixed *View
}

// Mend proposes a fix for an eligible result, or says why there is none. It may click, as far as that
// is harmless, so the caller watches the database meanwhile; see replay.Probe.
func Mend(ctx context.Context, setting Setting, backend backends.Backend, result *replay.Result) (*Proposal, error) {
	m := newMender(setting, backend, result)
	var err error
	switch {
	case result.Outcome == replay.Reconcile:
		err = m.confirm(ctx)
	case result.Stop.Cause == replay.NewField:
		err = errors.New("a value for a new required field is never invented")
	default:
		err = m.probe(ctx)
	}
	if err != nil {
		return nil, err
	}
	return m.propose(result.Reason())
}

func newMender(setting Setting, backend backends.Backend, result *replay.Result) *mender {
	m := &mender{
		Setting: setting,
		backend: backend,
		driver:  result.Driver,
		goal:    result.Steps[len(result.Steps)-1].Place(),
	}
	m.driver.Patient = false
	m.driver.BeforeAction = nil
	m.driver.BeforeSave = nil
	m.Values = m.driver.Values()
	if stopped := m.step(
		m.goal,
	); result.Outcome == replay.Halted && result.Stop.Cause == replay.Unexpected &&
		stopped.Value() == nil {
		m.pending, m.goal = stopped, m.next(m.goal)
	}
	return m
}

// step is the step at a place, or nil past the end.
func (m *mender) step(p bundles.Place) *bundles.Step {
	if steps := m.Bundle.Flow.List(p); p.Index < len(steps) {
		return &steps[p.Index]
	}
	return nil
}

// next is the place of the next step that is sure to run.
func (m *mender) next(p bundles.Place) bundles.Place {
	for {
		p.Index++
		if p.Setup && m.step(p) == nil {
			p = bundles.Place{}
		}
		if s := m.step(p); s == nil || s.If == nil {
			return p
		}
	}
}

// probe clears the way to the goal, and checks that doing so has changed neither record nor form.
func (m *mender) probe(ctx context.Context) error {
	before, err := m.driver.Look(ctx)
	if err != nil {
		return err
	}
	if err := m.rightRecord(before); err != nil {
		return err
	}
	if err := m.clearWay(ctx); err != nil {
		return errors.Join(err, m.driver.CloseMenus(ctx))
	}
	return m.unharmed(ctx)
}

func (m *mender) unharmed(ctx context.Context) error {
	if err := m.driver.CloseMenus(ctx); err != nil {
		return err
	}
	after, err := m.driver.Look(ctx)
	if err != nil {
		return err
	}
	if err := m.rightRecord(after); err != nil {
		return err
	}
	if err := m.driver.FieldsHold(ctx); err != nil {
		return fmt.Errorf("trying it changed the form: %w", err)
	}
	m.passed(
		"each target that was looked for is there exactly once",
		"the record on screen is the same",
		"the fields hold the same values",
	)
	return nil
}

// rightRecord refuses to repair on another record's form.
func (m *mender) rightRecord(screen *target.Screen) error {
	flow := &m.Bundle.Flow
	for _, save := range flow.Saves()[:min(len(flow.Saves()), 1)] {
		picked := !m.goal.Setup && len(bundles.Selecting(flow.Steps[min(m.goal.Index, save.First):save.First])) == 0
		onForm := slices.ContainsFunc(flow.Steps[:save.First+1], func(s bundles.Step) bool {
			return (s.Saves != "" || s.Value() != nil && !s.Transient) && s.Target() != nil &&
				len(target.Matches(screen, s.Target(), m.Values)) > 0
		})
		if picked && onForm {
			return replay.OtherRecord(screen, flow.Steps[save.First].Identity, m.Values)
		}
	}
	return nil
}

// add admits a new click and puts it before the goal.
func (m *mender) add(ctx context.Context, screen *target.Screen, i int, class Class) (bundles.Step, error) {
	step, basis, err := Admit(m.Setting, screen, i)
	m.unbanded = errors.Is(err, ErrNoBand) && class == Dialog
	if err != nil && !m.unbanded {
		return step, err
	}
	return step, m.insert(m.goal, step, m.view(ctx, screen, i), basis, class)
}

func (m *mender) view(ctx context.Context, screen *target.Screen, i int) *View {
	if m.fixed != nil {
		return m.fixed
	}
	v := &View{Screen: screen, Node: i}
	if frame, err := m.backend.Capture(ctx, screen.Bounds()); err == nil {
		var b bytes.Buffer
		if (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&b, frame.Image) == nil {
			v.Picture = b.Bytes()
			v.Area = frame.Area
		}
	}
	return v
}

// ErrNothingChanged says that the screen shows no change in the application that a fix could answer.
var ErrNothingChanged = errors.New("the screen shows nothing to repair")
