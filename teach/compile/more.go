package compile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/walk"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/verifier/contract"
)

// ErrOtherProof says that a further demonstration was recorded with a database and the first without, or the reverse.
var ErrOtherProof = errors.New("only some of the demonstrations were recorded with the application's database")

// More adds a further demonstration of the task in one application, which the bundle is along. Where it parts from
// every earlier one, the flow gains a case. Where it does not, the parameters and the contracts learn from its values.
func More(r *record.Recording, b *bundles.Bundle, earlier Examples) (Result, error) {
	app := b.Way().App
	m := &more{joining: newJoining(b, earlier), app: app, named: r.Params}
	ways := m.flow.WaysOf(app)
	first, err := compileOffering(r, r.Params)
	if err != nil {
		return Result{}, err
	}
	names := bestAlignment(ways, first, func(bundles.Way) bool { return true }).names(m.flow)
	if err := m.compileAs(r, first, names); err != nil {
		return Result{}, err
	}
	writes := slices.ContainsFunc(m.shown.steps, func(d *draft) bool { return d.step.Saves != "" })
	wrote := slices.ContainsFunc(ways, func(w bundles.Way) bool { return len(w.Saves()) > 0 })
	if writes && wrote && (len(m.shown.contracts) > 0) != b.Checked(app) {
		return Result{}, ErrOtherProof
	}
	m.spareSearches()
	m.aligned = bestAlignment(m.flow.WaysOf(app), m.shown, m.allows)
	if err := m.join(); err != nil {
		return Result{}, err
	}
	return m.finish()
}

// more joins a demonstration to the way that it follows furthest.
type more struct {
	*joining
	app int
	// named are the values that the person named. One may be blank, or only say which case this is.
	named   map[string]string
	aligned *alignment
	varied  []variation
	// otherWrites is set when the two part at a save that has the same steps.
	otherWrites *OtherWritesError
}

// values are the demonstration's, with a blank for each that it does not use.
func (m *more) values() bundles.Values {
	values := map[string]string{}
	for name := range m.flow.Params {
		values[name] = ""
	}
	maps.Copy(values, m.named)
	maps.Copy(values, m.shown.params.bound().Public())
	params := maps.Clone(m.shown.declared)
	maps.Copy(params, m.flow.Params)
	return bundles.NewValues(params, values)
}

// allows reports whether the demonstration's values meet a way's conditions.
func (m *more) allows(way bundles.Way) bool {
	return !slices.ContainsFunc(
		way.Forks,
		func(f bundles.Fork) bool { return !f.OnScreen() && !f.Case().When.Holds(m.values()) },
	)
}

// spareSearches takes the mark of a commit off a search that found nothing, where the other demonstration went on
// from it to pick a record.
func (m *more) spareSearches() {
	picks := func(steps []bundles.Step, after int) bool {
		return after+1 < len(steps) && bundles.Selecting(steps[after+1:after+2]) != nil && !steps[after].Sends()
	}
	shown := stepsOf(m.shown.steps)
	for _, way := range m.flow.WaysOf(m.app) {
		for _, p := range walkInStep(way, m.shown).pairs {
			old := m.flow.Step(way.Steps[p.old].ID)
			switch {
			case picks(way.Steps, p.old):
				m.shown.steps[p.new].step.Commits = false
			case picks(shown, p.new) && old.Commits:
				old.Commits = false
				m.note("Step %d only searches, so it no longer counts as a commit.", p.old+1)
			}
		}
	}
}

func (m *more) join() error {
	a := m.aligned
	m.partAtOtherWrites()
	if err := m.passForks(); err != nil {
		return err
	}
	if a.whole {
		m.varyTicks()
	}
	for _, p := range a.pairs {
		if err := m.share(p); err != nil {
			return err
		}
	}
	if own := m.flow.Apps()[m.app]; len(own.Setup) == 0 {
		own.Setup = stepsOf(m.shown.setup)
		m.declare(own.Setup, false)
	}
	m.declare(stepsOf(m.shown.steps), true)
	if !a.whole {
		if err := addCase(m); err != nil {
			return err
		}
		return m.followVaried()
	}
	m.note("It went the same way as an earlier demonstration.")
	for _, extra := range slices.Backward(a.extras) {
		step := m.adopt(extra.new, extra.new+1, "")[0]
		a.way.Insert(extra.old, step)
		m.note("The flow has the new step: %s.", step)
	}
	return m.followVaried()
}

// partAtOtherWrites ends the alignment at a save whose steps are the same, and whose rows are not.
func (m *more) partAtOtherWrites() {
	for _, p := range m.aligned.pairs {
		old := m.bundle.Contracts[m.aligned.way.Steps[p.old].Saves]
		shown := m.learned(m.shown.steps[p.new].step.Saves)
		if (old == nil) != (shown == nil) || old != nil && !writesAlike(old, shown, m.flow, m.shown) {
			m.aligned.part(p)
			m.otherWrites = &OtherWritesError{Step: p.old + 1, Old: tablesOf(old), New: tablesOf(shown)}
			return
		}
	}
}

// varyTicks makes a parameter of each checkbox that only one of the demonstrations sets. Runs that lack it do as the
// flow did.
func (m *more) varyTicks() {
	a := m.aligned
	vary := func(step *bundles.Step, first bool) {
		if step.Check == nil || step.Check.Param != "" {
			return
		}
		set := step.Check.Text
		unset := strconv.FormatBool(set != "true")
		v := variation{
			step.ID,
			m.newName(cmp.Or(step.Into.Name, step.Into.Label), bundles.Boolean),
			bundles.Boolean,
			unset,
			set,
		}
		m.flow.Params[v.name] = bundles.Param{Type: bundles.Boolean, Default: new("")}
		if first {
			v.old = set
			v.new = unset
			m.flow.Params[v.name] = bundles.Param{Type: bundles.Boolean, Default: &set}
		}
		step.Check = &bundles.Value{Param: v.name}
		m.varied = append(m.varied, v)
		m.note("Only one demonstration sets the %s, so that is now the parameter %s.", step.Into, v.name)
	}
	for _, extra := range a.extras {
		vary(&m.shown.steps[extra.new].step, false)
	}
	for i, step := range a.way.Steps {
		if !slices.ContainsFunc(a.pairs, func(p pair) bool { return p.old == i }) {
			vary(m.flow.Step(step.ID), true)
		}
	}
}

func (m *more) newName(label string, kind bundles.ParamType) string {
	return nameFor(nameOf(label), string(kind), func(name string) bool {
		return m.flow.Params[name].Type != "" || m.shown.declared[name].Type != ""
	})
}

// followVaried puts each new parameter in the place of its fixed text, in the contracts that only one demonstration has
// taught. One that decides the case needs no place.
func (m *more) followVaried() error {
	for _, way := range m.flow.WaysOf(m.app) {
		for _, v := range m.varied {
			decides := slices.ContainsFunc(way.Forks, func(f bundles.Fork) bool { return f.Case().When.On() == v.name })
			for _, save := range way.Saves() {
				if at := way.Index(v.step); at < 0 || at > save.First || decides {
					continue
				}
				if err := m.follow(save.Contract, v); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (m *more) follow(file string, v variation) error {
	was := v.old
	text := m.files[file]
	if m.bundle.Contracts[file] == nil {
		was = v.new
	} else if text == nil {
		text = m.bundle.Files[file]
	}
	parse := func(text []byte) (*contract.Contract, error) { return m.parseContract(file, text) }
	if text == nil {
		return nil
	}
	c, err := parse(text)
	if err != nil || slices.Contains(slices.Concat(c.Params(), c.Unmapped, c.Waived), v.name) {
		return err
	}
	stored := bundles.NewValues(m.flow.Params, map[string]string{v.name: was}).Stored().Values[v.name]
	edit := contract.Edit{Param: &contract.ParamEdit{Name: v.name, Was: &stored}}
	m.files[file], err = contract.Revise(text, contract.Revision{Edits: []contract.Edit{edit}}, parse)
	return err
}

// passForks has the cases that the demonstration went through take its values too.
func (m *more) passForks() error {
	a := m.aligned
	values := m.values()
	for _, f := range a.way.Forks {
		when := &f.Case().When
		if f.OnScreen() || when.Holds(values) || !a.whole && f.Before >= a.end.old {
			continue
		}
		other := slices.ContainsFunc(f.Cases, func(c bundles.Case) bool { return c.When.Holds(values) })
		if other || when.Param == "" {
			const text = "it went as the case %s does, which is for when %s; name that value with --param"
			return fmt.Errorf(text, f.Case().Name, when.Words(m.flow))
		}
		when.Is = append(when.Is, values.Public()[when.Param])
		m.note("The case %s is now for when %s.", f.Case().Name, when.Words(m.flow))
	}
	return nil
}

// share leaves in a step that both have only what holds for both.
func (m *more) share(p pair) error {
	step := m.flow.Step(m.aligned.way.Steps[p.old].ID)
	d := m.shown.steps[p.new]
	m.vary(step, d)
	var next *draft
	if p.new+1 < len(m.shown.steps) {
		next = m.shown.steps[p.new+1]
	}
	result := screenLedTo(d, next)
	values := m.values()
	if step.Each == "" && driver.Expected(result, &bundles.Step{Expect: step.Expect}, values) != nil {
		step.Expect = nil
	}
	if step.Each == "" && driver.Expected(result, &bundles.Step{ExpectGone: step.ExpectGone}, values) != nil {
		step.ExpectGone = nil
	}
	step.Transient = step.Transient || d.step.Transient
	step.Timeout = max(step.Timeout, d.step.Timeout)
	if len(step.Identity) == 0 && !m.aligned.whole {
		step.Identity = d.step.Identity
	}
	for _, t := range d.step.Identity {
		if slices.ContainsFunc(t.Params(), m.isNew) && !slices.ContainsFunc(step.Identity.Params(), m.isNew) {
			step.Identity = append(step.Identity, t)
		}
	}
	if value, ok := m.shown.example(d); ok {
		m.examples[step.ID] = []string{value}
	}
	if old := m.bundle.Contracts[step.Saves]; old != nil && m.files[step.Saves] == nil {
		return sharpen(m, step.Saves, old, m.learned(d.step.Saves))
	}
	return nil
}

func (m *more) isNew(param string) bool {
	return slices.ContainsFunc(m.varied, func(v variation) bool { return v.name == param })
}

// vary makes a parameter of a fixed text that was another this time. Its default is that text, unless it picks a record.
func (m *more) vary(step *bundles.Step, d *draft) {
	old, shown := step.Value(), d.step.Value()
	label := fieldLabel(d.action)
	if old == nil && step.Target() != nil && d.step.Target() != nil {
		old, shown = step.Target().Showing, d.step.Target().Showing
		label = step.Target().Column
	}
	if old == nil || shown == nil || old.Param != "" || old.Text == m.values().Text(*shown) {
		return
	}
	p := bundles.Param{Type: bundles.Text}
	if step.Check != nil {
		p.Type = bundles.Boolean
	}
	name := shown.Param
	if name == "" {
		name = m.newName(label, p.Type)
	} else {
		p = m.shown.declared[name]
	}
	if step.Value() != nil {
		p.Default = new(old.Text)
	}
	m.flow.Questions = slices.DeleteFunc(m.flow.Questions, func(q bundles.Question) bool {
		about := false
		walk.Each(&q, func(v *bundles.Vary) { about = about || v.Step != nil && v.Step.ID == step.ID })
		return about
	})
	m.flow.Params[name] = p
	m.varied = append(m.varied, variation{step.ID, name, p.Type, old.Text, m.values().Text(*shown)})
	m.note("What was fixed at %q differed, and is now the parameter %s.", old.Text, name)
	was := *old
	for _, later := range m.aligned.way.Steps[m.aligned.way.Index(step.ID):] {
		if step.Check == nil {
			bundles.VaryTargets(m.flow.Step(later.ID), was.Text, name)
		}
	}
	*old = bundles.Value{Param: name}
}
