//go:build linux

package linux

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/linux/x11"
)

// busAddress finds the accessibility bus where applications look for it, in the same order.
func busAddress(ctx context.Context, env environment, screen *x11.Screen) (string, error) {
	for _, address := range []string{env.get("AT_SPI_BUS_ADDRESS"), screen.AccessibilityBus()} {
		if address != "" {
			return address, nil
		}
	}
	var address string
	session, err := joinSession(ctx, env)
	if err == nil {
		defer session.Close()
		err = session.Object("org.a11y.Bus", "/org/a11y/bus").CallWithContext(ctx, "org.a11y.Bus.GetAddress", 0).Store(&address)
	}
	if err != nil {
		return "", fmt.Errorf("%w: the desktop has no accessibility bus: %w", backends.ErrNoTree, err)
	}
	return address, nil
}

func joinSession(ctx context.Context, env environment) (*dbus.Conn, error) {
	address := env.get("DBUS_SESSION_BUS_ADDRESS")
	if dir := env.get("XDG_RUNTIME_DIR"); address == "" && dir != "" {
		address = "unix:path=" + dbus.EscapeBusAddressValue(dir+"/bus")
	}
	if address == "" {
		return nil, errors.New("DBUS_SESSION_BUS_ADDRESS is not set")
	}
	return join(ctx, address)
}

// join connects to a bus.
func join(ctx context.Context, address string, options ...dbus.ConnOption) (*dbus.Conn, error) {
	conn, err := connect(ctx, address, options...)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := conn.Hello(); err != nil {
		conn.Close()
		return nil, errors.Join(ctx.Err(), err)
	}
	return conn, nil
}

// connect reaches a bus or an application at a local address. The context bounds only the connecting.
func connect(ctx context.Context, address string, options ...dbus.ConnOption) (*dbus.Conn, error) {
	socket, err := dial(ctx, address)
	if err != nil {
		return nil, err
	}
	p := newPipe(socket)
	defer context.AfterFunc(ctx, func() { p.Close() })()
	conn, err := dbus.NewConn(p, options...)
	if err == nil {
		err = conn.Auth(nil)
	}
	if err != nil {
		p.Close()
		return nil, errors.Join(ctx.Err(), err)
	}
	return conn, nil
}

func dial(ctx context.Context, address string) (net.Conn, error) {
	path, err := socketPath(address)
	if err != nil {
		return nil, err
	}
	return new(net.Dialer).DialContext(ctx, "unix", path)
}

func socketPath(address string) (string, error) {
	for alternative := range strings.SplitSeq(address, ";") {
		settings, local := strings.CutPrefix(alternative, "unix:")
		for setting := range strings.SplitSeq(settings, ",") {
			key, value, _ := strings.Cut(setting, "=")
			if prefix, ok := map[string]string{"path": "", "abstract": "@"}[key]; ok && local {
				path, err := dbus.UnescapeBusAddressValue(value)
				return prefix + path, err
			}
		}
	}
	return "", fmt.Errorf("%q is not the address of a local socket", address)
}

// pipe buffers a socket both ways. Hundreds of calls then share a few system calls, and a frozen
// application never blocks the sender of one.
type pipe struct {
	*bufio.Reader
	socket net.Conn

	mu      sync.Mutex
	queued  []byte
	writing bool
}

func newPipe(socket net.Conn) *pipe {
	return &pipe{Reader: bufio.NewReaderSize(socket, 32<<10), socket: socket}
}

func (p *pipe) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queued = append(p.queued, b...)
	if !p.writing {
		p.writing = true
		go p.flush()
	}
	return len(b), nil
}

func (p *pipe) flush() {
	for {
		p.mu.Lock()
		batch := p.queued
		p.queued, p.writing = nil, len(batch) > 0
		p.mu.Unlock()
		if len(batch) == 0 {
			return
		}
		if _, err := p.socket.Write(batch); err != nil {
			p.socket.Close() // the reader then fails every waiting call
		}
	}
}

func (p *pipe) Close() error { return p.socket.Close() }
