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
	return slices.ContainsFunc(
		icons,
		func(m *layout.Mark) bool { return r.PointsDown(m) && box.Max.X-m.Bounds.Max.X <= r.Room(2.2) },
	)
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
	e := newElement(
		backends.RoleTextbox,
		box,
		"",
	).set(backends.Editable, true).
		set(backends.Multiline, box.Dy() > r.Room(oneLine))
	// Grey text is a hint, and no content.
	texts = slices.DeleteFunc(texts, r.Faded)
	e.caret = caret
	e.Value = r.join(texts)
	if masked := slices.ContainsFunc(icons, r.Dots) && len(texts) == 0 ||
		strings.Count(e.Value, "*") > len(e.Value)/2; masked {
		e.set(backends.Secret, true).Value = ""
	} else if len(texts) == 0 &&
		slices.ContainsFunc(
			icons,
			func(m *layout.Mark) bool { return !r.Faded(m) && !m.Icon && m.Bounds.Min.X-box.Min.X < r.Room(1.5) },
		) {
		e.Value = "?" // a character or two that OCR is unsure of
	}
	content := span(texts)
	e.full = box.Max.X-content.Max.X < r.Units(3) || 4*content.Dx() > 3*box.Dx()
	if e.Is(backends.Multiline) {
		e.full = box.Max.Y-content.Max.Y < r.Units(2.5)
	}
	around := box.Inset(-3).Intersect(r.Gray.Rect)
	for y := around.Min.Y; y < around.Max.Y; y++ {
		e.look = crc32.Update(e.look, crc32.IEEETable, r.Gray.Pix[r.Gray.PixOffset(around.Min.X, y):][:around.Dx()])
	}
	r.take(box)
	return e
}

// menu reads an outline as an open list: lines of text, evenly spaced from its top to its bottom.
func (s *sheet) menu(outline image.Rectangle, role backends.Role) *element {
	r := region{sheet: s, area: outline}
	texts, _ := r.marks(outline)
	menu := newElement(backends.RoleMenu, outline, "")
	last := outline.Min.Y
	for i, m := range texts {
		if i > 0 && m.Baseline-texts[i-1].Baseline < s.Unit {
			continue // a shortcut, at the end of its line
		}
		if gap := m.Baseline - last; gap > s.Room(4.5) || i > 0 && gap < s.Units(1.4) ||
			m.Bounds.Min.X-outline.Min.X > s.Room(5) {
			return nil
		}
		line := image.Rect(outline.Min.X, m.Baseline-s.Units(1.3), outline.Max.X, m.Baseline+s.Units(0.4))
		menu.children = append(menu.children, newElement(role, line, s.text[m]).set(backends.Disabled, s.Faded(m)))
		last = m.Baseline
	}
	if len(menu.children) == 0 || outline.Max.Y-last > s.Room(3) {
		return nil
	}
	return menu
}
