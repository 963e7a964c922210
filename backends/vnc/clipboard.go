package vnc

import (
	"bytes"
	"compress/zlib"
	"context"
	"io"
	"strings"
)

// The flags of the extended clipboard. The plain one holds only Latin-1, and so proves nothing.
const (
	clipText    = 1 << 0
	clipCaps    = 1 << 24
	clipRequest = 1 << 25
	clipNotify  = 1 << 27
	clipProvide = 1 << 28

	largestClipboard = 1 << 20
)

func clipMessage(flags int32, rest ...byte) []byte {
	return message(clientCutText, [3]byte{}, int32(-4-len(rest)), flags, rest)
}

func (s *session) cutText() error {
	s.in.skip(3)
	n := s.in.i32()
	if n >= 0 || -n > largestClipboard {
		s.in.skip(max(n, -n))
		return s.in.err
	}
	body := &wire{Reader: bytes.NewReader(s.in.fill(make([]byte, -n)))}
	switch flags := body.i32(); {
	case flags&clipCaps != 0:
		// The size is how much text the server may send unasked, which saves a round trip.
		return s.write(
			clipMessage(clipCaps|clipRequest|clipNotify|clipProvide|clipText, message(int32(largestClipboard))...),
		)
	case flags&clipText == 0:
	case flags&clipNotify != 0:
		return s.write(clipMessage(clipRequest | clipText))
	case flags&clipProvide != 0:
		body.Reader, body.err = zlib.NewReader(body.Reader)
		if body.err == nil {
			body.Reader = io.LimitReader(body.Reader, largestClipboard)
		}
		if text := body.text(); body.err == nil {
			s.change(false, func() {
				s.copies = s.copies + 1
				s.clipboard = strings.ReplaceAll(strings.TrimSuffix(text, "\x00"), "\r\n", "\n")
			})
		}
	}
	return s.in.err
}

// Copied calls copy, which makes the remote desktop copy some text, and waits for that text.
func (b *Backend) Copied(ctx context.Context, copy func() error) (string, error) {
	s, err := b.session(ctx)
	if err != nil {
		return "", err
	}
	before := s.now().copies
	if err := copy(); err != nil {
		return "", err
	}
	err = b.await(ctx, s, func(now state) bool { return now.copies > before })
	return s.now().clipboard, err
}
