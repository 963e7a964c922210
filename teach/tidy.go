package teach

import (
	"errors"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// tidy drops what replay does by itself: giving a field the focus and scrolling to a target.
func (c *compiler) tidy() error {
	for i := len(c.drafts) - 1; i >= 0; i-- {
		var next *draft
		if i+1 < len(c.drafts) {
			next = c.drafts[i+1]
		}
		if d := c.drafts[i]; d.step.Saves == "" && c.needless(d, next) {
			c.drafts = slices.Delete(c.drafts, i, i+1)
			if i < c.setup {
				c.setup--
			}
		}
	}
	if len(c.drafts) == c.setup {
		return errors.New("nothing that was done in the application makes a step")
	}
	return nil
}

func (c *compiler) needless(d, next *draft) bool {
	screen := c.screen(d)
	n := c.node(d)
	aimed := next != nil && next.Kind != bundles.Press && next.Node >= 0
	unchanged := slices.EqualFunc(
		screen.Nodes,
		c.Screens[d.After].Nodes,
		func(a, b backends.Node) bool { return a.Ref == b.Ref },
	)
	switch {
	case d.fills() || d.Kind == bundles.HandOver:
		return false
	case d.Kind == bundles.Press:
		return d.presses(backends.Tab) && aimed && !c.leavesCell(d)
	case d.Kind == bundles.Scroll || n.Role == backends.RoleSlider && screen.Enclosing(d.Node, backends.RoleScroll) == n.Parent:
		return n.Role != backends.RoleCanvas &&
			(!screen.Inferred || screen.Enclosing(d.Node, backends.RoleTable) >= 0 || n.Role == backends.RoleTable) &&
			!c.loadsRows(d)
	case d.Kind == bundles.RightClick:
		return false
	case d.Kind == bundles.DoubleClick && aimed && next.Kind == d.Kind && c.node(next).Ref == n.Ref && screen.Enclosing(d.Node, backends.RoleTable) >= 0:
		return unchanged // The person tried again, since nothing came of it.
	case n.Role == backends.RoleTextbox:
		return aimed && (next.fills() || unchanged)
	case n.Role == backends.RoleCell && next != nil && next.Kind == bundles.Type && c.node(next).Role == backends.RoleCell:
		return true
	}
	return unchanged && !target.IsControl(n.Role) && n.Role != backends.RoleRow && n.Role != backends.RoleImage &&
		d.Kind != bundles.Drag
}

// loadsRows reports whether a list grew, as one does that fetches more when it is scrolled to its end.
func (c *compiler) loadsRows(d *draft) bool {
	after := c.Screens[d.After]
	return slices.ContainsFunc(c.screen(d).Nodes, func(n backends.Node) bool {
		if n.Role != backends.RoleTable {
			return false
		}
		i := after.Find(n.Ref)
		return i >= 0 && after.Nodes[i].Rows > n.Rows
	})
}
