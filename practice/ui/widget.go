package ui

import (
	"fmt"
	"iter"
	"slices"
)

// Kind is what a widget is.
type Kind string

// Containers. Their Text, where they show one, is a title.
const (
	Column  Kind = "column"
	Row     Kind = "row"
	Form    Kind = "form"    // fields in a grid, each beside its label
	Section Kind = "section" // collapsed unless its Value is On
	Tabs    Kind = "tabs"    // holds Tab widgets; its Value is the front one's index
	Tab     Kind = "tab"
	MenuBar Kind = "menubar"
	Menu    Kind = "menu"   // in a menu bar, in another menu, or alone as a button that opens it
	Dialog  Kind = "dialog" // modal; closing it presses the dialog itself
)

// Text and space.
const (
	Heading Kind = "heading"
	Label   Kind = "label"
	Spacer  Kind = "spacer"
)

// Controls that are pressed.
const (
	Button Kind = "button"
	Link   Kind = "link"
	Item   Kind = "item" // in a menu
)

// Fields. Their Text is a label, and their Value is what they hold.
const (
	Entry    Kind = "entry"
	Password Kind = "password"
	Note     Kind = "note"     // several lines
	Choice   Kind = "choice"   // holds an option's code
	Checkbox Kind = "checkbox" // holds On or nothing
	Switch   Kind = "switch"   // holds On or nothing
	List     Kind = "list"     // holds the selected row's key
)

// On is the Value of a ticked checkbox, a switch that is on and an open section.
const On = "on"

// ID names a widget to the application. A face never shows it, to people or to assistive technology.
type ID string

// Action is what pressing a control asks of the application.
type Action string

// Style is a widget's emphasis.
type Style string

// The styles.
const (
	Primary Style = "primary"
	Quiet   Style = "quiet"
	Card    Style = "card"    // a container of modest width in the middle of its space
	Sidebar Style = "sidebar" // a container of fixed width
	Padded  Style = "padded"  // a container with a margin
)

// Need says what a form does about an empty field.
type Need int

// The needs.
const (
	Optional Need = iota
	Required      // the save is refused
	Gating        // the save is disabled
)

// Option is one entry of a Choice.
type Option struct{ Code, Text string }

// Table is the content of a List. It never changes: new content is a new Table.
type Table struct {
	Columns []TableColumn
	Rows    []TableRow
	// SortBy is the title of the column that orders the rows until a person picks another.
	SortBy string
}

// TableColumn is a column's title and its width in points.
type TableColumn struct {
	Title string
	Width int
}

// TableRow is one row. Its key is not shown.
type TableRow struct {
	Key   string
	Cells []string
}

// Widget is one element of a screen.
type Widget struct {
	Kind  Kind
	ID    ID
	Text  string
	Value string
	Style Style
	// Action is what a press does. On an Entry or a Password, Enter is the press.
	Action Action
	// Shortcut is a letter that presses the control together with Ctrl.
	Shortcut rune
	// Hint shows in an empty Entry.
	Hint    string
	Options []Option
	Table   *Table
	Need    Need
	// Unlinked leaves a field's label beside it with nothing that ties the two together.
	Unlinked bool
	// Focus takes the keyboard whenever the widget comes into view.
	Focus bool
	// Grow takes the spare space.
	Grow             bool
	Hidden, Disabled bool
	Children         []*Widget
}

// View is all that the application shows.
type View struct {
	Title string
	Root  *Widget
	// Dialog is in front of Root, or nil.
	Dialog *Widget
}

// App is an application as a face sees it. Its methods are safe to call from any goroutine.
type App interface {
	// View gives a fresh tree in which every widget has an ID of its own.
	View() View
	// Press presses a control.
	Press(ID)
	// Set reports a widget's new Value.
	Set(id ID, value string)
	// Updates delivers when the view has changed with no input, and is closed when the application quits.
	Updates() <-chan struct{}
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
