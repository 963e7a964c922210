package gtk

import (
	"github.com/reprise/reprise/practice/ui"
)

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

func scrolled(child object) object {
	return widget("scrolled_window").number("shadow-type", shadowIn).flag("overlay-scrolling", false).holding(child)
}
