package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
)

const (
	// sameScreen is the share of a recorded screen's other controls that a live one must have to be taken for it.
	sameScreen = 0.5
	// maxExplored bounds the clicks spent looking into tabs and menus whose content the platform hides.
	maxExplored = 8
)

// reachGoal finds the goal's target on a screen with no strange dialog, wherever it has gone.
func (m *mender) reachGoal(ctx context.Context, screen *target.Screen) error {
	goal := m.step(m.goal)
	if goal == nil || goal.Target() == nil {
		return m.renewExpectation(ctx, screen, nil)
	}
	old := goal.Target()
	switch found := target.Matches(screen, handle(old), m.Values); {
	case len(found) > 1:
		return fmt.Errorf("%d controls are equally the %s", len(found), old)
	case len(found) == 1:
		return m.renewExpectation(ctx, screen, old)
	}
	origin, ok := originOf(m.Bundle, goal, screen)
	if !ok {
		return fmt.Errorf("the bundle has no recorded screen with the %s to compare with", old)
	}
	if target.Overlap(origin.Screen, origin.Node, screen) < sameScreen {
		return errors.New("the application is on another screen than the one recorded")
	}
	m.recorded = origin.view()
	first, budget := len(m.edits), maxExplored
	live, i, err := m.seek(ctx, goal, origin, &budget)
	if err != nil {
		return err
	}
	found, err := m.describe(live, i, old)
	if err != nil {
		return err
	}
	opened := len(m.edits) > first
	m.aim(ctx, live, i, found, first)
	if opened {
		if err := m.comeBack(ctx, screen, live); err != nil {
			return err
		}
	}
	return m.renewExpectation(ctx, live, found)
}

// seek opens what hides the target, and returns it once it shows.
func (m *mender) seek(ctx context.Context, goal *bundles.Step, origin Origin, budget *int) (*target.Screen, int, error) {
	all, err := m.driver.LookAll(ctx)
	if err != nil {
		return nil, -1, err
	}
	best, verdict := choose(goal, origin, all)
	if i := best.Node; verdict == nil {
		m.guess = best.Guess
		if path, _ := openers(all, i); len(path) > 0 {
			if err := m.open(ctx, all.Nodes[path[0]].Ref); err != nil {
				return nil, -1, err
			}
			return m.seek(ctx, goal, origin, budget)
		}
		screen, err := m.driver.Look(ctx)
		if err != nil || screen.Find(all.Nodes[i].Ref) < 0 {
			return nil, -1, errors.Join(err, errors.New("the screen keeps changing"))
		}
		return screen, screen.Find(all.Nodes[i].Ref), nil
	}
	if !errors.Is(verdict, errGone) {
		return nil, -1, verdict
	}
	for _, door := range m.unexplored(all) {
		if *budget--; *budget < 0 {
			break
		}
		undo := m.draft
		undo.edits = slices.Clone(m.edits)
		if m.open(ctx, door) == nil {
			if screen, i, err := m.seek(ctx, goal, origin, budget); err == nil {
				return screen, i, nil
			}
		}
		m.draft = undo
		if err := m.restore(ctx, all, door); err != nil {
			return nil, -1, err
		}
	}
	return nil, -1, verdict
}

// unexplored lists the closed tabs, menus and sections of which the platform tells nothing.
func (m *mender) unexplored(all *target.Screen) []backends.Ref {
	var doors []backends.Ref
	top := all.Windows[len(all.Windows)-1]
	for _, i := range all.ShowingControls() {
		inner := slices.ContainsFunc(all.Nodes[i+1:all.End(i)], func(n backends.Node) bool { return n.Is(backends.Hidden) }) &&
			!slices.ContainsFunc(all.Nodes[i+1:all.End(i)], unlabelled)
		opened := slices.ContainsFunc(m.edits, func(e planned) bool {
			return e.view != nil && e.view.Screen.Nodes[e.view.Node].Parent >= 0 && all.Nodes[i].Parent >= 0 &&
				e.view.Screen.Nodes[e.view.Screen.Nodes[e.view.Node].Parent].Ref == all.Nodes[all.Nodes[i].Parent].Ref
		})
		if closed(all, i) && !inner && !opened && all.Nodes[i].Window == top.ID {
			doors = append(doors, all.Nodes[i].Ref)
		}
	}
	return doors
}

// unlabelled reports a field whose label can only be told from where it lies, once it shows.
func unlabelled(n backends.Node) bool { return n.Role == backends.RoleTextbox && n.Name+n.Label == "" }

// open adds and makes the click that opens a tab, menu or section.
func (m *mender) open(ctx context.Context, door backends.Ref) error {
	screen, err := m.driver.Look(ctx)
	if err != nil {
		return err
	}
	i, class := screen.Find(door), Move
	if i < 0 {
		return errors.New("the screen keeps changing")
	}
	if role := screen.Nodes[i].Role; role == backends.RoleMenuItem || role == backends.RoleButton {
		class = MenuPath
	}
	step, err := m.add(ctx, screen, i, class)
	if err != nil {
		return fmt.Errorf("it is now behind %q, and %w", screen.Caption(i), err)
	}
	return m.try(ctx, &step, door)
}

func (m *mender) try(ctx context.Context, step *bundles.Step, door backends.Ref) error {
	if err := m.driver.Do(ctx, step); err != nil {
		return fmt.Errorf("%s was tried, and: %w", step, err)
	}
	if _, ok := m.driver.Await(ctx, func(s *target.Screen) bool {
		i := s.Find(door)
		return i >= 0 && (!closed(s, i) || s.Nodes[i].Role == backends.RoleButton && s.Windows[len(s.Windows)-1].Kind == backends.PopupWindow)
	}); !ok {
		return fmt.Errorf("%s was tried, and nothing opened", step)
	}
	return nil
}

// selectedSibling is the tab that was current in the same tab list as a door, or -1.
func selectedSibling(s *target.Screen, door backends.Ref) int {
	if i := s.Find(door); i >= 0 && s.Nodes[i].Role == backends.RoleTab {
		for _, tab := range s.ChildrenWith(s.Nodes[i].Parent, backends.RoleTab) {
			if s.Nodes[tab].Is(backends.Selected) {
				return tab
			}
		}
	}
	return -1
}

// restore undoes the opening of a door that led nowhere.
func (m *mender) restore(ctx context.Context, before *target.Screen, door backends.Ref) error {
	if err := m.driver.CloseMenus(ctx); err != nil {
		return err
	}
	screen, err := m.driver.Look(ctx)
	if tab := selectedSibling(before, door); err == nil && tab >= 0 {
		ref := before.Nodes[tab].Ref
		if i := screen.Find(ref); i >= 0 && closed(screen, i) {
			step, _, err := Admit(m.Setting, screen, i)
			if err != nil {
				return err
			}
			return m.try(ctx, &step, ref)
		}
	}
	return err
}

// comeBack returns to the first tab after the goal, when the steps that follow are on that one.
func (m *mender) comeBack(ctx context.Context, before, live *target.Screen) error {
	following := m.step(m.next(m.goal))
	if following == nil || following.Target() == nil || len(target.Matches(live, following.Target(), m.Values)) > 0 ||
		m.step(m.goal).Value() == nil && len(target.Matches(before, following.Target(), m.Values)) == 0 {
		return nil
	}
	for _, e := range m.edits {
		if e.Old != nil || e.New.Click == nil || e.New.Click.Role != backends.RoleTab {
			continue
		}
		tab := selectedSibling(before, e.view.Screen.Nodes[e.view.Node].Ref)
		if tab < 0 || live.Find(before.Nodes[tab].Ref) < 0 {
			continue
		}
		tab = live.Find(before.Nodes[tab].Ref)
		step, basis, err := Admit(m.Setting, live, tab)
		if err != nil {
			return err
		}
		after := bundles.Place{Setup: m.goal.Setup, Index: m.goal.Index + 1}
		return errors.Join(m.insert(after, step, m.view(ctx, live, tab), basis, Move), m.try(ctx, &step, live.Nodes[tab].Ref))
	}
	return nil
}

// describe makes the goal's new target.
func (m *mender) describe(live *target.Screen, i int, old *bundles.Target) (*bundles.Target, error) {
	if live.Nodes[i].Role == backends.RoleHeader && old.Role == backends.RoleRow {
		row := *old
		row.Column = live.Nodes[i].Name
		return &row, nil
	}
	if slices.Equal(target.Matches(live, old, m.Values), []int{i}) {
		return old, nil
	}
	t, err := target.Describe(live, i, target.Known{Values: m.Values, Selectors: old.Params()})
	if err == nil && t.Of > 0 {
		err = fmt.Errorf("two controls are called %q", live.Caption(i))
	}
	if err == nil && m.Kind == backends.Pixels && m.basis != Taught {
		m.basis, err = m.basis.and(RecordCheck), m.Covered() // Pixels tell too little for the screen alone to vouch for a click.
	}
	return t, err
}

// aim points the goal, and each other step with the same target, at the new one. Steps that expected the
// old target now expect the first thing that the fix acts on. Edits from first on are the openers.
func (m *mender) aim(ctx context.Context, live *target.Screen, i int, found *bundles.Target, first int) {
	old, entry := m.step(m.goal).Target(), found
	if first < len(m.edits) {
		entry, m.edits[len(m.edits)-1].New.Expect = m.edits[first].New.Target(), handle(found)
	}
	if class := Relabel; !found.Equal(old) {
		if target.Fold(old.Name+old.Label+old.Column) == target.Fold(found.Name+found.Label+found.Column) && old.Role == found.Role || entry != found && old.Name == found.Name {
			class = Move
		}
		m.classify(class)
	}
	for _, list := range []bundles.Place{{Setup: true}, {}} {
		for index, s := range m.Bundle.Flow.List(list) {
			place := bundles.Place{Setup: list.Setup, Index: index}
			var view *View
			if s.Target().Equal(old) && !found.Equal(old) && (place == m.goal || entry == found && s.Into != nil) {
				if s = s.Aimed(found); s.Was == nil {
					s.Was = old
				}
				if place == m.goal {
					view = m.view(ctx, live, i)
				}
			}
			if s.Expect != nil && bare(s.Expect).Equal(bare(old)) && (m.next(place) == m.goal || entry == found && s.Saves != "") {
				expect := *entry
				if entry == found && s.Expect.Showing != nil {
					expect.Showing = s.Expect.Showing
				}
				if s.Expect = &expect; m.next(place) == m.goal {
					m.pending = nil
				}
			}
			m.change(place, m.step(place), s, view)
		}
	}
}

// bare is a target without what it must show.
func bare(t *bundles.Target) *bundles.Target {
	b := *t
	if b.Role != backends.RoleRow {
		b.Showing = nil
	}
	return &b
}

// renewExpectation replaces an expectation that is out of date with the goal's target, which must be
// something that the step brought about. One about the record, or about a form being blank, stays.
func (m *mender) renewExpectation(ctx context.Context, screen *target.Screen, goal *bundles.Target) error {
	s := m.pending
	if s == nil || replay.Expected(screen, s, m.Values) == nil {
		return nil
	}
	origin, ok := originOf(m.Bundle, s, screen)
	still := *s
	still.Expect = nil
	if goal == nil || !ok || s.Expect == nil || len(s.Expect.Params()) > 0 || s.Expect.Showing != nil || replay.Expected(screen, &still, m.Values) != nil ||
		len(target.Matches(origin.Screen, handle(goal), m.Values)) > 0 {
		return fmt.Errorf("nothing shows that the step had its effect")
	}
	place := m.goal
	for _, list := range []bundles.Place{{Setup: true}, {}} {
		for index := range m.Bundle.Flow.List(list) {
			if list.Index = index; m.step(list) == s {
				place = list
			}
		}
	}
	still.Expect = handle(goal)
	m.classify(Expectation)
	m.change(place, s, still, nil)
	if len(m.views()) == 0 {
		m.context = m.view(ctx, screen, target.Matches(screen, still.Expect, m.Values)[0])
	}
	return nil
}
