package vnc

import (
	"crypto/des"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
)

// The ways of signing in that the client has.
const (
	securityNone     = 1
	securityPassword = 2
)

const (
	// longestText bounds a server's name or reason.
	longestText = 1 << 16
	// largestScreen, in pixels, is two 8K monitors.
	largestScreen = 2 * 7680 * 4320
)

// ErrPassword reports a password that is missing or that the server refuses. It is never tried again.
var ErrPassword = errors.New("set " + PasswordVariable + " to the server's password")

// wire reads the protocol's numbers. After an error it reads zeros, and keeps the error.
type wire struct {
	io.Reader
	err     error
	scratch [4]byte
}

func (w *wire) fill(p []byte) []byte {
	if w.err == nil {
		_, w.err = io.ReadFull(w.Reader, p)
	}
	if w.err != nil {
		clear(p)
	}
	return p
}

func (w *wire) u8() int  { return int(w.fill(w.scratch[:1])[0]) }
func (w *wire) u16() int { return int(binary.BigEndian.Uint16(w.fill(w.scratch[:2]))) }
func (w *wire) i32() int { return int(int32(binary.BigEndian.Uint32(w.fill(w.scratch[:4])))) }

func (w *wire) skip(n int) {
	if w.err == nil {
		_, w.err = io.CopyN(io.Discard, w.Reader, int64(n))
	}
}

func (w *wire) fail(format string, args ...any) {
	if w.err == nil {
		w.err = fmt.Errorf(format, args...)
	}
}

func (w *wire) text() string {
	n := w.i32()
	if n < 0 || n > longestText {
		w.fail("a text of %d bytes is too long", n)
		return ""
	}
	return string(w.fill(make([]byte, n)))
}

// version reads a greeting, and gives the minor version of the protocol to speak: 3, 7 or 8.
func (w *wire) version() int {
	var major, minor int
	if _, err := fmt.Sscanf(string(w.fill(make([]byte, 12))), "RFB %3d.%3d\n", &major, &minor); err != nil {
		w.fail("it does not speak VNC's protocol")
	}
	switch {
	case major > 3 || minor >= 8:
		return 8
	case minor == 7:
		return 7
	}
	return 3
}

func greeting(minor int) []byte { return fmt.Appendf(nil, "RFB 003.%03d\n", minor) }

// signIn does the handshake, up to the point where the client asks to share the desktop.
func signIn(in *wire, out io.Writer, password string) error {
	say := func(p ...byte) {
		if in.err == nil {
			_, in.err = out.Write(p)
		}
	}
	minor := in.version()
	say(greeting(minor)...)
	var offered []byte
	if minor > 3 {
		offered = in.fill(make([]byte, in.u8()))
	} else if only := in.i32(); only != 0 {
		offered = []byte{byte(only)}
	}
	chosen := byte(securityPassword)
	switch {
	case in.err != nil:
		return in.err
	case len(offered) == 0:
		return fmt.Errorf("the server refuses: %q", in.text())
	case slices.Contains(offered, securityNone):
		chosen = securityNone
	case !slices.Contains(offered, securityPassword):
		return fmt.Errorf(
			"the server offers only the security types %v; let it take a VNC password, through an SSH tunnel if the network is not trusted",
			offered,
		)
	case password == "":
		return fmt.Errorf("the server asks for a password; %w", ErrPassword)
	}
	if minor > 3 {
		say(chosen)
	}
	if chosen == securityPassword {
		say(answer(in.fill(make([]byte, 16)), password)...)
	}
	if (minor == 8 || chosen == securityPassword) && in.i32() != 0 {
		return fmt.Errorf("the server refuses the password; %w", ErrPassword)
	}
	return in.err
}

// answer encrypts a challenge with the password's first eight bytes, each with its bits reversed.
func answer(challenge []byte, password string) []byte {
	key := make([]byte, des.BlockSize)
	for i := range copy(key, password) {
		key[i] = bits.Reverse8(key[i])
	}
	block, _ := des.NewCipher(key) // It fails only for a key of another size.
	block.Encrypt(challenge[:8], challenge[:8])
	block.Encrypt(challenge[8:], challenge[8:])
	return challenge
}

// message writes a client's message from fields of fixed size.
func message(fields ...any) []byte {
	var out []byte
	for _, f := range fields {
		out, _ = binary.Append(out, binary.BigEndian, f) // It fails only for a field with no fixed size.
	}
	return out
}
