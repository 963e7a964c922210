package driver

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

const (
	// likenessReach is how far from a step's place its picture is sought, in screen units. The place is in whole
	// percent of a container, so in a wide window it is only that exact.
	likenessReach = 24
	// narrowField is the width, in multiples of its height, under which a field's middle may be a spin button.
	narrowField = 6
)

// clicker makes a step's click.
type clicker struct {
	input    *input
	waiter   *waiter
	pictures *pictures
}

func (c *clicker) click(ctx context.Context, s *bundles.Step, el element) error {
	if s.LooksLike != "" {
		var err error
		if el.point, err = c.awaitLikeness(ctx, s, el); err != nil {
			return err
		}
	}
	if s.DoubleClick != nil && s.Holding == 0 {
		if err := c.selectRow(ctx, el); err != nil {
			return err
		}
	}
	click := backends.Click{At: el.point, Mods: s.Holding, Double: s.DoubleClick != nil}
	switch {
	case s.RightClick != nil:
		click.Button = backends.Right
	case s.MiddleClick != nil:
		click.Button = backends.Middle
	}
	return c.input.send(ctx, el, click)
}

// selectRow gets the slow part of a double click on a row over with. One that is missed is never made again, since
// nothing proves that it was missed.
func (c *clicker) selectRow(ctx context.Context, el element) error {
	selector, ok := c.input.backend.(backends.RowSelector)
	row := el.index
	if el.node().Role == backends.RoleCell {
		row = el.node().Parent
	}
	n := &el.screen.Nodes[row]
	if !ok || n.Role != backends.RoleRow || n.Is(backends.Selected) {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	if err := selector.SelectRow(limited, el.screen.Nodes[n.Parent].Ref, n.Index); err != nil {
		return err
	}
	screen, err := c.input.view.look(ctx)
	if err == nil && el.findUnmoved(screen) < 0 {
		return disturbed{Stopf(Moving, nil, "It moved when it was selected.")}
	}
	return err
}

// awaitLikeness waits for a step's picture to show at its place, and returns the picture's middle. The pointer
// goes there first, since it was there when the picture was taken.
func (c *clicker) awaitLikeness(ctx context.Context, s *bundles.Step, el element) (backends.Point, error) {
	picture, err := png.Decode(bytes.NewReader(c.pictures.files[s.LooksLike]))
	if err != nil {
		return el.point, fmt.Errorf("the picture %s: %w", s.LooksLike, err)
	}
	if err := c.input.sendAside(ctx, el, backends.Scroll{At: el.point}); err != nil {
		return el.point, err
	}
	area := LikenessArea(el.point, picture.Bounds()).Intersect(el.screen.Bounds())
	var places []backends.Rect
	err = c.waiter.until(ctx, s, func(screen *target.Screen) error {
		if el.findUnmoved(screen) < 0 {
			return disturbed{Stopf(Moving, s.Target(), "It keeps moving.")}
		}
		frame, err := c.pictures.backend.Capture(ctx, area)
		if err != nil {
			return err
		}
		places = c.pictures.spotter.Places(frame, picture)
		if len(places) != 1 {
			return Stopf(Unexpected, nil, "The place to click does not look as it did; see %s.", s.LooksLike)
		}
		return nil
	})
	if err != nil {
		return el.point, err
	}
	return places[0].Center(), nil
}

// LikenessArea is where a step's picture is sought, given the step's place.
func LikenessArea(at backends.Point, picture image.Rectangle) backends.Rect {
	w := picture.Dx()/2 + likenessReach
	h := picture.Dy()/2 + likenessReach
	return backends.Rect{X: at.X - w, Y: at.Y - h, W: 2 * w, H: 2 * h}
}

// inPopup gives the open menu or list that lies over a target's place.
func inPopup(screen *target.Screen, i int, t *bundles.Target) (element, error) {
	point := placeIn(screen.Nodes[i].Bounds, t.At)
	hit := screen.At(point)
	if hit >= 0 {
		if w, _ := screen.Window(screen.Nodes[hit].Window); w.Kind == backends.PopupWindow {
			return element{screen, hit, point}, nil
		}
	}
	return element{}, Stopf(Unexpected, nil, "No menu or list is open at that place.")
}

// placeIn is the point that lies some percent across and down an area.
func placeIn(area backends.Rect, at []int) backends.Point {
	return backends.Point{X: area.X + (area.W-1)*at[0]/100, Y: area.Y + (area.H-1)*at[1]/100}
}

// livePart is the part of a control's area that surely takes a click. A narrow field's right half may be its spin
// buttons, and a layout may stretch a checkbox far beyond its text.
func livePart(role backends.Role, area backends.Rect) backends.Rect {
	switch {
	case role == backends.RoleTextbox && area.W < narrowField*area.H:
		area.W -= area.W / 2
	case role == backends.RoleCheckbox || role == backends.RoleRadio:
		area.W = min(area.W, 2*area.H)
	}
	return area
}
