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
	object atspi.Object
	native nativeRole
	state  nativeState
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
}

func (p place) inside(e *element) place {
	return place{
		depth:  p.depth + 1,
		parent: e.Role,
		hidden: e.Is(backends.Hidden),
		paged:  p.paged && e.Role != backends.RoleMenu || e.native == nativeViewport,
	}
}

// facts are the answers that describe one element.
type facts struct{ extents, name, id, relations, text, chosen *atspi.Answer }

// refOf is the handle for an object. Rows and menus that the toolkit lacks borrow an object's, under
// their own role.
func refOf(o atspi.Object, made backends.Role) backends.Ref {
	return backends.Ref(string(made) + "@" + o.Bus + string(o.Path))
}

func parseRef(ref backends.Ref) (o atspi.Object, made backends.Role, ok bool) {
	role, address, _ := strings.Cut(string(ref), "@")
	bus, path, _ := strings.Cut(address, "/")
	o = atspi.Object{Bus: bus, Path: dbus.ObjectPath("/" + path)}
	return o, backends.Role(role), bus != "" && o.Path.IsValid()
}
