package gtk

import (
	"strconv"

	"github.com/reprise/reprise/practice/ui"
)

// face is the window and what it shows.
type face struct {
	app       ui.App
	window    object
	shortcuts object
	title     string
	root      *node
	dialog    *node
	mapped    bool
	// drawing is set while the face itself changes widgets, whose signals then are not a person's input.
	drawing bool
}

// draw brings the windows into line with the application's view.
func (f *face) draw() {
	f.drawing = true
	defer func() { f.drawing = false }()
	view := f.app.View()
	if view.Title != f.title {
		f.title = view.Title
		f.window.text("title", f.title)
	}
	if f.root == nil {
		f.root = f.build(view.Root, nil)
		f.window.holding(f.root.outer.number("spacing", 0))
	}
	f.update(f.root, view.Root, true)

	if f.dialog != nil && (view.Dialog == nil || !f.dialog.fits(view.Dialog)) {
		f.dialog.destroy()
		f.dialog = nil
	}
	// A dialog is placed over its parent, so it waits until that is on the screen.
	if view.Dialog != nil && f.mapped {
		if f.dialog == nil {
			f.dialog = f.build(view.Dialog, nil)
		}
		f.update(f.dialog, view.Dialog, true)
		f.dialog.outer.flag("visible", true)
	}
}

// input makes a signal handler that passes a person's input on and draws the result.
func (f *face) input(pass func()) func() {
	return func() {
		if !f.drawing {
			pass()
			f.draw()
		}
	}
}

func (f *face) field(n *node, w *ui.Widget) {
	switch w.Kind {
	case ui.Entry, ui.Password:
		n.control = widget("entry").flag("visibility", w.Kind == ui.Entry).on("activate", f.press(n))
		if w.Hint != "" {
			n.control.text("placeholder-text", w.Hint).number("halign", alignStart)
		}
		f.bindText(n, n.control, "text", "changed")
	case ui.Note:
		n.control = widget("text_view").number("wrap-mode", wrapWordChar)
		n.outer = scrolled(n.control).number("height-request", 120)
		f.bindText(n, c.GtkTextViewGetBuffer(n.control), "text", "changed")
	case ui.Choice:
		n.control = widget("combo_box_text").number("halign", alignStart).number("width-request", 168)
		for _, option := range w.Options {
			c.GtkComboBoxTextAppend(n.control, option.Code, option.Text)
		}
		f.bindText(n, n.control, "active-id", "changed")
	case ui.Checkbox:
		n.control = widget("check_button").text("label", w.Text).number("halign", alignStart)
		f.bindFlag(n, n.control, "active")
	case ui.Switch:
		n.control = widget("switch").number("halign", alignStart)
		f.bindFlag(n, n.control, "active")
	}
	if n.outer == 0 {
		n.outer = n.control
	}
	if w.Kind == ui.Checkbox {
		return
	}
	n.label = label(w.Text).number("halign", alignEnd)
	if w.Kind == ui.Note {
		n.label.number("valign", alignStart).number("margin-top", 6)
	}
	if !w.Unlinked {
		n.label.link("mnemonic-widget", n.control)
	}
}

// bind keeps a node's value and the application's in step.
func (f *face) bind(n *node, source object, signal string, get func() string, set func(string)) {
	n.setValue = set
	source.on(signal, f.input(func() {
		n.shown.Value = get()
		f.app.Set(n.shown.ID, n.shown.Value)
	}))
}

func (f *face) bindText(n *node, source object, property, signal string) {
	f.bind(n, source, signal,
		func() string { return source.readText(property) },
		func(value string) {
			// A choice is emptied by a null id, not by an empty one.
			if value == "" && n.shown.Kind == ui.Choice {
				source.link(property, 0)
			} else {
				source.text(property, value)
			}
		})
}

func (f *face) bindFlag(n *node, source object, property string) {
	f.bind(n, source, "notify::"+property,
		func() string {
			if source.readNumber(property) != 0 {
				return ui.On
			}
			return ""
		},
		func(value string) { source.flag(property, value == ui.On) })
}

// list makes a table whose first stored column, which is not shown, holds each row's key. Rows of one
// height spare GTK from measuring them all.
func (f *face) list(n *node) {
	n.control = widget("tree_view").flag("fixed-height-mode", true).flag("enable-search", false)
	n.outer = scrolled(n.control)
	selection := c.GtkTreeViewGetSelection(n.control)
	f.bind(n, selection, "changed",
		func() string {
			var model object
			var row treeIter
			var key *byte
			if c.GtkTreeSelectionGetSelected(selection, &model, &row) {
				c.GtkTreeModelGet(model, &row, 0, &key, -1)
			}
			return take(key)
		},
		// Only a person selects a row. The application can only clear the selection.
		func(string) { c.GtkTreeSelectionUnselectAll(selection) })
}

// update changes only what differs, so that the caret, the scroll position and the sort order stay.
func (f *face) update(n *node, w *ui.Widget, inView bool) {
	inView = inView && !w.Hidden
	was := n.shown
	n.shown = *w
	if w.Hidden != was.Hidden {
		n.outer.flag("visible", !w.Hidden)
	}
	if w.Disabled != was.Disabled {
		n.outer.flag("sensitive", !w.Disabled)
	}
	if isText(w) && w.Text != was.Text {
		n.outer.text("label", w.Text)
	}
	if w.Table != was.Table {
		n.fill(w.Table)
	}
	f.updateChildren(n, w, inView)
	if w.Value != was.Value && n.setValue != nil {
		n.setValue(w.Value)
	}
	if w.Focus && inView && !n.inView {
		c.GtkWidgetGrabFocus(n.control)
	}
	n.inView = inView
}

// updateChildren keeps the children up to the first that does not fit, and builds the rest.
func (f *face) updateChildren(n *node, w *ui.Widget, inView bool) {
	kept := 0
	for kept < min(len(n.children), len(w.Children)) && n.children[kept].fits(w.Children[kept]) {
		kept++
	}
	for _, child := range n.children[kept:] {
		child.destroy()
	}
	n.children = n.children[:kept]
	for i, child := range w.Children {
		if i >= kept {
			n.attach(f.build(child, w))
		}
		f.update(n.children[i], child, inView)
	}
}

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
