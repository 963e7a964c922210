package main

import (
	"unsafe"

	"github.com/lxn/win"
	"golang.org/x/sys/windows"

	"github.com/reprise/reprise/practice/ui"
)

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

func (c *control) fill() {
	table := c.shown.Table
	c.send(win.WM_SETREDRAW, 0)
	defer c.send(win.WM_SETREDRAW, 1)
	win.SendMessage(c.HWND, win.LVM_SETEXTENDEDLISTVIEWSTYLE, 0, win.LVS_EX_FULLROWSELECT)
	c.send(win.LVM_DELETEALLITEMS, 0)
	for c.send(win.LVM_DELETECOLUMN, 0) != 0 {
	}
	for i, column := range table.Columns {
		tell(
			c.HWND,
			win.LVM_INSERTCOLUMN,
			i,
			&win.LVCOLUMN{
				Mask:    win.LVCF_TEXT | win.LVCF_WIDTH,
				Cx:      int32(scaled(column.Width)),
				PszText: wide(column.Title),
			},
		)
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
