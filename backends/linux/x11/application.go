//go:build linux

package x11

import (
	"sync"
	"sync/atomic"
)

// application is the pinned program.
type application struct {
	pid      int
	clients  sync.Map // its connections to the server
	closed   atomic.Bool
	activity *activity
}

func (a *application) has(client uint32) bool {
	_, ok := a.clients.Load(client)
	return ok && !a.closed.Load()
}

// claim reports whether a window is the application's, and if so remembers the connection that made it.
func (a *application) claim(w window, client uint32) bool {
	if a == nil {
		return false
	}
	if a.pid != 0 && a.pid == w.PID {
		a.clients.Store(client, true)
	}
	return a.has(client)
}

// lose forgets a connection that has ended. The server gives its number to the next program to start.
func (a *application) lose(client uint32) (closed bool) {
	if _, had := a.clients.LoadAndDelete(client); !had {
		return false
	}
	for range a.clients.Range {
		return false
	}
	a.closed.Store(true)
	return true
}
