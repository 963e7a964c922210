package pixel

import (
	"hash/crc32"
	"image"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/vision/layout"
)

// oneLine is the greatest height, in units, of a control that holds one line of text.
const oneLine = 4.8

// side is a direction along a line of text.
type side int

const (
	toTheRight side = iota
	toTheLeft
)

// region is the part of a page that one window shows. Each mark goes to one element.
type region struct {
	*textPage
	area image.Rectangle
	// covers are what lies over it.
	covers []image.Rectangle
	taken  map[*layout.Mark]bool
}

// shows reports whether something belongs to the region.
func (r *region) shows(area image.Rectangle) bool {
	middle := layout.Middle(area)
	return middle.In(r.area) && !slices.ContainsFunc(r.covers, middle.In)
}

// marks lists the text and the icons in an area that no element has yet, in reading order.
func (r *region) marks(area image.Rectangle) (texts, icons []*layout.Mark) {
	for _, m := range r.Within(area) {
		switch {
		case r.taken[m] || m.Bounds.Empty() || !r.shows(m.Bounds):
		case r.text[m] != "":
			texts = append(texts, m)
		default:
			icons = append(icons, m)
		}
	}
	slices.SortFunc(texts, func(a, b *layout.Mark) int { return readingOrder(a.Bounds, b.Bounds) })
	return texts, icons
}

// take claims everything in an area, and returns its text.
func (r *region) take(area image.Rectangle) string {
	texts, icons := r.marks(area)
	for _, m := range slices.Concat(texts, icons) {
		r.taken[m] = true
	}
	return r.join(texts)
}

func (r *region) join(texts []*layout.Mark) string {
	words := make([]string, len(texts))
	for i, m := range texts {
		words[i] = r.text[m]
	}
	return strings.Join(words, " ")
}

// control reads a box as a button, a list of choices or a field. It is nil for any other box.
func (r *region) control(box image.Rectangle, wasField bool) *element {
	texts, icons := r.marks(box)
	caret := slices.ContainsFunc(r.Marks, func(m layout.Mark) bool { return m.Caret && m.CaretAt.In(box) })
	tall := box.Dy() > r.Room(oneLine)
	switch {
	case box.Dx() < r.Room(2.4) || r.holdsBoxes(box) || r.spansWindow(box) && (len(texts) != 1 || tall):
		return nil
	case wasField || caret && r.Bordered(box) && r.written(box, texts, nil):
		return r.field(box, texts, icons, caret)
	case tall:
		if !r.Bordered(box) || !r.written(box, texts, icons) {
			return nil
		}
		return r.field(box, texts, icons, caret)
	case len(texts) == 1 && r.centred(box, span(texts), span(icons)) && !r.opens(box, icons):
		return newElement(backends.RoleButton, box, r.take(box)).set(backends.Disabled, r.Faded(texts[0]))
	case !r.Bordered(box) || r.spansWindow(box) || len(texts) > 1 && span(texts).Dy() > r.Units(2):
		return nil
	case r.opens(box, icons) && box.Dx() > 2*box.Dy():
		e := newElement(backends.RoleCombobox, box, "").set(backends.Disabled, len(texts) > 0 && r.Faded(texts[0]))
		e.Value = r.take(box)
		return e
	case len(texts) == 0 && len(icons) > 0 && box.Dx() < 2*box.Dy()*len(icons) && !r.Dots(icons[0]), r.scattered(texts):
		return nil
	}
	return r.field(box, texts, icons, caret)
}

// holdsBoxes reports whether there is more in a box than a focus ring or selected text.
func (r *region) holdsBoxes(box image.Rectangle) bool {
	return slices.ContainsFunc(r.Boxes, func(b image.Rectangle) bool {
		return b.In(box) && b.Dy() > r.Units(2.1) && b.Dy() < box.Dy()-r.Room(1.5)
	})
}

// spansWindow reports whether a box reaches from one side of its window to the other, as a bar does.
func (r *region) spansWindow(box image.Rectangle) bool {
	spans := func(w image.Rectangle) bool { return box.Overlaps(w) && box.Dx() >= w.Dx()-r.Unit }
	return spans(r.area) || slices.ContainsFunc(r.Windows, func(w layout.Window) bool { return spans(w.Bounds) })
}

// centred reports whether text stands in the middle of a box, alone or with its icon.
func (r *region) centred(box, text, icons image.Rectangle) bool {
	return slices.ContainsFunc([]image.Rectangle{text, text.Union(icons)}, func(content image.Rectangle) bool {
		left, right := content.Min.X-box.Min.X, box.Max.X-content.Max.X
		return max(left-right, right-left) <= r.Units(0.6) && content.Dx()-text.Dx() <= r.Units(3.5)
	})
}

// opens reports whether a box ends in the arrow of a list of choices.
func (r *region) opens(box image.Rectangle, icons []*layout.Mark) bool {
	return slices.ContainsFunc(icons, func(m *layout.Mark) bool {
		return r.PointsDown(m) && box.Max.X-m.Bounds.Max.X <= r.Room(2.2)
	})
}

// scattered reports whether a line's text is in pieces too far apart to have been typed, as in a bar.
func (r *region) scattered(texts []*layout.Mark) bool {
	for i := 1; i < len(texts); i++ {
		if texts[i].Bounds.Min.X-texts[i-1].Bounds.Max.X > r.Room(2.2) {
			return true
		}
	}
	return false
}

// written reports whether a box holds what typing leaves: nothing, or close lines from its top left.
func (r *region) written(box image.Rectangle, texts, icons []*layout.Mark) bool {
	if len(texts) == 0 || len(icons) > len(texts) {
		return len(icons) == 0
	}
	start := texts[0].Bounds.Min.Sub(box.Min)
	spaced := len(texts) > 2 && texts[1].Baseline-texts[0].Baseline > r.Units(2) &&
		texts[2].Baseline-texts[1].Baseline > r.Units(2)
	return !spaced && !r.scattered(texts) &&
		(box.Dy() <= r.Room(oneLine) || start.X <= r.Room(1.3) && start.Y <= r.Room(1.8))
}

func (r *region) field(box image.Rectangle, texts, icons []*layout.Mark, caret bool) *element {
	e := newElement(backends.RoleTextbox, box, "")
	e.set(backends.Editable, true).set(backends.Multiline, box.Dy() > r.Room(oneLine))
	// Grey text is a hint, and no content.
	texts = slices.DeleteFunc(texts, r.Faded)
	e.caret = caret
	e.Value = r.join(texts)
	unread := func(m *layout.Mark) bool { return !r.Faded(m) && !m.Icon && m.Bounds.Min.X-box.Min.X < r.Room(1.5) }
	dots := len(texts) == 0 && slices.ContainsFunc(icons, r.Dots)
	switch {
	case dots, strings.Count(e.Value, "*") > len(e.Value)/2:
		e.State |= backends.Secret
		e.Value = ""
	case len(texts) == 0 && slices.ContainsFunc(icons, unread):
		e.Value = "?" // a character or two that OCR is unsure of
	}
	content := span(texts)
	e.full = box.Max.X-content.Max.X < r.Units(3) || 4*content.Dx() > 3*box.Dx()
	if e.Is(backends.Multiline) {
		e.full = box.Max.Y-content.Max.Y < r.Units(2.5)
	}
	around := box.Inset(-3).Intersect(r.Gray.Rect)
	for y := around.Min.Y; y < around.Max.Y; y++ {
		e.digest = crc32.Update(e.digest, crc32.IEEETable, r.Gray.Pix[r.Gray.PixOffset(around.Min.X, y):][:around.Dx()])
	}
	r.take(box)
	return e
}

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
		holdsBox := func(e *element) bool { return layout.Middle(box).In(e.area) && box.Dy() <= e.area.Dy() }
		if !r.shows(box) || r.ringsCheckbox(box) || !box.In(r.area.Inset(-3)) || slices.ContainsFunc(all, holdsBox) {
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
	beside := r.beside(m.Bounds, texts, r.Units(3.2), toTheRight)
	if beside != nil && !strings.ContainsAny(r.text[beside], "0123456789") {
		e.Label = r.text[beside]
	}
	return e
}

// beside finds the nearest text on the same line as an area, on one side of it.
func (r *region) beside(area image.Rectangle, texts []*layout.Mark, reach int, toward side) (nearest *layout.Mark) {
	for _, m := range texts {
		gap := m.Bounds.Min.X - area.Max.X
		if toward == toTheLeft {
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
		words := r.beside(square, texts, r.Room(1.2), toTheRight)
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
	left := r.beside(square, texts, r.Units(1.5), toTheLeft)
	right := r.beside(square, texts, r.Room(1.2), toTheRight)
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
		header.Index = i
		table.children = append(table.children, header)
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
			cell.Index = i
			row.children = append(row.children, cell)
		}
		row.Index = table.Rows
		table.children = append(table.children, row)
		table.Rows++
	}
	r.take(table.area)
	return table
}

// title takes the longest text of a title bar, whose other contents are read like any others.
func (r *region) title(bar image.Rectangle) string {
	texts, _ := r.marks(bar)
	texts = slices.DeleteFunc(texts, func(m *layout.Mark) bool {
		return slices.ContainsFunc(r.Boxes, func(box image.Rectangle) bool {
			return m.Bounds.In(box) && 2*box.Dx() < bar.Dx()
		})
	})
	if len(texts) == 0 {
		return ""
	}
	return r.take(slices.MaxFunc(texts, func(a, b *layout.Mark) int { return a.Bounds.Dx() - b.Bounds.Dx() }).Bounds)
}

// element is a node with its place in the picture and its children.
type element struct {
	backends.Node
	area     image.Rectangle
	children []*element
	handle   int
	// caret, full and digest are a field's: it shows the text cursor, its text reaches its end, and a
	// digest of its pixels.
	caret, full bool
	digest      uint32
}

func newElement(role backends.Role, area image.Rectangle, name string) *element {
	return &element{Node: backends.Node{Role: role, Name: name}, area: area}
}

func (e *element) set(state backends.State, on bool) *element {
	if on {
		e.State |= state
	}
	return e
}

// group puts each button and the text around it into the smallest box that holds both, as in a banner.
func group(all []*element, panels []image.Rectangle) []*element {
	slices.SortFunc(panels, func(a, b image.Rectangle) int { return a.Dx()*a.Dy() - b.Dx()*b.Dy() })
	for _, panel := range panels {
		inside := func(e *element) bool { return e.area.In(panel) }
		holds := func(roles ...backends.Role) bool {
			return slices.ContainsFunc(all, func(e *element) bool {
				return inside(e) && slices.Contains(roles, e.Role)
			})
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

func readingOrder(a, b image.Rectangle) int {
	if 2*(min(a.Max.Y, b.Max.Y)-max(a.Min.Y, b.Min.Y)) > min(a.Dy(), b.Dy()) {
		return a.Min.X - b.Min.X
	}
	return a.Min.Y - b.Min.Y
}

func span(marks []*layout.Mark) (all image.Rectangle) {
	for _, m := range marks {
		all = all.Union(m.Bounds)
	}
	return all
}
