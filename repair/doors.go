package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/target"
)

// unexplored lists the closed tabs, menus and sections of which the platform tells nothing.
func (m *mender) unexplored(all *target.Screen) []backends.Ref {
	var doors []backends.Ref
	top := all.Windows[len(all.Windows)-1]
	for _, i := range all.ShowingControls() {
		inner := slices.ContainsFunc(
			all.Nodes[i+1:all.End(i)],
			func(n backends.Node) bool { return n.Is(backends.Hidden) },
		) &&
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
	i := screen.Find(door)
	class := Move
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
		return i >= 0 &&
			(!closed(s, i) || s.Nodes[i].Role == backends.RoleButton && s.Windows[len(s.Windows)-1].Kind == backends.PopupWindow)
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
		return errors.Join(
			m.insert(after, step, m.view(ctx, live, tab), basis, Move),
			m.try(ctx, &step, live.Nodes[tab].Ref),
		)
	}
	return nil
}

// openers lists the closed tabs, menus and sections around an element, outermost first. A hidden
// element with none is on another page of the application, and out of reach.
func openers(s *target.Screen, i int) (path []int, reachable bool) {
	if !s.Nodes[i].Is(backends.Hidden) {
		return nil, true
	}
	for p := range s.Ancestors(i) {
		if closed(s, p) {
			path = append([]int{p}, path...)
		}
	}
	return path, len(path) > 0 && !s.Nodes[path[0]].Is(backends.Hidden)
}

// closed reports whether an element is a tab, menu or section that a click would open.
func closed(s *target.Screen, i int) bool {
	switch n := &s.Nodes[i]; n.Role {
	case backends.RoleTab:
		return !n.Is(backends.Selected)
	case backends.RoleExpander:
		return !n.Is(backends.Expanded)
	case backends.RoleMenuItem, backends.RoleButton:
		open := slices.ContainsFunc(
			s.Nodes[i+1:s.End(i)],
			func(d backends.Node) bool { return d.Role == backends.RoleMenuItem && !d.Is(backends.Hidden) },
		)
		if n.Role == backends.RoleButton && in(lexicon.Menu)(n.Name) {
			return s.Windows[len(s.Windows)-1].Kind != backends.PopupWindow
		}
		return n.Is(backends.Expandable) && !open
	}
	return false
}
