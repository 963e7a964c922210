package shadow

import (
	"bufio"
	"errors"
	"io"
	"net"
)

// maxHead bounds a message's start line and headers. Servers commonly stop at 8 to 64 KB.
const maxHead = 1 << 20

const readBuffer = 32 << 10

var errLongHead = errors.New("the headers are longer than 1 MB")

// tap is one direction of a connection. A parser reads the bytes, and the very same bytes go on, so
// nothing is ever written from a parsed message.
type tap struct {
	*bufio.Reader
	from, to net.Conn
	pending  []byte
	// flowing is set within a body, where what has come goes on before more is awaited.
	flowing bool
}

func newTap(from, to net.Conn) *tap {
	t := &tap{from: from, to: to}
	t.Reader = bufio.NewReaderSize(tapSource{t}, readBuffer)
	return t
}

// tapSource is what the parser reads from. It keeps each byte until that has been sent on.
type tapSource struct{ *tap }

func (t tapSource) Read(p []byte) (int, error) {
	if t.flowing {
		if err := t.send(len(t.pending)); err != nil {
			return 0, err
		}
	} else if len(t.pending) > maxHead {
		return 0, errLongHead
	}
	n, err := t.from.Read(p)
	t.pending = append(t.pending, p[:n]...)
	return n, err
}

func (t *tap) send(n int) error {
	if n <= 0 {
		return nil
	}
	_, err := t.to.Write(t.pending[:n])
	t.pending = t.pending[:copy(t.pending, t.pending[n:])]
	return err
}

// parsed counts the pending bytes that the parser has consumed.
func (t *tap) parsed() int { return len(t.pending) - t.Buffered() }

// flush sends the rest of the message that was parsed, and none of the next.
func (t *tap) flush() error { return t.send(t.parsed()) }

// drain reads a body to its end, and sends all of it but the last piece.
func (t *tap) drain(into io.Writer, body io.Reader) error {
	t.flowing = true
	defer func() { t.flowing = false }()
	_, err := io.Copy(into, body)
	return err
}

// tunnel sends everything that is still to come, unparsed.
func (t *tap) tunnel() {
	if t.send(len(t.pending)) == nil {
		_, _ = io.Copy(t.to, t.from) // However it ends, the other side is told by a close.
	}
}

// finish passes on the end of the stream.
func (t *tap) finish() {
	if half, ok := t.to.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite() // It fails when the other side has gone already.
	}
}
