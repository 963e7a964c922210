//go:build linux

package linux

import (
	"strings"

	"github.com/godbus/dbus/v5"

	"github.com/reprise/reprise/backends"
)

// object is an element's address on the accessibility bus.
type object struct {
	Bus  string
	Path dbus.ObjectPath
}

func (o object) null() bool { return o.Path == "" || o.Path == "/org/a11y/atspi/null" }

// ref is the handle for the object. Rows and menus that the toolkit lacks borrow an object's, under
// their own role.
func (o object) ref(made backends.Role) backends.Ref {
	return backends.Ref(string(made) + "@" + o.Bus + string(o.Path))
}

func parseRef(ref backends.Ref) (o object, made backends.Role, ok bool) {
	role, address, _ := strings.Cut(string(ref), "@")
	bus, path, _ := strings.Cut(address, "/")
	o = object{bus, dbus.ObjectPath("/" + path)}
	return o, backends.Role(role), bus != "" && o.Path.IsValid()
}

// life is how long an answer stays true.
type life int

const (
	moment    life = iota
	untilTold      // until an event from the object, under GTK 3, which sends one without fail
	forever
)

// question is a method or property of an object's, with the arguments that are always the same.
type question struct {
	iface, member, signature string

	texts    []string
	numbers  []int
	setTo    *float64
	life     life
	optional bool // a refusal means that there is nothing to tell
}

const properties = "org.freedesktop.DBus.Properties"

func method(iface, member, signature string, life life, numbers ...int) *question {
	return &question{
		iface:     "org.a11y.atspi." + iface,
		member:    member,
		signature: signature,
		numbers:   numbers,
		life:      life,
	}
}

func property(iface, name string, life life) *question {
	return &question{
		iface:     properties,
		member:    "Get",
		signature: "ss",
		texts:     []string{"org.a11y.atspi." + iface, name},
		life:      life,
	}
}

func setValue(to float64) *question {
	return &question{iface: properties, member: "Set", signature: "ssv", texts: value.texts, setTo: &to}
}

// request is a method that takes only texts.
func request(iface, member string, texts ...string) *question {
	return &question{iface: iface, member: member, signature: strings.Repeat("s", len(texts)), texts: texts}
}

func optional(q *question) *question {
	q.optional = true
	return q
}

const screenCoordinates = 0

var (
	daemon   = object{"org.freedesktop.DBus", "/org/freedesktop/DBus"}
	launcher = object{"org.a11y.Bus", "/org/a11y/bus"}

	hello      = request(daemon.Bus, "Hello")
	getAddress = request(launcher.Bus, "GetAddress")

	toolkitName    = optional(property("Application", "ToolkitName", moment))
	toolkitVersion = optional(property("Application", "Version", moment))
	directAddress  = optional(method("Application", "GetApplicationBusAddress", "", moment))

	role         = method("Accessible", "GetRole", "", forever)
	interfaces   = method("Accessible", "GetInterfaces", "", forever)
	identifier   = optional(property("Accessible", "AccessibleId", forever))
	state        = method("Accessible", "GetState", "", moment)
	children     = method("Accessible", "GetChildren", "", moment)
	relations    = method("Accessible", "GetRelationSet", "", moment)
	parent       = optional(property("Accessible", "Parent", moment))
	position     = method("Accessible", "GetIndexInParent", "", moment)
	name         = property("Accessible", "Name", moment)
	description  = property("Accessible", "Description", moment)
	extents      = method("Component", "GetExtents", "u", moment, screenCoordinates)
	extentsIfAny = optional(method("Component", "GetExtents", "u", moment, screenCoordinates))
	atPoint      = method("Component", "GetAccessibleAtPoint", "iiu", moment, screenCoordinates)
	text         = method("Text", "GetText", "ii", moment, 0, -1)
	chosen       = optional(method("Selection", "GetSelectedChild", "i", moment, 0))

	rowCount     = property("Table", "NRows", moment)
	columnCount  = property("Table", "NColumns", moment)
	columnHeader = method("Table", "GetColumnHeader", "i", moment)
	rowAtIndex   = method("Table", "GetRowAtIndex", "i", moment)
	cellAt       = method("Table", "GetAccessibleAt", "ii", untilTold)
	cellName     = property("Accessible", "Name", untilTold)
	cellParts    = method("Accessible", "GetChildren", "", untilTold)

	value        = property("Value", "CurrentValue", moment)
	minimumValue = property("Value", "MinimumValue", moment)
	maximumValue = property("Value", "MaximumValue", moment)
)

// box is a rectangle in the toolkit's units.
type box struct{ X, Y, W, H int32 }

// relation ties an object to others.
type relation struct {
	Kind    uint32
	Targets []object
}

const labelledBy = 2
