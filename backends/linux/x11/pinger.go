//go:build linux

package x11

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/xproto"
)

// confirmLimit is how long Send waits for a busy application. Settle waits out the rest.
const confirmLimit = 250 * time.Millisecond

// A ping carries a 32-bit stamp, and its answer goes to every listener. The high bits say whose it is.
const pingTokenMask = 1<<21 - 1

var errNoPing = errors.New("the application does not answer pings")

// pinger learns, by _NET_WM_PING, when the pinned application has taken its input.
type pinger struct {
	server  *server
	desktop *desktop

	answered    counter     // the last token that the application has answered
	inTurn      atomic.Bool // one ping proves that the application has taken its input
	unconfirmed atomic.Bool // input went out that the application has not confirmed
}

// awaitKeys waits until the application has looked up the keys that it was sent.
func (p *pinger) awaitKeys(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, borrowLimit)
	defer cancel()
	err := p.drain(limited)
	if errors.Is(err, errNoPing) {
		return pause(ctx, borrowGuess)
	}
	if err != nil {
		return fmt.Errorf("the application did not take the text: %w", err)
	}
	return nil
}

// confirm gives the application a short while to take its input. Being busy or closed is no fault here.
func (p *pinger) confirm(ctx context.Context) error {
	p.unconfirmed.Store(true)
	limited, cancel := context.WithTimeout(ctx, confirmLimit)
	defer cancel()
	if err := p.settle(limited); errors.Is(err, errDisconnected) {
		return err
	}
	return ctx.Err()
}

// drain returns once the application has handled every event that the server has sent it. A toolkit
// answers a ping in turn with its other events. Qt answers as it reads them and handles them straight
// afterwards, which the second ping waits for. It has then looked its keys up, but applies each only once the
// accessibility registry has answered, so a caller must wait to see their effect.
func (p *pinger) drain(ctx context.Context) error {
	if err := p.ping(ctx); err != nil || p.inTurn.Load() {
		return err
	}
	return p.ping(ctx)
}

func (p *pinger) ping(ctx context.Context) error {
	var asked xproto.Window
	var token uint32
	return p.server.until(ctx, func() (bool, error) {
		if answered, _ := p.answered.watch(); asked != 0 && answered >= uint64(token) {
			return true, nil
		}
		windows, err := p.desktop.own(ctx)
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
			token = p.server.tokens.Add(1)
			atoms := &p.server.atoms
			p.server.message(id, id, 0, atoms.protocols, uint32(atoms.ping), p.stamp(token), uint32(id))
		}
		return false, nil
	})
}

func (p *pinger) onAnswer(stamp uint32) {
	if token, ours := p.token(stamp); ours {
		p.answered.raise(uint64(token))
		p.server.wake()
	}
}

func (p *pinger) stamp(token uint32) uint32 {
	return (p.server.setup.ResourceIdBase|1<<31)&^pingTokenMask | token&pingTokenMask
}

func (p *pinger) token(stamp uint32) (token uint32, ours bool) {
	latest := p.server.tokens.Load()
	token = latest - (latest-stamp)&pingTokenMask
	return token, stamp == p.stamp(token)
}

// settle waits for input that the application has not confirmed yet.
func (p *pinger) settle(ctx context.Context) error {
	if !p.unconfirmed.Load() {
		return nil
	}
	if err := p.drain(ctx); err != nil && !errors.Is(err, errNoPing) {
		return err
	}
	p.unconfirmed.Store(false)
	return nil
}
