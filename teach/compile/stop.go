package compile

import (
	"errors"
	"maps"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/learn"
)

// Stop is where a run of a flow stopped, with its values.
type Stop struct {
	Flow   *bundles.Flow
	At     bundles.Place
	Values bundles.Values
}

// valueFor finds the flow's own value that an action enters again, among the steps still to come, or gives nil.
func (s Stop) valueFor(a *action) *bundles.Value {
	for _, step := range s.Flow.List(s.At)[s.At.Index:] {
		v := step.Value()
		if v == nil || step.Action() != a.Kind {
			continue
		}
		secret := s.Values.Type(*v) == bundles.Secret
		if secret && a.Secret || !secret && a.Text != "" && s.Values.Same(*v, a.Text) {
			return v
		}
	}
	return nil
}

// addFacts tells the learner what the flow knows of its parameters, which the actions after a stop cannot show.
func (s Stop) addFacts(facts *learn.Demonstration) {
	selecting := bundles.Selecting(s.Flow.Steps)
	for i := range facts.Params {
		p := &facts.Params[i]
		enters := func(step bundles.Step) bool { return step.Value() != nil && step.Value().Param == p.Name }
		p.Selects = slices.Contains(selecting, p.Name)
		p.Account = slices.ContainsFunc(s.Flow.Setup, enters) && !slices.ContainsFunc(s.Flow.Steps, enters)
	}
}

// Continuation is what a person did from a stop on.
type Continuation struct {
	Steps []ShownStep
	// NewParams are the parameters that the flow lacks, and Values the run's with theirs.
	NewParams map[string]bundles.Param
	Values    bundles.Values
	// Saved is set when the person went on to save. Contract is what that save teaches, if a database was watched.
	Saved    bool
	Contract *contract.Contract
}

// ShownStep is a step, with the screen on which it was shown.
type ShownStep struct {
	Step   bundles.Step
	Screen *target.Screen
	// Node is the element acted on, or -1.
	Node int
	// Picture is a PNG file of the screen, or nil.
	Picture []byte
}

// FromStop compiles a recording that began at a stop. The recording's Params name new values. Values and
// Saved are set even with an error, since the person may have entered the item all the same.
func FromStop(r *record.Recording, stop Stop) (Continuation, error) {
	demo := newDemonstration(r)
	params := newParamSet(demo)
	maps.Copy(params.declared, stop.Flow.Params)
	maps.Copy(params.values, stop.Values.Public())
	shown := task{actions: demo.actions}
	found := analyseFromStop(demo, stop, params)
	saves, contract, err := findSaveFromStop(demo, stop, found, params)
	c := Continuation{Values: params.bound(), Saved: len(saves) > 0, Contract: contract}
	if err != nil {
		return c, err
	}
	kept, err := dropNeedless(shown, found, saves, demo.surface)
	if err != nil {
		return c, err
	}
	drafts, err := makeDrafts(kept, found, saves, params)
	if err != nil {
		return c, err
	}
	for _, d := range drafts {
		c.Steps = append(c.Steps, ShownStep{Step: d.step, Screen: d.before, Node: d.Node, Picture: d.picture})
	}
	c.NewParams = maps.Clone(params.declared)
	for name := range stop.Flow.Params {
		delete(c.NewParams, name)
	}
	return c, nil
}

// analyseFromStop is analyse for a flow that has parameters already. Records are picked by the flow's own,
// and a text is a new parameter only if the person named it, or it is no value of the run's.
func analyseFromStop(demo *demonstration, stop Stop, params *paramSet) *analysis {
	found := &analysis{values: map[*action]*bundles.Value{}, picks: map[*action]pick{}}
	finder := valueFinder{demo, params}
	selectors := bundles.Selecting(stop.Flow.Steps)
	named := slices.Collect(maps.Values(demo.named))
	for _, a := range demo.actions {
		found.picks[a] = pick{selectors: selectors}
		if !a.Fills() {
			continue
		}
		value := stop.valueFor(a)
		if value == nil || slices.Contains(named, a.Text) {
			value = finder.valueOf(a)
		}
		found.values[a] = value
	}
	found.newLines = findNewLines(demo.actions, params.known(nil))
	found.targets, found.pictures = findTargets(demo.actions, found.picks, params, demo.surface)
	return found
}

// findSaveFromStop marks the save, if the person made it, and returns the contract that it would teach.
func findSaveFromStop(
	demo *demonstration,
	stop Stop,
	found *analysis,
	params *paramSet,
) (saveMarks, *contract.Contract, error) {
	finder := saveFinder{task: task{actions: demo.actions}, picks: found.picks, marks: saveMarks{}}
	if demo.evidence == nil {
		for _, a := range demo.actions {
			if a.readsAsSave() {
				finder.marks[a] = bundles.Unchecked
			}
		}
		return finder.marks, nil, nil
	}
	facts := taskFacts(finder.task, found, params)
	stop.addFacts(&facts)
	learned, err := learn.Learn(demo.evidence, facts)
	if err != nil || len(learned) == 0 {
		return nil, nil, err
	}
	err = finder.mark(learned[0].Action, bundles.Unchecked)
	if len(learned) > 1 {
		err = errors.New("more than one save was shown; show the fix up to the first")
	}
	return finder.marks, learned[0].Contract, err
}
