package replay

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// act sends a step's input to the element that was found for it.
func (d *Driver) act(ctx context.Context, s *bundles.Step, el element) error {
	var err error
	switch s.Action() {
	case bundles.Click:
		err = d.send(ctx, el, backends.Click{At: el.point})
	case bundles.DoubleClick:
		err = d.send(ctx, el, backends.Click{At: el.point, Double: true})
	case bundles.RightClick:
		err = d.send(ctx, el, backends.Click{At: el.point, Button: backends.Right})
	case bundles.Scroll:
		err = d.send(ctx, el, backends.Scroll{At: el.point, DX: s.Right, DY: s.Down})
	case bundles.Expand:
		err = d.expand(ctx, el)
	case bundles.Drag:
		err = d.drag(ctx, s, el)
	case bundles.Press:
		err = d.press(ctx, s, el)
	case bundles.Type, bundles.Choose, bundles.Check:
		return d.fill(ctx, s, el)
	case bundles.Read:
		d.Outputs[s.As] = summary(el.screen, el.index)
	case bundles.WaitFor, bundles.HandOver:
	}
	return err
}

// expand opens a section or a tree's row. In most trees a click only selects the row, and plus opens it.
func (d *Driver) expand(ctx context.Context, el element) error {
	open := func(n *backends.Node) bool { return n.Is(backends.Expanded) }
	if open(el.node()) {
		return nil
	}
	if err := d.send(ctx, el, backends.Click{At: el.point}); err != nil {
		return err
	}
	if n, err := d.backend.Read(ctx, el.node().Ref); err == nil && !open(&n) && n.Role == backends.RoleRow {
		if err := d.send(ctx, el, backends.Chord{Key: backends.Plus}); err != nil {
			return err
		}
	}
	_, ok, err := d.watch(ctx, d.reader(el.node().Ref), open)
	if err == nil && !ok {
		return stopf(Unexpected, nil, "It did not open.")
	}
	return err
}

func (d *Driver) drag(ctx context.Context, s *bundles.Step, from element) error {
	var to element
	err := d.until(ctx, s, func(screen *target.Screen) error {
		i, err := d.resolve(ctx, screen, s.To)
		if err == nil {
			to, err = d.reach(ctx, screen, i, s.To)
		}
		return err
	})
	if err != nil {
		return err
	}
	if i := to.screen.Find(from.node().Ref); i < 0 || to.screen.Nodes[i].Bounds != from.node().Bounds {
		return disturbed{stopf(Obscured, s.To, "Both ends of the drag must be in view at once.")}
	}
	return d.send(ctx, from, backends.Drag{From: from.point, To: to.point})
}

func (d *Driver) press(ctx context.Context, s *bundles.Step, el element) error {
	if el.node().Role == backends.RoleTextbox {
		if err := d.focus(ctx, el); err != nil {
			return err
		}
	}
	return d.send(ctx, el, *s.Press)
}

// focus gives a field the keyboard, and confirms it: keys sent right after a click can land in the
// field before.
func (d *Driver) focus(ctx context.Context, el element) error {
	focused := func(n *backends.Node) bool { return n.Is(backends.Focused) }
	if focused(el.node()) {
		return nil
	}
	if err := d.send(ctx, el, backends.Click{At: el.point}); err != nil {
		return err
	}
	_, ok, err := d.watch(ctx, d.reader(el.node().Ref), focused)
	if err == nil && !ok {
		return disturbed{stopf(FocusLost, nil, "The field did not take the focus.")}
	}
	return err
}

// onlySelected reports whether a double click on a row was taken for two clicks, and so may be made again.
// GTK does that when it is slow to select the row. The wait must be over, with no element or row more or less.
func (d *Driver) onlySelected(s *bundles.Step, before *target.Screen, failure error) bool {
	stop, stopped := errors.AsType[*Stop](failure)
	if !stopped || stop.Cause != Unexpected || s.DoubleClick == nil || s.Saves != "" {
		return false
	}
	now := d.sight.screen
	rows := target.Matches(now, s.DoubleClick, d.values)
	if len(rows) != 1 || now.Nodes[rows[0]].Role != backends.RoleRow || !now.Nodes[rows[0]].Is(backends.Selected) ||
		Busy(now) {
		return false
	}
	return slices.EqualFunc(
		before.Nodes,
		now.Nodes,
		func(a, b backends.Node) bool { return a.Role == b.Role && a.Rows == b.Rows },
	)
}
