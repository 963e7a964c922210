package main

import (
	"fmt"
	"image"
	"sync"
	"time"
	"unicode"
	"unsafe"

	"github.com/lxn/win"
	"golang.org/x/sys/windows"

	"github.com/reprise/reprise/practice/ui"
)

const (
	className = "RepriseForm"
	redraw    = win.WM_APP
	announce  = win.WM_APP + 1
	managed   = win.WM_APP + 2
)

var (
	dpi int
	// fonts holds the plain font and, under true, that of headings.
	fonts = map[bool]win.HFONT{}
)

func scaled(n int) int { return n * dpi / 96 }

// face draws an application with the system's own controls.
type face struct {
	app          ui.App
	main, dialog *window
	// drawing is set while the face itself changes controls, whose notices then are not a person's input.
	drawing bool
	// focus is the control to give the keyboard back to when the window returns to the front.
	focus map[win.HWND]win.HWND
	// ready says, once, that the window is up.
	ready func()
}

// run shows the application until it quits, and calls ready once its window is up. The thread must be locked.
func run(app ui.App, ready func()) {
	_, _, _ = user32.NewProc("SetProcessDPIAware").Call()
	dpi = int(win.GetDeviceCaps(win.GetDC(0), win.LOGPIXELSY))
	for heading, font := range map[bool]win.LOGFONT{false: {LfHeight: -13}, true: {LfHeight: -17, LfWeight: win.FW_BOLD}} {
		font.LfHeight = int32(scaled(int(font.LfHeight)))
		font.LfQuality = win.CLEARTYPE_QUALITY
		copy(font.LfFaceName[:], windows.StringToUTF16("Tahoma"))
		fonts[heading] = win.CreateFontIndirect(&font)
	}
	f := &face{app: app, focus: map[win.HWND]win.HWND{}, ready: sync.OnceFunc(ready)}
	win.InitCommonControlsEx(&win.INITCOMMONCONTROLSEX{DwSize: 8, DwICC: win.ICC_WIN95_CLASSES})
	win.RegisterClassEx(&win.WNDCLASSEX{
		CbSize:        uint32(unsafe.Sizeof(win.WNDCLASSEX{})),
		LpszClassName: wide(className),
		LpfnWndProc:   windows.NewCallback(f.handle),
		HbrBackground: win.COLOR_WINDOW + 1,
		HCursor:       win.LoadCursor(0, win.MAKEINTRESOURCE(win.IDC_ARROW)),
	})
	f.main = newWindow(win.WS_OVERLAPPEDWINDOW, 0, image.Pt(900, 600), 0)
	win.ShowWindow(f.main.HWND, win.SW_SHOW)
	f.draw()
	win.UpdateWindow(f.main.HWND)
	announceClicks()
	// Under Wine the window manager has yet to move the window and offer it the focus. Now and then it makes no offer.
	var patience time.Duration
	if windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil {
		patience = 10 * time.Second
	}
	time.AfterFunc(patience, func() { win.PostMessage(f.main.HWND, managed, 0, 0) })
	go func() {
		for range app.Updates() {
			win.PostMessage(f.main.HWND, redraw, 0, 0)
		}
		win.PostMessage(f.main.HWND, win.WM_CLOSE, 0, 0)
	}()
	for m := new(win.MSG); win.GetMessage(m, 0, 0, 0) > 0; {
		if !f.shortcut(m) && !win.IsDialogMessage(f.front().HWND, m) {
			win.TranslateMessage(m)
			win.DispatchMessage(m)
		}
	}
}

func (f *face) front() *window {
	if f.dialog != nil {
		return f.dialog
	}
	return f.main
}

func (f *face) draw() {
	if f.drawing || f.main == nil {
		return
	}
	f.drawing = true
	defer func() { f.drawing = false }()
	view := f.app.View()
	if old := f.dialog; old != nil &&
		(view.Dialog == nil || view.Dialog.ID != old.root.ID || view.Dialog.Text != old.title) {
		f.dialog = nil
		win.EnableWindow(f.main.HWND, true)
		win.DestroyWindow(old.HWND)
	}
	f.main.draw(view.Title, view.Root)
	if view.Dialog == nil {
		return
	}
	if f.dialog == nil {
		f.dialog = newWindow(win.WS_POPUP|win.WS_CAPTION|win.WS_SYSMENU, win.WS_EX_DLGMODALFRAME,
			image.Pt(460, height(view.Dialog)+2*gap), f.main.HWND)
		win.EnableWindow(f.main.HWND, false)
		defer win.ShowWindow(f.dialog.HWND, win.SW_SHOW)
	}
	f.dialog.draw(view.Dialog.Text, view.Dialog)
}

func (f *face) press(id ui.ID) {
	fmt.Println("pressed", id)
	f.app.Press(id)
	f.draw()
}

func (f *face) shortcut(m *win.MSG) bool {
	if m.Message != win.WM_KEYDOWN || win.GetKeyState(win.VK_CONTROL) >= 0 {
		return false
	}
	for w := range f.front().root.Usable() {
		if w.Shortcut != 0 && uintptr(unicode.ToUpper(w.Shortcut)) == m.WParam {
			f.press(w.ID)
			return true
		}
	}
	return false
}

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
