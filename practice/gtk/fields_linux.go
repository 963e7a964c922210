package gtk

import (
	"github.com/reprise/reprise/practice/ui"
)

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

func scrolled(child object) object {
	return widget("scrolled_window").number("shadow-type", shadowIn).flag("overlay-scrolling", false).holding(child)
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
