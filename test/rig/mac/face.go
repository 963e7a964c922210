//go:build linux

package mac

import (
	"slices"
	"strconv"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/practice/ui"
)

// face draws a ui.App as AppKit would: menus in the menu bar, and a dialog as an untitled sheet.
type face struct {
	*App
	model  ui.App
	window *Element
	sheet  *Element
	// sheetText tells one dialog from the next.
	sheetText string
	// made keeps each widget's elements from one drawing to the next.
	made   map[ui.ID]*Element
	tables map[*ui.Table]*Element
	// shown holds the widgets of the last drawing, and showing those of this one.
	shown, showing map[ui.ID]bool
	wantsFocus     *Element
}

func (f *face) shortcut(c backends.Chord) bool {
	for w := range f.model.View().Root.Usable() {
		if w.Shortcut != 0 && c == (backends.Chord{Mods: backends.Meta, Key: backends.Key(w.Shortcut)}) {
			f.press(w.ID)()
			return true
		}
	}
	return false
}

func (f *face) press(id ui.ID) func() {
	return func() {
		f.model.Press(id)
		f.draw()
	}
}

func (f *face) set(id ui.ID, value string) {
	f.model.Set(id, value)
	f.draw()
}

func (f *face) draw() {
	const titleBar, margin = 28, 12
	view := f.model.View()
	f.shown = f.showing
	f.showing = map[ui.ID]bool{}
	f.wantsFocus = nil
	text := ""
	for w := range view.Dialog.All() {
		text += w.Text + "\n"
	}
	if f.sheet != nil && text != f.sheetText {
		for e := range f.sheet.All() {
			for id, made := range f.made {
				if made == e {
					delete(f.made, id)
				}
			}
		}
		f.Close(f.sheet)
		f.sheet = nil
	}
	closeButton := f.element("close", "AXButton", backends.Rect{X: 8, Y: 6, W: 14, H: 16})
	closeButton.Subrole = "AXCloseButton"
	f.window.Title = view.Title
	content := f.build(view.Root, backends.Rect{X: margin, Y: titleBar, W: f.window.Frame.W - 2*margin})
	f.window.Holding(slices.Concat([]*Element{closeButton}, content, f.window.childrenWith("AXSheet"))...)
	if view.Dialog != nil {
		if f.sheet == nil {
			f.sheet = &Element{Role: "AXSheet", Description: "alert"}
			f.sheetText = text
			f.OpenSheet(f.window, f.sheet)
		}
		view.Dialog.Kind = ui.Column
		view.Dialog.Insert(0, &ui.Widget{Kind: ui.Label, ID: "headline", Text: view.Dialog.Text})
		content := f.build(view.Dialog, backends.Rect{X: margin, Y: margin, W: 560})
		f.sheet.Frame = backends.Rect{
			X: f.window.Frame.X + 158,
			Y: f.window.Frame.Y + 120,
			W: 560 + 2*margin,
			H: bottom(content) + margin,
		}
		f.sheet.Holding(content...)
	}
	if f.wantsFocus != nil {
		f.Focus(f.wantsFocus)
	}
}

func (f *face) element(id ui.ID, role string, frame backends.Rect) *Element {
	if f.made[id] == nil || f.made[id].Role != role {
		f.made[id] = &Element{Role: role}
	}
	f.made[id].Frame = frame
	return f.made[id]
}

func bottom(elements []*Element) (y int) {
	for _, e := range elements {
		y = max(y, e.Frame.Y+e.Frame.H)
	}
	return y
}

// build lays a widget out in a space whose height is open. Plain containers have no element, as in AppKit.
func (f *face) build(w *ui.Widget, space backends.Rect) []*Element {
	const gap = 6
	if w.Hidden {
		return nil
	}
	f.showing[w.ID] = true
	space.H = lineHeight
	var all []*Element
	switch w.Kind {
	case ui.Column, ui.Form, ui.Tab:
		for _, child := range w.Children {
			all = append(all, f.build(child, space)...)
			space.Y = max(space.Y, bottom(all)+gap)
		}
	case ui.Row:
		for i, child := range w.Children {
			share := space.W / len(w.Children)
			all = append(all, f.build(child, backends.Rect{X: space.X + i*share, Y: space.Y, W: share - gap})...)
		}
	case ui.Section:
		all = f.section(w, space)
	case ui.Tabs:
		all = append(all, f.tabs(w, space))
	case ui.MenuBar:
		f.SetMenus(f.menuItems(w, "AXMenuBarItem")...)
	case ui.Spacer:
	default:
		all = f.control(w, space)
	}
	return all
}

func (f *face) section(w *ui.Widget, space backends.Rect) []*Element {
	group := f.element(w.ID, "AXGroup", space)
	body := *w
	group.Title = w.Text
	body.Kind = ui.Column
	body.Hidden = w.Value != ui.On
	triangle := f.element(w.ID+"/triangle", "AXDisclosureTriangle", backends.Rect{W: 200, H: lineHeight})
	f.toggle(triangle, w)
	all := append([]*Element{triangle}, f.build(&body, backends.Rect{Y: lineHeight, W: space.W})...)
	group.Frame.H = bottom(all)
	return []*Element{group.Holding(all...)}
}

func (f *face) tabs(w *ui.Widget, space backends.Rect) *Element {
	group := f.element(w.ID, "AXTabGroup", space)
	current, _ := strconv.Atoi(w.Value)
	var all []*Element
	for i, page := range w.Children {
		tab := f.element(page.ID+"/tab", "AXRadioButton", backends.Rect{X: 100 * i, W: 100, H: lineHeight})
		tab.Title = page.Text
		tab.Value = flag(i == current)
		tab.OnPress = func() { f.set(w.ID, strconv.Itoa(i)) }
		all = append(all, tab)
	}
	all = append(all, f.build(w.Children[current], backends.Rect{Y: lineHeight + 6, W: space.W})...)
	group.Frame.H = bottom(all)
	return group.Holding(all...)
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
	values := []string{"", ui.On}
	e.OnChange = func() { f.set(w.ID, values[e.Value.(int)]) }
}

// field fills in a field's element, and gives the caption that goes beside it.
func (f *face) field(e *Element, w *ui.Widget) *Element {
	const captionWidth = 160
	caption := f.element(w.ID+"/caption", "AXStaticText", backends.Rect{
		X: e.Frame.X, Y: e.Frame.Y, W: captionWidth - 4, H: lineHeight,
	})
	e.Frame.X += captionWidth
	e.Frame.W -= captionWidth
	caption.Value = w.Text
	e.Value = w.Value
	e.OnChange = func() { f.set(w.ID, e.Text()) }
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

// ClinicCorner is where the practice app's window opens.
var ClinicCorner = backends.Point{X: 120, Y: 60}
