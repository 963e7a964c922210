//go:build linux

package linux

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/godbus/dbus/v5"

	"github.com/reprise/reprise/backends"
)

// burst calls go out together, and the next burst before their answers are read.
const burst = 256

// bulk is a connection for one question put to thousands of objects. godbus spends more on such a call
// than the application does on answering it, so bulk writes and reads the few kinds of message itself.
type bulk struct {
	net.Conn
	in     *bufio.Reader
	serial uint32
}

// openBulk connects to the application directly if it can. The connection ends with the context.
func (a *application) openBulk(ctx context.Context) (*bulk, error) {
	socket, err := dial(ctx, cmp.Or(a.directAddress, a.busAddress))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { socket.Close() })
	b := &bulk{Conn: socket, in: bufio.NewReaderSize(socket, 64<<10)}
	if _, err := fmt.Fprintf(b, "\x00AUTH EXTERNAL %x\r\nBEGIN\r\n", strconv.Itoa(os.Getuid())); err != nil {
		return nil, err
	}
	if line, err := b.in.ReadString('\n'); !strings.HasPrefix(line, "OK") {
		return nil, errors.Join(fmt.Errorf("the connection was refused: %q", line), err)
	}
	if a.directAddress == "" {
		hello := &question{method: "org.freedesktop.DBus.Hello"}
		_, err = askAll(b, hello, []object{{"org.freedesktop.DBus", "/org/freedesktop/DBus"}}, nil, (*message).text)
	}
	return b, err
}

// askAll puts a question, whose own arguments are strings, to each object. Numbers, if set, completes it.
func askAll[T any](b *bulk, q *question, objects []object, numbers func(i int) []int, decode func(*message) T) ([]T, error) {
	answers, first := make([]T, len(objects)), b.serial+1
	var out []byte
	for sent, got := 0, 0; got < len(objects); {
		for out = out[:0]; sent < len(objects) && sent-got < 2*burst; sent++ {
			var extra []int
			if b.serial++; numbers != nil {
				extra = numbers(sent)
			}
			out = append(out, encodeCall(b.serial, objects[sent], q, extra)...)
		}
		if _, err := b.Write(out); err != nil {
			return nil, err
		}
		for until := min(got+burst, sent); got < until; {
			m, err := b.next()
			if err != nil {
				return nil, err
			}
			kind, i := m.data[1], int(m.header()-first)
			if kind == byte(dbus.TypeSignal) || i >= sent {
				continue
			}
			if kind != byte(dbus.TypeMethodReply) {
				return nil, fmt.Errorf("%w: %s of %s", backends.ErrGone, q.method, objects[i].Path)
			}
			if answers[i], got = decode(m), got+1; m.short {
				return nil, fmt.Errorf("%s: the answer is cut short", q.method)
			}
		}
	}
	return answers, nil
}

func (b *bulk) next() (*message, error) {
	const fixed, maxSize = 16, 1 << 24
	head, err := b.in.Peek(fixed)
	if err != nil {
		return nil, err
	}
	m := &message{order: binary.LittleEndian}
	if head[0] == 'B' {
		m.order = binary.BigEndian
	}
	size := fixed + (int64(m.order.Uint32(head[12:]))+7)&^7 + int64(m.order.Uint32(head[4:]))
	if size > maxSize {
		return nil, fmt.Errorf("an answer has %d bytes, and the limit is %d", size, maxSize)
	}
	m.data = make([]byte, size)
	_, err = io.ReadFull(b.in, m.data)
	return m, err
}
