package teach

import (
	"fmt"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// describe gives each draft its action and target.
func (c *compiler) describe() error {
	for i, d := range c.drafts {
		t, err := c.targetOf(d)
		if err == nil && d.Kind == bundles.Drag {
			d.step.To, err = c.placed(d, c.screen(d).Control(d.To), d.To)
		}
		if err != nil {
			return fmt.Errorf("action %d (%s) cannot be a step: %w", i+1, d.Kind, err)
		}
		switch s := &d.step; d.Kind {
		case bundles.Click:
			s.Click = t
		case bundles.DoubleClick:
			s.DoubleClick = t
		case bundles.RightClick:
			s.RightClick = t
		case bundles.Expand:
			s.Expand = t
		case bundles.HandOver:
			s.HandOver = t
		case bundles.Drag:
			s.Drag = t
		case bundles.Scroll:
			s.Scroll = t
			s.Down = d.DY
			s.Right = d.DX
		case bundles.Type:
			s.Type = d.value
			s.Into = t
		case bundles.Choose:
			s.Choose = d.value
			s.Into = t
		case bundles.Check:
			s.Check = d.value
			s.Into = t
		case bundles.Press:
			s.Press = &d.Chord
			s.Into = t
		default:
			return fmt.Errorf("action %d is of the unknown kind %q", i+1, d.Kind)
		}
	}
	return nil
}

func (c *compiler) targetOf(d *draft) (*bundles.Target, error) {
	if t := c.newLine(d); t != nil {
		return t, nil
	}
	switch n := c.node(d); {
	case d.Kind == bundles.Press:
		return c.keyTarget(d)
	case d.Kind == bundles.Type && d.Node < 0:
		return nil, nil
	case d.fills() || d.Kind == bundles.HandOver:
		return target.Describe(c.screen(d), d.Node, c.known(d.selectors))
	case n.Role == backends.RoleCell && d.Kind != bundles.Scroll:
		return target.Describe(c.screen(d), n.Parent, c.known(d.selectors))
	}
	return c.placed(d, d.Node, d.At)
}

// placed describes an element, and the spot in it where that matters.
func (c *compiler) placed(d *draft, i int, at backends.Point) (*bundles.Target, error) {
	screen := c.screen(d)
	if i < 0 {
		return nil, fmt.Errorf("the application shows no element at %d,%d", at.X, at.Y)
	}
	if screen.Nodes[i].Role == backends.RoleCell {
		i = screen.Nodes[i].Parent
	}
	if table := screen.Enclosing(i, backends.RoleTable); d.Kind == bundles.Scroll && table >= 0 {
		i = table
	}
	if t, err := c.pictured(d, i, at); t != nil || err != nil {
		return t, err
	}
	t, err := target.Describe(screen, i, c.known(d.selectors))
	n := &screen.Nodes[i]
	plain := target.IsControl(n.Role) && n.Role != backends.RoleSlider && n.Role != backends.RoleCanvas ||
		n.Role == backends.RoleRow || n.Role == backends.RoleLabel || n.Role == backends.RoleImage || d.Kind == bundles.Scroll
	if err == nil && !plain && n.Bounds.Contains(at) {
		t.At = []int{(at.X - n.Bounds.X) * 100 / n.Bounds.W, (at.Y - n.Bounds.Y) * 100 / n.Bounds.H}
	}
	return t, err
}

// keyTarget says where a key must go: a plain key to the field that had the focus, and any other to its dialog.
func (c *compiler) keyTarget(d *draft) (*bundles.Target, error) {
	screen := c.screen(d)
	inGrid := d.Node >= 0 && screen.Enclosing(d.Node, backends.RoleTable) >= 0
	if c.node(d).Role == backends.RoleTextbox && d.Chord.Mods&^backends.Shift == 0 && !inGrid {
		return target.Describe(screen, d.Node, c.known(d.selectors))
	}
	root := screen.TopDialog()
	if d.Node >= 0 {
		root = screen.Root(d.Node)
	}
	if root < 0 || screen.Nodes[root].Role != backends.RoleDialog {
		return nil, nil
	}
	return target.Describe(screen, root, c.known(nil))
}
