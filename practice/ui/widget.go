package ui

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
