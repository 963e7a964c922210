package vnc

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"slices"
	"time"
)

// said is one message from a viewer.
type said struct {
	data []byte
	at   time.Time
}

// introduce passes the handshake between a viewer and the server, so the viewer signs in with its own
// password. It offers only the ways that leave the input readable, and makes the viewer share the desktop.
func introduce(viewer, server net.Conn) error {
	fromViewer := &wire{Reader: io.TeeReader(viewer, server)}
	fromServer := &wire{Reader: io.TeeReader(server, viewer)}
	fromServer.version()
	minor, chosen := fromViewer.version(), 0
	if minor == 3 {
		chosen = fromServer.i32()
	} else {
		private := &wire{Reader: server}
		offered := slices.DeleteFunc(
			private.fill(make([]byte, private.u8())),
			func(kind byte) bool { return kind != securityNone && kind != securityPassword },
		)
		if _, err := viewer.Write(message(uint8(len(offered)), offered)); err != nil || len(offered) == 0 {
			return errors.New("the server takes no password")
		}
		chosen = fromViewer.u8()
	}
	if chosen == securityPassword {
		fromServer.skip(16)
		fromViewer.skip(16)
	}
	if (minor == 8 || chosen == securityPassword) && fromServer.i32() != 0 {
		fromServer.text()
		return ErrPassword
	}
	(&wire{Reader: viewer}).skip(1)
	_, err := server.Write([]byte{1})
	return errors.Join(fromViewer.err, fromServer.err, err)
}

// hidden are the extensions by which a viewer would send keys and buttons in other messages.
var hidden = []int32{-258, -316}

// readViewer cuts what a viewer sends into messages, until it leaves or sends one that is unknown.
func readViewer(viewer net.Conn, each func(said)) error {
	const continuousUpdates, setDesktopSize = 150, 251
	var data bytes.Buffer
	in := &wire{Reader: io.TeeReader(bufio.NewReader(viewer), &data)}
	for {
		data.Reset()
		kind := uint8(in.u8())
		switch kind {
		case setPixelFormat:
			in.skip(19)
		case updateRequest, continuousUpdates:
			in.skip(9)
		case keyEvent:
			in.skip(7)
		case pointerEvent:
			in.skip(5)
		case clientCutText:
			in.skip(3)
			if n := in.i32(); max(n, -n) <= 16*largestClipboard {
				in.skip(max(n, -n))
			} else {
				in.fail("the viewer's clipboard is too large")
			}
		case fenceMessage:
			in.skip(7)
			in.skip(in.u8())
		case setDesktopSize:
			in.skip(5)
			in.skip(16*in.u8() + 1)
		case setEncodings:
			var kept []int32
			in.skip(1)
			for range in.u16() {
				if encoding := int32(in.i32()); !slices.Contains(hidden, encoding) {
					kept = append(kept, encoding)
				}
			}
			data.Reset()
			data.Write(message(setEncodings, uint8(0), uint16(len(kept)), kept))
		default:
			return errors.New(
				"the viewer sent a message of an unknown kind, so input may have been missed; try another viewer",
			)
		}
		if in.err != nil {
			return nil
		}
		each(said{bytes.Clone(data.Bytes()), time.Now()})
	}
}
