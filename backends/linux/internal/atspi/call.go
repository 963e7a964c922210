//go:build linux

package atspi

import (
	"encoding/binary"
	"math"

	"github.com/godbus/dbus/v5"
)

// encoder is a D-Bus message being written at the end of a buffer.
type encoder struct {
	data  []byte
	start int
}

func (e *encoder) size() int { return len(e.data) - e.start }

func (e *encoder) align(n int) { e.data = append(e.data, make([]byte, -e.size()&(n-1))...) }

func (e *encoder) number(n int) {
	e.align(4)
	e.data = binary.LittleEndian.AppendUint32(e.data, uint32(n))
}

func (e *encoder) text(s string) {
	e.number(len(s))
	e.data = append(append(e.data, s...), 0)
}

func (e *encoder) signature(s string) { e.data = append(append(append(e.data, byte(len(s))), s...), 0) }

func (e *encoder) field(code dbus.HeaderField, kind, value string) {
	e.align(8)
	e.data = append(e.data, byte(code))
	e.signature(kind)
	if kind == "g" {
		e.signature(value)
	} else {
		e.text(value)
	}
}

func (e *encoder) put(at, n int) { binary.LittleEndian.PutUint32(e.data[e.start+at:], uint32(n)) }

// appendCall writes a method call. Its numbers come before the question's own.
func appendCall(b []byte, serial uint32, o Object, q *Question, numbers []int) []byte {
	e := encoder{append(b, 'l', byte(dbus.TypeMethodCall), 0, 1), len(b)}
	e.align(fixedHeader)
	e.field(dbus.FieldPath, "o", string(o.Path))
	e.field(dbus.FieldInterface, "s", q.iface)
	e.field(dbus.FieldMember, "s", q.member)
	e.field(dbus.FieldDestination, "s", o.Bus)
	e.field(dbus.FieldSignature, "g", q.signature)
	e.put(fieldsSizeAt, e.size()-fixedHeader)
	e.align(8)
	body := e.size()
	for _, s := range q.texts {
		e.text(s)
	}
	for _, list := range [...][]int{numbers, q.numbers} {
		for _, n := range list {
			e.number(n)
		}
	}
	if q.setTo != nil {
		e.signature("d")
		e.align(8)
		e.data = binary.LittleEndian.AppendUint64(e.data, math.Float64bits(*q.setTo))
	}
	e.put(bodySizeAt, e.size()-body)
	e.put(serialAt, int(serial))
	return e.data
}
