package compile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// PartingError says that a demonstration parts from the flow, and that nothing shows why.
type PartingError struct {
	// Step counts from one. Old and New say what each does there.
	Step     int
	Old, New string
}

func (e *PartingError) Error() string {
	const text = "at step %d the flow would %s, and this demonstration would %s; neither the screen nor a value shows why"
	return fmt.Sprintf(text, e.Step, e.Old, e.New)
}

// reason is what may decide between an earlier way and a new one.
type reason struct {
	old, new bundles.Condition
	// oldName and newName are words for the cases, and words says it in an answer.
	oldName, newName, words string
}

// parting is the place at which a demonstration leaves a way, with the steps that follow in each.
type parting struct {
	*more
	old, new []bundles.Step
}

// addCase adds the rest of a demonstration as a case.
func addCase(m *more) error {
	a := m.aligned
	p := parting{m, a.way.Steps[a.end.old:], stepsOf(m.shown.steps[a.end.new:])}
	for i := range p.new {
		p.new[i].ID = "new"
	}
	var there *bundles.Fork
	reasons := p.reasons()
	if i := slices.IndexFunc(a.way.Forks, func(f bundles.Fork) bool { return f.Before == a.end.old }); i >= 0 {
		there = &a.way.Forks[i]
		reasons = p.besideCases(there.Cases)
	}
	if len(reasons) == 0 && m.otherWrites != nil {
		return m.otherWrites
	}
	if len(reasons) == 0 {
		return &PartingError{Step: a.end.old + 1, Old: firstInWords(p.old), New: firstInWords(p.new)}
	}
	why := reasons[0]
	added := bundles.Case{Name: p.caseName(why.newName, ""), When: why.new}
	added.Steps = m.adopt(a.end.new, len(m.shown.steps), added.Name)
	m.ask(m.shown.questions(added.Steps, a.end.old)...)
	kept := bundles.Case{Name: p.caseName(why.oldName, added.Name), When: why.old}
	if i := firstSure(added.Steps); i >= 0 {
		nameSought(added.Steps[i].ID, &added.When, &kept.When)
	}
	p.declareDecider(why)
	if there != nil {
		a.way.AddCase(a.end.old, added)
	} else {
		a.way.Part(a.end.old, kept, added)
		p.askWhy(reasons, kept.Name, added)
	}
	m.note(
		"It parts from the flow after step %d. The new case %s is for when %s.",
		a.end.old,
		added.Name,
		added.When.Words(m.flow),
	)
	p.askAboutUnentered()
	return nil
}

// nameSought puts the id of the new case's first step in the conditions that look for it.
func nameSought(id bundles.StepID, conditions ...*bundles.Condition) {
	for _, when := range conditions {
		for _, sought := range []*bundles.StepID{&when.Finds, &when.Lacks} {
			if *sought == "new" {
				*sought = id
			}
		}
	}
}

func firstSure(steps []bundles.Step) int {
	return slices.IndexFunc(steps, func(s bundles.Step) bool { return s.If == nil })
}

func firstInWords(steps []bundles.Step) string {
	if i := firstSure(steps); i >= 0 {
		return steps[i].String()
	}
	return "end"
}

// reasons lists what may decide, likeliest first: a record that only one of them found, a value that the
// person named for that, a choice that differs, anything else that was not on screen, and a value that only one of them has.
func (p parting) reasons() []reason {
	named := p.byNamedValue()
	onScreen, record := p.byScreen()
	switch {
	case record:
		return onScreen
	case named != nil:
		return named
	}
	return slices.Concat(p.byChoice(), onScreen, p.byBlank())
}

// screen is the one on which the demonstration went its own way.
func (p parting) screen() *target.Screen {
	if steps := p.shown.steps; p.aligned.end.new < len(steps) {
		return steps[p.aligned.end.new].before
	}
	return p.shown.steps[len(p.shown.steps)-1].after
}

func (p parting) byScreen() (reasons []reason, record bool) {
	finds := func(s bundles.Step) (bundles.Condition, bundles.Condition) {
		return bundles.Condition{Finds: s.ID}, bundles.Condition{Lacks: s.ID}
	}
	picks := func(s bundles.Step) bool { return s.Target() != nil && bundles.Selecting([]bundles.Step{s}) != nil }
	if i := firstSure(p.old); i >= 0 && p.old[i].Target() != nil && p.old[i].Each == "" {
		s := p.old[i]
		blank := slices.ContainsFunc(s.Target().Params(), p.values().Leaves)
		if !blank && len(target.Matches(p.screen(), s.Target(), p.values())) == 0 {
			there, lacking := finds(s)
			return []reason{
					{there, lacking, "found", "absent", fmt.Sprint("Whether the screen has the ", s.Target())},
				}, picks(
					s,
				)
		}
	}
	i := firstSure(p.new)
	if i < 0 || !picks(p.new[i]) || slices.ContainsFunc(p.new[i].Target().Params(), p.isOwn) {
		return nil, false
	}
	there, lacking := finds(p.new[i])
	return []reason{
		{lacking, there, "absent", "found", fmt.Sprint("Whether the screen has the ", p.new[i].Target())},
	}, true
}

// isOwn reports whether the earlier way has no use for a parameter.
func (p parting) isOwn(name string) bool { return !p.aligned.way.Uses(name) }

func byValue(name, old, new string) reason {
	return reason{
		old:     bundles.Condition{Param: name, Is: []string{old}},
		new:     bundles.Condition{Param: name, Is: []string{new}},
		oldName: cmp.Or(old, "usual"),
		newName: new,
		words:   fmt.Sprintf("What {%s} is", name),
	}
}

func byPresence(name string, oldHasIt bool) reason {
	r := reason{
		old:     bundles.Condition{Blank: name},
		new:     bundles.Condition{Given: name},
		oldName: "without " + name,
		newName: "with " + name,
		words:   fmt.Sprintf("Whether {%s} is blank", name),
	}
	if oldHasIt {
		r.old, r.new = r.new, r.old
		r.oldName, r.newName = r.newName, r.oldName
	}
	return r
}

// byNamedValue goes by a value that the person named as blank, or named and did not enter.
func (p parting) byNamedValue() []reason {
	for _, name := range slices.Sorted(maps.Keys(p.named)) {
		_, entered := p.shown.declared[name]
		switch value := p.named[name]; {
		case entered:
		case value == "" && !p.isOwn(name):
			return []reason{byPresence(name, true)}
		case value != "" && p.isOwn(name):
			return []reason{byValue(name, "", value)}
		}
	}
	return nil
}

// byChoice goes by a choice or a checkbox that both have, the nearest to the parting first.
func (p parting) byChoice() (reasons []reason) {
	steps := p.aligned.way.Steps
	for _, s := range slices.Backward(steps[:p.aligned.end.old]) {
		name := s.Subject()
		param := p.flow.Params[name]
		old, known := p.example(name, steps)
		if i := slices.IndexFunc(p.varied, func(v variation) bool { return v.step == s.ID }); i >= 0 {
			reasons = append(reasons, byValue(p.varied[i].name, p.varied[i].old, p.varied[i].new))
		}
		now := p.values().Public()[name]
		chosen := param.Type == bundles.Choice || param.Type == bundles.Boolean
		if chosen && param.List == "" && param.Given() && known && now != "" && now != old {
			reasons = append(reasons, byValue(name, old, now))
		}
	}
	return reasons
}

// byBlank goes by a value that only one of them enters, if it takes steps of its own to get there or the person named
// it. A field of the form that both have filled in explains nothing.
func (p parting) byBlank() (reasons []reason) {
	add := func(steps []bundles.Step, other bundles.Way, oldHasIt bool) {
		for i, s := range steps {
			name := s.Subject()
			if _, named := p.named[name]; !named &&
				!slices.ContainsFunc(steps[:i], func(o bundles.Step) bool { return !isEntry(&o) }) {
				continue
			}
			param := p.flow.Params[name]
			listed := slices.ContainsFunc(reasons, func(r reason) bool { return r.new.On() == name })
			if param.Type != "" && param.Given() && param.List == "" && !other.Uses(name) && !listed {
				reasons = append(reasons, byPresence(name, oldHasIt))
			}
		}
	}
	add(p.old, bundles.Way{Steps: stepsOf(p.shown.steps)}, true)
	add(p.new, p.aligned.way, false)
	return reasons
}

// besideCases gives the reason for one more case of a branch, which goes by what that does.
func (p parting) besideCases(cases []bundles.Case) []reason {
	values := p.values()
	if name := cases[0].When.On(); name != "" {
		taken := slices.ContainsFunc(cases, func(c bundles.Case) bool { return c.When.Holds(values) })
		if taken {
			return nil
		}
		return []reason{byValue(name, "", values.Public()[name])}
	}
	for _, c := range cases {
		if c.When.Finds != "" && len(target.Matches(p.screen(), p.flow.Step(c.When.Finds).Target(), values)) > 0 {
			return nil
		}
	}
	i := firstSure(p.new)
	if i < 0 || p.new[i].Target() == nil || bundles.Selecting(p.new[i:i+1]) == nil {
		return nil
	}
	return []reason{{new: bundles.Condition{Finds: "new"}, newName: "found"}}
}

func (p parting) caseName(words, other string) string {
	return nameFor(words, "other", func(name string) bool {
		return name == other || slices.ContainsFunc(p.flow.Ways(), func(w bundles.Way) bool { return w.Takes(name) })
	})
}

// declareDecider declares a value that was only named. A run that lacks it goes the earlier way.
func (p parting) declareDecider(why reason) {
	if name := why.new.On(); name != "" && p.flow.Params[name].Type == "" {
		p.flow.Params[name] = bundles.Param{Type: bundles.Text, Default: new("")}
	}
}

// askWhy lets a person pick among several reasons. The likeliest holds meanwhile.
func (p parting) askWhy(reasons []reason, kept string, added bundles.Case) {
	reasons = slices.DeleteFunc(reasons, func(r reason) bool { return r.new.Finds == "new" && added.When.Finds == "" })
	if len(reasons) < 2 {
		return
	}
	q := bundles.Question{Text: fmt.Sprintf("What decides between the cases %s and %s?", kept, added.Name)}
	for n, r := range reasons[:min(len(reasons), mostReasons)] {
		answer := bundles.Answer{Text: r.words}
		if n > 0 {
			answer.Changes = []bundles.Change{
				{Decide: &bundles.Decide{Case: kept, When: r.old}},
				{Decide: &bundles.Decide{Case: added.Name, When: r.new}},
			}
		}
		q.Answers = append(q.Answers, answer)
	}
	p.ask(q)
}

// mostReasons is how many answers a person can take in.
const mostReasons = 5

// askAboutUnentered asks about each value that one of two cases does not enter, where the screen decides between them.
func (p parting) askAboutUnentered() {
	ways := p.flow.WaysOf(p.app)
	for _, name := range slices.Sorted(maps.Keys(p.flow.Params)) {
		uses := func(w bundles.Way) bool { return w.Uses(name) }
		lacks := slices.IndexFunc(ways, func(w bundles.Way) bool {
			return !uses(w) && slices.ContainsFunc(w.Forks, bundles.Fork.OnScreen)
		})
		text := fmt.Sprintf("What if a run has a value for {%s}, and takes a case that does not enter it?", name)
		asked := slices.ContainsFunc(p.flow.Questions, func(q bundles.Question) bool { return q.Text == text })
		param := p.flow.Params[name]
		if lacks < 0 || !slices.ContainsFunc(ways, uses) || asked || !param.Given() || param.Skippable ||
			param.List != "" {
			continue
		}
		p.ask(bundles.Question{Text: text, Answers: []bundles.Answer{
			{Text: "Stop it, so that no value is lost"},
			{
				Text:    "Go on: the value is only for the other case",
				Changes: []bundles.Change{{Declare: &bundles.Declare{Param: name, Skippable: new(true)}}},
			},
		}})
	}
}
