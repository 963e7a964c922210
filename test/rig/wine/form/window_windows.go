package main

import (
	"fmt"
	"image"
	"slices"
	"unsafe"

	"github.com/lxn/win"

	"github.com/reprise/reprise/practice/ui"
)

// window is the main window or a dialog.
type window struct {
	win.HWND
	root     *ui.Widget
	title    string
	controls map[ui.ID]*control
	// order lists the controls that show, in tab order.
	order []*control
	// menus describes the menu bar as it was last built, and commands holds the menu items by their number.
	menus    string
	commands []ui.ID
}

// firstCommand keeps the menu items' numbers clear of those of Enter and Escape.
const firstCommand = 100

// newWindow opens a hidden window in the middle of the primary monitor.
func newWindow(style, exStyle uint32, size image.Point, owner win.HWND) *window {
	r := win.RECT{Right: int32(scaled(size.X)), Bottom: int32(scaled(size.Y))}
	win.AdjustWindowRect(&r, style, false)
	w, h := r.Right-r.Left, r.Bottom-r.Top
	x := (win.GetSystemMetrics(win.SM_CXSCREEN) - w) / 2
	y := (win.GetSystemMetrics(win.SM_CYSCREEN) - h) / 2
	return &window{
		HWND: win.CreateWindowEx(exStyle, wide(className), nil, style|win.WS_CLIPCHILDREN, x, y, w, h, owner, 0, 0,
			nil),
		controls: map[ui.ID]*control{},
	}
}

// draw brings the controls into line with a widget. Those of other pages stay, hidden.
func (w *window) draw(title string, root *ui.Widget) {
	w.root = root
	if title != w.title {
		w.title = title
		tell(w.HWND, win.WM_SETTEXT, 0, wide(title))
	}
	w.drawMenus()
	var client win.RECT
	win.GetClientRect(w.HWND, &client)
	var spots layout
	spots.place(root, image.Rect(0, 0, int(client.Right)*96/scaled(96), int(client.Bottom)*96/scaled(96)).Inset(gap))
	var order []*control
	for _, s := range spots {
		c := w.controls[s.ID]
		if c == nil || c.shown.Kind != s.Kind {
			c = newControl(w.HWND, s.Widget)
			w.controls[s.ID] = c
		}
		c.update(s)
		order = append(order, c)
	}
	if !slices.Equal(order, w.order) {
		w.show(order)
	}
}

func (w *window) show(order []*control) {
	for _, c := range w.order {
		if !slices.Contains(order, c) {
			win.ShowWindow(c.HWND, win.SW_HIDE)
		}
	}
	for _, c := range order {
		win.SetWindowPos(c.HWND, win.HWND_BOTTOM, 0, 0, 0, 0,
			win.SWP_NOMOVE|win.SWP_NOSIZE|win.SWP_NOACTIVATE|win.SWP_SHOWWINDOW)
		if c.shown.Focus && !slices.Contains(w.order, c) {
			win.SetFocus(c.HWND)
		}
	}
	w.order = order
	win.PostMessage(w.HWND, announce, 0, 0)
}

func (w *window) controlOf(handle win.HWND) *control {
	for _, c := range w.controls {
		if c.HWND == handle {
			return c
		}
	}
	return nil
}

func (w *window) drawMenus() {
	for bar := range w.root.Usable() {
		if bar.Kind != ui.MenuBar {
			continue
		}
		var menus string
		for item := range bar.All() {
			menus += fmt.Sprint(item.ID, item.Text, item.Disabled, item.Hidden)
		}
		if menus != w.menus {
			w.menus = menus
			win.SetMenu(w.HWND, w.menu(win.CreateMenu(), bar))
		}
	}
}

func (w *window) menu(menu win.HMENU, from *ui.Widget) win.HMENU {
	for i, item := range slices.DeleteFunc(slices.Clone(from.Children), func(c *ui.Widget) bool { return c.Hidden }) {
		info := win.MENUITEMINFO{
			FMask:      win.MIIM_STRING | win.MIIM_ID | win.MIIM_STATE | win.MIIM_SUBMENU,
			DwTypeData: wide(item.Text),
		}
		if !slices.Contains(w.commands, item.ID) {
			w.commands = append(w.commands, item.ID)
		}
		info.CbSize = uint32(unsafe.Sizeof(info))
		info.WID = uint32(firstCommand + slices.Index(w.commands, item.ID))
		if item.Kind == ui.Menu {
			info.HSubMenu = w.menu(win.CreatePopupMenu(), item)
		}
		if item.Disabled {
			info.FState = win.MFS_DISABLED
		}
		win.InsertMenuItem(menu, uint32(i), true, &info)
	}
	return menu
}
