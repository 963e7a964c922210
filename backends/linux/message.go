//go:build linux

package linux

import (
	"encoding/binary"
	"strings"

	"github.com/godbus/dbus/v5"
)

// encodeCall writes a D-Bus method call whose arguments are the question's strings, then 32-bit numbers.
func encodeCall(serial uint32, o object, q *question, numbers []int) []byte {
	order := binary.LittleEndian
	b := append(make([]byte, 0, 256), 'l', byte(dbus.TypeMethodCall), byte(dbus.FlagNoAutoStart), 1)
	b = append(b, make([]byte, 12)...)
	align := func(n int) { b = append(b, make([]byte, -len(b)&(n-1))...) }
	number := func(n int) { align(4); b = order.AppendUint32(b, uint32(n)) }
	text := func(s string) { number(len(s)); b = append(append(b, s...), 0) }
	field := func(code dbus.HeaderField, kind byte) { align(8); b = append(b, byte(code), 1, kind, 0) }

	dot := strings.LastIndexByte(q.method, '.')
	field(dbus.FieldPath, 'o')
	text(string(o.Path))
	field(dbus.FieldInterface, 's')
	text(q.method[:dot])
	field(dbus.FieldMember, 's')
	text(q.method[dot+1:])
	field(dbus.FieldDestination, 's')
	text(o.Bus)
	field(dbus.FieldSignature, 'g')
	signature := strings.Repeat("s", len(q.args)) + strings.Repeat("i", len(numbers))
	b = append(append(append(b, byte(len(signature))), signature...), 0)
	order.PutUint32(b[12:], uint32(len(b)-16))
	align(8)
	body := len(b)
	for _, arg := range q.args {
		text(arg.(string))
	}
	for _, n := range numbers {
		number(n)
	}
	order.PutUint32(b[4:], uint32(len(b)-body))
	order.PutUint32(b[8:], serial)
	return b
}

// message is a D-Bus message being read from front to back.
type message struct {
	data  []byte
	order binary.ByteOrder
	at    int
	short bool // a read went past the end, and gave nothing
}

func (m *message) take(align, size int) []byte {
	start := m.at + -m.at&(align-1)
	if m.short = m.short || size < 0 || start+size > len(m.data); m.short {
		return nil
	}
	m.at = start + size
	return m.data[start:m.at]
}

func (m *message) number() uint32 {
	if b := m.take(4, 4); b != nil {
		return m.order.Uint32(b)
	}
	return 0
}

func (m *message) text() string {
	text := m.take(1, int(m.number()))
	m.take(1, 1)
	return string(text)
}

func (m *message) signature() (signature string) {
	if size := m.take(1, 1); size != nil {
		signature = string(m.take(1, int(size[0])))
	}
	m.take(1, 1)
	return signature
}

// header moves on to the body, and gives the serial of the call that the message answers.
func (m *message) header() (answers uint32) {
	m.at = 12
	for end := 16 + int(m.number()); m.at < end && !m.short; {
		switch code, kind := m.take(8, 1), m.signature(); {
		case kind == "g":
			m.signature()
		case kind != "u":
			m.text()
		case dbus.HeaderField(code[0]) == dbus.FieldReplySerial:
			answers = m.number()
		default:
			m.number()
		}
	}
	m.take(8, 0)
	return answers
}

func (m *message) textVariant() string {
	m.short = m.signature() != "s" || m.short
	return m.text()
}

func (m *message) object() object {
	m.take(8, 0)
	return object{m.text(), dbus.ObjectPath(m.text())}
}

func (m *message) objects() (objects []object) {
	size := int(m.number())
	m.take(8, 0)
	for end := m.at + size; m.at < end && !m.short; {
		objects = append(objects, m.object())
	}
	return objects
}
