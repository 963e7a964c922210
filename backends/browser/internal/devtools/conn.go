package devtools

import (
	"context"
	"fmt"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/reprise/reprise/backends"
)

// Conn is a connection to a browser.
type Conn struct {
	transport chromedp.Transport
	// Lost is closed when the connection ends.
	Lost chan struct{}

	writing sync.Mutex
	mu      sync.Mutex
	lastID  int64
	waiting map[int64]waiter
	// borrower gets all that the browser says, during a Relay.
	borrower chromedp.Transport
}

type waiter struct {
	session target.SessionID
	reply   chan *cdproto.Message
}

// NewConn wraps a transport. Nothing is read until Listen.
func NewConn(transport chromedp.Transport) *Conn {
	return &Conn{transport: transport, Lost: make(chan struct{}), waiting: map[int64]waiter{}}
}

// Listen reads until the connection ends. It passes each event to handle, which may start commands but
// must not wait for them.
func (c *Conn) Listen(handle func(Session, Event)) {
	defer close(c.Lost)
	for {
		m := &cdproto.Message{}
		if c.transport.Read(context.Background(), m) != nil {
			return
		}
		if borrower := c.lentTo(); borrower != nil {
			_ = borrower.Write(context.Background(), m) // Relay notices one that has gone.
			continue
		}
		if m.ID == 0 {
			handle(Session{c, m.SessionID}, Event{m})
			continue
		}
		c.mu.Lock()
		if w, ok := c.waiting[m.ID]; ok {
			delete(c.waiting, m.ID)
			w.reply <- m
		}
		c.mu.Unlock()
	}
}

// Relay passes messages between the browser and another program, until either ends or the context does. Meanwhile
// no command of this connection's own is answered.
func (c *Conn) Relay(ctx context.Context, borrower chromedp.Transport) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-ctx.Done():
		case <-c.Lost:
		}
		_ = borrower.Close()
	}()
	c.lend(borrower)
	defer c.lend(nil)
	for {
		m := &cdproto.Message{}
		if borrower.Read(ctx, m) != nil || c.write(m) != nil {
			return
		}
		c.mu.Lock()
		c.lastID = max(c.lastID, m.ID) // A late answer to the borrower is then none to us.
		c.mu.Unlock()
	}
}

func (c *Conn) lend(borrower chromedp.Transport) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.borrower = borrower
}

func (c *Conn) lentTo() chromedp.Transport {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.borrower
}

func (c *Conn) write(m *cdproto.Message) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	return c.transport.Write(context.Background(), m)
}

// Close ends the connection.
func (c *Conn) Close() error { return c.transport.Close() }

// Session is the browser itself, for the empty ID, or one tab or frame.
type Session struct {
	*Conn
	ID target.SessionID
}

// Abandon fails the commands of a session that has ended, since the browser never answers them.
func (s Session) Abandon() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, w := range s.waiting {
		if w.session == s.ID {
			delete(s.waiting, id)
			close(w.reply)
		}
	}
}

// Event is an event of any type.
type Event struct{ message *cdproto.Message }

// On calls handle if an event is of a type.
func On[E any](e Event, kind cdp.Event[E], handle func(*E)) {
	var payload E
	if string(e.message.Method) == kind.Method && Decode(e.message.Params, &payload) == nil {
		handle(&payload)
	}
}

// Decode reads the browser's JSON, in which a page's text may hold halves of surrogate pairs.
func Decode[T any](data []byte, into *T) error {
	if len(data) == 0 { // A relay leaves out an empty object.
		return nil
	}
	return jsonv2.Unmarshal(data, into, chromedp.DefaultUnmarshalOptions)
}

// Pending is a command that has been sent.
type Pending[R any] struct {
	conn   *Conn
	method string
	reply  chan *cdproto.Message
	err    error
}

// Start sends a command. A session's commands take effect in the order in which they were started.
func Start[P, R any](s Session, command cdp.Command[P, R], params P) Pending[R] {
	p := Pending[R]{conn: s.Conn, method: command.Method, reply: make(chan *cdproto.Message, 1)}
	m := &cdproto.Message{SessionID: s.ID, Method: cdproto.MethodType(command.Method)}
	m.Params, p.err = jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	if p.err != nil {
		return p
	}
	s.mu.Lock()
	s.lastID++
	m.ID = s.lastID
	s.waiting[s.lastID] = waiter{s.ID, p.reply}
	s.mu.Unlock()
	if s.write(m) != nil {
		p.err = backends.ErrClosed
	}
	return p
}

// Wait gives a command's result. It fails with ErrGone when the session ends first, and with ErrClosed
// when the browser does.
func (p Pending[R]) Wait(ctx context.Context) (result R, err error) {
	if p.err != nil {
		return result, p.err
	}
	select {
	case <-ctx.Done():
		return result, context.Cause(ctx)
	case <-p.conn.Lost:
		return result, backends.ErrClosed
	case m := <-p.reply:
		switch {
		case m == nil:
			return result, backends.ErrGone
		case m.Error != nil:
			return result, fmt.Errorf("%s: %w", p.method, m.Error)
		}
		return result, Decode(m.Result, &result)
	}
}

// Call sends a command and waits for its result.
func Call[P, R any](ctx context.Context, s Session, command cdp.Command[P, R], params P) (R, error) {
	return Start(s, command, params).Wait(ctx)
}
