package vnc

import (
	"bytes"
	"io"
	"net"
	"testing"
)

// FuzzServer feeds a session whatever a broken server might send. It must end in an error, without
// a panic or a screen beyond the limit.
func FuzzServer(f *testing.F) {
	hello := message([]byte("RFB 003.008\n"), []byte{1, securityNone}, int32(0), [2]uint16{8, 8}, [16]byte{}, int32(0))
	for _, rest := range [][]byte{
		message([2]byte{}, uint16(1), [4]uint16{0, 0, 1, 1}, int32(encodingRaw), [4]byte{1, 2, 3}),
		message([2]byte{}, uint16(1), [4]uint16{7, 7, 9, 9}, int32(encodingRaw)),
		message([2]byte{}, uint16(1), [4]uint16{0, 0, 4, 4}, int32(encodingCopy), [2]uint16{900, 900}),
		message([2]byte{}, uint16(1), [4]uint16{0, 0, 8, 8}, int32(encodingZRLE), int32(3), [3]byte{0x78, 0x9c, 7}),
		message([2]byte{}, uint16(1), [4]uint16{0, 0, 65535, 65535}, int32(encodingSize)),
		message([4]byte{3}, int32(-8), int32(clipProvide|clipText), int32(-1)),
	} {
		f.Add(append(hello[:len(hello):len(hello)], rest...))
	}
	f.Add([]byte("HTTP/1.1 400 Bad Request\r\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		ours, theirs := net.Pipe()
		defer ours.Close()
		go func() { _, _ = io.Copy(io.Discard, theirs) }() // It ends when the pipe closes.
		s := &session{conn: ours, in: &decoder{Reader: bytes.NewReader(data)}, notify: func(bool) {}}
		for err := s.begin("password"); err == nil; err = s.receive() {
		}
		if s.size.X*s.size.Y > largestScreen {
			t.Errorf("a screen of %v", s.size)
		}
	})
}
