package replay

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// find waits until one screen shows the step's target, ready for input, and its identity band.
func (d *Driver) find(ctx context.Context, s *bundles.Step) (el element, err error) {
	err = d.until(ctx, s, func(screen *target.Screen) error {
		if el, err = d.locate(ctx, screen, s); err != nil {
			if errors.As(err, &early{}) {
				return d.blame(screen, s, err)
			}
			return cmp.Or(d.stepAside(ctx, screen), d.blame(screen, s, err))
		}
		if err := Identified(screen, s.Identity, d.values); err != nil {
			return err
		}
		if s.Saves != "" {
			return cmp.Or(d.formHolds(ctx, screen), NewRequired(screen, d.Recorded))
		}
		return nil
	})
	return el, err
}

// blame prefers the graver cause: a target that is missing from another record's form is no
// sign that the application has changed, and a greyed Save may be waiting for a new field.
func (d *Driver) blame(screen *target.Screen, s *bundles.Step, err error) error {
	if wrong := OtherRecord(screen, s.Identity, d.values); wrong != nil {
		return wrong
	}
	var stop *Stop
	if errors.As(err, &stop) && stop.Cause == Disabled {
		return cmp.Or(NewRequired(screen, d.Recorded), err)
	}
	return err
}

func (d *Driver) locate(ctx context.Context, screen *target.Screen, s *bundles.Step) (element, error) {
	t := s.Target()
	if t == nil {
		return d.keyboardWindow(ctx, screen, s)
	}
	i, err := d.resolve(ctx, screen, t)
	switch {
	case err != nil:
		return element{}, err
	case s.WaitFor != nil || s.Read != nil:
		return element{screen: screen, index: i}, nil
	case s.DoubleClick != nil && time.Since(d.hand.clickAt) < doubleClickTime:
		// GTK takes a double click for two single ones when it comes this soon after a click elsewhere.
		return element{}, early{stopf(Moving, t, "It keeps moving."), d.hand.clickAt.Add(doubleClickTime)}
	case s.Press != nil && screen.Root(i) == i:
		return d.facing(ctx, screen, i, t)
	case s.Value() != nil && s.Choose == nil && screen.Nodes[i].Role == backends.RoleTextbox && !screen.Nodes[i].Is(backends.Editable):
		return element{}, stopf(Disabled, t, "It is read-only.")
	case s.Type != nil && screen.Nodes[i].Role == backends.RoleTextbox && screen.Nodes[i].Is(backends.Focused) && !screen.Inferred && screen.Windows[len(screen.Windows)-1].Kind != backends.PopupWindow:
		el, err := d.facing(ctx, screen, screen.Root(i), t) // Nothing is clicked, so its place does not matter.
		el.index = i
		return el, err
	}
	return d.reach(ctx, screen, i, t)
}

// keyboardWindow finds where keys without a target go: the main window in front.
func (d *Driver) keyboardWindow(ctx context.Context, screen *target.Screen, s *bundles.Step) (element, error) {
	for _, w := range slices.Backward(screen.Windows) {
		root := slices.IndexFunc(screen.Nodes, func(n backends.Node) bool { return n.Window == w.ID })
		if root >= 0 && (w.Kind == backends.MainWindow || s.Type != nil && w.Kind == backends.DialogWindow) {
			return d.facing(ctx, screen, root, nil)
		}
	}
	return element{}, stopf(
		Missing,
		nil,
		"The application's main window is not open.%s",
		dialogNote(screen, nil, d.values),
	)
}

// facing checks that keys would reach a window or dialog.
func (d *Driver) facing(ctx context.Context, screen *target.Screen, root int, t *bundles.Target) (element, error) {
	if err := Unblocked(screen, root, t); err != nil {
		return element{}, err
	}
	el := element{screen, root, screen.Nodes[root].Bounds.Center()}
	desk, err := d.desk(ctx, el.point)
	if err != nil || desk.Front.ID == el.node().Window {
		return el, err
	}
	if top := screen.TopDialog(); top >= 0 && top != root && screen.Nodes[top].Window == desk.Front.ID {
		return el, stopf(Covered, t, "The %s has the keyboard.", dialogName(screen, top))
	}
	return el, stopf(FocusLost, t, "The window %q has the keyboard.", desk.Front.Title)
}

// Unblocked returns a *Stop when a modal dialog keeps input from reaching an element.
func Unblocked(screen *target.Screen, i int, t *bundles.Target) error {
	top := screen.TopDialog()
	if top < 0 || !screen.Nodes[top].Is(backends.Modal) || screen.Inside(i, top) || screen.Above(i, top) {
		return nil
	}
	return stopf(Covered, t, "The %s covers it.", dialogName(screen, top))
}

// reach checks that a click would land on an element, and picks the point.
func (d *Driver) reach(ctx context.Context, screen *target.Screen, i int, t *bundles.Target) (element, error) {
	n := &screen.Nodes[i]
	if err := Unblocked(screen, i, t); err != nil {
		return element{}, err
	}
	if n.Is(backends.Disabled) {
		return element{}, stopf(Disabled, t, "It is disabled.")
	}
	spot := i
	if n.Role == backends.RoleRow && t.At == nil {
		spot = target.ValueCell(screen, i, t, d.values)
	}
	area := screen.Visible(spot)
	if n.Role == backends.RoleExpander { // Only its title opens it, however far the section reaches.
		area.W = min(area.W, 4*smallest)
		area.H = min(area.H, 2*smallest)
	}
	if size := screen.Nodes[spot].Bounds; area.H < min(size.H/2+1, smallest) || area.W < min(size.W/2+1, smallest) ||
		area.Empty() {
		return element{}, d.bringIntoView(ctx, screen, i)
	}
	if at := d.sight.stillAt(&screen.Nodes[spot]); time.Now().Before(at) {
		return element{}, early{stopf(Moving, t, "It keeps moving."), at}
	}
	if err := d.closePopup(ctx, screen, i); err != nil {
		return element{}, err
	}
	var first error
	for _, p := range d.hand.points(area, screen.Nodes[spot].Bounds, t.At) {
		err := d.exposed(ctx, screen, i, p, t)
		if err == nil {
			return element{screen, i, p}, nil
		}
		if first == nil {
			first = err
		}
	}
	return element{}, first
}

// smallest is the least width and height of a target that must show, in screen units.
const smallest = 12

func (d *Driver) bringIntoView(ctx context.Context, screen *target.Screen, i int) error {
	n := &screen.Nodes[i]
	if n.Bounds.Empty() && !n.Is(backends.Offscreen) {
		return stopf(Obscured, nil, "It has no place on the screen.")
	}
	if n.Role == backends.RoleRow {
		return d.reveal(ctx, screen.Nodes[n.Parent].Ref, n.Index)
	}
	return d.reveal(ctx, n.Ref, 0)
}

// exposed checks that nothing lies over an element at a point.
func (d *Driver) exposed(ctx context.Context, screen *target.Screen, i int, p backends.Point, t *bundles.Target) error {
	desk, err := d.desk(ctx, p)
	if err != nil {
		return err
	}
	related := func(j int) bool { return j >= 0 && (screen.Inside(j, i) || screen.Inside(i, j)) }
	hit := screen.Control(p)
	if desk.Cover != "" {
		hit = screen.Find(desk.Cover)
	}
	switch {
	case desk.Top.ID == 0:
		return stopf(Obscured, t, "It lies off the screen.")
	case !desk.Top.Ours:
		return stopf(Obscured, t, "The window %q covers it.", desk.Top.Title)
	case desk.Top.ID == screen.Nodes[i].Window && (related(hit) || desk.Cover == "" && (hit < 0 || !target.IsControl(screen.Nodes[hit].Role))):
		return nil
	case hit < 0:
		return stopf(Covered, t, "Another part of the application covers it.")
	case screen.Nodes[screen.Root(hit)].Role == backends.RoleDialog && screen.Root(hit) != screen.Root(i):
		return stopf(Covered, t, "The %s covers it.", dialogName(screen, screen.Root(hit)))
	case desk.Top.ID != screen.Nodes[i].Window:
		return stopf(Covered, t, "The application's window %q covers it.", desk.Top.Title)
	}
	return stopf(Covered, t, "The %s %q covers it.", screen.Nodes[hit].Role, screen.Nodes[hit].Name)
}

// closePopup closes a list of suggestions that typing opened. It would swallow the next click.
func (d *Driver) closePopup(ctx context.Context, screen *target.Screen, i int) error {
	top := screen.Windows[len(screen.Windows)-1]
	own, _ := screen.Window(screen.Nodes[i].Window)
	if top.Kind != backends.PopupWindow || own.Kind == backends.PopupWindow ||
		screen.Enclosing(i, backends.RoleMenuBar) >= 0 {
		return nil
	}
	open := stopf(Covered, nil, "An open menu or list is in the way.")
	if at := d.sight.meaningSince.Add(afterMotion); time.Now().Before(at) {
		return early{open, at} // It may be closing by itself, and Escape would then reach the form.
	}
	if d.hand.escaped != d.sight.meaningSince {
		d.hand.escaped = d.sight.meaningSince
		if err := d.send(ctx, element{screen: screen, index: i}, backends.Chord{Key: backends.Escape}); err != nil {
			return err
		}
	}
	return open
}
