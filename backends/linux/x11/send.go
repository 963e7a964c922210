//go:build linux

package x11

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jezek/xgb/xtest"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/gesture"
)

// sender is one call of Send.
type sender struct {
	*Screen
	sent bool
}

// Send delivers input through XTEST, and waits briefly for the application to take it.
func (s *Screen) Send(ctx context.Context, in backends.Input) error {
	if err := s.sending.take(ctx); err != nil {
		return backends.Unsent(err)
	}
	defer s.sending.leave()
	defer func() {
		if s.repayment != nil {
			s.repayment.Reset(loanTime)
		}
	}()
	out := &sender{Screen: s}
	err := out.send(ctx, in)
	if !out.sent {
		return backends.Unsent(err)
	}
	s.Bump()
	return errors.Join(err, s.confirm(ctx))
}

func (s *sender) send(ctx context.Context, in backends.Input) error {
	if err := cmp.Or(gesture.Check(in), s.need(extTest, extKeys)); err != nil {
		return err
	}
	if _, err := s.own(ctx); err != nil {
		return err
	}
	if err := s.freeKeys(); err != nil {
		return err
	}
	switch in := in.(type) {
	case backends.Click:
		return s.click(ctx, in)
	case backends.Drag:
		return s.drag(ctx, in)
	case backends.Scroll:
		return s.scroll(ctx, in)
	case backends.Chord:
		return s.chord(ctx, in)
	case backends.Text:
		return s.text(ctx, in)
	}
	return fmt.Errorf("cannot send %T", in)
}

func (s *Screen) fake(kind, detail byte, at backends.Point) {
	xtest.FakeInput(s.conn, kind, detail, 0, s.root, int16(at.X), int16(at.Y), 0)
}

func (s *sender) emit(kind, detail byte) {
	s.sent = true
	s.fake(kind, detail, backends.Point{})
}
