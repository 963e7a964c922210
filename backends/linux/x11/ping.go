//go:build linux

package x11

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"
)

// confirmLimit is how long Send waits for a busy application. Settle waits out the rest.
const confirmLimit = 250 * time.Millisecond

// A ping carries a 32-bit stamp, and its answer goes to every listener. The high bits say whose it is.
const pingTokenMask = 1<<21 - 1

var errNoPing = errors.New("the application does not answer pings")

func (s *Screen) pingStamp(token uint32) uint32 {
	return (s.setup.ResourceIdBase|1<<31)&^pingTokenMask | token&pingTokenMask
}

func (s *Screen) pingToken(stamp uint32) (token uint32, ours bool) {
	latest := s.tokens.Load()
	token = latest - (latest-stamp)&pingTokenMask
	return token, stamp == s.pingStamp(token)
}

// Settle waits until the application has taken all the input sent so far. It returns at once unless
// the application was still busy when Send returned.
func (s *Screen) Settle(ctx context.Context) error {
	if !s.unproved.Load() {
		return nil
	}
	if err := s.drain(ctx); err != nil && !errors.Is(err, errNoPing) {
		return err
	}
	s.unproved.Store(false)
	return nil
}

// confirm gives the application a short while to take its input. Being busy or closed is no fault here.
func (s *Screen) confirm(ctx context.Context) error {
	s.unproved.Store(true)
	limited, cancel := context.WithTimeout(ctx, confirmLimit)
	defer cancel()
	if err := s.Settle(limited); errors.Is(err, errDisconnected) {
		return err
	}
	return ctx.Err()
}

// drain returns once the application has handled every event that the server has sent it. A toolkit
// answers a ping in turn with its other events. Qt answers as it reads them and handles them straight
// afterwards, which the second ping waits for.
func (s *Screen) drain(ctx context.Context) error {
	if err := s.ping(ctx); err != nil || s.inTurn.Load() {
		return err
	}
	return s.ping(ctx)
}

// AnswersInTurn says that the pinned application, as GTK 3 does, needs no second ping.
func (s *Screen) AnswersInTurn() { s.inTurn.Store(true) }

func (s *Screen) ping(ctx context.Context) error {
	var asked xproto.Window
	var token uint32
	return s.until(ctx, func() (bool, error) {
		if answered, _ := s.ponged.watch(); asked != 0 && answered >= uint64(token) {
			return true, nil
		}
		windows, err := s.own(ctx)
		if err != nil {
			return false, err
		}
		i := slices.IndexFunc(windows, func(w window) bool { return w.pings })
		if i < 0 {
			return false, errNoPing
		}
		// The input may close the window that was asked, which then never answers.
		if id := windows[i].xid(); id != asked {
			asked = id
			token = s.tokens.Add(1)
			s.message(id, id, 0, s.atoms.protocols, uint32(s.atoms.ping), s.pingStamp(token), uint32(id))
		}
		return false, nil
	})
}
