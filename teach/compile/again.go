package compile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/teach/record"
)

// Stretch is some steps in a row on one way through a flow, from the position From up to To.
type Stretch struct {
	Way      bundles.Way
	From, To int
}

// FindStretch gives the steps from one to another. With no last one it goes on to the next branch, or to the end.
func FindStretch(flow *bundles.Flow, first, last *bundles.StepRef) (Stretch, error) {
	way, from, err := flow.Find(first)
	if err != nil {
		return Stretch{}, err
	}
	s := Stretch{way, from, len(way.Steps)}
	for _, f := range slices.Backward(way.Forks) {
		if f.Before > from {
			s.To = f.Before
		}
	}
	if last != nil {
		other, at, err := flow.Find(last)
		if err != nil {
			return s, err
		}
		at = way.Index(other.Steps[at].ID)
		if at < from || at >= s.To {
			return s, errors.New("the last step to show comes after the first, and before the next branch")
		}
		s.To = at + 1
	}
	inLoop := func(i int) bool { return way.Steps[i].Each != "" }
	straddles := func(i int) bool { return i > 0 && i < len(way.Steps) && inLoop(i) && inLoop(i-1) }
	within := !slices.ContainsFunc(s.Steps(), func(step bundles.Step) bool { return step.Each == "" })
	if (straddles(s.From) || straddles(s.To)) && !within {
		return s, errors.New("show steps that lie inside a loop, or the whole loop with those around it")
	}
	return s, nil
}

// Steps are the stretch's own.
func (s Stretch) Steps() []bundles.Step { return s.Way.Steps[s.From:s.To] }

// Again puts a demonstration in the place of some steps. They keep their parameters, their contracts and their ids.
func Again(r *record.Recording, b *bundles.Bundle, first, last *bundles.StepRef) (Result, error) {
	j := newJoining(b, nil)
	stretch, err := FindStretch(j.flow, first, last)
	if err != nil {
		return Result{}, err
	}
	own := *r
	own.Evidence = nil // The contracts stand, and part of a task could not teach them.
	old := stretch.Steps()
	attempt, err := compileTask(&own, r.Params)
	if err != nil {
		return Result{}, err
	}
	if err := j.compileAs(&own, attempt, namesInPlace(old, attempt, j.flow)); err != nil {
		return Result{}, err
	}
	j.shown.steps = slices.Concat(j.shown.setup, j.shown.steps) // A password here is the task's own.
	j.shown.setup = nil
	steps := stepsOf(j.shown.steps)
	if err := inherit(steps, old, j.shown.steps, j.shown.params.bound()); err != nil {
		return Result{}, err
	}
	if err := checkSameValues(j, old, steps); err != nil {
		return Result{}, err
	}
	j.declare(steps, false)
	stretch.Way.Replace(stretch.From, stretch.To, steps)
	j.flow.Questions = slices.DeleteFunc(j.flow.Questions, func(q bundles.Question) bool { return j.flow.IsMoot(q) })
	j.note("Steps %d to %d are now the %d that were shown.", stretch.From+1, stretch.To, len(steps))
	result, err := j.finish()
	if err == nil && b.Whole().Covered() == nil {
		err = result.Bundle.Covered()
	}
	return result, err
}

// namesInPlace gives the flow's names for the parameters of some steps that are shown again: by their fields' labels,
// and the rest in their order.
func namesInPlace(old []bundles.Step, shown *compiled, flow *bundles.Flow) map[string]string {
	names := align(bundles.Way{Steps: old}, shown).names(&bundles.Flow{Steps: old})
	bound := map[string]bool{}
	for _, name := range names {
		bound[name] = true
	}
	for _, d := range shown.steps {
		own := d.step.Subject()
		if flow.Params[own].Type != "" && names[own] == "" && !bound[own] {
			names[own] = own
			bound[own] = true
		}
	}
	for _, d := range shown.steps {
		for _, s := range old {
			own, name := d.step.Subject(), s.Subject()
			alike := (s.Value() == nil) == (d.step.Value() == nil) && (s.As == "") == (d.step.As == "")
			if own != "" && name != "" && names[own] == "" && !bound[name] && alike {
				names[own] = name
				bound[name] = true
			}
		}
	}
	return names
}

// inherit gives new steps what only the whole task could tell of the old ones.
func inherit(steps, old []bundles.Step, drafts []*draft, values bundles.Values) error {
	taken := map[bundles.StepID]bool{}
	inLoop := !slices.ContainsFunc(old, func(s bundles.Step) bool { return s.Each == "" })
	for i := range steps {
		s := &steps[i]
		if inLoop {
			s.Each = old[0].Each
		}
		twin := slices.IndexFunc(old, func(o bundles.Step) bool {
			return !taken[o.ID] && o.Action() == s.Action() && o.Subject() == s.Subject() && o.Saves == ""
		})
		if twin >= 0 && !drafts[i].readsAsSave() {
			taken[old[twin].ID] = true
			s.ID = old[twin].ID
			s.SkipFirst = old[twin].SkipFirst
			s.Transient = s.Transient || old[twin].Transient
			s.Format = old[twin].Format
			s.Timeout = max(s.Timeout, old[twin].Timeout)
		}
	}
	if err := inheritSends(steps, old, drafts); err != nil {
		return err
	}
	return inheritGuards(steps, old, drafts, values)
}

// inheritGuards keeps each mark of a commit, and each part of an identity band that the new screen has too.
func inheritGuards(steps, old []bundles.Step, drafts []*draft, values bundles.Values) error {
	for _, was := range old {
		i := bundles.Way{Steps: steps}.Index(was.ID)
		if i < 0 && was.Commits {
			return fmt.Errorf("those steps have the commit %s, and what was shown has nothing like it", was)
		}
		if i < 0 {
			continue
		}
		s := &steps[i]
		s.Commits = s.Commits || was.Commits
		s.Timeout = max(s.Timeout, was.Timeout)
		for _, t := range was.Identity {
			unknown := slices.ContainsFunc(t.Params(), func(name string) bool { return !values.Has(name) })
			holds := unknown || len(target.Matches(drafts[i].before, &t, values)) > 0
			if holds && !slices.ContainsFunc(s.Identity, func(own bundles.Target) bool { return own.Equal(&t) }) {
				s.Identity = append(s.Identity, t)
			}
		}
	}
	return nil
}

// inheritSends marks the step that saves or commits as the old one was, with its band.
func inheritSends(steps, old []bundles.Step, drafts []*draft) error {
	saves := (&bundles.Flow{Steps: old}).Saves()
	shown := (&bundles.Flow{Steps: steps}).Saves()
	if len(saves) == 1 && len(shown) == 0 && !drafts[len(drafts)-1].Fills() {
		shown = []bundles.Save{{First: len(steps) - 1, Last: len(steps) - 1}}
	}
	if len(saves) == 0 &&
		!slices.ContainsFunc(drafts, func(d *draft) bool { return d.readsAsSave() && d.step.Sends() }) {
		shown = nil // It only ends on a button, which the rest of the task follows.
		for i := range steps {
			steps[i].Saves = ""
			steps[i].Commits = steps[i].Commits && readsAsHarmful(drafts[i])
			steps[i].Identity = nil
		}
	}
	if len(shown) != len(saves) {
		return fmt.Errorf("those steps save %d times, and what was shown saves %d times", len(saves), len(shown))
	}
	for n, save := range saves {
		was := old[save.First]
		for i := shown[n].First; i <= shown[n].Last; i++ {
			if i == shown[n].First || steps[i].Sends() {
				steps[i].Saves = was.Saves
				steps[i].Commits = was.Saves == ""
			}
		}
		for i := range steps {
			if steps[i].ID == was.ID {
				steps[i].ID = ""
			}
		}
		steps[shown[n].First].ID = was.ID
	}
	return nil
}

// checkSameValues refuses steps that enter other values than a contract checks.
func checkSameValues(j *joining, old, steps []bundles.Step) error {
	for _, s := range old {
		if v := s.Value(); v != nil && v.Param != "" && !(bundles.Way{Steps: steps}).Uses(v.Param) {
			return fmt.Errorf("those steps enter %s, and what was shown does not", v.Param)
		}
	}
	for _, name := range bundles.Picking(old) {
		if !slices.Contains(bundles.Picking(steps), name) {
			return &UnpickedError{Name: name}
		}
	}
	for _, s := range steps {
		for _, name := range s.Params() {
			if j.flow.Params[name].Type == "" && len(j.bundle.Contracts) > 0 {
				return &NewValueError{Name: name}
			}
		}
	}
	return nil
}

// NewValueError says that some steps which were shown again use a value that no contract knows of.
type NewValueError struct{ Name string }

func (e *NewValueError) Error() string {
	return "what was shown has the new value " + e.Name + ", and only the whole task can teach where that is stored"
}

// UnpickedError says that some steps which were shown again were not seen to pick a record by a value, as the old ones do.
type UnpickedError struct{ Name string }

func (e *UnpickedError) Error() string {
	return "those steps pick a record by " + e.Name + ", and nothing says which of the new ones does"
}
