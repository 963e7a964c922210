package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
)

// Teacher makes proposals of what a person shows or picks at one step. That is editing, so no record
// check needs to cover it; but it weakens nothing, meets the challenge and is approved like any other.
type Teacher struct {
	Setting
	// At is the step concerned, and Stop says why it is taught.
	At   bundles.Place
	Stop string
}

// Demonstrated is a step that a person showed, on its screen.
type Demonstrated struct {
	bundles.Step
	View
}

// Additions are what a fix adds besides steps.
type Additions struct {
	Params map[string]bundles.Param `json:"params,omitempty"`
	// Contracts are files that now also check where the new parameters are stored.
	Contracts bundles.Files `json:"contracts,omitempty"`
}

func (t Teacher) mender(backend backends.Backend) *mender {
	m := &mender{Setting: t.Setting, backend: backend, goal: t.At}
	m.basis = Taught
	m.untried = true
	return m
}

// Choices lists the elements that could be the step's target, likeliest first.
func (t Teacher) Choices(screen *target.Screen) []int {
	goal := t.mender(nil).step(t.At)
	if goal.Target() == nil {
		return nil
	}
	scores := map[int]float64{}
	if origin, ok := originOf(t.Bundle, goal, screen); ok {
		for _, c := range Candidates(goal, origin, screen) {
			scores[c.Node] = c.Score
		}
	}
	all := slices.DeleteFunc(screen.ShowingControls(), func(i int) bool {
		n := screen.Nodes[i]
		return !interchangeable(
			goal,
			backends.Node{Role: handle(goal.Target()).Role, State: n.State &^ backends.Expandable},
			n,
		)
	})
	slices.SortStableFunc(all, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return all
}

// Pick proposes an element as the step's target.
func (t Teacher) Pick(ctx context.Context, backend backends.Backend, screen *target.Screen, i int) (*Proposal, error) {
	m := t.mender(backend)
	if err := m.retarget(ctx, screen, i); err != nil {
		return nil, err
	}
	return m.propose(t.Stop)
}

// Show proposes the steps among those shown that the flow lacks. The person may have gone on with the
// task, and steps that the flow has only say where the new ones belong. A new step takes the place of
// the next one when that does the same thing and its target is gone.
func (t Teacher) Show(ctx context.Context, shown []Demonstrated, additions Additions) (*Proposal, error) {
	m := t.mender(nil)
	for _, d := range shown {
		goal := m.step(m.goal)
		view := d.View
		known := slices.IndexFunc(m.Bundle.Flow.List(m.goal), func(s bundles.Step) bool { return m.repeats(&s, d) })
		var err error
		switch {
		case known >= 0:
			m.goal.Index = max(m.goal.Index, known+1)
		case goal != nil && m.replaces(d, goal):
			if origin, ok := originOf(m.Bundle, goal, d.Screen); ok {
				m.recorded = origin.view()
			}
			first := slices.IndexFunc(
				m.edits,
				func(e planned) bool { return e.Place == m.goal && e.New.If == nil && e.New.Value() == nil },
			)
			if first < 0 {
				first = len(m.edits)
			}
			m.fixed = &view
			m.aim(ctx, d.Screen, d.Node, d.Target(), first)
			m.goal.Index++
		default:
			err = m.adopt(d, &view)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(m.edits) == 0 {
		return nil, errors.New("all that was shown is in the flow already")
	}
	m.goal = t.At
	m.additions = additions
	return m.propose(t.Stop)
}

// repeats reports whether a step of the flow is the one that was shown.
func (m *mender) repeats(s *bundles.Step, d Demonstrated) bool {
	if s.Saves != "" && d.Saves != "" && (s.Press != nil || d.Press != nil) {
		return true // Ctrl+S for the Save button, or the other way round.
	}
	if s.Action() != d.Action() || s.Press != nil {
		return s.Press != nil && d.Press != nil && *s.Press == *d.Press
	}
	return s.Target() != nil &&
		slices.ContainsFunc(
			target.Matches(d.Screen, s.Target(), m.Values),
			func(i int) bool { return d.Node >= 0 && d.Screen.Inside(d.Node, i) },
		)
}

func (m *mender) replaces(d Demonstrated, goal *bundles.Step) bool {
	sameValue := goal.Value() == nil || d.Value() != nil && (*goal.Value() == *d.Value() || goal.Check != nil)
	return goal.Action() == d.Action() && sameValue && goal.Target() != nil && d.Node >= 0 &&
		!closed(d.Screen, d.Node) &&
		(goal.Saves != "") == (d.Saves != "") &&
		d.Screen.Root(d.Node) != strangeDialog(&m.Bundle.Flow, d.Screen, m.Values) &&
		len(target.Matches(d.Screen, handle(goal.Target()), m.Values)) == 0
}

// adopt adds a shown step. One in a dialog that the flow does not know is conditional on that dialog.
func (m *mender) adopt(d Demonstrated, view *View) error {
	step, class := d.Step, NewClick
	step.Expect = nil
	step.ExpectGone = nil
	step.Identity = nil
	step.Timeout = 0
	if step.Value() != nil {
		class = NewField
	}
	if step.Saves != "" {
		return fmt.Errorf("%s saves, and the flow has no such save; record the task again", step)
	}
	if d.Node < 0 || step.Target() == nil {
		return m.insert(m.goal, step, nil, Taught, class)
	}
	if dialog := d.Screen.Root(d.Node); dialog == strangeDialog(&m.Bundle.Flow, d.Screen, m.Values) {
		var err error
		if step.If, err = target.Describe(d.Screen, dialog, target.Known{Values: m.Values}); err != nil {
			return err
		}
		if step.Value() == nil {
			class = Dialog
			m.dialog = append(m.dialog, DialogText(d.Screen, dialog)...)
			step.Identity, err = enclosingBand(d.Screen, d.Node, m.Values)
			m.unbanded = m.unbanded || err != nil
		}
	}
	if found, err := replay.Ready(d.Screen, &step, m.Values); err == nil {
		view.Node = found // A click on a cell is a step on its row.
	}
	return m.insert(m.goal, step, view, Taught, class)
}
