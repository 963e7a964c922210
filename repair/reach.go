package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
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
		return elsewhere(origin.Screen, screen)
	}
	m.recorded = origin.view()
	first := len(m.edits)
	budget := maxExplored
	live, i, err := m.seek(ctx, goal, origin, &budget)
	if list := old.Within; errors.Is(err, errGone) && list != nil && list.Role == backends.RoleTable &&
		len(target.Matches(screen, list, m.Values)) == 0 {
		return fmt.Errorf("the %s is gone or has another label, and a list is never told by its place", list)
	}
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

// elsewhere says why a screen has few of the recorded controls.
func elsewhere(recorded, live *target.Screen) error {
	// fewest is more controls than two different screens have in the same order by chance.
	const fewest = 8
	layout := func(s *target.Screen) (roles []backends.Role) {
		for _, i := range s.ShowingControls() {
			roles = append(roles, s.Nodes[i].Role)
		}
		return roles
	}
	outline, _ := target.Outline(live, target.Known{}, func(string) bool { return false })
	if was := layout(recorded); len(was) >= fewest && slices.Equal(was, layout(&target.Screen{Snapshot: &outline})) {
		return errors.New(
			"the screen has the recorded layout with other words; if the application's language has changed, set it back or record the task again",
		)
	}
	return errors.New("the application is on another screen than the one recorded")
}

// seek opens what hides the target, and returns it once it shows.
func (m *mender) seek(
	ctx context.Context,
	goal *bundles.Step,
	origin Origin,
	budget *int,
) (*target.Screen, int, error) {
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
		*budget--
		if *budget < 0 {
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
