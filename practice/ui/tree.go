package ui

import (
	"fmt"
	"iter"
	"slices"
)

// Box makes a container.
func Box(kind Kind, id ID, title string, children ...*Widget) *Widget {
	return &Widget{Kind: kind, ID: id, Text: title, Children: children}
}

// Text makes a label.
func Text(text string) *Widget { return &Widget{Kind: Label, Text: text} }

// Control makes a button, a link or a menu item.
func Control(kind Kind, text string, action Action) *Widget {
	return &Widget{Kind: kind, Text: text, Action: action}
}

// Styled sets the widget's style and returns it.
func (w *Widget) Styled(style Style) *Widget {
	w.Style = style
	return w
}

// All visits the widget and everything in it, in reading order.
func (w *Widget) All() iter.Seq[*Widget] {
	return w.where(func(*Widget) bool { return true })
}

// Usable is All without what is hidden or disabled. It includes closed menus, tabs and sections.
func (w *Widget) Usable() iter.Seq[*Widget] {
	return w.where(func(w *Widget) bool { return !w.Hidden && !w.Disabled })
}

func (w *Widget) where(keep func(*Widget) bool) iter.Seq[*Widget] {
	return func(yield func(*Widget) bool) { w.walk(keep, yield) }
}

func (w *Widget) walk(keep, yield func(*Widget) bool) bool {
	if w == nil || !keep(w) {
		return true
	}
	return yield(w) && !slices.ContainsFunc(w.Children, func(c *Widget) bool { return !c.walk(keep, yield) })
}

// Find gives the widget with an ID, or nil.
func (w *Widget) Find(id ID) *Widget {
	for found := range w.All() {
		if found.ID == id {
			return found
		}
	}
	return nil
}

// Locate gives the container of the widget with an ID and its place there, or nil.
func (w *Widget) Locate(id ID) (parent *Widget, index int) {
	for parent := range w.All() {
		if i := slices.IndexFunc(parent.Children, func(c *Widget) bool { return c.ID == id }); i >= 0 {
			return parent, i
		}
	}
	return nil, 0
}

// Replace puts other widgets, or none, in the place of the one with an ID.
func (w *Widget) Replace(id ID, others ...*Widget) {
	if parent, i := w.Locate(id); parent != nil {
		parent.Children = slices.Replace(parent.Children, i, i+1, others...)
	}
}

// Insert adds a child at a place. A place past the end is the end.
func (w *Widget) Insert(index int, child *Widget) {
	w.Children = slices.Insert(w.Children, min(index, len(w.Children)), child)
}

// Clone copies the widget and everything in it.
func (w *Widget) Clone() *Widget {
	clone := *w
	clone.Children = make([]*Widget, len(w.Children))
	for i, child := range w.Children {
		clone.Children[i] = child.Clone()
	}
	return &clone
}

// Number gives each widget inside w that has no ID one made from its place.
func (w *Widget) Number() {
	for parent := range w.All() {
		for i, child := range parent.Children {
			if child.ID == "" {
				child.ID = ID(fmt.Sprint(parent.ID, "/", i))
			}
		}
	}
}

// IsField reports whether a person enters the widget's value on a form.
func (w *Widget) IsField() bool {
	return slices.Contains([]Kind{Entry, Password, Note, Choice, Checkbox, Switch}, w.Kind)
}
