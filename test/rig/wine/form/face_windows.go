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
		CbSize: uint32(
			unsafe.Sizeof(win.WNDCLASSEX{}),
		),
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
		f.dialog = newWindow(
			win.WS_POPUP|win.WS_CAPTION|win.WS_SYSMENU,
			win.WS_EX_DLGMODALFRAME,
			image.Pt(460, height(view.Dialog)+2*gap),
			f.main.HWND,
		)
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
