package bundles

import (
	"fmt"
	"slices"
	"strings"
)

// Route names one way through one application's steps. The zero Route is the first way of the first application.
type Route struct {
	// App counts the flow's applications from zero.
	App int `json:"app,omitempty"`
	// Case is the last one that the way takes. With an earlier one, or none, the first cases are taken from there on.
	Case string `json:"case,omitempty"`
}

// Way is one application's steps from first to last, with one case taken at each branch.
type Way struct {
	Route
	Steps []Step
	Forks []Fork
	// blocks are the lists in the file that the steps come from, in order.
	blocks []block
}

// Fork is a branch, as one way meets it.
type Fork struct {
	// Before is the position in the way's steps at which the cases begin.
	Before int
	Cases  []Case
	// Taken is the position of the way's own case.
	Taken int
}

// Case is the one that the way takes.
func (f Fork) Case() *Case { return &f.Cases[f.Taken] }

// OnScreen reports whether the screen decides between the cases, and not a parameter.
func (f Fork) OnScreen() bool { return f.Case().When.Step() != "" }

// block is one list of steps in a flow, with the branch that follows it.
type block struct {
	// path is what comes before its keys in the file, such as "branch[1].".
	path   string
	steps  *[]Step
	branch *[]Case
}

// waysOn lists the ways that go on from one into a block.
func (w Way) waysOn(b block) []Way {
	w.Steps = slices.Concat(w.Steps, *b.steps)
	w.blocks = append(slices.Clip(w.blocks), b)
	cases := *b.branch
	if len(cases) == 0 {
		return []Way{w}
	}
	var ways []Way
	for i := range cases {
		on := w
		on.Case = cases[i].Name
		on.Forks = append(slices.Clip(w.Forks), Fork{Before: len(w.Steps), Cases: cases, Taken: i})
		path := fmt.Sprintf("%sbranch[%d].", b.path, i)
		ways = append(ways, on.waysOn(block{path, &cases[i].Steps, &cases[i].Branch})...)
	}
	return ways
}

// Takes reports whether the way goes through a case.
func (w Way) Takes(name string) bool {
	return slices.ContainsFunc(w.Forks, func(f Fork) bool { return f.Case().Name == name })
}

// Index gives the position of a step among the way's, or -1.
func (w Way) Index(id StepID) int {
	return slices.IndexFunc(w.Steps, func(s Step) bool { return s.ID == id })
}

// Uses reports whether one of the way's steps or conditions refers to a parameter.
func (w Way) Uses(param string) bool {
	inStep := func(s Step) bool { return slices.Contains(s.Params(), param) || s.Each == param }
	return slices.ContainsFunc(w.Steps, inStep) || w.decidedBy(param)
}

func (w Way) decidedBy(param string) bool {
	return slices.ContainsFunc(w.Forks, func(f Fork) bool { return f.Case().When.On() == param })
}

// Saves lists the way's saves in order.
func (w Way) Saves() []Save { return w.straight().Saves() }

func (w Way) straight() *Flow { return &Flow{Steps: w.Steps} }

// Title names the way among a flow's others. It is empty in a straight flow.
func (w Way) Title(f *Flow) string {
	var names []string
	if len(f.Then) > 0 {
		names = append(names, f.Apps()[w.App].Name)
	}
	if w.Case != "" {
		names = append(names, "case "+w.Case)
	}
	return strings.Join(names, ", ")
}

// blame says which way an error is about.
func (w Way) blame(err error, f *Flow) error {
	if f.Straight() {
		return err
	}
	return fmt.Errorf("in %s, %w", w.Title(f), err)
}

// locate gives the block that holds one of the way's steps, and its position there. Past the end it is the last block.
func (w Way) locate(index int) (block, int) {
	for _, b := range w.blocks[:len(w.blocks)-1] {
		if index < len(*b.steps) {
			return b, index
		}
		index -= len(*b.steps)
	}
	return w.blocks[len(w.blocks)-1], index
}

// locateNew is locate for a step that is put before another. What a case looks for must be in view before the case
// is taken, so a step before that one goes before the branch.
func (w Way) locateNew(before int) (block, int) {
	for n, f := range w.Forks {
		if f.Before == before && before < len(w.Steps) && f.Case().When.Finds == w.Steps[before].ID {
			return w.blocks[n], len(*w.blocks[n].steps)
		}
	}
	return w.locate(before)
}

// step gives one of the way's steps, as it lies in its flow.
func (w Way) step(index int) *Step {
	b, i := w.locate(index)
	return &(*b.steps)[i]
}

// These change the flow that the way was taken from, after which its ways must be taken again.

// Insert puts a step before the one at a position, in the same block.
func (w Way) Insert(before int, s Step) {
	in, at := w.locate(before)
	*in.steps = slices.Insert(*in.steps, at, s)
}

// Replace puts other steps in the place of some that lie in one block.
func (w Way) Replace(from, to int, steps []Step) {
	in, at := w.locate(from)
	*in.steps = slices.Replace(*in.steps, at, at+to-from, steps...)
}

// Part makes a branch before a position. All that followed becomes the first case.
func (w Way) Part(before int, kept, added Case) {
	in, at := w.locate(before)
	kept.Steps = slices.Clone((*in.steps)[at:])
	kept.Branch = *in.branch
	*in.steps = (*in.steps)[:at]
	*in.branch = []Case{kept, added}
}

// AddCase adds to the first branch that lies before a position.
func (w Way) AddCase(before int, added Case) {
	in := w.blocks[slices.IndexFunc(w.Forks, func(f Fork) bool { return f.Before == before })]
	*in.branch = append(*in.branch, added)
}

// path is where a step is in the file.
func (w Way) path(index int) string {
	b, i := w.locate(index)
	return fmt.Sprintf("%ssteps[%d]", b.path, i)
}
