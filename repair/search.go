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

// Search is the built-in source, which uses no model. It answers new notices, looks for the stopped step's target
// wherever it has gone, and answers a new confirmation of a save.
type Search struct{}

func (Search) addTo(ctx context.Context, p *Proposer) (bool, error) {
	s := &searcher{probe: p.probe, draft: p.draft, form: p.request.form, clicksLeft: maxExploringClicks}
	switch {
	case p.probe == nil:
		return false, errNotStopped
	case p.request.saveSent:
		return true, s.confirmSave(ctx)
	case p.request.cause == driver.NewField:
		return false, errors.New("a value for a new required field is never invented")
	}
	return true, s.run(ctx)
}

// maxExploringClicks bounds the clicks spent looking into tabs and menus whose content the platform hides.
const maxExploringClicks = 8

// searcher is one search under way. It decides what to try, and the probe tries it.
type searcher struct {
	form       form
	probe      *probe
	draft      *draft
	clicksLeft int
}

// run clears the way to the goal, and checks that doing so has changed neither record nor form.
func (s *searcher) run(ctx context.Context) error {
	before, err := s.form.Look(ctx)
	if err != nil {
		return err
	}
	if err := s.probe.checkRecord(before); err != nil {
		return err
	}
	if err := s.clearWay(ctx, before); err != nil {
		return errors.Join(err, s.form.CloseMenus(ctx))
	}
	return s.probe.checkUnharmed(ctx)
}

// clearWay proposes the way out of a notice, or else finds the goal's target. What lies behind a notice cannot be
// seen before its fix is approved.
func (s *searcher) clearWay(ctx context.Context, screen *target.Screen) error {
	d := s.draft
	dialog := s.obstacle(screen)
	if dialog < 0 {
		return s.findGoal(ctx, screen)
	}
	awaited := d.unmet != nil && driver.Expected(screen, d.unmet, d.Values) != nil
	button, err := dismissButton(screen, dialog, awaited)
	if err != nil {
		return err
	}
	return d.addDismissal(ctx, screen, button)
}

// obstacle is the dialog that stands in the goal's way, or -1. The goal's own dialog does not.
func (s *searcher) obstacle(screen *target.Screen) int {
	d := s.draft
	dialog := d.unknownDialog(screen)
	goal := d.step(d.goal)
	if goal != nil && goal.If != nil && slices.Contains(d.matches(screen, goal.If), dialog) {
		return -1
	}
	return dialog
}

// findGoal finds the goal's target on a screen with no dialog in the way.
func (s *searcher) findGoal(ctx context.Context, screen *target.Screen) error {
	d := s.draft
	old := d.goalTarget()
	if old == nil {
		return d.renewExpectation(ctx, screen, nil)
	}
	switch count := len(d.matches(screen, landmark(old))); count {
	case 0:
		return s.relocate(ctx, screen, old)
	case 1:
		return d.renewExpectation(ctx, screen, old)
	default:
		return fmt.Errorf("%d controls are equally the %s", count, old)
	}
}

// relocate looks for a target that the screen no longer shows, and gives the goal what it finds.
func (s *searcher) relocate(ctx context.Context, screen *target.Screen, old *bundles.Target) error {
	d := s.draft
	from, ok := originOf(d.Bundle, d.step(d.goal), screen)
	if !ok {
		return fmt.Errorf("the bundle has no recorded screen with the %s to compare with", old)
	}
	if !from.resembles(screen) {
		return otherScreen(from.screen, screen)
	}
	d.recorded = from.view()
	firstOpener := len(d.edits)
	live, i, err := s.reveal(ctx, from)
	inTable := old.Within != nil && old.Within.Role == backends.RoleTable
	if errors.Is(err, errGone) && inTable && !d.shows(screen, old.Within) {
		return fmt.Errorf("the %s is gone or has another label, and a list is never told by its place", old.Within)
	}
	if err != nil {
		return s.suggestMenuButton(ctx, screen, from, err)
	}
	found, err := d.describe(live, i)
	if err != nil {
		return err
	}
	expanded := len(d.edits) > firstOpener
	d.inMenu = !expanded && popupOnTop(screen) && d.goal.Index > 0
	d.retarget(found, firstOpener, func() *View { return d.view(ctx, live, i) })
	if expanded {
		if err := s.probe.returnToTab(ctx, screen, live); err != nil {
			return err
		}
	}
	return d.renewExpectation(ctx, live, found)
}

// suggestMenuButton answers a target that is out of reach with the one new button that seems to open a menu. With no
// such button, the error is failure.
func (s *searcher) suggestMenuButton(ctx context.Context, screen *target.Screen, from origin, failure error) error {
	if !errors.Is(failure, errGone) && !errors.Is(failure, errBehindButton) || len(s.draft.edits) > 0 {
		return failure
	}
	recorded := func(i int) bool {
		return slices.ContainsFunc(from.screen.ShowingControls(), func(j int) bool {
			return from.screen.Key(j) == screen.Key(i)
		})
	}
	openers := slices.DeleteFunc(screen.ShowingControls(), func(i int) bool {
		onTop := screen.Nodes[i].Window == topWindow(screen).ID
		return !onTop || !collapsed(screen, i) || onlyOpens(screen, i) || recorded(i)
	})
	if len(openers) != 1 {
		return failure
	}
	return s.draft.addMenuButton(ctx, screen, openers[0])
}

// reveal opens what hides the best candidate for the goal's target, and returns that once it shows.
func (s *searcher) reveal(ctx context.Context, from origin) (*target.Screen, int, error) {
	all, err := s.form.LookAll(ctx)
	if err != nil {
		return nil, -1, err
	}
	best, err := bestCandidate(s.draft.step(s.draft.goal), from, all)
	if errors.Is(err, errGone) {
		return s.explore(ctx, from, all, err)
	}
	if err != nil {
		return nil, -1, err
	}
	s.draft.guess = best.guess
	if path, _ := collapsedAround(all, best.node); len(path) > 0 {
		if err := s.probe.expand(ctx, all.Nodes[path[0]].Ref); err != nil {
			return nil, -1, err
		}
		return s.reveal(ctx, from)
	}
	screen, err := s.form.Look(ctx)
	if err != nil {
		return nil, -1, errors.Join(err, errUnsteady)
	}
	i := screen.Find(all.Nodes[best.node].Ref)
	if i < 0 {
		return nil, -1, errUnsteady
	}
	return screen, i, nil
}

// explore looks into each container whose content is unknown. If none has the target, the error is gone.
func (s *searcher) explore(
	ctx context.Context,
	from origin,
	all *target.Screen,
	gone error,
) (*target.Screen, int, error) {
	for _, container := range s.unexplored(all) {
		if s.clicksLeft == 0 {
			break
		}
		s.clicksLeft--
		before := s.draft.snapshot()
		if s.probe.expand(ctx, container) == nil {
			if screen, i, err := s.reveal(ctx, from); err == nil {
				return screen, i, nil
			}
		}
		s.draft.fix = before
		if err := s.probe.undoExpand(ctx, all, container); err != nil {
			return nil, -1, err
		}
	}
	return nil, -1, gone
}

// unexplored lists the top window's collapsed containers of which the platform tells nothing. It leaves out the
// siblings of what the fix has opened, since opening one of those would undo that.
func (s *searcher) unexplored(all *target.Screen) []backends.Ref {
	var containers []backends.Ref
	for _, i := range all.ShowingControls() {
		if all.Nodes[i].Window != topWindow(all).ID || !onlyOpens(all, i) || contentKnown(all, i) {
			continue
		}
		sibling := func(e plannedEdit) bool { return e.view != nil && sameParent(e.view.Screen, e.view.Node, all, i) }
		if !slices.ContainsFunc(s.draft.edits, sibling) {
			containers = append(containers, all.Nodes[i].Ref)
		}
	}
	return containers
}

// confirmSave makes the answer to a new dialog part of the save that raised it. The click is never tried.
func (s *searcher) confirmSave(ctx context.Context) error {
	d := s.draft
	screen, err := s.form.Look(ctx)
	if err != nil {
		return err
	}
	dialog := d.unknownDialog(screen)
	save, band, ok := saveOf(&d.Bundle.Flow)
	if dialog < 0 || !ok {
		return ErrNothingChanged
	}
	button, err := confirmButton(screen, dialog)
	if err != nil {
		return err
	}
	confirm, basis, err := admitAnyLabel(d.Setting, screen, button)
	d.needsBand = errors.Is(err, ErrNoBand)
	if err != nil && !d.needsBand {
		return err
	}
	if err := driver.Identified(screen, band, d.Values); err != nil {
		return err
	}
	confirm.Saves = save.Contract
	confirm.Identity = slices.Concat(band, confirm.Identity)

	// What used to follow the save's last click now follows the confirmation.
	last := bundles.Place{Index: save.Last}
	raiser := *d.step(last)
	confirm.Expect = raiser.Expect
	confirm.ExpectGone = raiser.ExpectGone
	raiser.Expect = nil
	raiser.ExpectGone = nil
	d.replace(last, raiser, nil)

	d.untried = true
	d.dialog = dialogText(screen, dialog)
	d.goal = bundles.Place{Index: save.Last + 1}
	d.passed("the database was unchanged after the save was sent", sameRecord)
	return d.insert(d.goal, confirm, d.view(ctx, screen, button), basis, Confirmation)
}

// otherScreen says why a screen has few of the recorded controls.
func otherScreen(recorded, live *target.Screen) error {
	// fewest is more controls than two different screens have in the same order by chance.
	const fewest = 8
	outline, _ := target.Outline(live, target.Known{}, func(string) bool { return false })
	was := controlRoles(recorded)
	if len(was) >= fewest && slices.Equal(was, controlRoles(&target.Screen{Snapshot: &outline})) {
		return errors.New("the screen has the recorded layout with other words; " +
			"if the application's language has changed, set it back or record the task again")
	}
	return errors.New("the application is on another screen than the one recorded")
}

func controlRoles(s *target.Screen) []backends.Role {
	var roles []backends.Role
	for _, i := range s.ShowingControls() {
		roles = append(roles, s.Nodes[i].Role)
	}
	return roles
}
