package backends

// Ref is a backend's handle for an element. It stays the same for as long as the element lives, and
// means nothing once the application has restarted.
type Ref string

// Role is what an element is, in terms that every platform's own roles map to.
type Role string

// The roles. Whatever has no counterpart here is a Group.
const (
	RoleWindow   Role = "window" // the root of a main window, or of a popup that is not a menu
	RoleDialog   Role = "dialog" // also alerts and sheets
	RoleGroup    Role = "group"  // a container; one with a name or label is a titled section
	RoleScroll   Role = "scroll" // a container that scrolls, and clips what it holds
	RoleToolbar  Role = "toolbar"
	RoleStatus   Role = "status"
	RoleHeading  Role = "heading"
	RoleLabel    Role = "label" // static text, in Name
	RoleImage    Role = "image"
	RoleProgress Role = "progress" // progress bars and spinners
	RoleCanvas   Role = "canvas"
	RoleButton   Role = "button"   // also toggle buttons, which may be Checked
	RoleExpander Role = "expander" // opens and closes a section
	RoleLink     Role = "link"
	RoleTextbox  Role = "textbox" // also spin boxes and password fields
	RoleCheckbox Role = "checkbox"
	RoleRadio    Role = "radio"
	RoleCombobox Role = "combobox" // Value is the chosen text; an editable one holds a textbox
	RoleOption   Role = "option"   // a choice in an open combobox or completion list, in Name
	RoleSlider   Role = "slider"   // also scroll bars and splitters
	RoleMenuBar  Role = "menubar"
	RoleMenu     Role = "menu"     // an open list of menu items or options
	RoleMenuItem Role = "menuitem" // Expandable when it opens a menu, which is then its child
	RoleTabList  Role = "tablist"
	RoleTab      Role = "tab"   // Bounds are the tab's own; its page is its child, where the platform says so
	RoleTable    Role = "table" // also lists and trees: its children are column headers, then rows
	RoleHeader   Role = "columnheader"
	RoleRow      Role = "row"  // its children are cells; a backend makes rows where the platform has none
	RoleCell     Role = "cell" // its text is in Name
)

// Roles lists every role.
var Roles = []Role{
	RoleWindow, RoleDialog, RoleGroup, RoleScroll, RoleToolbar, RoleStatus, RoleHeading, RoleLabel, RoleImage,
	RoleProgress, RoleCanvas, RoleButton, RoleExpander, RoleLink, RoleTextbox, RoleCheckbox, RoleRadio,
	RoleCombobox, RoleOption, RoleSlider, RoleMenuBar, RoleMenu, RoleMenuItem, RoleTabList, RoleTab, RoleTable,
	RoleHeader, RoleRow, RoleCell,
}

// State is a set of flags on an element.
type State uint32

// The states. An ordinary element, on screen and enabled, has none.
const (
	Disabled   State = 1 << iota
	Focused          // takes the keys
	Editable         // takes typed text
	Multiline        // Enter adds a line
	Secret           // a password field, whose Value is always empty
	Checked          // a ticked checkbox, chosen radio button or pressed toggle
	Selected         // a current tab, row or option
	Expandable       // opens to show more
	Expanded
	Modal     // a dialog that blocks the application's other windows
	Required  // a field that the application marks as required
	Offscreen // on the current page, but scrolled out of view
	Hidden    // in a closed menu, tab or section; only under the scope Everything
	Invalid   // a field that the application marks as wrong, or a text that it presents as an error
)

// Node is one element of the application.
type Node struct {
	Ref Ref `json:"ref"`
	// Parent is the parent's position in Snapshot.Nodes, or -1 for the root of a window.
	Parent int `json:"parent"`
	// Window is the window that the element is drawn in. For a menu's items that is the popup.
	Window WindowID `json:"window"`
	Role   Role     `json:"role"`
	// Name is the element's own text; failing that, for a control, its tooltip or description.
	Name string `json:"name,omitempty"`
	// Label is the text of the element that the application declares as this one's label.
	Label string `json:"label,omitempty"`
	// ID is an identifier that the application's makers gave the element.
	ID string `json:"id,omitempty"`
	// Picture names the bundle's picture that an image was found to show. No backend sets it.
	Picture string `json:"picture,omitempty"`
	// Value is the content of a textbox or combobox.
	Value  string `json:"value,omitempty"`
	State  State  `json:"state,omitempty"`
	Bounds Rect   `json:"bounds"`
	// Index is a row's position in its whole table, or the column of a cell or header, from zero.
	Index int `json:"index,omitempty"`
	// Rows is how many rows a table has. A snapshot holds only those in view.
	Rows int `json:"rows,omitempty"`
}

// Is reports whether the element has any of the given states.
func (n Node) Is(s State) bool { return n.State&s != 0 }
