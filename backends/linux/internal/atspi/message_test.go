//go:build linux

package atspi

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"reflect"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
	"pgregory.net/rapid"
)

var (
	anyText   = rapid.StringMatching(`[a-zЖ山 ]{0,20}`)
	anyObject = rapid.Custom(func(t *rapid.T) Object {
		return Object{
			rapid.StringMatching(`:1\.[0-9]{1,9}`).Draw(t, "bus"),
			dbus.ObjectPath(rapid.StringMatching(`(/[a-z]{1,9}){1,3}`).Draw(t, "path")),
		}
	})
	anyObjects = rapid.SliceOfN(anyObject, 1, 4)
	anyAnswer  = rapid.OneOf(
		anyText.AsAny(),
		rapid.Int32().AsAny(),
		rapid.Float64().AsAny(),
		anyObject.AsAny(),
		rapid.Make[Box]().AsAny(),
		anyObjects.AsAny(),
		rapid.SliceOfN(anyText, 1, 4).AsAny(),
		rapid.SliceOfN(rapid.Uint32(), 1, 4).AsAny(),
		rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Relation {
			return Relation{rapid.Uint32().Draw(t, "kind"), anyObjects.Draw(t, "targets")}
		}), 1, 3).AsAny(),
	)
)

func TestGodbusReadsOurCalls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o := anyObject.Draw(t, "object")
		text := anyText.Draw(t, "text")
		n := rapid.Int32().Draw(t, "number")
		f := rapid.Float64().Draw(t, "fraction")
		wire := appendCall(nil, 7, o, Request("a.b", "Tell", text), nil)
		wire = appendCall(wire, 8, o, Method("Component", "GetAccessibleAtPoint", "iiu", Moment, 0), []int{int(n), 5})
		in := bytes.NewReader(appendCall(wire, 9, o, Set(Property("Value", "CurrentValue", Moment), f), nil))
		for i, want := range [][]any{{text}, {n, int32(5), uint32(0)}, {"org.a11y.atspi.Value", "CurrentValue", dbus.MakeVariant(f)}} {
			m, err := dbus.DecodeMessage(in)
			if err != nil || m.Serial() != uint32(7+i) || m.Headers[dbus.FieldPath].Value() != o.Path ||
				m.Headers[dbus.FieldDestination].Value() != o.Bus ||
				!reflect.DeepEqual(m.Body, want) {
				t.Fatalf("got %v, %v", m, err)
			}
		}
	})
}

func encoded(t rapid.TB, kind dbus.Type, order binary.ByteOrder, body ...any) []byte {
	m := dbus.Message{Type: kind, Body: body, Headers: map[dbus.HeaderField]dbus.Variant{
		dbus.FieldReplySerial: dbus.MakeVariant(uint32(9)),
		dbus.FieldSignature:   dbus.MakeVariant(dbus.SignatureOf(body...)),
		dbus.FieldSender:      dbus.MakeVariant(":1.4"),
		dbus.FieldPath:        dbus.MakeVariant(dbus.ObjectPath("/a/1")),
		dbus.FieldInterface:   dbus.MakeVariant(testInterface),
		dbus.FieldMember:      dbus.MakeVariant("StateChanged"),
	}}
	var wire bytes.Buffer
	if err := m.EncodeTo(&wire, order); err != nil {
		t.Fatal(err)
	}
	return wire.Bytes()
}

func TestWeReadGodbusAnswersAndNoticeOneCutShort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := anyAnswer.Draw(t, "answer")
		body := rapid.SampledFrom([]any{want, dbus.MakeVariant(want)}).Draw(t, "body")
		order := rapid.SampledFrom([]binary.ByteOrder{binary.LittleEndian, binary.BigEndian}).Draw(t, "order")
		wire := encoded(t, dbus.TypeMethodReply, order, body)
		for _, size := range []int{len(wire), rapid.IntRange(fixedHeader, len(wire)-1).Draw(t, "size")} {
			m := &message{data: wire[:size], order: order}
			h := m.header()
			got, err := m.reply(h)
			whole := size == len(wire)
			if whole != (err == nil) ||
				whole && (h.answers != 9 || !reflect.DeepEqual(got, want)) {
				t.Fatalf("%d of %d bytes read as %d, %v, %v", size, len(wire), h.answers, got, err)
			}
		}
	})
}

func TestWeReadGodbusSignals(t *testing.T) {
	m := &message{
		data:  encoded(t, dbus.TypeSignal, binary.BigEndian, "focused", int32(1), int32(0)),
		order: binary.BigEndian,
	}
	want := Signal{Object{":1.4", "/a/1"}, testInterface, "StateChanged", "focused", true}
	if got, ok := m.signal(m.header()); !ok || got != want {
		t.Errorf("got %+v, %v", got, ok)
	}
}

func TestAHugeMessageIsRefusedUnread(t *testing.T) {
	const huge = "l\x02\x00\x01\xff\xff\xff\x7f\x01\x00\x00\x00\x00\x00\x00\x00"
	err := new(message).read(bufio.NewReader(strings.NewReader(huge)))
	if err == nil || !strings.Contains(err.Error(), "the limit is") {
		t.Errorf("got %v", err)
	}
}

func FuzzMessage(f *testing.F) {
	f.Add(encoded(f, dbus.TypeMethodReply, binary.LittleEndian, []Relation{{2, []Object{{":1.2", "/a"}}}}))
	f.Add(encoded(f, dbus.TypeMethodReply, binary.BigEndian, dbus.MakeVariant(1.5)))
	f.Add(encoded(f, dbus.TypeSignal, binary.LittleEndian, "showing", int32(1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		var m message
		if m.read(bufio.NewReader(bytes.NewReader(data))) != nil {
			return
		}
		if h := m.header(); h.kind == dbus.TypeSignal {
			m.signal(h)
		} else if value, err := m.reply(h); err != nil && value != nil {
			t.Errorf("both %v and %v", value, err)
		}
		if m.at > len(m.data) {
			t.Errorf("read to %d of %d", m.at, len(m.data))
		}
	})
}

const testInterface = "org.a11y.atspi.Event.Object"

// FuzzAddresses reads the addresses that a desktop and an application give.
func FuzzAddresses(f *testing.F) {
	f.Add("tcp:host=x;unix:guid=1,path=/run/a%20b")
	f.Fuzz(func(t *testing.T, text string) {
		if path, err := socketPath(text); err == nil && !strings.Contains(text, "unix:") {
			t.Fatalf("%q is taken for the local socket %q", text, path)
		}
	})
}
