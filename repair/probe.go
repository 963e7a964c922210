package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
)

// form is the application as a run left it.
type form interface {
	Look(ctx context.Context) (*target.Screen, error)
	LookAll(ctx context.Context) (*target.Screen, error)
	Do(ctx context.Context, step *bundles.Step) error
	Await(ctx context.Context, passes func(*target.Screen) bool) (*target.Screen, bool)
	FieldsHold(ctx context.Context) error
	CloseMenus(ctx context.Context) error
}

// probe tries those of a draft's new clicks that open a tab, menu or section. No other part of repair sends input.
type probe struct {
	form  form
	draft *draft
}

var (
	errUnsteady     = errors.New("the screen keeps changing")
	errBehindButton = errors.New("it is now behind a button, and none is pressed without approval")
)

// checkRecord refuses to repair on another record's form.
func (p *probe) checkRecord(screen *target.Screen) error {
	d := p.draft
	flow := &d.Bundle.Flow
	save, band, ok := saveOf(flow)
	if !ok {
		return nil
	}
	ahead := flow.Steps[min(d.goal.Index, save.First):save.First]
	recordChosen := !d.goal.Setup && len(bundles.Selecting(ahead)) == 0
	onForm := slices.ContainsFunc(flow.Steps[:save.First+1], func(s bundles.Step) bool {
		ofForm := s.Saves != "" || s.Value() != nil && !s.Transient
		return ofForm && s.Target() != nil && d.shows(screen, s.Target())
	})
	if !recordChosen || !onForm {
		return nil
	}
	return driver.OtherRecord(screen, band, d.Values)
}

// checkUnharmed checks that what was tried has changed neither the record on screen nor the form's values.
func (p *probe) checkUnharmed(ctx context.Context) error {
	if err := p.form.CloseMenus(ctx); err != nil {
		return err
	}
	after, err := p.form.Look(ctx)
	if err != nil {
		return err
	}
	if err := p.checkRecord(after); err != nil {
		return err
	}
	if err := p.form.FieldsHold(ctx); err != nil {
		return fmt.Errorf("trying it changed the form: %w", err)
	}
	p.draft.passed("each target that was looked for is there exactly once", sameRecord,
		"the fields hold the same values")
	return nil
}

const sameRecord = "the record on screen is the same"

// expand adds and makes the click that opens a tab, menu or section.
func (p *probe) expand(ctx context.Context, container backends.Ref) error {
	screen, err := p.form.Look(ctx)
	if err != nil {
		return err
	}
	i := screen.Find(container)
	if i < 0 {
		return errUnsteady
	}
	if !onlyOpens(screen, i) {
		return fmt.Errorf("%w: %q", errBehindButton, screen.Caption(i))
	}
	class := Move
	if screen.Nodes[i].Role == backends.RoleMenuItem {
		class = MenuPath
	}
	step, err := p.draft.addClick(ctx, screen, i, class)
	if err != nil {
		return fmt.Errorf("it is now behind %q, and %w", screen.Caption(i), err)
	}
	return p.clickOpen(ctx, &step, container)
}

// clickOpen does a step and waits for a container to open.
func (p *probe) clickOpen(ctx context.Context, step *bundles.Step, container backends.Ref) error {
	if err := p.form.Do(ctx, step); err != nil {
		return fmt.Errorf("%s was tried, and: %w", step, err)
	}
	_, opened := p.form.Await(ctx, func(s *target.Screen) bool {
		i := s.Find(container)
		return i >= 0 && !collapsed(s, i)
	})
	if !opened {
		return fmt.Errorf("%s was tried, and nothing opened", step)
	}
	return nil
}

// undoExpand closes a menu that led nowhere, or goes back from such a tab.
func (p *probe) undoExpand(ctx context.Context, before *target.Screen, container backends.Ref) error {
	if err := p.form.CloseMenus(ctx); err != nil {
		return err
	}
	screen, err := p.form.Look(ctx)
	if err != nil {
		return err
	}
	tab := formerTab(before, screen, container)
	if tab < 0 || !collapsed(screen, tab) {
		return nil
	}
	step, _, err := admit(p.draft.Setting, screen, tab)
	if err != nil {
		return err
	}
	return p.clickOpen(ctx, &step, screen.Nodes[tab].Ref)
}

// returnToTab adds and makes a click on the former tab after the goal, when the steps that follow are on that one.
func (p *probe) returnToTab(ctx context.Context, before, live *target.Screen) error {
	d := p.draft
	following := d.step(nextSureStep(&d.Bundle.Flow, d.goal))
	if following == nil || following.Target() == nil || d.shows(live, following.Target()) {
		return nil
	}
	if d.step(d.goal).Value() == nil && !d.shows(before, following.Target()) {
		return nil // The goal's own click may bring it.
	}
	for _, e := range d.edits {
		if e.Old != nil || e.New.Click == nil || e.New.Click.Role != backends.RoleTab {
			continue
		}
		tab := formerTab(before, live, e.view.Screen.Nodes[e.view.Node].Ref)
		if tab < 0 {
			continue
		}
		step, basis, err := admit(d.Setting, live, tab)
		if err != nil {
			return err
		}
		afterGoal := bundles.Place{Setup: d.goal.Setup, Index: d.goal.Index + 1}
		err = d.insert(afterGoal, step, d.view(ctx, live, tab), basis, Move)
		return errors.Join(err, p.clickOpen(ctx, &step, live.Nodes[tab].Ref))
	}
	return nil
}
