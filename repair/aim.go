package repair

import (
	"context"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
)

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
		m.basis, err = m.basis.and(
			RecordCheck,
		), m.Covered() // Pixels tell too little for the screen alone to vouch for a click.
	}
	return t, err
}

// aim points the goal, and each other step with the same target, at the new one. Steps that expected the
// old target now expect the first thing that the fix acts on. Edits from first on are the openers.
func (m *mender) aim(ctx context.Context, live *target.Screen, i int, found *bundles.Target, first int) {
	old := m.step(m.goal).Target()
	entry := found
	if first < len(m.edits) {
		entry = m.edits[first].New.Target()
		m.edits[len(m.edits)-1].New.Expect = handle(found)
	}
	if class := Relabel; !found.Equal(old) {
		if target.Fold(old.Name+old.Label+old.Column) == target.Fold(found.Name+found.Label+found.Column) &&
			old.Role == found.Role ||
			entry != found && old.Name == found.Name {
			class = Move
		}
		m.classify(class)
	}
	for _, list := range []bundles.Place{{Setup: true}, {}} {
		for index, s := range m.Bundle.Flow.List(list) {
			place := bundles.Place{Setup: list.Setup, Index: index}
			var view *View
			if s.Target().Equal(old) && !found.Equal(old) && (place == m.goal || entry == found && s.Into != nil) {
				s = s.Aimed(found)
				if s.Was == nil {
					s.Was = old
				}
				if place == m.goal {
					view = m.view(ctx, live, i)
				}
			}
			if s.Expect != nil && bare(s.Expect).Equal(bare(old)) &&
				(m.next(place) == m.goal || entry == found && s.Saves != "") {
				expect := *entry
				if entry == found && s.Expect.Showing != nil {
					expect.Showing = s.Expect.Showing
				}
				s.Expect = &expect
				if m.next(place) == m.goal {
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
	if goal == nil || !ok || s.Expect == nil || len(s.Expect.Params()) > 0 || s.Expect.Showing != nil ||
		replay.Expected(screen, &still, m.Values) != nil ||
		len(target.Matches(origin.Screen, handle(goal), m.Values)) > 0 {
		return fmt.Errorf("nothing shows that the step had its effect")
	}
	place := m.goal
	for _, list := range []bundles.Place{{Setup: true}, {}} {
		for index := range m.Bundle.Flow.List(list) {
			list.Index = index
			if m.step(list) == s {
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

// retarget points the goal at an element of a kind that it can act on.
func (m *mender) retarget(ctx context.Context, screen *target.Screen, i int) error {
	goal := m.step(m.goal)
	n := screen.Nodes[i]
	if was := (backends.Node{Role: handle(goal.Target()).Role, State: n.State}); !interchangeable(goal, was, n) {
		return fmt.Errorf("the step acts on a %s, and this is a %s", was.Role, n.Role)
	}
	found, err := m.describe(screen, i, goal.Target())
	if err != nil {
		return err
	}
	if origin, ok := originOf(m.Bundle, goal, screen); ok {
		m.recorded = origin.view()
	}
	first := slices.IndexFunc(m.edits, func(e planned) bool { return e.New.If == nil })
	if first < 0 {
		first = len(m.edits)
	}
	m.aim(ctx, screen, i, found, first)
	m.aimed = found
	return nil
}
