package vnc

import (
	"crypto/des"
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

func greeting(minor int) []byte { return fmt.Appendf(nil, "RFB 003.%03d\n", minor) }

// signIn does the handshake, up to the point where the client asks to share the desktop.
func signIn(in *decoder, out io.Writer, password string) error {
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
