package windows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/gesture"
	"github.com/reprise/reprise/backends/windows/internal/input"
	"github.com/reprise/reprise/backends/windows/internal/win32"
)

const (
	// busy is how long an application may take over one message before it counts as busy, and Send stops waiting for it.
	busy = 250 * time.Millisecond
	// letGo is how long a person gets to lift a finger from a modifier key.
	letGo = time.Second
)

// hand is the state of our own input.
type hand struct {
	turn chan struct{}
	// mark tells our events from a person's, and aim is where we last put the pointer.
	mark    uintptr
	aim     atomic.Pointer[backends.Point]
	click   backends.Point
	clickAt time.Time
}

// sender is one call of Send.
type sender struct {
	*hand
	ctx context.Context
	app *application
	// sent lists the events that have gone out, apart from moves.
	sent []win32.INPUT
	// stalled is set once the application has failed to keep up.
	stalled bool
	// missed is set when the last absolute move did not reach its point, and monitors may be why.
	missed bool
}

// Send delivers input through SendInput, and waits briefly for the application to take it.
func (s *Screen) Send(ctx context.Context, in backends.Input) error {
	select {
	case s.hand.turn <- struct{}{}:
		defer func() { <-s.hand.turn }()
	case <-ctx.Done():
	}
	app, err := s.pinned(ctx)
	if err != nil {
		return backends.Unsent(err)
	}
	out := &sender{hand: &s.hand, ctx: ctx, app: app}
	err = out.send(in)
	if owed := input.Releases(out.sent); len(owed) > 0 {
		err = errors.Join(err, out.inject(owed...))
	}
	s.stir()
	if len(out.sent) == 0 {
		return backends.Unsent(err)
	}
	return err
}

func (s *sender) send(in backends.Input) error {
	if err := cmp.Or(gesture.Check(in), gesture.Within(in, win32.Screen())); err != nil {
		return err
	}
	if locked() {
		return errors.New("the screen is locked")
	}
	if !await(s.ctx, letGo, func() bool { return modifiers() == 0 }) {
		return errors.Join(errors.New("someone is holding down Ctrl, Alt, Shift or the Windows key"), s.ctx.Err())
	}
	switch in := in.(type) {
	case backends.Click:
		return s.clickOn(in)
	case backends.Drag:
		return s.drag(in)
	case backends.Scroll:
		return s.scroll(in)
	case backends.Chord:
		return s.chord(in)
	case backends.Text:
		return s.text(string(in))
	}
	return fmt.Errorf("cannot send %T", in)
}

// inject sends events that nothing can come between.
func (s *sender) inject(events ...win32.INPUT) error {
	n, err := win32.Send(input.Mark(events, s.mark))
	for _, e := range events[:n] {
		if action, ok := input.Action(e); ok {
			s.sent = append(s.sent, action)
		}
	}
	return err
}

// deliver injects events, and waits for a window to take them.
func (s *sender) deliver(to win32.Window, events ...win32.INPUT) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	err := s.inject(events...)
	// A key press brings a character message with it, and painting comes last.
	s.stalled = s.stalled || !settle(s.ctx, to, 2*len(events)+1)
	return err
}

// settle gives a window the time for some messages. Windows has no way to ask whether input was taken,
// but each answer shows that the window's thread came back for its next message.
func settle(ctx context.Context, w win32.Window, messages int) bool {
	for range messages {
		if ctx.Err() != nil || !w.Ask(win32.WM_NULL, 0, 0, busy) {
			return false
		}
	}
	return true
}

func (s *sender) keyboard() (win32.Window, error) {
	front := win32.Foreground()
	if !s.app.has(front) {
		return 0, fmt.Errorf("the window %q has the keyboard", front.Title())
	}
	return front, nil
}

func (s *sender) chord(c backends.Chord) error {
	front, err := s.keyboard()
	if err != nil {
		return err
	}
	events, err := input.Chord(c, front.Layout())
	if err != nil {
		return err
	}
	focus := front.Focus()
	if err := s.deliver(focus, events...); err != nil {
		return err
	}
	// The text boxes of older programs have no key for selecting all.
	if c == (backends.Chord{Mods: backends.Primary, Key: "a"}) && focus.IsEdit() {
		focus.Ask(win32.EM_SETSEL, 0, -1, busy)
	}
	return nil
}

// text goes out a character at a time, so that it ends as soon as another window takes the keyboard.
func (s *sender) text(text string) error {
	front, err := s.keyboard()
	if err != nil {
		return err
	}
	for _, r := range text {
		if now := win32.Foreground(); now != front {
			return fmt.Errorf("the window %q took the keyboard", now.Title())
		}
		if err := s.deliver(front.Focus(), input.Character(r)...); err != nil {
			return err
		}
	}
	return nil
}
