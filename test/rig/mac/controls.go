//go:build linux

package mac

import (
	"slices"

	"github.com/reprise/reprise/backends"
)

const lineHeight, menuWidth = 22, 200

// take handles an event as AppKit's controls do.
func (a *App) take(e event) {
	switch e.kind {
	case keyDown:
		a.takeKey(e)
	case leftDown, rightDown, otherDown:
		a.takeDown(e)
	case leftUp, rightUp, otherUp:
		a.takeUp(e)
	case wheel:
		turn := backends.Scroll{At: e.at, DX: -int(e.fields[wheelLeft]), DY: -int(e.fields[wheelUp])}
		hit := a.mac.elementAt(e.at, a)
		if area := hit.up(withRole("AXScrollArea")); area != nil {
			area.scrollTo(area.scrolled + turn.DY*lineHeight)
		}
		hit.tell(turn)
	}
}

func (e *Element) tell(in backends.Input) {
	e = e.up(func(e *Element) bool { return e.OnMouse != nil })
	if e != nil {
		e.OnMouse(in)
	}
}

func (a *App) closeMenus() bool {
	open := a.windows("AXMenu")
	for _, menu := range open {
		a.hide(menu)
	}
	return len(open) > 0
}

// OpenMenu shows a menu that an element holds, with its top left corner at a point.
func (a *App) OpenMenu(menu *Element, at backends.Point) {
	menu.Frame = backends.Rect{X: at.X, Y: at.Y, W: menuWidth, H: lineHeight * len(menu.children)}
	for i, item := range menu.children {
		item.Frame = backends.Rect{Y: i * lineHeight, W: menuWidth, H: lineHeight}
	}
	a.Open(menu)
}

func (a *App) takeDown(e event) {
	hit := a.mac.elementAt(e.at, a)
	a.pressed = nil
	if hit == nil {
		return
	}
	top := hit.up((*Element).topLevel)
	if top.Role != "AXMenu" && a.closeMenus() && top.Role != "AXMenuBar" {
		return
	}
	if top.Role != "AXMenuBar" {
		a.mac.raise(top)
	}
	if hit.Disabled || a.blocked(top) {
		return
	}
	a.pressed = hit
	a.pressedAt = e.at
	if e.kind != leftDown {
		return
	}
	row := hit.up(withRole("AXRow"))
	menus := hit.childrenWith("AXMenu")
	switch at := hit.Bounds(); {
	case len(menus) > 0 && top.Role == "AXMenu":
		a.OpenMenu(menus[0], backends.Point{X: at.X + at.W, Y: at.Y})
	case len(menus) > 0:
		a.OpenMenu(menus[0], backends.Point{X: at.X, Y: at.Y + at.H})
	case row != nil:
		a.Focus(row.parent)
		for _, other := range row.parent.children {
			other.Selected = other == row
		}
		if row.OnPress != nil {
			row.OnPress()
		}
	case hit.isField() || hit.OnMouse != nil:
		a.Focus(hit)
	}
}

func (a *App) takeUp(e event) {
	hit := a.pressed
	a.pressed = nil
	if hit == nil {
		return
	}
	if e.at != a.pressedAt {
		hit.tell(backends.Drag{From: a.pressedAt, To: e.at})
		return
	}
	hit.tell(
		backends.Click{At: e.at, Button: backends.Button(e.fields[buttonNumber]), Double: e.fields[clickState] == 2},
	)
	if e.kind != leftUp || hit.isField() || hit.Role == "AXRow" || len(hit.childrenWith("AXMenu")) > 0 {
		return
	}
	switch hit.Role {
	case "AXCheckBox", "AXDisclosureTriangle":
		hit.set(1 - hit.Value.(int))
	case "AXRadioButton":
		for _, other := range hit.parent.childrenWith("AXRadioButton") {
			other.Value = 0
		}
		hit.set(1)
	case "AXMenuItem":
		a.closeMenus()
		if button := hit.parent.parent; button.Role == "AXPopUpButton" {
			button.set(hit.Title)
		}
	}
	if hit.OnPress != nil {
		hit.OnPress()
	}
}

func (a *App) takeKey(e event) {
	chord := a.mac.chordOf(e)
	field := a.focused()
	if len(a.windows("AXMenu")) > 0 {
		if chord.Key == backends.Escape {
			a.closeMenus()
		}
		return
	}
	if a.OnKey != nil && a.OnKey(chord) || field == nil {
		return
	}
	if chord == (backends.Chord{Key: backends.Tab}) {
		fields := slices.DeleteFunc(
			slices.Collect(field.up((*Element).topLevel).All()),
			func(e *Element) bool { return !e.isField() || e.Disabled },
		)
		if len(fields) > 0 {
			a.Focus(fields[(slices.Index(fields, field)+1)%len(fields)])
		}
		return
	}
	if !field.isField() || field.ReadOnly {
		return
	}
	text := []rune(field.Text())
	if field.allSelected {
		text = nil
	}
	switch named := keyNames[e.fields[keyCode]]; {
	case chord == backends.Chord{Mods: backends.Meta, Key: "a"}:
		field.allSelected = true
	case chord.Mods&(backends.Meta|backends.Ctrl) != 0:
	case named == backends.Backspace:
		field.set(string(text[:max(len(text)-1, 0)]))
	case named == backends.Delete:
		field.set(string(text))
	case named == backends.Enter && field.Role == "AXTextArea":
		field.set(string(text) + "\n")
	case named == backends.Enter && field.OnPress != nil:
		field.OnPress()
	case named == "" || named == backends.Space:
		field.set(string(text) + a.mac.textOf(e))
	}
}
