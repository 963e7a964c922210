package main

import (
	"fmt"

	"github.com/lxn/win"
	"golang.org/x/sys/windows"

	"github.com/reprise/reprise/practice/ui"
)

// announce prints where a control is, and its first rows or its open choices. A test that plays a
// person aims by that, with no element tree.
func (c *control) announce() {
	var r win.RECT
	win.GetClientRect(c.HWND, &r)
	say := func(kind ui.Kind, text string) {
		at := win.POINT{X: (r.Left + r.Right) / 2, Y: (r.Top + r.Bottom) / 2}
		win.ClientToScreen(c.HWND, &at)
		fmt.Printf("%s %q is at %d %d\n", kind, text, at.X, at.Y)
	}
	say(c.shown.Kind, c.shown.Text)
	for i := 0; c.shown.Table != nil && i < min(len(c.shown.Table.Rows), c.send(win.LVM_GETCOUNTPERPAGE, 0)); i++ {
		r.Left = win.LVIR_LABEL
		tell(c.HWND, win.LVM_GETITEMRECT, i, &r)
		say("row", c.shown.Table.Rows[i].Cells[0])
	}
	for i := 0; c.shown.Kind == ui.Choice && i < len(c.shown.Options) && c.send(win.CB_GETDROPPEDSTATE, 0) != 0; i++ {
		r.Top, r.Bottom = r.Bottom, r.Bottom+int32(c.send(win.CB_GETITEMHEIGHT, 0))
		say("option", c.shown.Options[i].Text)
	}
}

// announceClicks prints a line for each release of the left button that reaches this thread.
func announceClicks() {
	const mouseHook, taken = 7, 0
	hook := windows.NewCallback(func(code, message, _ uintptr) uintptr {
		if int32(code) == taken && message == win.WM_LBUTTONUP {
			fmt.Println("clicked")
		}
		return 0
	})
	_, _, _ = user32.NewProc("SetWindowsHookExW").Call(mouseHook, hook, 0, uintptr(windows.GetCurrentThreadId()))
}
