package gtk

import (
	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// Values of GTK's enumerations.
const (
	alignStart     = 1
	alignEnd       = 2
	alignCenter    = 3
	vertical       = 1
	shadowIn       = 1
	wrapWordChar   = 3
	ellipsizeEnd   = 3
	sizingFixed    = 2
	centerOnScreen = 1
	centerOnParent = 4
	controlMask    = 4
	accelVisible   = 1
	connectSwapped = 2
	typeString     = 16 << 2
	appPriority    = 600
)

// object is a GObject.
type object uintptr

// create makes an object of a class, such as "label" for a GtkLabel.
func create(class string) object {
	getType, err := purego.Dlsym(library, "gtk_"+class+"_get_type")
	if err != nil {
		panic(err) // The class names are constants.
	}
	gtype, _, _ := purego.SyscallN(getType)
	return c.GObjectNew(gtype, 0)
}

// widget makes a visible widget.
func widget(class string) object { return create(class).flag("visible", true) }

func (o object) number(property string, value int) object {
	c.SetNumber(o, property, value, 0)
	return o
}

func (o object) flag(property string, on bool) object {
	if on {
		return o.number(property, 1)
	}
	return o.number(property, 0)
}

func (o object) text(property, value string) object {
	c.SetText(o, property, value, 0)
	return o
}

func (o object) link(property string, other object) object {
	c.SetObject(o, property, other, 0)
	return o
}

func (o object) class(name string) object {
	c.GtkStyleContextAddClass(c.GtkWidgetGetStyleContext(o), name)
	return o
}

func (o object) holding(child object) object {
	c.GtkContainerAdd(o, child)
	return o
}

func (o object) readNumber(property string) int {
	var value int32
	c.GetNumber(o, property, &value, 0)
	return int(value)
}

func (o object) readText(property string) string {
	var value *byte
	c.GetText(o, property, &value, 0)
	return take(value)
}

// take copies a string that GTK has allocated, and frees it.
func take(text *byte) string {
	defer c.GFree(text)
	return unix.BytePtrToString(text)
}

// purego never frees a callback, so two serve every signal. Only GTK's thread touches the handlers.
var (
	handlers    = map[uintptr]func(){}
	lastHandler uintptr

	dispatch = purego.NewCallback(func(id uintptr) uintptr {
		handlers[id]()
		return 1
	})
	release = purego.NewCallback(func(id uintptr) { delete(handlers, id) })
)

// on handles a signal. Where the signal asks, the handler counts as having dealt with it.
func (o object) on(signal string, handler func()) object {
	lastHandler++
	handlers[lastHandler] = handler
	// Swapping puts the id first, however many arguments the signal has.
	c.GSignalConnectData(o, signal, dispatch, lastHandler, release, connectSwapped)
	return o
}
