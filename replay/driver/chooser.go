package driver

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/replay/target"
)

const (
	// maxCellClicks is how many clicks a cell's list may take: to select the row, to open the editor and to open its list.
	maxCellClicks = 3
	// maxListed is how many of a list's options a message names.
	maxListed = 12
)

// chooser picks a step's value from a drop-down list.
type chooser struct {
	item   *item
	view   *view
	input  *input
	form   *form
	waiter *waiter
	finder *finder
}

// choose opens a list of choices and clicks the one that shows the value.
//
// An open list may give the option under the pointer as its value, and keep that when it is closed with
// nothing picked, although the application was never told. So a choice counts only once our click has
// closed the list, and what a list shows after a failed try counts for nothing.
func (c *chooser) choose(ctx context.Context, s *bundles.Step, el element) error {
	n := el.node()
	open := n.Is(backends.Expanded) && el.contains(backends.RoleOption)
	if !open && !c.form.doubts(n.Ref) && Holds(n, s, c.item.values) {
		return nil
	}
	if n.Role == backends.RoleCell {
		return c.chooseInCell(ctx, s, el)
	}
	// The middle of an editable list is its text, and only the arrow at its end opens it.
	if el.contains(backends.RoleTextbox) {
		area := el.area()
		el.point.X = area.X + area.W - area.H/3
	}
	if !open {
		if err := c.input.click(ctx, el); err != nil {
			return err
		}
	}
	if err := c.pick(ctx, s, el); err != nil {
		return err
	}
	return c.form.readBack(ctx, s, c.view.reader(n.Ref))
}

// chooseInCell picks from a grid cell's list, whose arrow is at the cell's end.
func (c *chooser) chooseInCell(ctx context.Context, s *bundles.Step, el element) error {
	area := el.area()
	el.point.X = area.X + area.W - min(area.H, area.W)/2
	if err := c.openCell(ctx, s, el); err != nil {
		return err
	}
	if err := c.pick(ctx, s, el); err != nil {
		return err
	}
	// An editor with text of its own may keep the choice until it is left.
	return c.form.readBack(ctx, s, func(ctx context.Context) (backends.Node, error) {
		editor, err := c.view.focused(ctx)
		if err == nil && editor.Role == backends.RoleTextbox && !editor.Bounds.Intersect(area).Empty() {
			return editor, nil
		}
		return c.view.read(ctx, el.node().Ref, c.item.values)
	})
}

// openCell clicks a cell until its list opens, and never so fast as to make a double click.
func (c *chooser) openCell(ctx context.Context, s *bundles.Step, cell element) error {
	for range maxCellClicks {
		if err := c.input.click(ctx, cell); err != nil {
			return err
		}
		clicked := time.Now()
		screen, _ := c.waiter.await(ctx, func(screen *target.Screen) bool {
			return hasPopup(screen) || time.Since(clicked) > backends.SeparateClickTime
		})
		if hasPopup(screen) {
			return nil
		}
		if cell.findUnmoved(screen) < 0 {
			return disturbed{Stopf(Moving, s.Into, "The grid changed while the cell was opened.")}
		}
	}
	return nil
}

func hasPopup(s *target.Screen) bool {
	return slices.ContainsFunc(s.Windows, func(w backends.Window) bool { return w.Kind == backends.PopupWindow })
}

// pick clicks the step's value in a list that is opening, and waits for the list to close.
func (c *chooser) pick(ctx context.Context, s *bundles.Step, list element) error {
	option, err := c.findOption(ctx, s, list)
	if err != nil {
		return err
	}
	if err := c.input.click(ctx, option); err != nil {
		return err
	}
	return c.awaitClosed(ctx, s, option.point)
}

// findOption waits for an open list to offer the step's value. It closes a list that lacks the value,
// since an open one holds the mouse.
func (c *chooser) findOption(ctx context.Context, s *bundles.Step, list element) (option element, err error) {
	want := &bundles.Target{Role: backends.RoleOption, Showing: s.Choose}
	var offered []string
	err = c.waiter.until(ctx, s, func(screen *target.Screen) (err error) {
		offered = quotedOptions(screen, c.item.values)
		if len(offered) == 0 {
			note := DialogNote(screen, s.Into, c.item.values)
			return Stopf(Unexpected, want, "The list of choices did not open.%s", note)
		}
		option, err = c.finder.clickable(ctx, screen, want)
		return err
	})
	if !hasCause(err, NoRecord) && !hasCause(err, Missing) {
		return option, err
	}
	if len(offered) > maxListed {
		offered = append(offered[:maxListed], words.Count(len(offered)-maxListed, "other"))
	}
	_ = c.input.press(ctx, list, backends.Escape) // The missing choice is the news, whether or not this works.
	const message = "The list does not offer %q exactly once. It offers %s."
	return option, Stopf(NoRecord, want, message, c.item.values.Text(*s.Choose), words.List(offered))
}

func quotedOptions(screen *target.Screen, values bundles.Values) []string {
	var options []string
	for _, i := range target.Matches(screen, &bundles.Target{Role: backends.RoleOption}, values) {
		options = append(options, strconv.Quote(screen.Nodes[i].Name))
	}
	return options
}

// awaitClosed waits until no option lies where one was clicked. A list may give it a new handle meanwhile.
func (c *chooser) awaitClosed(ctx context.Context, s *bundles.Step, clicked backends.Point) error {
	const message = "The %s stays open, so it has not taken %q."
	stuck := Stopf(WrongValue, s.Into, message, describe(s.Into, c.item.values), c.item.values.Text(*s.Choose))
	err := c.waiter.until(ctx, s, func(screen *target.Screen) error {
		for i := range screen.Nodes {
			if screen.Nodes[i].Role == backends.RoleOption && screen.Visible(i).Contains(clicked) {
				return stuck
			}
		}
		return nil
	})
	if errors.Is(err, stuck) {
		return disturbed{stuck}
	}
	return err
}
