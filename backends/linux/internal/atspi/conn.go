//go:build linux

package linux

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"
)

// line is a D-Bus connection for thousands of small calls. godbus spends more on such a call than the
// application does on answering it, so line writes and reads AT-SPI's few kinds of message itself.
// Calling never waits: hundreds of calls share a system call, and a frozen application blocks no one.
type line struct {
	socket  net.Conn
	working sync.WaitGroup

	mu      sync.Mutex
	queued  []byte
	spare   []byte // the buffer that is not being filled, and nil while it is being written
	serial  uint32
	waiting map[uint32]*answer
	ended   error
}

// answer is the result of a call, which may still be on its way.
type answer struct {
	from     object
	question *question
	ready    chan struct{}
	value    any // of a type that message.value gives
	err      error
}

// refusal is the name of an error that the other side answered with.
type refusal string

func (e refusal) Error() string { return string(e) }

// connect reaches a bus or an application at a local address. Signals go to heard, in turn with the
// answers. The context bounds only the connecting.
func connect(ctx context.Context, address string, heard func(signal)) (*line, error) {
	path, err := socketPath(address)
	if err != nil {
		return nil, err
	}
	socket, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	in := bufio.NewReaderSize(socket, 32<<10)
	_, err = fmt.Fprintf(socket, "\x00AUTH EXTERNAL %x\r\nBEGIN\r\n", strconv.Itoa(os.Getuid()))
	if reply, failure := in.ReadSlice('\n'); !strings.HasPrefix(string(reply), "OK") {
		socket.Close()
		return nil, errors.Join(fmt.Errorf("the connection was refused: %.80q", reply), ctx.Err(), err, failure)
	}
	l := &line{socket: socket, waiting: map[uint32]*answer{}, spare: []byte{}}
	l.working.Go(func() { l.end(l.listen(in, heard)) })
	return l, nil
}

// join connects to a bus.
func join(ctx context.Context, address string, heard func(signal)) (*line, error) {
	l, err := connect(ctx, address, heard)
	if err != nil {
		return nil, err
	}
	if _, err := await[string](ctx, l.call(daemon, hello)); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *line) call(o object, q *question, numbers ...int) *answer {
	a := &answer{from: o, question: q, ready: make(chan struct{})}
	l.mu.Lock()
	defer l.mu.Unlock()
	a.err = l.ended
	if a.err != nil {
		close(a.ready)
		return a
	}
	l.serial = max(l.serial+1, 1)
	l.waiting[l.serial], l.queued = a, appendCall(l.queued, l.serial, o, q, numbers)
	if spare := l.spare; spare != nil {
		l.spare = nil
		l.working.Go(func() { l.flush(spare) })
	}
	return a
}

func (l *line) flush(batch []byte) {
	for {
		l.mu.Lock()
		if len(l.queued) == 0 {
			l.spare = batch
			l.mu.Unlock()
			return
		}
		batch, l.queued = l.queued, batch[:0]
		l.mu.Unlock()
		if _, err := l.socket.Write(batch); err != nil {
			l.socket.Close() // which ends listen, and with it every waiting call
		}
	}
}

func (l *line) listen(in *bufio.Reader, heard func(signal)) error {
	for m := new(message); ; {
		if err := m.read(in); err != nil {
			return err
		}
		h := m.header()
		switch h.kind {
		case dbus.TypeSignal:
			if s, ok := m.signal(h); ok && heard != nil {
				heard(s)
			}
		case dbus.TypeMethodReply, dbus.TypeError:
			l.mu.Lock()
			a := l.waiting[h.answers]
			delete(l.waiting, h.answers)
			l.mu.Unlock()
			if a != nil {
				a.value, a.err = m.reply(h)
				close(a.ready)
			}
		}
	}
}

func (l *line) end(why error) {
	l.socket.Close()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = fmt.Errorf("the connection has ended: %w", why)
	for _, a := range l.waiting {
		a.err = l.ended
		close(a.ready)
	}
	l.waiting = nil
}

func (l *line) close() {
	l.socket.Close()
	l.working.Wait()
}

// await gives an answer's value. An empty answer is the zero value.
func await[T any](ctx context.Context, a *answer) (value T, err error) {
	select {
	case <-a.ready:
	default:
		select {
		case <-a.ready:
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
	value, fits := a.value.(T)
	if !fits && a.value != nil {
		return value, fmt.Errorf("the answer is a %T, and should be a %T", a.value, value)
	}
	return value, a.err
}
