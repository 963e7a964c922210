package gtk

import (
	"strconv"

	"github.com/reprise/reprise/practice/ui"
)

// build makes an empty, visible, enabled node for a widget. Its content comes with the first update.
func (f *face) build(w, parent *ui.Widget) *node {
	n := &node{shown: ui.Widget{Kind: w.Kind, ID: w.ID, Text: w.Text, Grow: w.Grow}}
	switch w.Kind {
	case ui.Label:
		n.outer = label(w.Text).flag("wrap", true).number("max-width-chars", 52)
	case ui.Heading:
		n.outer = label(w.Text).class("heading").number("ellipsize", ellipsizeEnd).number("max-width-chars", 1)
		c.AtkObjectSetRole(c.GtkWidgetGetAccessible(n.outer), c.AtkRoleForName("heading"))
	case ui.Spacer:
		n.outer = widget("box")
	case ui.Button:
		f.pressable(n, w, widget("button").number("valign", alignCenter), "clicked")
	case ui.Link:
		f.pressable(n, w, widget("link_button").text("uri", ""), "activate-link")
		n.outer.flag("has-tooltip", false)
	case ui.Item:
		f.pressable(n, w, widget("menu_item"), "activate")
	case ui.Menu:
		n.inside = create("menu")
		if parent.Kind == ui.Menu || parent.Kind == ui.MenuBar {
			n.outer = widget("menu_item").text("label", w.Text).link("submenu", n.inside)
		} else {
			n.outer = create("menu_button").link("popup", n.inside).text("label", w.Text).flag("visible", true)
		}
	case ui.List:
		f.list(n)
	default:
		if w.IsField() {
			f.field(n, w)
		} else {
			f.container(n, w)
		}
	}
	style(n.outer, w.Style)
	return n
}

func label(text string) object {
	l := widget("label").text("label", text)
	c.GtkLabelSetXalign(l, 0)
	return l
}

func column() object { return widget("box").number("orientation", vertical).number("spacing", 12) }

func style(o object, s ui.Style) {
	switch s {
	case ui.Primary:
		o.class("suggested-action")
	case ui.Quiet:
		o.class("dim-label")
	case ui.Padded:
		o.class("padded")
	case ui.Sidebar:
		o.number("width-request", 340).flag("hexpand", false)
	case ui.Card:
		o.number("width-request", 400).number("halign", alignCenter).number("valign", alignCenter)
	}
}

func (f *face) press(n *node) func() { return f.input(func() { f.app.Press(n.shown.ID) }) }

func (f *face) pressable(n *node, w *ui.Widget, o object, signal string) {
	n.outer = o.text("label", w.Text).on(signal, f.press(n))
	n.control = o
	if w.Shortcut != 0 {
		// A button's "activate" shows it pressed for a quarter of a second first.
		shortcutSignal := "clicked"
		if w.Kind == ui.Item {
			shortcutSignal = "activate"
		}
		c.GtkWidgetAddAccelerator(o, shortcutSignal, f.shortcuts, w.Shortcut, controlMask, accelVisible)
	}
}

func (f *face) container(n *node, w *ui.Widget) {
	switch w.Kind {
	case ui.Column:
		n.inside = column()
	case ui.Row:
		n.inside = widget("box").number("spacing", 10)
	case ui.Form:
		n.inside = widget("grid").number("row-spacing", 10).number("column-spacing", 14)
	case ui.MenuBar:
		n.inside = widget("menu_bar")
	case ui.Tabs:
		n.inside = widget("notebook").flag("scrollable", true)
		f.bind(n, n.inside, "notify::page",
			func() string { return strconv.Itoa(n.inside.readNumber("page")) },
			func(value string) {
				page, _ := strconv.Atoi(value) // No value is the first page.
				n.inside.number("page", page)
			})
	case ui.Tab:
		n.inside = column().class("sheet")
		n.label = label(w.Text)
	case ui.Section:
		n.inside = column().class("padded")
		n.outer = widget("expander").text("label", w.Text).holding(n.inside)
		f.bindFlag(n, n.outer, "expanded")
	case ui.Dialog:
		n.inside = column().number("spacing", 18).number("margin", 16).number("width-request", 380)
		n.outer = create("dialog").text("title", w.Text).link("transient-for", f.window).flag("modal", true).
			flag("resizable", false).flag("deletable", w.Action != "").number("window-position", centerOnParent).
			on("delete-event", f.press(n))
		c.GtkDialogGetContentArea(n.outer).holding(n.inside)
	}
	if n.outer == 0 {
		n.outer = n.inside
	}
}
