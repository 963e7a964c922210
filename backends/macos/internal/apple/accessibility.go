//go:build darwin || linux

package apple

import (
	"errors"
	"fmt"
	"time"
	"unsafe"

	"github.com/reprise/reprise/backends"
)

type accessibility struct {
	AXIsProcessTrusted                     func() bool
	AXUIElementGetTypeID                   func() uint64
	AXUIElementCreateSystemWide            func() Ref
	AXUIElementCreateApplication           func(pid int32) Ref
	AXUIElementGetPid                      func(element Element, pid *int32) Error
	AXUIElementSetMessagingTimeout         func(element Element, seconds float32) Error
	AXUIElementCopyMultipleAttributeValues func(element Element, names Ref, options uint32, values *Ref) Error
	AXUIElementCopyAttributeValues         func(element Element, name Ref, index, most int64, values *Ref) Error
	AXUIElementGetAttributeValueCount      func(element Element, name Ref, count *int64) Error
	AXUIElementIsAttributeSettable         func(element Element, name Ref, settable *bool) Error
	AXUIElementSetAttributeValue           func(element Element, name, value Ref) Error
	AXUIElementPerformAction               func(element Element, action Ref) Error
	AXUIElementCopyElementAtPosition       func(application Element, x, y float32, element *Ref) Error
	AXValueGetTypeID                       func() uint64
	AXValueGetValue                        func(value Ref, kind uint32, into unsafe.Pointer) bool
}

// The kinds of AXValue.
const (
	valuePoint = 1
	valueSize  = 2
	valueError = 5
)

// Error is an AXError.
type Error int32

// The errors that the backend tells apart.
const (
	ErrInvalidElement Error = -25202
	// ErrCannotComplete is a message that got no answer in time. What it asked for may still happen.
	ErrCannotComplete Error = -25204
	ErrNotImplemented Error = -25208
	ErrDisabled       Error = -25211
)

func (e Error) Error() string {
	switch e {
	case ErrCannotComplete:
		return "the application does not answer"
	case ErrDisabled:
		return "the Accessibility permission was withdrawn"
	}
	return fmt.Sprintf("accessibility error %d", int32(e))
}

func (e Error) err() error {
	switch e {
	case 0:
		return nil
	case ErrInvalidElement:
		return backends.ErrGone
	case ErrNotImplemented:
		return backends.ErrNoTree
	}
	return e
}

// unanswered keeps an error that says nothing about an attribute, and drops one that says it is not there.
func (e Error) unanswered() error {
	if e == ErrInvalidElement || e == ErrCannotComplete || e == ErrDisabled {
		return e.err()
	}
	return nil
}

// Element is an AXUIElementRef. Zero is none.
type Element uintptr

// SystemWide gives the element that stands for the whole desktop.
func (s *Scope) SystemWide() Element { return Element(s.own(s.ax.AXUIElementCreateSystemWide())) }

// Application gives the root element of a process.
func (s *Scope) Application(pid int) Element {
	return Element(s.own(s.ax.AXUIElementCreateApplication(int32(pid))))
}

// SetTimeout bounds every message that this process sends to an application.
func (s *Scope) SetTimeout(limit time.Duration) error {
	return s.ax.AXUIElementSetMessagingTimeout(s.SystemWide(), float32(limit.Seconds())).err()
}

// Retain keeps an element beyond its scope, until Release.
func (sys *System) Retain(e Element) { sys.cf.CFRetain(Ref(e)) }

// Release undoes Retain.
func (sys *System) Release(e Element) { sys.cf.CFRelease(Ref(e)) }

// Same reports whether two references are to one element. Each read gives a new reference.
func (sys *System) Same(a, b Element) bool { return sys.cf.CFEqual(Ref(a), Ref(b)) }

// Hash is equal for references to one element.
func (sys *System) Hash(e Element) uint64 { return sys.cf.CFHash(Ref(e)) }

// PID gives the process that an element belongs to.
func (sys *System) PID(e Element) (int, error) {
	var pid int32
	status := sys.ax.AXUIElementGetPid(e, &pid)
	return int(pid), status.err()
}

// Attributes reads several attributes with one message. One that the element lacks is the zero Value.
func (s *Scope) Attributes(e Element, names ...string) ([]Value, error) {
	refs := make([]Ref, len(names))
	for i, name := range names {
		refs[i] = s.name(name)
	}
	var answer Ref
	if err := s.ax.AXUIElementCopyMultipleAttributeValues(e, s.array(refs...), 0, &answer).err(); err != nil {
		return nil, err
	}
	values := Value{s.System, s.own(answer)}.items()
	if len(values) != len(names) {
		return nil, errors.New("the application answered only a part of a question")
	}
	for i, v := range values {
		var status Error
		if v.unwrap(valueError, unsafe.Pointer(&status)) {
			if err := status.unanswered(); err != nil {
				return nil, err
			}
			values[i] = Value{}
		}
	}
	return values, nil
}

// Attribute reads one attribute.
func (s *Scope) Attribute(e Element, name string) (Value, error) {
	values, err := s.Attributes(e, name)
	if err != nil {
		return Value{}, err
	}
	return values[0], nil
}

// Count gives the length of a list without fetching it.
func (s *Scope) Count(e Element, name string) (int, error) {
	var count int64
	status := s.ax.AXUIElementGetAttributeValueCount(e, s.name(name), &count)
	return int(count), status.unanswered()
}

// Slice fetches a part of a list of elements.
func (s *Scope) Slice(e Element, name string, from, most int) ([]Element, error) {
	var answer Ref
	err := s.ax.AXUIElementCopyAttributeValues(e, s.name(name), int64(from), int64(most), &answer).err()
	return Value{s.System, s.own(answer)}.Elements(), err
}

// Settable reports whether an attribute can be changed.
func (s *Scope) Settable(e Element, name string) (bool, error) {
	var settable bool
	status := s.ax.AXUIElementIsAttributeSettable(e, s.name(name), &settable)
	return settable, status.unanswered()
}

// SetTrue sets a boolean attribute.
func (s *Scope) SetTrue(e Element, name string) error {
	return s.ax.AXUIElementSetAttributeValue(e, s.name(name), s.cf.True).err()
}

// SetNumber sets a numeric attribute.
func (s *Scope) SetNumber(e Element, name string, n float64) error {
	number := s.own(s.cf.CFNumberCreate(0, numberFloat64, unsafe.Pointer(&n)))
	return s.ax.AXUIElementSetAttributeValue(e, s.name(name), number).err()
}

// Perform asks an element to do an action.
func (s *Scope) Perform(e Element, action string) error {
	return s.ax.AXUIElementPerformAction(e, s.name(action)).err()
}

// At gives the element at a point: of one application, or of any for the system-wide element.
func (s *Scope) At(root Element, p backends.Point) (Element, error) {
	var found Ref
	err := s.ax.AXUIElementCopyElementAtPosition(root, float32(p.X), float32(p.Y), &found).err()
	return Element(s.own(found)), err
}

func (v Value) unwrap(kind uint32, into unsafe.Pointer) bool {
	return v.ref != 0 && v.is(v.sys.ax.AXValueGetTypeID) && v.sys.ax.AXValueGetValue(v.ref, kind, into)
}

// Element reads an element.
func (v Value) Element() Element {
	if v.ref == 0 || !v.is(v.sys.ax.AXUIElementGetTypeID) {
		return 0
	}
	return Element(v.ref)
}

// Elements reads a list of elements.
func (v Value) Elements() []Element {
	var elements []Element
	for _, item := range v.items() {
		if e := item.Element(); e != 0 {
			elements = append(elements, e)
		}
	}
	return elements
}

// Frame joins the values of AXPosition and AXSize.
func Frame(position, size Value) backends.Rect {
	var origin, extent cgPoint
	position.unwrap(valuePoint, unsafe.Pointer(&origin))
	size.unwrap(valueSize, unsafe.Pointer(&extent))
	return cgRect{origin.X, origin.Y, extent.X, extent.Y}.rect()
}
