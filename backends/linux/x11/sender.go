//go:build linux

package x11

import "github.com/reprise/reprise/backends"

// sender is what the mouse and the keyboard share: the turn to send, and whether anything went out in it.
type sender struct {
	server *server
	turn   ctxMutex
	sent   bool
}

func (s *sender) emit(kind, detail byte) {
	s.sent = true
	s.server.fake(kind, detail, backends.Point{})
}
