package uia

import (
	"iter"
	"slices"

	"github.com/reprise/reprise/backends"
)

// Element is what UI Automation said of one element.
type Element struct {
	// ID is the runtime id, which some providers leave empty.
	ID                              string
	Type                            int
	Name, Label, Help, AutomationID string
	Value                           string
	HasValue                        bool
	State                           backends.State
	Bounds                          backends.Rect
	Heading, Dialog                 bool
	// Handle is the element's own window, if it is one, and TopLevel says that it is no mere control.
	Handle   uintptr
	TopLevel bool

	// Scrolled is how far down a container has scrolled and View how much of it shows, in percent.
	// Scrolled is negative when all of its height shows.
	Scrolls        bool
	Scrolled, View float64

	// Rows is set for a grid, and for a list that has made only some of its rows.
	Grid          bool
	Rows, Columns int
	// InGrid is set for a grid's cell, which Row and Column place.
	InGrid      bool
	Row, Column int
	// Virtual is set for a list that may make its rows only as they come into view. Position counts such
	// a row's place from one, among SetSize rows.
	Virtual           bool
	Position, SetSize int

	Children []*Element

	remote *object
	// window is set on the root of a window's tree.
	window *Window
}

// object is a COM object. Its memory is not Go's.
type object struct{ Methods *[128]uintptr }

// Is reports whether the element has one of the control types.
func (e *Element) Is(types ...int) bool { return slices.Contains(types, e.Type) }

// Has reports whether the element has any of the states.
func (e *Element) Has(s backends.State) bool { return e.State&s != 0 }

// InView reports whether any of the element is drawn.
func (e *Element) InView() bool { return !e.Has(backends.Offscreen) && !e.Bounds.Empty() }

// Leaf reports whether the element's children are only parts of its drawing.
func (e *Element) Leaf() bool {
	switch e.Type {
	case UIA_EditControlTypeId, UIA_CheckBoxControlTypeId, UIA_RadioButtonControlTypeId, UIA_ImageControlTypeId,
		UIA_ProgressBarControlTypeId, UIA_ScrollBarControlTypeId, UIA_SliderControlTypeId, UIA_ThumbControlTypeId,
		UIA_SeparatorControlTypeId, UIA_TitleBarControlTypeId:
		return true
	case UIA_ButtonControlTypeId, UIA_HyperlinkControlTypeId, UIA_HeaderItemControlTypeId:
		return e.Name != ""
	case UIA_TextControlTypeId:
		return e.Handle != 0
	}
	return false
}

// List reports whether the element holds rows.
func (e *Element) List() bool {
	return e.Is(UIA_ListControlTypeId, UIA_DataGridControlTypeId, UIA_TableControlTypeId, UIA_TreeControlTypeId)
}

// Descendants yields the elements below this one in document order, leaving out other windows.
func (e *Element) Descendants() iter.Seq[*Element] {
	return func(yield func(*Element) bool) { e.descend(yield) }
}

func (e *Element) descend(yield func(*Element) bool) bool {
	for _, c := range e.Children {
		if !c.foreign() && (!yield(c) || !c.descend(yield)) {
			return false
		}
	}
	return true
}

// foreign is true of a dialog or popup where UI Automation lists it under its owner. Each window is read on its own.
func (e *Element) foreign() bool { return e.TopLevel && e.window == nil }

// find returns the first descendant that passes a test, or nil.
func (e *Element) find(test func(*Element) bool) *Element {
	for d := range e.Descendants() {
		if test(d) {
			return d
		}
	}
	return nil
}

// Text is what a cell shows. Many grids name a cell after its place, and put the text in its value.
func (e *Element) Text() string {
	if e.HasValue {
		return e.Value
	}
	return e.caption()
}

// caption is the element's name, or that of the text inside it.
func (e *Element) caption() string {
	if e.Name == "" {
		if text := e.find(func(d *Element) bool { return d.Is(UIA_TextControlTypeId) && d.Name != "" }); text != nil {
			return text.Name
		}
	}
	return e.Name
}
