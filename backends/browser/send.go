package browser

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
	"github.com/reprise/reprise/backends/internal/gesture"
)

// Send delivers input to the front tab, and returns once the page has handled it.
func (b *Backend) Send(ctx context.Context, in backends.Input) error {
	b.sending.Lock()
	defer b.sending.Unlock()
	t, err := b.front()
	if err = errors.Join(ctx.Err(), err, gesture.Check(in)); err != nil {
		return backends.Unsent(err)
	}
	defer b.serial.Stir()
	defer b.ownInput()()
	if open, err := b.answerDialog(ctx, t, in); open {
		return err
	}
	ctx, done := b.unblocked(ctx, t)
	defer done()
	if text, ok := in.(backends.Text); ok {
		if filled, err := b.fillDate(ctx, t, string(text)); filled || err != nil {
			return err
		}
	}
	// Every event is on its way before the first is waited for, so nothing is left down.
	for _, event := range dispatch(t.Session, in) {
		// A page answers neither while the input's own dialog is open, nor once the input has closed its tab.
		if _, err := event.Wait(ctx); errors.Is(err, errBlocked) || errors.Is(err, backends.ErrGone) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// fillDate sets a date or time field. Only text that could be such a value costs the round trip.
func (b *Backend) fillDate(ctx context.Context, t *tab, text string) (bool, error) {
	if len(text) < len("00:00") || strings.Trim(text, "0123456789-:TW") != "" {
		return false, nil
	}
	quoted, _ := json.Marshal(text) // A string always can be.
	filled, err := evaluateAll[bool](ctx, b.worlds(t), "document.hasFocus() && reprise.fillDate("+string(quoted)+")")
	for _, yes := range filled {
		if yes {
			return true, nil
		}
	}
	return false, err
}

// ownInput marks the time until its result is called as ours, and not a person's.
func (b *Backend) ownInput() func() {
	b.mu.Lock()
	defer b.mu.Unlock()
	clear(b.grids)
	b.own = append(b.own[max(len(b.own)-16, 0):], span{from: time.Now()})
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.own[len(b.own)-1].to = time.Now()
	}
}

// buttons are the protocol's names for the mouse buttons, with their bits.
var buttons = map[backends.Button]struct {
	name input.MouseButton
	bit  int64
}{backends.Left: {input.MouseButtonLeft, 1}, backends.Right: {input.MouseButtonRight, 2}, backends.Middle: {input.MouseButtonMiddle, 4}}

// notch is how far one notch of a wheel scrolls, in CSS pixels.
const notch = 120

func dispatch(s devtools.Session, in backends.Input) (events []devtools.Pending[cdp.Empty]) {
	mouse := func(kind input.DispatchMouseEventType, at backends.Point, p input.DispatchMouseEventParams) {
		p.Type = kind
		p.X = float64(at.X)
		p.Y = float64(at.Y)
		events = append(events, devtools.Start(s, input.DispatchMouseEvent, p))
	}
	const moved, pressed, released = input.DispatchMouseEventTypeMouseMoved, input.DispatchMouseEventTypeMousePressed, input.DispatchMouseEventTypeMouseReleased
	var keys []input.DispatchKeyEventParams
	switch in := in.(type) {
	case backends.Click:
		button := buttons[in.Button]
		mouse(moved, in.At, input.DispatchMouseEventParams{})
		for n := int64(1); n == 1 || n == 2 && in.Double; n++ {
			mouse(
				pressed,
				in.At,
				input.DispatchMouseEventParams{Button: button.name, Buttons: button.bit, ClickCount: n},
			)
			mouse(released, in.At, input.DispatchMouseEventParams{Button: button.name, ClickCount: n})
		}
	case backends.Drag:
		held := input.DispatchMouseEventParams{Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 1}
		mouse(moved, in.From, input.DispatchMouseEventParams{})
		mouse(pressed, in.From, held)
		for _, at := range gesture.Path(in) {
			mouse(moved, at, held)
		}
		held.Buttons = 0
		mouse(released, in.To, held)
	case backends.Scroll:
		mouse(moved, in.At, input.DispatchMouseEventParams{})
		mouse(
			input.DispatchMouseEventTypeMouseWheel,
			in.At,
			input.DispatchMouseEventParams{DeltaX: float64(in.DX * notch), DeltaY: float64(in.DY * notch)},
		)
	case backends.Chord:
		keys = chordKeys(in)
	case backends.Text:
		for _, r := range in {
			keys = append(keys, stroke(characterKey(r))...)
		}
	}
	for _, key := range keys {
		events = append(events, devtools.Start(s, input.DispatchKeyEvent, key))
	}
	return events
}
