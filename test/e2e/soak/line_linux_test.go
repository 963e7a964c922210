package soak

import (
	"net"
	"regexp"
	"sync"
	"testing"
)

// A line relays local sockets, and can cut or stall what goes through it.
type line struct {
	t testing.TB
	// onward, if set, takes over each socket whose address passes through this line.
	onward *line
	// flow is locked for as long as the line is stalled.
	flow sync.RWMutex

	mu    sync.Mutex
	conns map[net.Conn]bool
}

// serve relays the socket at one path to that at another, until the test ends.
func (l *line) serve(path, to string) error {
	listener, err := net.Listen("unix", path)
	if err != nil {
		return err
	}
	l.t.Cleanup(func() { listener.Close() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("unix", to)
			if err != nil {
				near.Close()
				continue
			}
			go l.pour(near, far)
			go l.pour(far, near)
		}
	}()
	return nil
}

var address = regexp.MustCompile(`unix:path=([^,\x00]+)`)

func (l *line) pour(from, to net.Conn) {
	l.note(from, true)
	defer l.note(from, false)
	defer to.Close()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if l.onward != nil {
			l.divert(buffer[:n])
		}
		l.flow.RLock()
		_, err = to.Write(buffer[:n])
		l.flow.RUnlock()
		if err != nil {
			return
		}
	}
}

// divert changes an address to one of the same length on the onward line. An application answers on a
// socket of its own, which it names over the bus.
func (l *line) divert(data []byte) {
	if found := address.FindSubmatch(data); found != nil {
		path := found[1]
		real := string(path)
		path[len(path)-1] = '_'
		_ = l.onward.serve(string(path), real) // It fails when the line serves that application already.
	}
}

func (l *line) note(conn net.Conn, open bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns[conn] = true
	if !open {
		delete(l.conns, conn)
	}
}

// cut ends every connection, with whatever is on its way. New ones work.
func (l *line) cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for conn := range l.conns {
		conn.Close()
	}
}
