package pixel

import (
	"image"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/vision/layout"
)

// window reads one of the platform's windows, with the dialogs and menus that are drawn in it.
func (c *composer) window(s *shot, above []*shot) {
	c.snapshot.Windows = append(c.snapshot.Windows, s.window)
	all, taken := s.sheet.Gray.Rect, map[*layout.Mark]bool{}
	if s.window.Kind == backends.PopupWindow {
		if menu := s.sheet.menu(all, c.itemRole()); menu != nil {
			c.next.menus = append(c.next.menus, s.window.Bounds)
			c.add(menu, -1, s.window.ID, s.frame)
			return
		}
	}
	var covers []image.Rectangle
	for _, other := range above {
		covers = append(covers, s.frame.Pixels(other.window.Bounds))
	}
	read := func(role backends.Role, area, titleBar image.Rectangle) *element {
		r := region{s.sheet, area, covers, taken}
		e := newElement(role, area, r.title(titleBar)).set(backends.Modal, role == backends.RoleDialog)
		e.children = r.elements(c.wasField(s.frame))
		return e
	}
	// From the top down, so that each is known to cover those below.
	drawn := c.menus(s)
	for _, menu := range drawn {
		covers = append(covers, menu.area)
	}
	var titleBar image.Rectangle
	for i, w := range slices.Backward(s.sheet.Windows) {
		if i == 0 {
			titleBar = w.TitleBar
		} else if w.Bounds.Overlaps(s.sheet.Windows[0].Bounds) {
			drawn = append(drawn, read(backends.RoleDialog, w.Bounds, w.TitleBar))
			covers = append(covers, w.Bounds)
		}
	}
	role := backends.RoleWindow
	if s.window.Kind == backends.DialogWindow {
		role = backends.RoleDialog
	}
	root := read(role, all, titleBar)
	if root.Name == "" {
		root.Name = s.window.Title
	}
	c.add(root, -1, s.window.ID, s.frame)
	for _, e := range slices.Backward(drawn) {
		c.addDrawn(e, s)
	}
}

// title takes the longest text of a title bar, whose other contents are read like any others.
func (r *region) title(bar image.Rectangle) string {
	texts, _ := r.marks(bar)
	texts = slices.DeleteFunc(texts, func(m *layout.Mark) bool {
		return slices.ContainsFunc(
			r.Boxes,
			func(box image.Rectangle) bool { return m.Bounds.In(box) && 2*box.Dx() < bar.Dx() },
		)
	})
	if len(texts) == 0 {
		return ""
	}
	return r.take(slices.MaxFunc(texts, func(a, b *layout.Mark) int { return a.Bounds.Dx() - b.Bounds.Dx() }).Bounds)
}

func (c *composer) addDrawn(e *element, s *shot) {
	e.Bounds = s.frame.Screen(e.area)
	c.identify(e)
	w := s.window
	w.ID = drawnIDs + backends.WindowID(e.handle)
	w.Kind = backends.DialogWindow
	w.Title = e.Name
	w.Bounds = e.Bounds
	if e.Role == backends.RoleMenu {
		w.Kind = backends.PopupWindow
	}
	c.snapshot.Windows = append(c.snapshot.Windows, w)
	c.next.drawn = append(c.next.drawn, drawnWindow{w, s.window.ID})
	c.add(e, -1, w.ID, s.frame)
}

func (c *composer) itemRole() backends.Role {
	if c.next.choosing {
		return backends.RoleOption
	}
	return backends.RoleMenuItem
}

// menus finds the open menus. Nothing in one picture tells a menu from a list that is part of a form,
// so it must also have appeared by the last click.
func (c *composer) menus(s *shot) (found []*element) {
	for _, outline := range s.sheet.Outlines {
		bounds := s.frame.Screen(outline)
		same := func(old backends.Rect) bool { return 10*old.Intersect(bounds).Area() > 8*old.Union(bounds).Area() }
		// A list's highlighted row divides it anew.
		partOf := func(old backends.Rect) bool { return 10*old.Intersect(bounds).Area() > 8*bounds.Area() }
		reach := s.frame.Screen(outline.Inset(-s.sheet.Units(4)))
		opened := c.hand.opener != nil && reach.Contains(*c.hand.opener) &&
			!slices.ContainsFunc(c.next.unopened, partOf)
		menu := s.sheet.menu(outline, c.itemRole())
		listed := slices.ContainsFunc(s.sheet.Tables, func(t layout.Table) bool {
			return outline.Overlaps(t.Bounds) &&
				slices.ContainsFunc(
					t.Headers,
					func(h image.Rectangle) bool { return max(h.Min.X-outline.Min.X, outline.Min.X-h.Min.X) <= 4 },
				)
		})
		if menu == nil || listed ||
			slices.ContainsFunc(s.sheet.Windows, func(w layout.Window) bool { return w.Bounds == outline }) {
			continue
		}
		c.next.outlines = append(c.next.outlines, bounds)
		if slices.ContainsFunc(
			c.next.menus,
			func(upper backends.Rect) bool { return upper.Contains(bounds.Center()) },
		) {
			continue // the part below a highlighted line
		}
		if opened && len(menu.children) > 1 || slices.ContainsFunc(c.last.menus, same) {
			found = append(found, menu)
			c.next.menus = append(c.next.menus, bounds)
		}
	}
	return found
}
