package vnc

import (
	"bytes"
	"net"
	"testing"
)

// playback is a connection that gives some bytes and ends.
type playback struct {
	net.Conn
	data *bytes.Reader
}

func (p playback) Read(b []byte) (int, error) { return p.data.Read(b) }

// FuzzViewer checks that a viewer's messages are passed on whole and in order, and can be read as events.
func FuzzViewer(f *testing.F) {
	f.Add(
		message([]byte{keyEvent, 1, 0, 0}, int32('a'), []byte{pointerEvent, 1, 0, 5, 0, 6},
			[]byte{clientCutText, 0, 0, 0}, int32(2), []byte("hi")),
	)
	f.Add(message([]byte{setEncodings, 0, 0, 1}, int32(encodingRaw), []byte{fenceMessage}, [7]byte{}, []byte{1, 9}))
	f.Fuzz(func(t *testing.T, data []byte) {
		rest := data
		viewer := new(viewerInput)
		_ = readViewer(playback{data: bytes.NewReader(data)}, func(m viewerMessage) {
			viewer.events(m)
			if m.data[0] == setEncodings { // Some are taken out.
				rest = rest[4+4*(int(rest[2])<<8|int(rest[3])):]
				return
			}
			if !bytes.HasPrefix(rest, m.data) {
				t.Fatalf("%v is passed on for %v", m.data, rest)
			}
			rest = rest[len(m.data):]
		})
	})
}
