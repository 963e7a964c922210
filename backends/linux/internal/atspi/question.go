//go:build linux

package atspi

import (
	"strings"

	"github.com/godbus/dbus/v5"
)

// Object is an element's address on the accessibility bus.
type Object struct {
	Bus  string
	Path dbus.ObjectPath
}

// Null reports whether the address stands for no element.
func (o Object) Null() bool { return o.Path == "" || o.Path == "/org/a11y/atspi/null" }

// Lifetime is how long an answer stays true.
type Lifetime int

const (
	Moment     Lifetime = iota
	UntilEvent          // until an event from the object, under GTK 3, which sends one without fail
	Forever
)

// Question is a method or property of an object's, with the arguments that are always the same.
type Question struct {
	iface, member, signature string

	texts    []string
	numbers  []int
	setTo    *float64
	Lifetime Lifetime
	Optional bool // a refusal means that there is nothing to tell
}

const properties = "org.freedesktop.DBus.Properties"

// Method is a method of one of AT-SPI's interfaces.
func Method(iface, member, signature string, lifetime Lifetime, numbers ...int) *Question {
	return &Question{
		iface:     "org.a11y.atspi." + iface,
		member:    member,
		signature: signature,
		numbers:   numbers,
		Lifetime:  lifetime,
	}
}

// Property reads a property of one of AT-SPI's interfaces.
func Property(iface, name string, lifetime Lifetime) *Question {
	return &Question{
		iface:     properties,
		member:    "Get",
		signature: "ss",
		texts:     []string{"org.a11y.atspi." + iface, name},
		Lifetime:  lifetime,
	}
}

// Request is a method that takes only texts.
func Request(iface, member string, texts ...string) *Question {
	return &Question{iface: iface, member: member, signature: strings.Repeat("s", len(texts)), texts: texts}
}

// Optional marks a question that an application may refuse.
func Optional(q *Question) *Question {
	q.Optional = true
	return q
}

// Box is a rectangle in the toolkit's units.
type Box struct{ X, Y, W, H int32 }

// Relation ties an object to others.
type Relation struct {
	Kind    uint32
	Targets []Object
}

// Daemon is the bus itself.
var Daemon = Object{"org.freedesktop.DBus", "/org/freedesktop/DBus"}

// Set asks for a property that holds a fraction to be changed.
func Set(p *Question, to float64) *Question {
	return &Question{iface: properties, member: "Set", signature: "ssv", texts: p.texts, setTo: &to}
}

// Member names the method that is called.
func (q *Question) Member() string { return q.member }
