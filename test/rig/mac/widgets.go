//go:build linux

package mac

import (
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/practice/ui"
)

var roles = map[ui.Kind]string{
	ui.Heading:  "AXHeading",
	ui.Label:    "AXStaticText",
	ui.Button:   "AXButton",
	ui.Link:     "AXLink",
	ui.Menu:     "AXMenuButton",
	ui.Entry:    "AXTextField",
	ui.Password: "AXTextField",
	ui.Note:     "AXTextArea",
	ui.Choice:   "AXPopUpButton",
	ui.Checkbox: "AXCheckBox",
	ui.Switch:   "AXCheckBox",
}

func flag(on bool) int {
	if on {
		return 1
	}
	return 0
}

// control makes the elements of a widget that is no container.
func (f *face) control(w *ui.Widget, space backends.Rect) []*Element {
	if w.Kind == ui.List {
		return []*Element{f.list(w, space)}
	}
	e := f.element(w.ID, roles[w.Kind], space)
	e.Disabled = w.Disabled
	e.OnPress = f.press(w.ID)
	switch w.Kind {
	case ui.Label:
		e.Value = w.Text
		e.OnPress = nil
	case ui.Checkbox, ui.Switch:
		f.toggle(e, w)
	case ui.Menu:
		e.Title = w.Text
		e.Holding(f.menu(w))
	case ui.Entry, ui.Password, ui.Note, ui.Choice:
		return []*Element{f.field(e, w), e}
	default:
		e.Title = w.Text
	}
	return []*Element{e}
}

func (f *face) toggle(e *Element, w *ui.Widget) {
	e.Title = w.Text
	e.Value = flag(w.Value == ui.On)
	e.OnPress = nil
	e.OnChange = func() { f.set(w.ID, []string{"", ui.On}[e.Value.(int)]) }
}

// field fills in a field's element, and gives the caption that goes beside it.
func (f *face) field(e *Element, w *ui.Widget) *Element {
	const captionWidth = 160
	caption := f.element(
		w.ID+"/caption",
		"AXStaticText",
		backends.Rect{X: e.Frame.X, Y: e.Frame.Y, W: captionWidth - 4, H: lineHeight},
	)
	e.Frame.X = e.Frame.X + captionWidth
	e.Frame.W = e.Frame.W - captionWidth
	caption.Value, e.Value, e.OnChange = w.Text, w.Value, func() { f.set(w.ID, e.Text()) }
	if !w.Unlinked {
		e.Caption = caption
	}
	if w.Focus && !f.shown[w.ID] {
		f.wantsFocus = e
	}
	switch w.Kind {
	case ui.Password:
		e.Subrole = "AXSecureTextField"
	case ui.Note:
		e.Frame.H = 3 * lineHeight
	case ui.Choice:
		var titles []string
		for _, option := range w.Options {
			titles = append(titles, option.Text)
			if option.Code == w.Value {
				e.Value = option.Text
			}
		}
		if len(e.children) == 0 {
			e.Holding(Choices(titles...))
		}
		e.OnChange = func() { f.set(w.ID, w.Options[slices.Index(titles, e.Text())].Code) }
	}
	return caption
}

func (f *face) menu(w *ui.Widget) *Element {
	menu := f.made[w.ID+"/menu"]
	if menu == nil {
		menu = f.element(w.ID+"/menu", "AXMenu", backends.Rect{})
	}
	return menu.Holding(f.menuItems(w, "AXMenuItem")...)
}

func (f *face) menuItems(menu *ui.Widget, role string) []*Element {
	var items []*Element
	for i, w := range menu.Children {
		item := f.element(w.ID, role, backends.Rect{Y: i * lineHeight, W: menuWidth, H: lineHeight})
		item.Title = w.Text
		item.Disabled = w.Disabled
		item.OnPress = f.press(w.ID)
		if w.Kind == ui.Menu {
			item.Holding(f.menu(w))
		}
		items = append(items, item)
	}
	return items
}

func (f *face) list(w *ui.Widget, space backends.Rect) *Element {
	space.H = 400
	if f.tables[w.Table] == nil {
		var titles []string
		var rows [][]string
		for _, column := range w.Table.Columns {
			titles = append(titles, column.Title)
		}
		for _, row := range w.Table.Rows {
			rows = append(rows, row.Cells)
		}
		f.tables[w.Table] = Scrolling(space, Table(space.W-16, titles, rows))
	}
	area := f.tables[w.Table]
	for i, row := range w.Table.Rows {
		e := area.children[0].children[i]
		e.Selected = row.Key == w.Value
		e.OnPress = func() { f.set(w.ID, row.Key) }
	}
	return area
}
