package windows

import (
	"errors"
	"fmt"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/gesture"
	"github.com/reprise/reprise/backends/windows/internal/input"
	"github.com/reprise/reprise/backends/windows/internal/win32"
)

// moveTo confirms that the pointer has arrived. An absolute move can miss where monitors differ in
// scale, and none reaches a gap between monitors or leaves a window that has confined the pointer.
func (s *sender) moveTo(p backends.Point) error {
	s.aim.Store(&p)
	if err := s.deliver(win32.WindowAt(p), input.Move(p, win32.Screen())); err != nil {
		return err
	}
	astray := win32.Pointer() != p
	s.missed = astray && win32.Metric(win32.SM_CMONITORS) > 1
	if astray {
		win32.PlacePointer(p)
	}
	if !await(s.ctx, busy, func() bool { return win32.Pointer() == p }) {
		return errors.Join(fmt.Errorf("the pointer cannot be moved to %d,%d", p.X, p.Y), s.ctx.Err())
	}
	return nil
}

// deliverAt gives each event the point that the pointer was moved to. A bumped mouse, or under Wine a
// late report of an earlier place, would otherwise take it elsewhere.
func (s *sender) deliverAt(to win32.Window, p backends.Point, events ...win32.INPUT) error {
	for i := 0; i < len(events) && !s.missed; i++ {
		events[i] = input.At(events[i], p, win32.Screen())
	}
	return s.deliver(to, events...)
}

// approach moves to a point where a button is to be pressed. Windows takes two presses a few pixels
// apart for a double click, so it lets that time pass first.
func (s *sender) approach(p backends.Point) error {
	w := win32.Metric(win32.SM_CXDOUBLECLK)
	h := win32.Metric(win32.SM_CYDOUBLECLK)
	if near := (backends.Rect{X: p.X - w, Y: p.Y - h, W: 2 * w, H: 2 * h}); near.Contains(s.click) && s.click != p {
		limit := win32.DoubleClickTime() * 11 / 10
		await(s.ctx, limit, func() bool { return time.Since(s.clickAt) > limit })
	}
	err := s.moveTo(p)
	s.click = p
	s.clickAt = time.Now()
	return err
}

// swapped reports whether the mouse is set up for the left hand.
func swapped() bool { return win32.Metric(win32.SM_SWAPBUTTON) != 0 }

func (s *sender) clickOn(c backends.Click) error {
	if err := s.approach(c.At); err != nil {
		return err
	}
	down, up := input.Button(c.Button, swapped())
	if c.Double {
		return s.deliverAt(win32.WindowAt(c.At), c.At, down, up, down, up)
	}
	return s.deliverAt(win32.WindowAt(c.At), c.At, down, up)
}

func (s *sender) drag(d backends.Drag) error {
	down, up := input.Button(backends.Left, swapped())
	err := s.approach(d.From)
	source := win32.WindowAt(d.From)
	if err == nil {
		err = s.deliverAt(source, d.From, down)
	}
	for _, at := range gesture.Path(d) {
		if err == nil && at != d.To {
			err = s.deliver(source, input.Move(at, win32.Screen()))
		}
	}
	if err == nil {
		err = s.moveTo(d.To)
	}
	if err != nil {
		return err
	}
	return s.deliverAt(source, d.To, up)
}

func (s *sender) scroll(in backends.Scroll) error {
	err := s.moveTo(in.At)
	for _, notch := range input.Notches(in) {
		if err == nil {
			err = s.deliverAt(win32.WindowAt(in.At), in.At, notch)
		}
	}
	return err
}
