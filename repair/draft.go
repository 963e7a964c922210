package repair

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
)

// planned is an edit with the screen that it was worked out on, if it has one.
type planned struct {
	bundles.Edit
	view *View
}

// draft is a fix while it is being worked out.
type draft struct {
	edits   []planned
	classes []Class
	basis   Basis
	checks  []Check
	dialog  []string
	// recorded is the target in the demonstration, and context the live screen of a fix that acts on nothing new.
	recorded, context        *View
	untried, unbanded, guess bool
	// aimed is the goal's new target, when someone pointed it out.
	aimed     *bundles.Target
	additions Additions
}

func (m *mender) insert(at bundles.Place, step bundles.Step, view *View, basis Basis, class Class) error {
	if goal := m.step(m.goal); goal != nil && step.Saves == "" {
		step.Each, step.SkipFirst = goal.Each, goal.SkipFirst && !step.Dismisses()
	}
	added := 1
	for _, e := range m.edits {
		if e.Old == nil {
			added++
		}
	}
	if added > MaxActions {
		return fmt.Errorf("it would take more than %d new actions", MaxActions)
	}
	m.edits, m.basis = append(m.edits, planned{bundles.Edit{Place: at, New: &step}, view}), m.basis.and(basis)
	m.classify(class)
	return nil
}

func (d *draft) change(at bundles.Place, old *bundles.Step, step bundles.Step, view *View) {
	if !step.Equal(old) {
		d.edits = append(d.edits, planned{bundles.Edit{Place: at, Old: old, New: &step}, view})
	}
}

func (d *draft) classify(class Class) {
	if !slices.Contains(d.classes, class) {
		d.classes = append(d.classes, class)
	}
}

func (d *draft) passed(names ...string) {
	for _, name := range names {
		d.checks = append(d.checks, Check{name, true})
	}
}

func (d *draft) views() []View {
	var views []View
	for i, e := range d.edits {
		if e.view != nil {
			e.view.Edit = i
			views = append(views, *e.view)
		}
	}
	return views
}

// order sorts places as the flow runs. At one place, what is inserted comes before what is changed.
func order(e planned) int {
	n := 2 * e.Index
	if e.Old != nil {
		n++
	}
	if e.Setup {
		n -= 4 * bundles.MaxSteps
	}
	return n
}

// propose turns the draft into a proposal, once it has been shown to weaken nothing and has met the challenge.
func (m *mender) propose(stop string) (*Proposal, error) {
	if len(m.edits) == 0 {
		return nil, ErrNothingChanged
	}
	slices.SortStableFunc(m.edits, func(a, b planned) int { return cmp.Compare(order(a), order(b)) })
	if views, goal := m.views(), m.step(
		m.goal,
	); m.recorded == nil && len(views) > 0 && goal != nil &&
		!slices.Contains(m.classes, Confirmation) {
		if origin, ok := originOf(m.Bundle, goal, views[0].Screen); ok { // It is what a notice stands in the way of.
			m.recorded = origin.view()
		}
	}
	dir := m.Bundle.Address()
	p := &Proposal{
		State:     Pending,
		Created:   time.Now(),
		Bundle:    dir,
		Stop:      stop,
		Dialog:    m.dialog,
		Resume:    m.goal,
		Classes:   m.classes,
		Basis:     m.basis.and(SameAction),
		Untried:   m.untried,
		Guess:     m.guess,
		Checks:    m.checks,
		Additions: m.additions,
		Evidence: &Evidence{
			Files:    bundles.Files{bundles.FlowFile: m.Bundle.Files[bundles.FlowFile]},
			Values:   m.Values.Public(),
			Recorded: m.recorded,
			Live:     m.views(),
		},
	}
	for _, e := range m.edits {
		p.Edits = append(p.Edits, e.Edit)
	}
	for name := range p.Additions.Contracts {
		p.Evidence.Files[name] = m.Bundle.Files[name]
	}
	if m.unbanded {
		p.State = Unbanded
	}
	if err := p.prove(m.Bundle, m.Values); err != nil {
		return nil, err
	}
	p.ID = identify(dir, p.Before, p.After)
	if m.context != nil {
		m.context.Edit = -1
		p.Evidence.Live = append(p.Evidence.Live, *m.context)
	}
	if m.Profile == replay.Regulated {
		p.Evidence.Live = nil
		p.Evidence.Values = nil
		p.Dialog = nil
		p.Stop = "The run's encrypted report says why it stopped."
	}
	return p, nil
}

const weakensNothing = "no identity band, contract or save is weakened"

// prove applies the edits to a bundle, and fills in all that follows from them.
func (p *Proposal) prove(before *bundles.Bundle, values bundles.Values) error {
	after, err := p.Applied(before)
	if err != nil {
		return err
	}
	if err := Preserves(before, after); err != nil {
		return err
	}
	p.Before, p.After, p.Changes = before.Digest(), after.Digest(), p.inWords()
	if i := slices.IndexFunc(p.Checks, func(c Check) bool { return c.Name == weakensNothing }); i >= 0 {
		p.Checks = p.Checks[:i]
	}
	p.Checks = append(p.Checks, Check{weakensNothing, true})
	for _, view := range p.Evidence.Live {
		if view.Edit < 0 || p.State == Unbanded {
			continue
		}
		for _, check := range Challenge(&after.Flow, p.Edits[view.Edit].New, view, values) {
			if !check.Passed {
				return fmt.Errorf("%s failed a challenge: %s", p.Edits[view.Edit].New, check.Name)
			}
			if !slices.Contains(p.Checks, check) {
				p.Checks = append(p.Checks, check)
			}
		}
	}
	return nil
}
