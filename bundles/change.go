package bundles

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/walk"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/contract"
)

// changer makes changes to what a flow means, and notes what its contracts must do in turn.
type changer struct {
	flow *Flow
	// follows has an edit for each parameter that changed, with the position of the step that introduced it.
	follows []contractEdit
}

type contractEdit struct {
	contract.ParamEdit
	step int
}

// apply makes one change. The questions that are left go on naming the same steps and parameters.
func (c *changer) apply(change Change) error {
	walk.Each(&c.flow.Questions, func(ref *StepRef) {
		i, _ := c.find(ref)
		*ref = StepRef{Number: i + 1}
	})
	if err := c.dispatch(change); err != nil {
		return err
	}
	c.flow.Questions = slices.DeleteFunc(c.flow.Questions, c.isMoot)
	walk.Each(&c.flow.Questions, func(ref *StepRef) { *ref = *c.flow.RefTo(ref.Number - 1) })
	return nil
}

func (c *changer) dispatch(change Change) error {
	switch {
	case change.Rename != nil:
		return c.rename(*change.Rename)
	case change.Fix != nil:
		return c.fix(*change.Fix)
	case change.Format != nil:
		return c.format(*change.Format)
	case change.Vary != nil:
		return c.atStep(change.Vary.Step, func(i int) error { return c.vary(i, *change.Vary) })
	case change.Save != nil:
		return c.atStep(change.Save, c.markSave)
	case change.NoSave != nil:
		return c.atStep(change.NoSave, c.unmarkSave)
	case change.Commit != nil || change.NoCommit != nil:
		return c.atStep(cmp.Or(change.Commit, change.NoCommit), func(i int) error {
			c.flow.Steps[i].Commits = change.Commit != nil
			return nil
		})
	case change.Remove != nil:
		return c.atStep(change.Remove, c.remove)
	case change.Replace != nil:
		return c.atStep(change.Replace.Step, func(i int) error {
			c.flow.Steps[i] = change.Replace.With
			return nil
		})
	}
	return errors.New("a change says nothing")
}

func (c *changer) atStep(ref *StepRef, change func(index int) error) error {
	i, err := c.find(ref)
	if err != nil {
		return err
	}
	return change(i)
}

// find gives the position of a step, or -1.
func (c *changer) find(ref *StepRef) (int, error) {
	if ref == nil {
		return -1, errors.New("a change names no step")
	}
	best := -1
	distance := func(i int) int { return max(i+1-ref.Number, ref.Number-i-1) }
	for i, s := range c.flow.Steps {
		fits := ref.Is == s.String() || ref.Is == "" && distance(i) == 0
		if fits && (best < 0 || distance(i) < distance(best)) {
			best = i
		}
	}
	switch {
	case best >= 0:
		return best, nil
	case ref.Is == "":
		return -1, fmt.Errorf(
			"there is no step %d; the flow has %s",
			ref.Number,
			words.Count(len(c.flow.Steps), "step"),
		)
	}
	return -1, fmt.Errorf("the flow no longer has the step: %s", ref.Is)
}

// isMoot reports whether a question is about a step or a parameter that is gone.
func (c *changer) isMoot(q Question) bool {
	moot := false
	declared := func(name string) bool { return c.flow.Params[name].Type != "" }
	walk.Each(&q, func(ref *StepRef) { moot = moot || ref.Number == 0 })
	walk.Each(&q, func(f *Fix) { moot = moot || !declared(f.Param) })
	walk.Each(&q, func(f *Format) { moot = moot || !declared(f.Param) })
	walk.Each(&q, func(r *Rename) { moot = moot || !declared(r.From) })
	walk.Each(&q, func(v *Vary) { moot = moot || declared(v.Param) })
	return moot
}

func (c *changer) param(name string) (Param, error) {
	p, declared := c.flow.Params[name]
	if !declared {
		return p, c.flow.checkNames(map[string]string{name: ""})
	}
	return p, nil
}

func (c *changer) checkNewName(name string) error {
	if _, taken := c.flow.Params[name]; taken {
		return fmt.Errorf("the flow has a parameter named %s already", name)
	}
	if !ValidName(name) {
		return fmt.Errorf("%q is not a parameter name; use letters, digits and underscores", name)
	}
	return nil
}

func (c *changer) rename(r Rename) error {
	p, err := c.param(r.From)
	if err := cmp.Or(err, c.checkNewName(r.To)); err != nil {
		return err
	}
	delete(c.flow.Params, r.From)
	c.flow.Params[r.To] = p
	marks := strings.NewReplacer("{"+r.From+"}", "{"+r.To+"}")
	rename := func(name *string) {
		if *name == r.From {
			*name = r.To
		}
	}
	walk.Each(c.flow, func(v *Value) { rename(&v.Param) })
	walk.Each(c.flow, func(s *Step) { rename(&s.Each) })
	walk.Each(c.flow, func(p *Param) { rename(&p.List) })
	walk.Each(c.flow, func(a *Address) { *a = Address(marks.Replace(string(*a))) })
	walk.Each(c.flow, func(f *Fix) { rename(&f.Param) })
	walk.Each(c.flow, func(f *Format) { rename(&f.Param) })
	walk.Each(c.flow, func(other *Rename) { rename(&other.From) })
	walk.Each(c.flow, func(q *Question) { q.Text = marks.Replace(q.Text) })
	walk.Each(c.flow, func(a *Answer) { a.Text = marks.Replace(a.Text) })
	c.follows = append(c.follows, contractEdit{ParamEdit: contract.ParamEdit{Name: r.From, Renamed: r.To}})
	return nil
}

func (c *changer) fix(f Fix) error {
	p, err := c.param(f.Param)
	switch {
	case err != nil:
		return err
	case p.Type == Secret || p.Type == List:
		return fmt.Errorf("%s is a %s, which a bundle never holds", f.Param, p.Type)
	case strings.TrimSpace(f.Value) == "":
		return &TextNeededError{Param: f.Param}
	}
	value, err := p.Parse(f.Value)
	if err != nil {
		return fmt.Errorf("parameter %s: %w", f.Param, err)
	}
	delete(c.flow.Params, f.Param)
	walk.Each(c.flow, func(v *Value) {
		if v.Param == f.Param {
			*v = Value{Text: p.write(value)}
		}
	})
	walk.Each(c.flow, func(a *Address) {
		*a = Address(strings.ReplaceAll(string(*a), "{"+f.Param+"}", escapePart(p.write(value))))
	})
	stored := p.stored(value)
	c.follows = append(c.follows, contractEdit{ParamEdit: contract.ParamEdit{Name: f.Param, Fixed: &stored}})
	return nil
}

// TextNeededError says that a parameter cannot be made a fixed text until a person gives that text.
type TextNeededError struct{ Param string }

func (e *TextNeededError) Error() string { return "the fixed text for " + e.Param + " is missing" }

func (c *changer) format(f Format) error {
	p, err := c.param(f.Param)
	if err == nil {
		p.Format = f.As
		c.flow.Params[f.Param] = p
	}
	return err
}

func (c *changer) vary(i int, v Vary) error {
	step := &c.flow.Steps[i]
	text := cmp.Or(v.Text, fixedText(step))
	if err := c.checkNewName(v.Param); err != nil {
		return err
	}
	p := Param{Type: typeEntered(step), List: step.Each}
	if value := step.Value(); value != nil && *value == (Value{Text: text}) {
		*value = Value{Param: v.Param}
	}
	if p.Type != Boolean && text != "" {
		later := c.flow.Steps[i:]
		walk.Each(&later, func(t *Target) { varyTarget(t, text, v.Param) })
	}
	if !slices.Contains(step.Params(), v.Param) {
		return fmt.Errorf("step %d has no fixed text to make a parameter of", i+1)
	}
	if c.flow.Params == nil {
		c.flow.Params = map[string]Param{}
	}
	c.flow.Params[v.Param] = p
	was := p.stored(text)
	c.follows = append(c.follows, contractEdit{contract.ParamEdit{Name: v.Param, Was: &was}, i})
	return nil
}

// fixedText is what a step enters or else picks, if that is the same in every run.
func fixedText(s *Step) string {
	if value := s.Value(); value != nil {
		return value.Text
	}
	t := cmp.Or(s.Target(), &Target{})
	return cmp.Or(cmp.Or(t.Showing, t.Mentioning, &Value{}).Text, t.Name)
}

func typeEntered(s *Step) ParamType {
	switch {
	case s.Check != nil:
		return Boolean
	case s.Choose != nil:
		return Choice
	}
	return Text
}

// varyTarget puts a parameter wherever a target has some text. A name that holds it becomes what the element shows.
func varyTarget(t *Target, text, param string) {
	for _, v := range []*Value{t.Showing, t.Mentioning, t.For, t.After} {
		if v != nil && *v == (Value{Text: text}) {
			*v = Value{Param: param}
		}
	}
	for _, column := range slices.Collect(maps.Keys(t.Also)) {
		if t.Also[column] == (Value{Text: text}) {
			t.Also[column] = Value{Param: param}
		}
	}
	isTitle := t.Role == backends.RoleWindow || t.Role == backends.RoleDialog
	for _, name := range []*string{&t.Name, &t.Label} {
		if *name == text && t.Showing == nil && t.Mentioning == nil && !isTitle {
			*name = ""
			t.Showing = &Value{Param: param}
		}
	}
}

// markSave joins a step to a checked save that it is next to, as a confirmation is. In a flow with no contract,
// any step may be a save.
func (c *changer) markSave(i int) error {
	steps := c.flow.Steps
	checked := func(s Step) bool { return s.Saves != "" && s.Saves != Unchecked }
	around := steps[max(i-1, 0):min(i+2, len(steps))]
	switch next := slices.IndexFunc(around, checked); {
	case steps[i].Saves != "":
	case next >= 0:
		steps[i].Saves = around[next].Saves
	case slices.ContainsFunc(steps, checked):
		return fmt.Errorf("no contract says what step %d writes; mark it as a commit, or record the task again", i+1)
	default:
		steps[i].Saves = Unchecked
	}
	return nil
}

func (c *changer) unmarkSave(i int) error {
	if c.flow.Steps[i].Saves == "" {
		return fmt.Errorf("step %d is not marked as a save", i+1)
	}
	if err := c.checkNotOnlySave(i); err != nil {
		return err
	}
	c.flow.Steps[i].Saves = ""
	return nil
}

// checkNotOnlySave refuses to lose the one step that a contract checks.
func (c *changer) checkNotOnlySave(i int) error {
	for _, save := range c.flow.Saves() {
		if save.First == i && save.Last == i && save.Contract != Unchecked {
			return fmt.Errorf("step %d is the save that %s checks", i+1, save.Contract)
		}
	}
	return nil
}

// remove takes a step out, with the parameters that only it used.
func (c *changer) remove(i int) error {
	if err := c.checkNotOnlySave(i); err != nil {
		return err
	}
	names := c.flow.Steps[i].Params()
	c.flow.Steps = slices.Delete(c.flow.Steps, i, i+1)
	walk.Each(&c.flow.Questions, func(ref *StepRef) {
		switch {
		case ref.Number == i+1:
			ref.Number = 0
		case ref.Number > i+1:
			ref.Number--
		}
	})
	walk.Each(c.flow, func(s *Step) {
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(s.Params(), name) })
	})
	for _, name := range names {
		delete(c.flow.Params, name)
		c.follows = append(c.follows, contractEdit{ParamEdit: contract.ParamEdit{Name: name, Gone: true}})
	}
	return nil
}
