package compile

import (
	"cmp"
	"fmt"

	"github.com/reprise/reprise/bundles"
)

// draft is a step, with the action that it comes from.
type draft struct {
	*action
	step bundles.Step
	// picksRecord is set when the element is a record's row, or in one.
	picksRecord bool
	// onNewLine is set when the element is a cell of the line that was just added to a grid.
	onNewLine bool
	// inLine is set when the element is a field in a new line of a form's table, or a cell of a list's blank row.
	inLine bool
	// mayOnlyOpen is set when the step is marked as a commit although it may only open a page.
	mayOnlyOpen bool
}

// carriesValue reports whether the step refers to a parameter.
func (d *draft) carriesValue() bool { return len(d.step.Params()) > 0 }

// makeDrafts makes a step of each action, with its target, its value and the contract that it saves under.
func makeDrafts(t task, found *analysis, saves saveMarks, params *paramSet) ([]*draft, error) {
	// Replay meets only the screens of the actions that are kept, so those say which grids start blank.
	newLines := findNewLines(t.actions, params.known(nil))
	var drafts []*draft
	for i, a := range t.actions {
		aimed := found.targets[a]
		if cell := newLines[a]; cell != nil {
			aimed = aim{target: cell, to: aimed.to, toErr: aimed.toErr}
		}
		if err := cmp.Or(aimed.err, aimed.toErr); err != nil {
			return nil, fmt.Errorf("action %d (%s) cannot be a step: %w", i+1, a.summary(), err)
		}
		step, known := bundles.NewStep(a.Kind, bundles.Operands{
			Target:  aimed.target,
			To:      aimed.to,
			Value:   found.values[a],
			Chord:   a.Chord,
			Down:    a.DY,
			Right:   a.DX,
			Holding: a.Holding,
			Address: aimed.address,
			Column:  aimed.column,
			As:      found.outputs[a].name,
			Tab:     a.Tab,
		})
		canBeShown := a.Kind.SendsInput() || a.Kind == bundles.HandOver || step.As != ""
		if !known || !canBeShown {
			return nil, fmt.Errorf("action %d is of the unknown kind %q", i+1, a.Kind)
		}
		step.Dependent = a.Dependent && step.Choose != nil
		step.Via = openerOf(a, params.known(nil))
		step.Format = found.outputs[a].format
		step.Saves = saves[a]
		step.AsShown = aimed.asShown
		step.LooksLike = aimed.looksLike
		step.InPopup = a.InPopup
		drafts = append(drafts, &draft{
			action:      a,
			step:        step,
			picksRecord: found.picks[a].record,
			inLine:      found.picks[a].line != nil && !found.picks[a].record,
			onNewLine:   newLines[a] != nil,
		})
	}
	return drafts, nil
}

func stepsOf(drafts []*draft) []bundles.Step {
	steps := make([]bundles.Step, len(drafts))
	for i, d := range drafts {
		steps[i] = d.step
	}
	return steps
}
