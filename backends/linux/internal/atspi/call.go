//go:build linux

package linux

import (
	"encoding/binary"
	"math"

	"github.com/godbus/dbus/v5"
)

// draft is a D-Bus message being written at the end of a buffer.
type draft struct {
	data  []byte
	start int
}

func (d *draft) size() int { return len(d.data) - d.start }

func (d *draft) align(n int) { d.data = append(d.data, make([]byte, -d.size()&(n-1))...) }

func (d *draft) number(n int) {
	d.align(4)
	d.data = binary.LittleEndian.AppendUint32(d.data, uint32(n))
}

func (d *draft) text(s string) {
	d.number(len(s))
	d.data = append(append(d.data, s...), 0)
}

func (d *draft) signature(s string) { d.data = append(append(append(d.data, byte(len(s))), s...), 0) }

func (d *draft) field(code dbus.HeaderField, kind, value string) {
	d.align(8)
	d.data = append(d.data, byte(code))
	d.signature(kind)
	if kind == "g" {
		d.signature(value)
	} else {
		d.text(value)
	}
}

func (d *draft) put(at, n int) { binary.LittleEndian.PutUint32(d.data[d.start+at:], uint32(n)) }

// appendCall writes a method call. Its numbers come before the question's own.
func appendCall(b []byte, serial uint32, o object, q *question, numbers []int) []byte {
	d := draft{append(b, 'l', byte(dbus.TypeMethodCall), 0, 1), len(b)}
	d.align(fixedHeader)
	d.field(dbus.FieldPath, "o", string(o.Path))
	d.field(dbus.FieldInterface, "s", q.iface)
	d.field(dbus.FieldMember, "s", q.member)
	d.field(dbus.FieldDestination, "s", o.Bus)
	d.field(dbus.FieldSignature, "g", q.signature)
	d.put(fieldsSizeAt, d.size()-fixedHeader)
	d.align(8)
	body := d.size()
	for _, s := range q.texts {
		d.text(s)
	}
	for _, list := range [...][]int{numbers, q.numbers} {
		for _, n := range list {
			d.number(n)
		}
	}
	if q.setTo != nil {
		d.signature("d")
		d.align(8)
		d.data = binary.LittleEndian.AppendUint64(d.data, math.Float64bits(*q.setTo))
	}
	d.put(bodySizeAt, d.size()-body)
	d.put(serialAt, int(serial))
	return d.data
}
