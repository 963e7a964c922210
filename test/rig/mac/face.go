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

// Show runs an application such as the practice app, in a window whose top left corner is at a point.
func (m *Mac) Show(name string, model ui.App, at backends.Point) *App {
	f := &face{App: m.Launch(name), model: model, made: map[ui.ID]*Element{}, tables: map[*ui.Table]*Element{}}
	f.window = &Element{
		Role:    "AXWindow",
		Subrole: "AXStandardWindow",
		Frame:   backends.Rect{X: at.X, Y: at.Y, W: 900, H: 620},
	}
	m.Do(func() {
		f.OnKey = f.shortcut
		f.Open(f.window)
		f.draw()
	})
	go func() {
		for range model.Updates() {
			m.Do(f.draw)
		}
	}()
	return f.App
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
