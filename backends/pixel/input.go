package pixel

import (
	"context"
	"time"

	"github.com/reprise/reprise/backends"
)

// Clipboard is a platform that can tell what was copied, exactly.
type Clipboard interface {
	// Copied calls copy, which makes the application copy some text, and waits for that text.
	Copied(ctx context.Context, copy func() error) (string, error)
}

const (
	// answerTime is how long a read waits for the screen to answer a click or a key, beyond the time
	// that sending it took. Pixels cannot tell when the application has taken it.
	answerTime = 100 * time.Millisecond
	// copyTime is the same for copied text.
	copyTime = 500 * time.Millisecond
	// mostMisses is how many copies in a row may go unanswered before the clipboard counts as blocked.
	mostMisses = 2
	// typingTime is how long a person's held click or key waits for what they typed before it.
	typingTime = time.Second
	// quietTime is how long the screen must rest before a person's held click is paired with it.
	quietTime, mostQuiets = 40 * time.Millisecond, 12
)

var copyChord = backends.Chord{Mods: backends.Primary, Key: "c"}

// Send delivers input and remembers it, since what was typed is known better than OCR can read it.
// Copying a field's text makes that text its value.
func (b *Backend) Send(ctx context.Context, in backends.Input) error {
	start := time.Now()
	b.mu.Lock()
	serial, limit := b.serial, copyTime+4*b.hand.lag
	clipboard, copies := b.Backend.(Clipboard)
	copies = copies && in == backends.Input(copyChord) && b.hand.misses < mostMisses
	b.mu.Unlock()
	if copies {
		return b.copy(ctx, clipboard, limit)
	}
	err := b.Backend.Send(ctx, in)
	if backends.MaybeSent(err) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.serial++
		b.hand.lag = time.Since(start)
		if b.hand.note(in, &b.scene) && serial+1 == b.serial {
			b.hand.unanswered, b.hand.answerBy = b.serial, time.Now().Add(answerTime+b.hand.lag)
		}
	}
	return err
}

func (b *Backend) copy(ctx context.Context, clipboard Clipboard, limit time.Duration) error {
	waiting, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var sendErr error
	text, err := clipboard.Copied(waiting, func() error {
		sendErr = b.Backend.Send(ctx, copyChord)
		return sendErr
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	b.hand.misses++
	if err == nil {
		b.hand.misses = 0
		b.hand.copied(text)
	}
	return sendErr
}

// awaitAnswer gives the screen a moment to show the effect of the last input.
func (b *Backend) awaitAnswer(ctx context.Context) {
	b.mu.Lock()
	serial, by := b.hand.unanswered, b.hand.answerBy
	b.mu.Unlock()
	if time.Now().Before(by) {
		ctx, cancel := context.WithDeadline(ctx, by)
		defer cancel()
		_ = b.Wait(ctx, serial) // The read that follows reports any fault.
	}
}

// Record passes on the platform's events, and follows them as Send does its own input.
func (b *Backend) Record(ctx context.Context, handle func(backends.Event)) error {
	b.recording.Store(true)
	defer b.recording.Store(false)
	return b.Backend.Record(ctx, func(e backends.Event) {
		if e.Held {
			b.awaitTyping(context.WithoutCancel(ctx))
			b.awaitQuiet(context.WithoutCancel(ctx))
			handle(e)
		}
		b.mu.Lock()
		if e.Kind != backends.ButtonUp {
			b.serial = b.serial + 1
			b.changed = time.Now()
		}
		switch {
		case e.Kind == backends.ButtonDown:
			b.hand.note(backends.Click{At: e.At}, &b.scene)
			if !b.hand.field.Empty() {
				b.hand.look++ // A person needs no proof before they type.
			}
		case e.Kind == backends.KeyDown && e.Text != "":
			b.hand.note(backends.Text(e.Text), &b.scene)
		case e.Kind == backends.KeyDown:
			b.hand.note(e.Chord, &b.scene)
		}
		b.mu.Unlock()
		if !e.Held {
			handle(e)
		}
	})
}

// awaitTyping lets the last run of typing show, whole or masked, unless it never does.
func (b *Backend) awaitTyping(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, typingTime)
	defer cancel()
	for {
		s, err := b.Snapshot(ctx, backends.Showing)
		b.mu.Lock()
		pending := b.hand.pending()
		b.mu.Unlock()
		if err != nil || !pending || b.Wait(ctx, s.Serial) != nil {
			return
		}
	}
}

// awaitQuiet lets the screen finish drawing what the person has done so far.
func (b *Backend) awaitQuiet(ctx context.Context) {
	for range mostQuiets {
		serial, _ := b.Serial(ctx) // The recorder's own read reports any fault.
		b.mu.Lock()
		ctx, cancel := context.WithDeadline(ctx, b.changed.Add(quietTime))
		b.mu.Unlock()
		err := b.Wait(ctx, serial)
		cancel()
		if err != nil {
			break
		}
	}
}
