package vnc

import (
	"encoding/binary"
	"fmt"
	"io"
)

// decoder reads the protocol's numbers. After an error it reads zeros, and keeps the error.
type decoder struct {
	io.Reader
	err     error
	scratch [4]byte
}

func (d *decoder) fill(p []byte) []byte {
	if d.err == nil {
		_, d.err = io.ReadFull(d.Reader, p)
	}
	if d.err != nil {
		clear(p)
	}
	return p
}

func (d *decoder) u8() int { return int(d.fill(d.scratch[:1])[0]) }

func (d *decoder) u16() int { return int(binary.BigEndian.Uint16(d.fill(d.scratch[:2]))) }

func (d *decoder) i32() int { return int(int32(binary.BigEndian.Uint32(d.fill(d.scratch[:4])))) }

func (d *decoder) skip(n int) {
	if d.err == nil {
		_, d.err = io.CopyN(io.Discard, d.Reader, int64(n))
	}
}

func (d *decoder) fail(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf(format, args...)
	}
}

func (d *decoder) text() string {
	n := d.i32()
	if n < 0 || n > longestText {
		d.fail("a text of %d bytes is too long", n)
		return ""
	}
	return string(d.fill(make([]byte, n)))
}

// version reads a greeting, and gives the minor version of the protocol to speak: 3, 7 or 8.
func (d *decoder) version() int {
	var major, minor int
	if _, err := fmt.Sscanf(string(d.fill(make([]byte, 12))), "RFB %3d.%3d\n", &major, &minor); err != nil {
		d.fail("it does not speak VNC's protocol")
	}
	switch {
	case major > 3 || minor >= 8:
		return 8
	case minor == 7:
		return 7
	}
	return 3
}

// message writes a client's message from fields of fixed size.
func message(fields ...any) []byte {
	var out []byte
	for _, f := range fields {
		out, _ = binary.Append(out, binary.BigEndian, f) // It fails only for a field with no fixed size.
	}
	return out
}
