//go:build linux

package linux

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"slices"
	"testing"

	"github.com/godbus/dbus/v5"
	"pgregory.net/rapid"
)

var (
	anyText   = rapid.StringMatching(`[a-zЖ山 ]{0,20}`)
	anyObject = rapid.Custom(func(t *rapid.T) object {
		return object{rapid.StringMatching(`:1\.[0-9]{1,9}`).Draw(t, "bus"), dbus.ObjectPath(rapid.StringMatching(`(/[a-z]{1,9}){1,3}`).Draw(t, "path"))}
	})
)

func TestGodbusReadsOurCalls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o, text, n := anyObject.Draw(t, "object"), anyText.Draw(t, "text"), rapid.Int32().Draw(t, "number")
		m, err := dbus.DecodeMessage(bytes.NewReader(encodeCall(7, o, method("Table.Get", moment, text), []int{int(n)})))
		if err != nil || m.Serial() != 7 || m.Headers[dbus.FieldPath].Value() != o.Path || m.Headers[dbus.FieldDestination].Value() != o.Bus ||
			m.Headers[dbus.FieldMember].Value() != "Get" || !reflect.DeepEqual(m.Body, []any{text, n}) {
			t.Fatalf("got %v, %v", m, err)
		}
	})
}

func TestWeReadGodbusAnswersAndNoticeOneCutShort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, objects := anyText.Draw(t, "text"), rapid.SliceOfN(anyObject, 0, 4).Draw(t, "objects")
		order := rapid.SampledFrom([]binary.ByteOrder{binary.LittleEndian, binary.BigEndian}).Draw(t, "order")
		body := []any{dbus.MakeVariant(text), objects}
		answer := dbus.Message{Type: dbus.TypeMethodReply, Body: body, Headers: map[dbus.HeaderField]dbus.Variant{
			dbus.FieldReplySerial: dbus.MakeVariant(uint32(9)), dbus.FieldSignature: dbus.MakeVariant(dbus.SignatureOf(body...)),
			dbus.FieldSender: dbus.MakeVariant(anyObject.Draw(t, "sender").Bus),
		}}
		var wire bytes.Buffer
		if err := answer.EncodeTo(&wire, order); err != nil {
			t.Fatal(err)
		}
		for _, size := range []int{wire.Len(), rapid.IntRange(16, wire.Len()-1).Draw(t, "size")} {
			m := &message{data: wire.Bytes()[:size], order: order}
			serial, gotText, got := m.header(), m.textVariant(), m.objects()
			if whole := size == wire.Len(); m.short == whole || whole && (serial != 9 || gotText != text || !slices.Equal(got, objects)) {
				t.Fatalf("%d of %d bytes read as %d, %q, %v (short: %v)", size, wire.Len(), serial, gotText, got, m.short)
			}
		}
	})
}
