package main

import (
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/lxn/win"
	"golang.org/x/sys/windows"

	"github.com/reprise/reprise/practice/ui"
)

// control is a widget on the screen, as it was last drawn.
type control struct {
	win.HWND
	shown ui.Widget
	area  image.Rectangle
}

type class struct {
	name  string
	style uint32
}

var classes = map[ui.Kind]class{
	ui.Label:    {"Static", win.SS_NOPREFIX},
	ui.Heading:  {"Static", win.SS_NOPREFIX},
	ui.Button:   {"Button", win.WS_TABSTOP},
	ui.Link:     {"Button", win.WS_TABSTOP | win.BS_FLAT},
	ui.Menu:     {"Button", win.WS_TABSTOP},
	ui.Section:  {"Button", win.WS_TABSTOP | win.BS_AUTOCHECKBOX | win.BS_PUSHLIKE},
	ui.Checkbox: {"Button", win.WS_TABSTOP | win.BS_AUTOCHECKBOX},
	ui.Switch:   {"Button", win.WS_TABSTOP | win.BS_AUTOCHECKBOX},
	ui.Entry:    {"Edit", win.WS_TABSTOP | win.ES_AUTOHSCROLL},
	ui.Password: {"Edit", win.WS_TABSTOP | win.ES_AUTOHSCROLL | win.ES_PASSWORD},
	ui.Note:     {"Edit", win.WS_TABSTOP | win.ES_MULTILINE | win.ES_WANTRETURN | win.ES_AUTOVSCROLL},
	ui.Choice:   {"ComboBox", win.WS_TABSTOP | win.WS_VSCROLL | win.CBS_DROPDOWNLIST},
	ui.Tabs:     {"SysTabControl32", win.WS_TABSTOP},
	ui.List:     {"SysListView32", win.WS_TABSTOP | win.LVS_REPORT | win.LVS_SINGLESEL | win.LVS_SHOWSELALWAYS},
}

func wide(s string) *uint16 { return windows.StringToUTF16Ptr(s) }

func tell[T any](w win.HWND, message uint32, wParam int, data *T) uintptr {
	result, _, _ := sendMessage.Call(uintptr(w), uintptr(message), uintptr(wParam), uintptr(unsafe.Pointer(data)))
	return result
}

var (
	user32      = windows.NewLazySystemDLL("user32.dll")
	sendMessage = user32.NewProc("SendMessageW")
)

func (c *control) send(message uint32, wParam int) int {
	return int(int32(tell[byte](c.HWND, message, wParam, nil)))
}

func newControl(parent win.HWND, w *ui.Widget) *control {
	class := classes[w.Kind]
	c := &control{shown: ui.Widget{Kind: w.Kind}}
	var edge uint32
	if class.name == "Edit" || w.Kind == ui.List {
		edge = win.WS_EX_CLIENTEDGE
	}
	c.HWND = win.CreateWindowEx(edge, wide(class.name), nil,
		win.WS_CHILD|win.WS_CLIPSIBLINGS|class.style|listStyles[w.Style], 0, 0, 100, int32(scaled(10*line)), parent, 0,
		0, nil)
	c.send(win.WM_SETFONT, int(fonts[w.Kind == ui.Heading]))
	for _, o := range w.Options {
		tell(c.HWND, win.CB_ADDSTRING, 0, wide(o.Text))
	}
	if w.Kind == ui.Tabs {
		for i, tab := range w.Children {
			tell(c.HWND, win.TCM_INSERTITEM, i, &win.TCITEM{Mask: win.TCIF_TEXT, PszText: wide(tab.Text)})
		}
	}
	return c
}

// update changes only what differs, so that the caret and the scroll position stay.
func (c *control) update(s spot) {
	was := c.shown
	c.shown = *s.Widget
	if s.area != c.area {
		// A drop-down list's height includes its open list.
		c.area = s.area
		s.area.Max.Y += line * len(s.Options)
		win.MoveWindow(c.HWND, int32(scaled(s.area.Min.X)), int32(scaled(s.area.Min.Y)), int32(scaled(s.area.Dx())),
			int32(scaled(s.area.Dy())), true)
	}
	if class := classes[s.Kind].name; s.Text != was.Text && (class == "Static" || class == "Button") {
		tell(c.HWND, win.WM_SETTEXT, 0, wide(s.Text))
	}
	if s.Disabled != was.Disabled {
		win.EnableWindow(c.HWND, !s.Disabled)
	}
	if s.Table != was.Table {
		c.fill()
	}
	if s.Value != was.Value || s.Table != was.Table {
		c.setValue(s.Value)
	}
}

func (c *control) setValue(value string) {
	switch w := &c.shown; w.Kind {
	case ui.Entry, ui.Password, ui.Note:
		tell(c.HWND, win.WM_SETTEXT, 0, wide(strings.ReplaceAll(value, "\n", "\r\n")))
	case ui.Checkbox, ui.Switch, ui.Section:
		c.send(win.BM_SETCHECK, min(len(value), 1))
	case ui.Choice:
		c.send(win.CB_SETCURSEL, slices.IndexFunc(w.Options, func(o ui.Option) bool { return o.Code == value }))
	case ui.Tabs:
		front, _ := strconv.Atoi(value)
		c.send(win.TCM_SETCURSEL, front)
	case ui.List:
		tell(c.HWND, win.LVM_SETITEMSTATE, -1, &win.LVITEM{StateMask: win.LVIS_SELECTED})
		if row := slices.IndexFunc(w.Table.Rows, func(r ui.TableRow) bool { return r.Key == value }); row >= 0 {
			tell(c.HWND, win.LVM_SETITEMSTATE, row, &win.LVITEM{StateMask: win.LVIS_SELECTED, State: win.LVIS_SELECTED})
		}
	}
}

// value reads what a person has made of the control.
func (c *control) value() string {
	switch w := &c.shown; w.Kind {
	case ui.Entry, ui.Password, ui.Note:
		text := make([]uint16, c.send(win.WM_GETTEXTLENGTH, 0)+1)
		tell(c.HWND, win.WM_GETTEXT, len(text), &text[0])
		return strings.ReplaceAll(windows.UTF16ToString(text), "\r\n", "\n")
	case ui.Choice:
		if i := c.send(win.CB_GETCURSEL, 0); i >= 0 {
			return w.Options[i].Code
		}
	case ui.Tabs:
		return strconv.Itoa(c.send(win.TCM_GETCURSEL, 0))
	case ui.List:
		if row := int32(win.SendMessage(c.HWND, win.LVM_GETNEXTITEM, ^uintptr(0), win.LVNI_SELECTED)); row >= 0 {
			return w.Table.Rows[row].Key
		}
		return w.Value
	default:
		if c.send(win.BM_GETCHECK, 0) == win.BST_CHECKED {
			return ui.On
		}
	}
	return ""
}

func (c *control) fill() {
	table := c.shown.Table
	c.send(win.WM_SETREDRAW, 0)
	defer c.send(win.WM_SETREDRAW, 1)
	win.SendMessage(c.HWND, win.LVM_SETEXTENDEDLISTVIEWSTYLE, 0, win.LVS_EX_FULLROWSELECT)
	c.send(win.LVM_DELETEALLITEMS, 0)
	for c.send(win.LVM_DELETECOLUMN, 0) != 0 {
	}
	for i, column := range table.Columns {
		tell(c.HWND, win.LVM_INSERTCOLUMN, i, &win.LVCOLUMN{
			Mask:    win.LVCF_TEXT | win.LVCF_WIDTH,
			Cx:      int32(scaled(column.Width)),
			PszText: wide(column.Title),
		})
	}
	if listStyles[c.shown.Style] != 0 {
		c.send(win.LVM_SETITEMCOUNT, len(table.Rows))
		return
	}
	for i := range table.Rows {
		tell(c.HWND, win.LVM_INSERTITEM, 0, &win.LVITEM{IItem: int32(i)})
		for column, text := range table.Rows[i].Cells {
			tell(c.HWND, win.LVM_SETITEMTEXT, i, &win.LVITEM{ISubItem: int32(column), PszText: wide(text)})
		}
	}
}

// supply gives a virtual list the text that it asks for.
func (c *control) supply(item *win.LVITEM) {
	if item.Mask&win.LVIF_TEXT != 0 {
		copy(
			unsafe.Slice(item.PszText, item.CchTextMax),
			windows.StringToUTF16(c.shown.Table.Rows[item.IItem].Cells[item.ISubItem]),
		)
	}
}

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
		r.Top = r.Bottom
		r.Bottom += int32(c.send(win.CB_GETITEMHEIGHT, 0))
		say("option", c.shown.Options[i].Text)
	}
}

// A list of these styles keeps no items, and asks for each text as it draws it. The stand-in for UI
// Automation knows the virtual ones by a style that changes nothing else.
const (
	longGrid    ui.Style = "long grid"
	virtualGrid ui.Style = "virtual grid"
	virtualList ui.Style = "virtual list"
)

var listStyles = map[ui.Style]uint32{
	longGrid:    win.LVS_OWNERDATA,
	virtualGrid: win.LVS_OWNERDATA | win.LVS_SHAREIMAGELISTS,
	virtualList: win.LVS_OWNERDATA | win.LVS_SHAREIMAGELISTS | win.LVS_NOCOLUMNHEADER,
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
