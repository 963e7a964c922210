package compile

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/learn"
	"github.com/reprise/reprise/verifier/source"
)

// ErrNotInDatabase says that the database that was watched shows nothing of a save.
var ErrNotInDatabase = errors.New("the demonstration saved, but nothing in the database holds its values")

// saveMarks gives, for each action that sends a write, its contract's file name or bundles.Unchecked.
type saveMarks map[*action]string

// saves are a task's writes.
type saves struct {
	byAction saveMarks
	// contracts are in order, and named by contractName.
	contracts []*contract.Contract
}

func contractName(save int) string {
	if save == 0 {
		return "contract.yaml"
	}
	return fmt.Sprintf("contract-%d.yaml", save+1)
}

// findSaves finds the actions that write: by what the database saw, or with no database by how they read.
func findSaves(evidence *learn.Capture, shown task, found *analysis, params *paramSet) (saves, error) {
	finder := saveFinder{task: shown, picks: found.picks, marks: saveMarks{}}
	if evidence == nil {
		finder.guess()
		return saves{byAction: finder.marks}, nil
	}
	learned, err := learn.Learn(evidence, taskFacts(shown, found, params))
	if err != nil {
		return saves{}, err
	}
	if len(learned) == 0 && slices.ContainsFunc(shown.work(), (*action).readsAsSave) {
		return saves{}, ErrNotInDatabase
	}
	all := saves{byAction: finder.marks}
	for n, save := range learned {
		if err := finder.mark(save.Action, contractName(n)); err != nil {
			return saves{}, err
		}
		all.contracts = append(all.contracts, save.Contract)
	}
	return all, nil
}

// taskFacts tells the learner what the screen showed of a task.
func taskFacts(t task, found *analysis, params *paramSet) learn.Demonstration {
	var facts learn.Demonstration
	for _, a := range t.signIn() {
		facts.SignIns = append(facts.SignIns, a.Interval)
	}
	var selecting []string
	for _, a := range t.actions {
		if isCommand(a) && !a.on(backends.RoleLink) {
			facts.Commands = append(facts.Commands, a.Interval)
		}
		if a.Kind == bundles.Check && found.values[a].Param == "" {
			facts.Params = append(facts.Params, learn.Param{
				Name:  slug(a.before.Label(a.Node)),
				Value: source.Value{Kind: source.Bool, Text: found.values[a].Text},
				Fixed: true,
			})
		}
		if !found.picks[a].record || found.targets[a].err != nil || a.takes() {
			continue
		}
		selecting = append(selecting, found.targets[a].params()...)
		if !a.Fills() {
			facts.Selects = append(facts.Selects, a.Interval)
		}
	}
	stored := params.bound().Stored().Values
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		enters := func(a *action) bool { return a.Fills() && found.values[a].Param == name }
		facts.Params = append(facts.Params, learn.Param{
			Name:    name,
			Value:   stored[name],
			Selects: slices.Contains(selecting, name),
			Choice:  params.declared[name].Type == bundles.Choice,
			Options: params.declared[name].Choices,
			Account: slices.ContainsFunc(t.signIn(), enters) && !slices.ContainsFunc(t.work(), enters),
		})
	}
	return facts
}

// saveFinder marks the actions of a task that write.
type saveFinder struct {
	task
	picks map[*action]pick
	marks saveMarks
}

// mark marks the actions behind the write in one interval of the evidence.
func (f saveFinder) mark(interval int, contract string) error {
	for _, a := range f.senders(interval) {
		if f.marks[a] != "" {
			return errors.New("two writes followed one action; record again, and wait for each save to finish")
		}
		f.marks[a] = contract
	}
	return nil
}

// senders finds the save behind the write in an interval, and its confirmation if it has one.
func (f saveFinder) senders(interval int) []*action {
	last := f.lastBefore(interval)
	for i := last - 1; i >= f.setup; i-- {
		a := f.actions[i]
		switch {
		case a.Fills() || f.picks[a].record || f.marks[a] != "":
			return f.actions[last : last+1]
		case !a.readsAsSave():
		case f.actions[last].answers(a):
			return f.actions[i : last+1]
		case !f.actions[last].readsAsSave():
			return f.actions[i : i+1] // The write came late, after the person had moved on.
		}
	}
	return f.actions[last : last+1]
}

// lastBefore finds the last action before the write in an interval. That is the one that began the interval,
// unless a later one raced the reading that ended it and looks more like a save.
func (f saveFinder) lastBefore(interval int) int {
	last := len(f.actions) - 1
	for last > 0 && (!f.actions[last].BeganBy(interval) || f.actions[last].takes()) {
		last--
	}
	for next := last + 1; next < len(f.actions); next++ {
		a := f.actions[next]
		if !a.MayHaveWrittenBy(interval) || f.actions[last].readsAsSave() {
			break
		}
		entered := slices.ContainsFunc(f.actions[last:next], (*action).Fills)
		if a.readsAsSave() || entered && a.Presses(backends.Enter) {
			last = next
		}
	}
	return last
}

// guess marks what reads as a save after some entry. When nothing does, whatever submitted the last
// form is taken for one: treating a step as a save only ever makes a run more careful.
func (f saveFinder) guess() {
	work := f.work()
	entered, searched := false, false
	var submit *action
	for i, a := range work {
		switch {
		case a.Fills():
			entered, searched = true, false
			submit = nil
		case a.takes() && searched:
			submit = nil // It found the record that is read.
		case f.picks[a].record:
			entered = true
			searched = submit != nil
		case a.readsAsSave() && (entered || i == len(work)-1), i > 0 && f.confirms(a, work[i-1]):
			f.marks[a] = bundles.Unchecked
			entered = false
		case entered && submit == nil && a.submits():
			submit = a
		}
	}
	if len(f.marks) == 0 && submit != nil && slices.ContainsFunc(work, (*action).Fills) {
		f.marks[submit] = bundles.Unchecked
	}
}

// confirms reports whether an action answers a question that a save just before it brought up.
func (f saveFinder) confirms(a, previous *action) bool {
	return f.marks[previous] != "" && a.answers(previous) && a.dialogOffersChoice()
}
