//go:build linux

package mac

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/reprise/reprise/backends"
)

// kind is an object's type, in the order of standin.h.
type kind uint32

const (
	kindNull kind = iota + 1
	kindString
	kindNumber
	kindBool
	kindArray
	kindDictionary
	kindElement
	kindAXValue
	kindEvent
	kindImage
	kindInstance kind = 19
)

var kindNames = strings.Fields(
	`any CFNull CFString CFNumber CFBoolean CFArray CFDictionary AXUIElement AXValue CGEvent CGImage
	CGEventSource CGDisplayMode CGColorSpace CGContext CFRunLoop CFRunLoopSource CFMachPort AXObserver Objective-C`,
)

// object is a Core Foundation object on its way to or from the library.
type object struct {
	kind    kind
	numbers [4]float64
	bytes   []byte
	items   []object
}

type header struct {
	Kind           kind
	Size, Count, _ uint32
	Numbers        [4]float64
}

var order = binary.NativeEndian

func (o object) appendTo(b []byte) []byte {
	b, _ = binary.Append(b, order, header{
		Kind: o.kind, Size: uint32(len(o.bytes)), Count: uint32(len(o.items)), Numbers: o.numbers,
	})
	b = append(b, o.bytes...)
	for _, item := range o.items {
		b = item.appendTo(b)
	}
	return b
}

func send(conn net.Conn, o object) error {
	message := o.appendTo(make([]byte, 4))
	order.PutUint32(message, uint32(len(message)-4))
	// This fails only once the connection is closed, as the write then does.
	_ = conn.SetWriteDeadline(time.Now().Add(time.Minute))
	_, err := conn.Write(message)
	return err
}

func read(r io.Reader) (o object, err error) {
	var h header
	if err := binary.Read(r, order, &h); err != nil {
		return o, err
	}
	o = object{h.Kind, h.Numbers, make([]byte, h.Size), make([]object, h.Count)}
	_, err = io.ReadFull(r, o.bytes)
	for i := 0; err == nil && i < len(o.items); i++ {
		o.items[i], err = read(r)
	}
	return o, err
}

func (o object) text() string {
	units := make([]uint16, len(o.bytes)/2)
	_, _ = binary.Decode(o.bytes, order, units) // The lengths agree.
	return string(utf16.Decode(units))
}

func (o object) int() int { return int(o.numbers[0]) }

func (o object) rect() backends.Rect {
	return backends.Rect{X: int(o.numbers[0]), Y: int(o.numbers[1]), W: int(o.numbers[2]), H: int(o.numbers[3])}
}

func numbered(k kind, numbers ...int) object {
	o := object{kind: k}
	for i, n := range numbers {
		o.numbers[i] = float64(n)
	}
	return o
}

func list(k kind, items ...any) object {
	o := object{kind: k}
	for _, item := range items {
		o.items = append(o.items, wrap(item))
	}
	return o
}

// wrap gives the object for a Go value.
func wrap(value any) object {
	switch v := value.(type) {
	case nil:
		return object{kind: kindNull}
	case object:
		return v
	case string:
		units, _ := binary.Append(nil, order, utf16.Encode([]rune(v)))
		return object{kind: kindString, bytes: units}
	case int:
		return numbered(kindNumber, v)
	case float64:
		return object{kind: kindNumber, numbers: [4]float64{v}}
	case bool:
		if v {
			return numbered(kindBool, 1)
		}
		return numbered(kindBool)
	case backends.Rect:
		return numbered(kindDictionary, v.X, v.Y, v.W, v.H)
	case *Element:
		return v.reference()
	case []*Element:
		o := object{kind: kindArray}
		for _, e := range v {
			o.items = append(o.items, e.reference())
		}
		return o
	}
	panic(fmt.Sprintf("mac: no object for a %T", value))
}
