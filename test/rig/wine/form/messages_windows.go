package main

import (
	"fmt"
	"unsafe"

	"github.com/lxn/win"

	"github.com/reprise/reprise/practice/ui"
)

// handle is the window procedure.
func (f *face) handle(handle win.HWND, message uint32, wParam, lParam uintptr) uintptr {
	w := f.main
	if f.dialog != nil && f.dialog.HWND == handle {
		w = f.dialog
	}
	switch {
	case w == nil || w.HWND != handle:
	case message == redraw || message == win.WM_SIZE && !win.IsIconic(handle):
		f.draw()
	case message == win.WM_CTLCOLORSTATIC || message == win.WM_CTLCOLORBTN:
		return uintptr(win.GetSysColorBrush(win.COLOR_WINDOW))
	case message == win.WM_MOUSEACTIVATE: // Wine asks this when the window manager offers the focus.
		win.PostMessage(handle, managed, 0, 0)
	case message == managed:
		f.ready()
	case message == announce:
		for _, c := range w.order {
			c.announce()
		}
	case message == win.WM_CLOSE && w == f.dialog:
		f.press(w.root.ID)
		return 0
	case message == win.WM_DESTROY && w == f.main:
		win.PostQuitMessage(0)
	case message == win.WM_ACTIVATE && win.LOWORD(uint32(wParam)) == win.WA_INACTIVE:
		f.focus[handle] = win.GetFocus()
	case message == win.WM_SETFOCUS && w.controlOf(f.focus[handle]) != nil && win.IsWindowVisible(f.focus[handle]):
		win.SetFocus(f.focus[handle])
	case message == win.WM_NOTIFY:
		f.notice(w, *(**win.NMLVDISPINFO)(unsafe.Pointer(&lParam)))
	case message == win.WM_COMMAND && !f.drawing:
		f.command(w, int(win.LOWORD(uint32(wParam))), win.HIWORD(uint32(wParam)), w.controlOf(win.HWND(lParam)))
	}
	return win.DefWindowProc(handle, message, wParam, lParam)
}

// notice takes any notification. Only that of a virtual list has more than its header.
func (f *face) notice(w *window, n *win.NMLVDISPINFO) {
	switch c := w.controlOf(n.Hdr.HwndFrom); {
	case c == nil:
	case n.Hdr.Code == win.LVN_GETDISPINFO:
		c.supply(&n.Item)
	case n.Hdr.Code == win.LVN_ITEMCHANGED || int32(n.Hdr.Code) == win.TCN_SELCHANGE:
		f.changed(c)
	}
}

func (f *face) command(w *window, id int, code uint16, c *control) {
	switch focused := w.controlOf(win.GetFocus()); {
	case c == nil && id >= firstCommand:
		f.press(w.commands[id-firstCommand])
	case c == nil && id == win.IDCANCEL && w == f.dialog:
		f.press(w.root.ID)
	case c == nil && id == win.IDOK && focused != nil && focused.shown.Action != "":
		f.press(focused.shown.ID)
	case c == nil:
	case code == win.EN_SETFOCUS:
		fmt.Printf("%s %q has the focus\n", c.shown.Kind, c.shown.Text)
	case c.shown.Kind == ui.Choice && code == win.CBN_DROPDOWN:
		win.PostMessage(w.HWND, announce, 0, 0)
	case c.shown.Kind == ui.Menu:
		var r win.RECT
		win.GetWindowRect(c.HWND, &r)
		win.TrackPopupMenuEx(w.menu(win.CreatePopupMenu(), &c.shown), 0, r.Left, r.Bottom, w.HWND, nil)
	case c.shown.Kind == ui.Button || c.shown.Kind == ui.Link:
		f.press(c.shown.ID)
	case code == win.EN_CHANGE || code == win.BN_CLICKED || code == win.CBN_SELCHANGE:
		f.changed(c)
	}
}

func (f *face) changed(c *control) {
	if f.drawing {
		return
	}
	if value := c.value(); value != c.shown.Value {
		c.shown.Value = value
		fmt.Printf("%s = %q\n", c.shown.ID, value)
		f.app.Set(c.shown.ID, value)
		f.draw()
	}
}
