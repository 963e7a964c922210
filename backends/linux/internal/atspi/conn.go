//go:build linux

package atspi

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

// Conn is a D-Bus connection for thousands of small calls.
// Calling never waits: hundreds of calls share a system call, and a frozen application blocks no one.
type Conn struct {
	socket  net.Conn
	working sync.WaitGroup

	mu      sync.Mutex
	queued  []byte
	spare   []byte // the buffer that is not being filled, and nil while it is being written
	serial  uint32
	waiting map[uint32]*Answer
	ended   error
}

// Answer is the result of a call, which may still be on its way.
type Answer struct {
	From     Object
	Question *Question
	ready    chan struct{}
	value    any // of a type that message.value gives
	err      error
}

// Refusal is the name of an error that the other side answered with.
type Refusal string

func (e Refusal) Error() string { return string(e) }

// Connect reaches a bus or an application at a local address. Signals go to onSignal, in turn with the
// answers. The context bounds only the connecting.
func Connect(ctx context.Context, address string, onSignal func(Signal)) (*Conn, error) {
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
	c := &Conn{socket: socket, waiting: map[uint32]*Answer{}, spare: []byte{}}
	c.working.Go(func() { c.end(c.listen(in, onSignal)) })
	return c, nil
}

// Join connects to a bus.
func Join(ctx context.Context, address string, onSignal func(Signal)) (*Conn, error) {
	c, err := Connect(ctx, address, onSignal)
	if err != nil {
		return nil, err
	}
	if _, err := Await[string](ctx, c.Call(Daemon, Request(Daemon.Bus, "Hello"))); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Call sends a question to an object, and does not wait. The numbers come before the question's own.
func (c *Conn) Call(o Object, q *Question, numbers ...int) *Answer {
	a := &Answer{From: o, Question: q, ready: make(chan struct{})}
	c.mu.Lock()
	defer c.mu.Unlock()
	a.err = c.ended
	if a.err != nil {
		close(a.ready)
		return a
	}
	c.serial = max(c.serial+1, 1)
	c.waiting[c.serial] = a
	c.queued = appendCall(c.queued, c.serial, o, q, numbers)
	if spare := c.spare; spare != nil {
		c.spare = nil
		c.working.Go(func() { c.flush(spare) })
	}
	return a
}

func (c *Conn) flush(batch []byte) {
	for {
		c.mu.Lock()
		if len(c.queued) == 0 {
			c.spare = batch
			c.mu.Unlock()
			return
		}
		emptied := batch[:0]
		batch = c.queued
		c.queued = emptied
		c.mu.Unlock()
		if _, err := c.socket.Write(batch); err != nil {
			c.socket.Close() // which ends listen, and with it every waiting call
		}
	}
}

func (c *Conn) listen(in *bufio.Reader, onSignal func(Signal)) error {
	for m := new(message); ; {
		if err := m.read(in); err != nil {
			return err
		}
		h := m.header()
		switch h.kind {
		case dbus.TypeSignal:
			if s, ok := m.signal(h); ok && onSignal != nil {
				onSignal(s)
			}
		case dbus.TypeMethodReply, dbus.TypeError:
			c.mu.Lock()
			a := c.waiting[h.answers]
			delete(c.waiting, h.answers)
			c.mu.Unlock()
			if a != nil {
				a.value, a.err = m.reply(h)
				close(a.ready)
			}
		}
	}
}

func (c *Conn) end(why error) {
	c.socket.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended = fmt.Errorf("the connection has ended: %w", why)
	for _, a := range c.waiting {
		a.err = c.ended
		close(a.ready)
	}
	c.waiting = nil
}

// Close ends the connection, and fails the calls that still wait.
func (c *Conn) Close() {
	c.socket.Close()
	c.working.Wait()
}

// Await gives an answer's value. An empty answer is the zero value.
func Await[T any](ctx context.Context, a *Answer) (value T, err error) {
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

func socketPath(address string) (string, error) {
	for alternative := range strings.SplitSeq(address, ";") {
		settings, local := strings.CutPrefix(alternative, "unix:")
		for setting := range strings.SplitSeq(settings, ",") {
			key, value, _ := strings.Cut(setting, "=")
			if !local || key != "path" && key != "abstract" {
				continue
			}
			path, err := dbus.UnescapeBusAddressValue(value)
			if key == "abstract" {
				path = "@" + path
			}
			return path, err
		}
	}
	return "", fmt.Errorf("%q is not the address of a local socket", address)
}
