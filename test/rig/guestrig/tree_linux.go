package guestrig

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
)

// dumper writes a snapshot as the real server would write such an application: no focus, id, heading,
// tick, password flag or line count.
type dumper struct {
	strings.Builder
	*backends.Snapshot
	front  backends.WindowID
	column func(backends.Ref, int) []string
}

var classes = map[backends.Role][2]string{
	backends.RoleWindow: {
		"riversideform",
	},
	backends.RoleDialog:   {"tag-32770"},
	backends.RoleButton:   {"button", "Button"},
	backends.RoleCheckbox: {"button", "Button"},
	backends.RoleTextbox: {
		"edit",
		"Edit",
	},
	backends.RoleCombobox: {"combobox", "ComboBox"},
	backends.RoleOption:   {"unknown", "ListItem"},
	backends.RoleLabel: {
		"static",
		"Static",
	},
	backends.RoleHeading: {"static", "Static"},
	backends.RoleCell:    {"unknown", "Static"},
	backends.RoleMenuBar: {
		"unknown",
		"Menu",
	},
	backends.RoleMenu:     {"tag-32768", "Menu"},
	backends.RoleMenuItem: {"unknown", "MenuItem"},
	backends.RoleTable: {
		"syslistview32",
		"ListView",
	},
	backends.RoleHeader: {"unknown", "HeaderItem"},
	backends.RoleRow:    {"unknown", "ListItem"},
	backends.RoleSlider: {"scrollbar"},
}

func (d *dumper) desktop() {
	d.WriteString(
		`<desktop xmlns:st="uri:deskat:state.at-spi.gnome.org" xmlns:cp="uri:deskat:component.at-spi.gnome.org" ` +
			`xmlns:val="uri:deskat:value.at-spi.gnome.org" xmlns:win="uri:deskat:uia.windows.microsoft.org">`,
	)
	for i, n := range slices.Backward(d.Nodes) {
		if n.Role == backends.RoleMenu || n.Role == backends.RoleWindow {
			d.node(i)
		}
	}
	d.WriteString("</desktop>")
}

// open writes a start tag, and returns the end tag.
func (d *dumper) open(n backends.Node, more string) string {
	class := classes[n.Role]
	tag := cmp.Or(class[0], "unknown")
	at := n.Bounds
	fmt.Fprintf(
		d,
		`<%s name="%s" st:enabled="%t" st:visible="%t" cp:screencoord="(%d, %d)" cp:size="(%d, %d)" win:class="%s"%s>`,
		tag,
		escape(cmp.Or(n.Label, n.Name)),
		!n.Is(backends.Disabled),
		!n.Is(backends.Offscreen),
		at.X,
		at.Y,
		at.W,
		at.H,
		escape("<class 'pywinauto.controls.uia_controls."+cmp.Or(class[1], "UIA")+"Wrapper'>"),
		more,
	)
	return "</" + tag + ">"
}

func escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // A builder takes anything.
	return b.String()
}

func (d *dumper) node(i int) {
	n, more := d.Nodes[i], ""
	children := slices.DeleteFunc(slices.Collect(d.Children(i)), func(c int) bool {
		return d.Nodes[c].Role == backends.RoleMenu
	})
	switch n.Role {
	case backends.RoleWindow, backends.RoleDialog:
		more = fmt.Sprintf(` st:active="%t" st:minimized="false"`, n.Window == d.front)
		for j, other := range d.Nodes {
			if n.Role == backends.RoleWindow && other.Role == backends.RoleDialog {
				children = append(children, j)
				if other.Is(backends.Modal) {
					n.State |= backends.Disabled
				}
			}
		}
	case backends.RoleTextbox:
		more = fmt.Sprintf(` st:editable="%t" val:value="%s"`, n.Is(backends.Editable),
			escape(strings.ReplaceAll(n.Value, "\n", "\r\n")))
	case backends.RoleCombobox, backends.RoleMenuItem:
		opened := slices.ContainsFunc(d.Nodes, func(m backends.Node) bool {
			return m.Role == backends.RoleMenu && m.Parent == i
		})
		if n.Role == backends.RoleCombobox || n.Is(backends.Expandable) {
			more = fmt.Sprintf(` st:expanded="%t" st:collapsed="%t" val:value="%s"`, opened, !opened, escape(n.Value))
		}
	case backends.RoleRow:
		more = fmt.Sprintf(` st:selected="%t"`, n.Is(backends.Selected))
	}
	defer d.WriteString(d.open(n, more))
	if n.Role == backends.RoleTable {
		d.table(n, children)
		return
	}
	for _, c := range children {
		d.node(c)
	}
}

// table adds the rows that are out of view, which UI Automation lists too.
func (d *dumper) table(n backends.Node, children []int) {
	var columns [][]string
	shown := map[int]int{}
	for _, c := range children {
		switch d.Nodes[c].Role {
		case backends.RoleRow:
			shown[d.Nodes[c].Index] = c
		case backends.RoleHeader:
			d.node(c)
			columns = append(columns, d.column(n.Ref, d.Nodes[c].Index))
		}
	}
	for row := range n.Rows {
		if c, inView := shown[row]; inView {
			d.node(c)
			continue
		}
		end := d.open(backends.Node{Role: backends.RoleRow, State: backends.Offscreen}, "")
		for _, cells := range columns {
			if row < len(cells) {
				d.WriteString(
					d.open(backends.Node{Role: backends.RoleCell, Name: cells[row], State: backends.Offscreen}, ""),
				)
			}
		}
		d.WriteString(end)
	}
}
