package pixel

import (
	"image"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/vision/layout"
)

// elements reads a region: lists first, then controls, and what is left as labels and icons.
// WasField says whether a box was a field when it was last seen.
func (r *region) elements(wasField func(image.Rectangle) bool) []*element {
	var all []*element
	var panels []image.Rectangle
	for _, t := range r.Tables {
		if r.shows(t.Headers[0]) && t.Headers[0].In(r.area.Inset(-r.Unit)) {
			all = append(all, r.table(t))
		}
	}
	for _, box := range r.Boxes {
		if !r.shows(box) || r.ringsCheckbox(box) || !box.In(r.area.Inset(-3)) ||
			slices.ContainsFunc(
				all,
				func(e *element) bool { return layout.Middle(box).In(e.area) && box.Dy() <= e.area.Dy() },
			) {
			continue
		}
		if e := r.control(box, wasField(box)); e != nil {
			all = append(all, e)
		} else {
			panels = append(panels, box)
		}
	}
	for _, square := range r.Squares {
		if e := r.checkbox(square); e != nil {
			all = append(all, e)
		}
	}
	texts, icons := r.marks(r.area)
	for _, m := range icons {
		all = append(all, r.icon(m, texts))
	}
	for _, m := range texts {
		role := backends.RoleLabel
		if m.Height() > r.Units(1.15) {
			role = backends.RoleHeading
		}
		all = append(all, newElement(role, m.Bounds, r.text[m]))
	}
	return group(all, panels)
}

// icon labels an icon by the words just to its right, which tell it from its twins in other rows.
func (r *region) icon(m *layout.Mark, texts []*layout.Mark) *element {
	e := newElement(backends.RoleImage, m.Bounds, "")
	if beside := r.beside(
		m.Bounds,
		texts,
		r.Units(3.2),
		1,
	); beside != nil &&
		!strings.ContainsAny(r.text[beside], "0123456789") {
		e.Label = r.text[beside]
	}
	return e
}

// beside finds the nearest text on the same line, to the right of an area or with side -1 to its left.
func (r *region) beside(area image.Rectangle, texts []*layout.Mark, reach, side int) (nearest *layout.Mark) {
	for _, m := range texts {
		gap := m.Bounds.Min.X - area.Max.X
		if side < 0 {
			gap = area.Min.X - m.Bounds.Max.X
		}
		if y := layout.Middle(m.Bounds).Y; gap >= -1 && gap <= reach && y >= area.Min.Y && y < area.Max.Y {
			nearest, reach = m, gap
		}
	}
	return nearest
}

// ringsCheckbox reports whether a box hugs a square and the words after it. That is a focus ring, whose dots JPEG has joined.
func (r *region) ringsCheckbox(box image.Rectangle) bool {
	return slices.ContainsFunc(r.Squares, func(square image.Rectangle) bool {
		if !square.In(box) {
			return false
		}
		texts, _ := r.marks(box)
		words := r.beside(square, texts, r.Room(1.2), 1)
		return words != nil && box.In(square.Union(words.Bounds).Inset(-r.Room(0.6)))
	})
}

// checkbox reads a square with words beside it. Without them it is an icon.
func (r *region) checkbox(square image.Rectangle) *element {
	if _, own := r.marks(square); len(own) == 0 {
		return nil
	}
	texts, _ := r.marks(r.area)
	e := newElement(backends.RoleCheckbox, square, "").set(backends.Checked, r.Ticked(square))
	left := r.beside(square, texts, r.Units(1.5), -1)
	right := r.beside(square, texts, r.Room(1.2), 1)
	switch {
	case left != nil && (right == nil || strings.HasSuffix(r.text[left], ":") && strings.HasSuffix(r.text[right], ":")):
		e.Label = r.text[left]
	case right != nil:
		e.area = square.Union(right.Bounds)
		e.set(backends.Disabled, r.Faded(right)).Name = r.text[right]
	default:
		return nil
	}
	r.take(e.area)
	return e
}

func (r *region) table(t layout.Table) *element {
	table := newElement(backends.RoleTable, t.Bounds.Intersect(r.area), "")
	for i, area := range t.Headers {
		header := newElement(backends.RoleHeader, area, r.take(area))
		header.Index, table.children = i, append(table.children, header)
	}
	for _, area := range t.Rows {
		// A row that is partly hidden may show only the start of its values.
		if slices.ContainsFunc(r.covers, area.Overlaps) {
			continue
		}
		row := newElement(backends.RoleRow, area, "").set(backends.Selected, r.Highlighted(area, t.Headers[0]))
		for i, header := range t.Headers {
			place := image.Rect(header.Min.X, area.Min.Y, header.Max.X, area.Max.Y)
			texts, _ := r.marks(place)
			cell := newElement(backends.RoleCell, place, r.join(texts))
			cell.Index, row.children = i, append(row.children, cell)
		}
		row.Index, table.children = table.Rows, append(table.children, row)
		table.Rows++
	}
	r.take(table.area)
	return table
}

// group puts each button and the text around it into the smallest box that holds both, as in a banner.
func group(all []*element, panels []image.Rectangle) []*element {
	slices.SortFunc(panels, func(a, b image.Rectangle) int { return a.Dx()*a.Dy() - b.Dx()*b.Dy() })
	for _, panel := range panels {
		inside := func(e *element) bool { return e.area.In(panel) }
		holds := func(roles ...backends.Role) bool {
			return slices.ContainsFunc(
				all,
				func(e *element) bool { return inside(e) && slices.Contains(roles, e.Role) },
			)
		}
		if holds(backends.RoleButton) && holds(backends.RoleLabel, backends.RoleHeading) {
			g := newElement(backends.RoleGroup, panel, "")
			g.children = ordered(slices.DeleteFunc(slices.Clone(all), func(e *element) bool { return !inside(e) }))
			all = append(slices.DeleteFunc(all, inside), g)
		}
	}
	return ordered(all)
}

func ordered(all []*element) []*element {
	slices.SortStableFunc(all, func(a, b *element) int { return readingOrder(a.area, b.area) })
	return all
}
