package hold

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"sync"
)

// ErrNotHeld says that the run is not waiting at a stop, or no longer is.
var ErrNotHeld = errors.New("the run is not being held")

// Client is a connection to a held run. It is safe for concurrent use.
type Client struct {
	mu   sync.Mutex
	conn net.Conn
	in   *json.Decoder
}

// Dial connects to a held run, which uses up its ticket's token.
func Dial(ctx context.Context, home, run string) (*Client, error) {
	var t ticket
	data, err := os.ReadFile(ticketFile(home, run))
	if err != nil || json.Unmarshal(data, &t) != nil {
		return nil, ErrNotHeld
	}
	return dial(ctx, t)
}

func dial(ctx context.Context, t ticket) (*Client, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", t.Socket)
	if err != nil {
		return nil, ErrNotHeld
	}
	c := &Client{conn: conn, in: json.NewDecoder(conn)}
	if _, err := exchange(ctx, c, t.Token); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return c, nil
}

// Ask sends a request and waits for its reply.
func (c *Client) Ask(ctx context.Context, r Request) (Reply, error) { return exchange(ctx, c, r) }

func exchange[T any](ctx context.Context, c *Client, message T) (reply Reply, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer context.AfterFunc(ctx, func() { _ = c.conn.Close() })()
	if json.NewEncoder(c.conn).Encode(message) != nil || c.in.Decode(&reply) != nil {
		return reply, ErrNotHeld
	}
	if reply.Error != "" {
		return reply, errors.New(reply.Error)
	}
	return reply, nil
}

// Line gives the connection itself, after a reply with Tabs.
func (c *Client) Line() io.ReadWriteCloser { return lineOf(c.conn, c.in) }

// Close leaves the run held.
func (c *Client) Close() error { return c.conn.Close() }
