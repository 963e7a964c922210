//go:build linux

package mac

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
)

// status is an AXError.
type status int

const (
	success              status = 0
	illegalArgument      status = -25201
	invalidElement       status = -25202
	cannotComplete       status = -25204
	attributeUnsupported status = -25205
	actionUnsupported    status = -25206
	notImplemented       status = -25208
	apiDisabled          status = -25211
	noValue              status = -25212
)

// The kinds of AXValue.
const (
	valuePoint = 1
	valueSize  = 2
	valueError = 5
)

// message answers an accessibility message to an element.
func (m *Mac) message(request string, to object, args []object) (any, status) {
	if m.Denied[Accessibility] {
		return nil, apiDisabled
	}
	e := &Element{Role: "AXSystemWide"}
	a := m.app(to.int())
	if to.int() != 0 {
		for a != nil && a.Frozen {
			m.changed.Wait()
		}
		a = m.app(to.int())
		switch {
		case a == nil:
			return nil, cannotComplete
		case a.Opaque:
			return nil, notImplemented
		}
		e = a.elements[int(to.numbers[1])]
		if e == nil {
			return nil, invalidElement
		}
	}
	if request == "at" {
		hit := m.elementAt(backends.Point{X: args[0].int(), Y: args[1].int()}, a)
		if hit == nil {
			return nil, noValue
		}
		return hit, success
	}
	name := args[0].text()
	switch request {
	case "attributes":
		values := list(kindArray)
		for _, name := range args[0].items {
			value, ok := m.attribute(a, e, name.text())
			if !ok {
				value = numbered(kindAXValue, valueError, int(attributeUnsupported))
			}
			values.items = append(values.items, wrap(value))
		}
		return values, success
	case "count", "slice":
		value, _ := m.attribute(a, e, name)
		all, ok := value.([]*Element)
		switch {
		case !ok:
			return nil, attributeUnsupported
		case request == "count":
			return len(all), success
		case args[1].int() < 0 || args[1].int() >= len(all):
			return nil, illegalArgument
		}
		return all[args[1].int():min(args[1].int()+args[2].int(), len(all))], success
	case "settable":
		return name == "AXValue" && e.isField() && !e.ReadOnly, success
	case "notify":
		observer := m.listeners[args[1].int()-1]
		observer.notifications = append(observer.notifications, name)
		return nil, success
	}
	defer m.settle()
	switch {
	case request == "perform" && name == "AXRaise" && e.Role == "AXWindow":
		m.raise(e)
	case request == "perform":
		return nil, actionUnsupported
	case name == "AXFrontmost" && e == a.root:
		for _, w := range slices.Backward(a.windows("AXWindow")) {
			m.raise(w)
		}
	case name == "AXValue" && e.Role == "AXScrollBar":
		e.parent.scrollTo(int(args[1].numbers[0] * float64(e.parent.scrollRange())))
	default:
		return nil, attributeUnsupported
	}
	return nil, success
}

// attribute gives an attribute's value, which may be nil, and whether the element has it.
func (m *Mac) attribute(a *App, e *Element, name string) (any, bool) {
	optional := func(e *Element) (any, bool) { return e, e != nil }
	switch name {
	case "AXFocusedApplication":
		if m.front == nil {
			return nil, false
		}
		return m.front.root, true
	case "AXWindows":
		return a.windows("AXWindow"), e == a.root
	case "AXMenuBar":
		return optional(a.menuBar)
	case "AXFocusedUIElement":
		return optional(a.focused())
	case "AXTopLevelUIElement":
		return optional(e.up(withRole("AXWindow", "AXSheet")))
	case "AXParent":
		return optional(e.parent)
	case "AXTitleUIElement":
		return optional(e.Caption)
	case "AXHeader":
		return optional(e.Header)
	case "AXChildren":
		// A pop-up button has its menu only while that is open.
		return slices.DeleteFunc(
			slices.Clone(e.children),
			func(c *Element) bool { return e.Role == "AXPopUpButton" && c.windowID == 0 },
		), true
	case "AXRows":
		return e.childrenWith("AXRow"), e.Role == "AXTable"
	case "AXVisibleRows":
		view := e.parent.Bounds()
		return slices.DeleteFunc(
			e.childrenWith("AXRow"),
			func(row *Element) bool { return row.Bounds().Intersect(view).Empty() },
		), e.Role == "AXTable"
	case "AXIndex":
		if e.Role != "AXRow" {
			return nil, false
		}
		return slices.Index(e.parent.childrenWith("AXRow"), e), true
	case "AXContents":
		return slices.DeleteFunc(slices.Clone(e.children), withRole("AXScrollBar")), true
	case "AXVerticalScrollBar":
		bars := append(e.childrenWith("AXScrollBar"), nil)
		return optional(bars[0])
	case "AXPosition":
		return numbered(kindAXValue, valuePoint, e.Bounds().X, e.Bounds().Y), true
	case "AXSize":
		return numbered(kindAXValue, valueSize, e.Bounds().W, e.Bounds().H), true
	case "AXEnabled":
		return !e.Disabled, e.Role != "AXWindow"
	case "AXFocused":
		return a.focus[e.up((*Element).topLevel)] == e && a.focused() == e, true
	case "AXSelected":
		return e.Selected, true
	case "AXModal":
		return e.Modal, e.Role == "AXWindow"
	case "AXValue":
		if e.Subrole == "AXSecureTextField" {
			return strings.Repeat("\uF79A", len([]rune(e.Text()))), true
		}
		return e.Value, true
	}
	text := map[string]string{
		"AXRole": e.Role, "AXSubrole": e.Subrole, "AXTitle": e.Title, "AXDescription": e.Description, "AXHelp": e.Help, "AXIdentifier": e.Identifier,
	}[name]
	return text, text != ""
}

// elementAt finds the element at a point, in one application or, for nil, in any.
func (m *Mac) elementAt(p backends.Point, in *App) *Element {
	if front := m.front; front != nil && front.menuBar != nil && m.menuBarBounds().Contains(p) {
		return front.menuBar.at(p)
	}
	for _, w := range slices.Backward(m.windows) {
		if (in == nil || w.app == in) && w.Frame.Contains(p) {
			return w.at(p)
		}
	}
	return nil
}
