package main

import (
	"image"
	"strconv"

	"github.com/reprise/reprise/practice/ui"
)

// Sizes are in pixels at 100%.
const (
	line       = 24
	gap        = 8
	labelWidth = 130
	sidebar    = 320
	card       = 380
	letter     = 7
)

// spot is where a widget goes. A field's label has a spot of its own.
type spot struct {
	*ui.Widget
	area image.Rectangle
}

// layout lists the spots of the widgets that show, in tab order.
type layout []spot

// shown lists the children that take up space.
func shown(w *ui.Widget) (children []*ui.Widget) {
	front, _ := strconv.Atoi(w.Value)
	for i, c := range w.Children {
		closed := w.Kind == ui.Menu || w.Kind == ui.Tabs && i != front || w.Kind == ui.Section && w.Value != ui.On
		if !closed && !c.Hidden && c.Kind != ui.MenuBar {
			children = append(children, c)
		}
	}
	return children
}

func height(w *ui.Widget) (h int) {
	switch w.Kind {
	case ui.Note, ui.List:
		return 4 * line
	case ui.Label:
		return line * (1 + len(w.Text)/60)
	case ui.Row:
		for _, c := range shown(w) {
			h = max(h, height(c))
		}
		return h
	case ui.Tabs, ui.Section:
		h = line + 2*gap
	case ui.Column, ui.Form, ui.Tab, ui.Dialog:
	default:
		return line
	}
	for _, c := range shown(w) {
		h += height(c) + gap
	}
	return h
}

func width(w *ui.Widget) int {
	if w.Style == ui.Sidebar || len(shown(w)) > 0 || w.IsField() {
		return sidebar
	}
	return max(80, letter*len(w.Text)+3*gap)
}

func (l *layout) place(w *ui.Widget, r image.Rectangle) {
	switch w.Kind {
	case ui.Spacer:
	case ui.Tabs:
		// The tab control lies under its page, and so comes after it.
		page := r.Inset(gap)
		page.Min.Y += line
		l.spread(w, page, false)
		*l = append(*l, spot{w, r})
	case ui.Section:
		*l = append(*l, spot{w, image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+line+2)})
		r.Min.Y += line + gap
		l.spread(w, r, false)
	case ui.Row, ui.Column, ui.Form, ui.Tab, ui.Dialog:
		if w.Style == ui.Card {
			r = image.Rect(0, 0, card, height(w)).Add(r.Min.Add(r.Size().Sub(image.Pt(card, height(w))).Div(2)))
		}
		l.spread(w, r, w.Kind == ui.Row)
	case ui.Checkbox, ui.Switch:
		r.Max.X = r.Min.X + letter*len(w.Text) + line
		*l = append(*l, spot{w, r})
	case ui.Entry, ui.Password, ui.Note, ui.Choice:
		label := &ui.Widget{Kind: ui.Label, ID: w.ID + "/label", Text: w.Text}
		*l = append(*l, spot{label, image.Rect(r.Min.X, r.Min.Y, r.Min.X+labelWidth-gap, r.Min.Y+line)})
		r.Min.X += labelWidth
		fallthrough
	default:
		*l = append(*l, spot{w, r})
	}
}

// spread stacks a container's children, or lines them up. Those that grow share what is left.
func (l *layout) spread(w *ui.Widget, r image.Rectangle, across bool) {
	size := height
	spare := r.Dy() + gap
	growing := 0
	if across {
		size, spare = width, r.Dx()+gap
	}
	grows := func(c *ui.Widget) bool { return c.Grow || c.Kind == ui.Spacer || c.Kind == ui.Tab }
	for _, c := range shown(w) {
		spare -= gap
		if grows(c) {
			growing++
		} else {
			spare -= size(c)
		}
	}
	for _, c := range shown(w) {
		extent := size(c)
		own := r
		if grows(c) {
			extent = max(spare/growing, 0)
		}
		if across {
			own.Max.X = r.Min.X + extent
			r.Min.X = r.Min.X + extent + gap
		} else {
			own.Max.Y = r.Min.Y + extent
			r.Min.Y = r.Min.Y + extent + gap
		}
		c.Disabled = c.Disabled || w.Disabled
		l.place(c, own)
	}
}
