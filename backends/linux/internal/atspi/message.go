//go:build linux

package atspi

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/godbus/dbus/v5"
)

const (
	bodySizeAt, serialAt, fieldsSizeAt, fixedHeader = 4, 8, 12, 16
	// maxMessage holds the children of a list with 200,000 rows.
	maxMessage = 1 << 24
)

var errDamaged = errors.New("the answer is damaged")

// message is a D-Bus message being read from front to back.
type message struct {
	data  []byte
	order binary.ByteOrder
	at    int
	short bool // a read went past the end, and gave nothing
}

// header is what a message says of itself. Its texts last until the next message is read.
type header struct {
	kind    dbus.Type
	answers uint32 // the serial of the call
	texts   [dbus.FieldUnixFDs][]byte
}

// Signal is the start of an event, which is all that AT-SPI's are told apart by.
type Signal struct {
	Source                    Object
	Interface, Member, Detail string
	On                        bool
}

// read replaces the message with the next one.
func (m *message) read(in *bufio.Reader) error {
	head, err := in.Peek(fixedHeader)
	if err != nil {
		return err
	}
	m.order = binary.LittleEndian
	if head[0] == 'B' {
		m.order = binary.BigEndian
	}
	size := fixedHeader + (int64(m.order.Uint32(head[fieldsSizeAt:]))+7)&^7 + int64(m.order.Uint32(head[bodySizeAt:]))
	if size > maxMessage {
		return fmt.Errorf("a message has %d bytes, and the limit is %d", size, maxMessage)
	}
	m.data = slices.Grow(m.data[:0], int(size))[:size]
	m.short = false
	_, err = io.ReadFull(in, m.data)
	return err
}

func (m *message) take(align, size int) []byte {
	start := m.at + -m.at&(align-1)
	m.short = m.short || size < 0 || start+size > len(m.data)
	if m.short {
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

func (m *message) bytes() []byte {
	text := m.take(1, int(m.number()))
	m.take(1, 1)
	return text
}

func (m *message) text() string { return string(m.bytes()) }

func (m *message) signature() (signature []byte) {
	if size := m.take(1, 1); size != nil {
		signature = m.take(1, int(size[0]))
	}
	m.take(1, 1)
	return signature
}

// header moves on to the body.
func (m *message) header() (h header) {
	h.kind = dbus.Type(m.data[1])
	m.at = fieldsSizeAt
	for end := fixedHeader + int(m.number()); m.at < end && !m.short; {
		var text []byte
		code := m.take(8, 1)
		switch string(m.signature()) {
		case "g":
			text = m.signature()
		case "u":
			n := m.number()
			if dbus.HeaderField(code[0]) == dbus.FieldReplySerial {
				h.answers = n
			}
		default:
			text = m.bytes()
		}
		if text != nil && int(code[0]) < len(h.texts) {
			h.texts[code[0]] = text
		}
	}
	m.take(8, 0)
	return h
}

func (m *message) signal(h header) (s Signal, ok bool) {
	if signature := h.texts[dbus.FieldSignature]; len(signature) < 2 || string(signature[:2]) != "si" {
		return s, false
	}
	s.Source = Object{string(h.texts[dbus.FieldSender]), dbus.ObjectPath(h.texts[dbus.FieldPath])}
	s.Interface = string(h.texts[dbus.FieldInterface])
	s.Member = string(h.texts[dbus.FieldMember])
	s.Detail = m.text()
	s.On = m.number() == 1
	return s, !m.short
}

func (m *message) reply(h header) (any, error) {
	if h.kind == dbus.TypeError {
		return nil, Refusal(h.texts[dbus.FieldErrorName])
	}
	signature := h.texts[dbus.FieldSignature]
	if string(signature) == "v" {
		signature = m.signature()
	}
	if value, known := m.value(signature); known && !m.short {
		return value, nil
	}
	return nil, fmt.Errorf("%w, or of a kind that was not asked for (%q)", errDamaged, signature)
}

// value reads the kinds of answer that questions get. Whole numbers are int32, signed or not.
func (m *message) value(signature []byte) (value any, known bool) {
	switch string(signature) {
	case "":
	case "s":
		value = m.text()
	case "i", "u", "b":
		value = int32(m.number())
	case "d":
		if b := m.take(8, 8); b != nil {
			value = math.Float64frombits(m.order.Uint64(b))
		}
	case "(so)":
		value = m.object()
	case "(iiii)":
		m.take(8, 0)
		value = Box{int32(m.number()), int32(m.number()), int32(m.number()), int32(m.number())}
	case "as":
		value = array(m, 4, (*message).text)
	case "au":
		value = array(m, 4, (*message).number)
	case "a(so)":
		value = array(m, 8, (*message).object)
	case "a(ua(so))":
		value = array(m, 8, (*message).relation)
	case "a{ss}":
		pairs := map[string]string{}
		for _, pair := range array(m, 8, (*message).pair) {
			pairs[pair[0]] = pair[1]
		}
		value = pairs
	default:
		return nil, false
	}
	return value, true
}

func (m *message) object() Object {
	m.take(8, 0)
	return Object{m.text(), dbus.ObjectPath(m.text())}
}

func (m *message) pair() [2]string {
	m.take(8, 0)
	return [2]string{m.text(), m.text()}
}

func (m *message) relation() Relation {
	m.take(8, 0)
	return Relation{m.number(), array(m, 8, (*message).object)}
}

func array[T any](m *message, align int, item func(*message) T) (items []T) {
	size := int(m.number())
	m.take(align, 0)
	for end := m.at + size; m.at < end && !m.short; {
		items = append(items, item(m))
	}
	return items
}
