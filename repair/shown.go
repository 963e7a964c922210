package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
)

// Picked is the element that a person picked as the step's target, from [Request.Choices]. Like [Shown], it is editing.
type Picked struct {
	Screen *target.Screen
	Node   int
}

func (k Picked) addTo(ctx context.Context, p *Proposer) (bool, error) {
	p.draft.basis = Taught
	p.draft.untried = true
	return true, p.draft.pointOut(ctx, k.Screen, k.Node)
}

// Shown is what a person did on the application, from the step concerned on. That is editing, so no record check
// needs to cover it; but it weakens nothing, passes the challenge and is approved like any other fix.
//
// The steps that the flow lacks are proposed. The person may have gone on with the task, and steps that the flow has
// only say where the new ones belong. A new step takes the place of the next one when that does the same thing and its
// target is gone.
type Shown struct {
	Steps     []Demonstrated
	Additions Additions
}

func (s Shown) addTo(_ context.Context, p *Proposer) (bool, error) {
	d := p.draft
	d.basis = Taught
	d.untried = true
	defer func() { d.goal = p.request.At }() // The goal moves along with the person, and the run resumes where it stopped.
	for _, shown := range s.Steps {
		known := slices.IndexFunc(d.Bundle.Flow.List(d.goal), func(step bundles.Step) bool {
			return shown.repeats(&step, d.Values)
		})
		switch {
		case known >= 0:
			d.goal.Index = max(d.goal.Index, known+1)
		case shown.replacesGoal(d):
			shown.retargetGoal(d)
			d.goal.Index++
		default:
			if err := shown.insertInto(d); err != nil {
				return false, err
			}
		}
	}
	if len(d.edits) == 0 {
		return false, errors.New("all that was shown is in the flow already")
	}
	d.additions = s.Additions
	return true, nil
}

// Demonstrated is a step that a person showed, on its screen.
type Demonstrated struct {
	bundles.Step
	View
}

// repeats reports whether it is a step that the flow has.
func (s Demonstrated) repeats(step *bundles.Step, values bundles.Values) bool {
	bothSave := step.Saves != "" && s.Saves != ""
	switch {
	case bothSave && (step.Press != nil || s.Press != nil):
		return true // Ctrl+S for the Save button, or the other way round.
	case step.Press != nil:
		return s.Press != nil && *step.Press == *s.Press
	case step.Action() != s.Action() || step.Target() == nil || s.Node < 0:
		return false
	}
	inside := func(i int) bool { return s.Screen.Inside(s.Node, i) }
	return slices.ContainsFunc(target.Matches(s.Screen, step.Target(), values), inside)
}

// replacesGoal reports whether it does what the goal does, on a screen that lacks the goal's target.
func (s Demonstrated) replacesGoal(d *draft) bool {
	if d.goalTarget() == nil || s.Node < 0 {
		return false
	}
	goal := d.step(d.goal)
	sameValue := goal.Value() == nil || s.Value() != nil && (*goal.Value() == *s.Value() || goal.Check != nil)
	if goal.Action() != s.Action() || !sameValue || (goal.Saves != "") != (s.Saves != "") {
		return false
	}
	onlyClearsWay := collapsed(s.Screen, s.Node) || s.inUnknownDialog(d)
	return !onlyClearsWay && !d.shows(s.Screen, landmark(goal.Target()))
}

func (s Demonstrated) inUnknownDialog(d *draft) bool {
	return s.Screen.Root(s.Node) == d.unknownDialog(s.Screen)
}

func (s Demonstrated) retargetGoal(d *draft) {
	d.keepRecorded(s.Screen)
	firstOpener := slices.IndexFunc(d.edits, func(e plannedEdit) bool {
		return e.Place == d.goal && e.New.If == nil && e.New.Value() == nil
	})
	if firstOpener < 0 {
		firstOpener = len(d.edits)
	}
	d.retarget(s.Target(), firstOpener, func() *View { return &s.View })
}

// insertInto adds it before the goal. In a dialog that the flow does not know, it is conditional on that dialog.
func (s Demonstrated) insertInto(d *draft) error {
	step := s.Step
	step.Expect = nil
	step.ExpectGone = nil
	step.Identity = nil
	step.Timeout = 0
	class := NewClick
	if step.Value() != nil {
		class = NewField
	}
	if step.Saves != "" {
		return fmt.Errorf("%s saves, and the flow has no such save; record the task again", step)
	}
	if s.Node < 0 || step.Target() == nil {
		return d.insert(d.goal, step, nil, Taught, class)
	}
	if s.inUnknownDialog(d) {
		dialog := s.Screen.Root(s.Node)
		var err error
		step.If, err = target.Describe(s.Screen, dialog, target.Known{Values: d.Values})
		if err != nil {
			return err
		}
		if step.Value() == nil {
			class = Dialog
			d.dialog = append(d.dialog, dialogText(s.Screen, dialog)...)
			step.Identity, err = enclosingBand(s.Screen, s.Node, d.Values)
			d.needsBand = d.needsBand || err != nil
		}
	}
	view := s.View
	if found, err := driver.Ready(s.Screen, &step, d.Values); err == nil {
		view.Node = found // A click on a cell is a step on its row.
	}
	return d.insert(d.goal, step, &view, Taught, class)
}
