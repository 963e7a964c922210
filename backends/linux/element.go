//go:build linux

package linux

import (
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
	"github.com/reprise/reprise/backends/linux/internal/atspi"
)

// element is an item being read. Its bounds are in the toolkit's units, and it has no window yet.
type element struct {
	outline.Item
	object     atspi.Object
	native     nativeRole
	state      nativeState
	at         place
	interfaces []string

	grid         bool // a table whose cells the toolkit makes on demand
	leaf         bool // its children do not show
	scrolledAway bool
	listed       []atspi.Object // all the rows of a list of GTK 4's, drawn or not
	spinner      bool           // a spin box of Swing's, around its field
}

func (e *element) offers(iface string) bool {
	return slices.Contains(e.interfaces, "org.a11y.atspi."+iface)
}

// inside is the place of an element's children.
func (e *element) inside() place {
	p := e.at
	p.depth++
	p.parent = e.Role
	p.parentBounds = e.Bounds
	p.hidden = e.Is(backends.Hidden)
	p.disabled = e.Is(backends.Disabled)
	p.inViewport = e.native == nativeViewport
	p.paged = p.paged && e.Role != backends.RoleMenu || p.inViewport
	p.alone = false
	if e.Role == backends.RoleScroll {
		p.pane = e.Bounds
	}
	return p
}

// newElement makes a header or a cell.
func newElement(o atspi.Object, role backends.Role, column int) *element {
	e := &element{object: o}
	e.Node = backends.Node{Ref: refOf(o, ""), Role: role, Index: column}
	return e
}

// items gives the items of the elements that were read.
func items(elements []*element) []*outline.Item {
	var all []*outline.Item
	for _, e := range elements {
		if e != nil {
			all = append(all, &e.Item)
		}
	}
	return all
}

func compact(elements []*element) []*element {
	return slices.DeleteFunc(elements, func(e *element) bool { return e == nil })
}

// place is what an element's ancestors say about it.
type place struct {
	depth  int
	parent backends.Role
	hidden bool
	paged  bool // in a viewport of GTK's, where what is out of view has no place
	alone  bool // its children are not wanted

	parentBounds backends.Rect
	pane         backends.Rect // the nearest container that scrolls
	inViewport   bool          // directly
	onlyChild    bool
	disabled     bool

	office    bool           // one of LibreOffice's own widgets
	sheet     bool           // in a spreadsheet
	browseBox *browseBox     // of that table
	shift     backends.Point // from the places that the toolkit gives to the true ones
}

// shifted turns a place that the toolkit gave into the true one.
func (p place) shifted(r backends.Rect) backends.Rect { return moved(r, p.shift) }

func moved(r backends.Rect, by backends.Point) backends.Rect {
	if r.Empty() {
		return r
	}
	return backends.Rect{X: r.X + by.X, Y: r.Y + by.Y, W: r.W, H: r.H}
}

// facts are the answers that describe one element.
type facts struct{ extents, name, id, relations, text, chosen *atspi.Answer }

// refOf is the handle for an object. Rows and menus that the toolkit lacks borrow an object's, under
// their own role.
func refOf(o atspi.Object, made backends.Role) backends.Ref {
	return backends.Ref(string(made) + "@" + o.Bus + string(o.Path))
}

// cellOfRow is the handle for the one cell of a list's item.
func cellOfRow(row backends.Ref) backends.Ref { return backends.Ref(backends.RoleCell) + row }

func parseRef(ref backends.Ref) (o atspi.Object, made backends.Role, ok bool) {
	role, address, _ := strings.Cut(string(ref), "@")
	bus, path, _ := strings.Cut(address, "/")
	o = atspi.Object{Bus: bus, Path: dbus.ObjectPath("/" + path)}
	return o, backends.Role(role), bus != "" && o.Path.IsValid()
}
