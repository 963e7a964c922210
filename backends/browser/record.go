package browser

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/chromedp/cdproto/runtime"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

// inputState is what is known of input to the page. Backend.mu guards it.
type inputState struct {
	// own holds the last times at which we sent input, and touched is when there last was any other.
	own     []span
	touched time.Time
	// queue takes events while a recording is under way, and spoilt is the first reason why that must fail.
	queue    chan backends.Event
	spoilt   error
	observed time.Time
}

var (
	// A flow has no step that switches tabs, so its replay would be looking at another page.
	errOlderTab = errors.New(
		"an older tab was used while a newer one was open; close each new tab when you are done with it",
	)
	// A page cannot be held up without losing input, so a click is paired with the snapshot before it.
	errUnseen = errors.New(
		"something was clicked before it could be read; record again, with a short pause after the page changes",
	)
)

// span is a stretch of time. It is still going on while to is zero.
type span struct{ from, to time.Time }

func (s span) holds(t time.Time) bool {
	const precision = 2 * time.Millisecond // of a page's clock
	return t.After(s.from.Add(-precision)) && (s.to.IsZero() || t.Before(s.to.Add(precision)))
}

// report is what our script sends. One without a kind says only that the page has changed.
type report struct {
	Kind   string             `json:"kind"`
	Time   int64              `json:"time"`
	X      int                `json:"x"`
	Y      int                `json:"y"`
	Mods   backends.Modifiers `json:"mods"`
	Button int                `json:"button"`
	DX     int                `json:"dx"`
	DY     int                `json:"dy"`
	Key    string             `json:"key"`
	Code   string             `json:"code"`
	// Field is the input that has the focus, by its middle.
	Field *struct {
		Value string `json:"value"`
		X     int    `json:"x"`
		Y     int    `json:"y"`
	} `json:"field"`
	// Appeared is when the element that was pressed came into the page.
	Appeared int64 `json:"appeared"`
	AltGraph bool  `json:"altGraph"`
}

// pageButtons are the mouse buttons as a page numbers them.
var pageButtons = []backends.Button{backends.Left, backends.Middle, backends.Right}

func (b *Backend) reported(s *session, call *runtime.EventBindingCalled) {
	var r report
	if devtools.Decode([]byte(call.Payload), &r) != nil || r.Kind == "" {
		b.serial.Stir()
		return
	}
	e := backends.Event{Time: time.UnixMilli(r.Time), Chord: backends.Chord{Mods: r.Mods}}
	if !slices.ContainsFunc(b.own, func(s span) bool { return s.holds(e.Time) }) {
		b.touched = e.Time
	}
	origin := b.originOf(s, call.ExecutionContextID)
	if f := r.Field; f != nil && b.latest != nil {
		if i := b.latest.At(
			backends.Point{X: origin.X + f.X, Y: origin.Y + f.Y},
		); i >= 0 &&
			b.latest.Nodes[i].Role == backends.RoleTextbox {
			e.Field = new(b.latest.Nodes[i])
			e.Field.Value = f.Value
			e.Field.State = e.Field.State | backends.Focused
		}
	}
	switch r.Kind {
	case "move":
		return
	case "composed":
		b.observe(typed(e.Time, r.Key))
		return
	case "key":
		e.Kind = backends.KeyDown
		e.Chord.Key = keyNamed(r.Key, r.Code)
		if utf8.RuneCountInString(r.Key) == 1 && (r.AltGraph || r.Mods&(backends.Ctrl|backends.Meta) == 0) {
			e.Text = r.Key
		}
		if e.Chord.Key == "" {
			return
		}
	default:
		if r.Button >= len(pageButtons) {
			return
		}
		e.Kind = map[string]backends.EventKind{"down": backends.ButtonDown, "up": backends.ButtonUp, "wheel": backends.Wheel}[r.Kind]
		e.At = backends.Point{X: origin.X + r.X, Y: origin.Y + r.Y}
		e.Button = pageButtons[max(r.Button, 0)]
		e.DX = r.DX
		e.DY = r.DY
	}
	switch {
	case e.Kind != backends.ButtonUp && s.tab != b.tabs[len(b.tabs)-1]:
		b.spoilt = cmp.Or(b.spoilt, errOlderTab)
	case e.Kind == backends.ButtonDown && b.shown != nil && r.Appeared > b.shown.at.UnixMilli():
		b.spoilt = cmp.Or(b.spoilt, errUnseen)
	}
	b.observe(e)
}

func typed(at time.Time, text string) backends.Event {
	first, _ := utf8.DecodeRuneInString(text)
	return backends.Event{
		Kind:  backends.KeyDown,
		Time:  at,
		Chord: backends.Chord{Key: keyNamed(string(first), "")},
		Text:  text,
	}
}

// originOf gives the corner of the frame that a script context is in.
func (b *Backend) originOf(s *session, id runtime.ExecutionContextID) backends.Point {
	for _, w := range s.worlds {
		if w.id == id && b.latest != nil && b.latest.frames[w.frame] != nil {
			return b.latest.frames[w.frame].origin
		}
	}
	return backends.Point{}
}

func (b *Backend) observe(e backends.Event) {
	if !e.Time.After(b.observed) { // A page's clock counts milliseconds, and the order within one matters.
		e.Time = b.observed.Add(time.Microsecond)
	}
	b.observed = e.Time
	select {
	case b.queue <- e:
	default:
		b.spoilt = cmp.Or(b.spoilt, backends.ErrLost)
	}
}

// Record passes on the events that the browser marks as trusted, which a page's scripts cannot make.
// Those from Send are among them.
func (b *Backend) Record(ctx context.Context, handle func(backends.Event)) error {
	queue := make(chan backends.Event, backends.Backlog)
	b.mu.Lock()
	b.queue = queue
	b.spoilt = nil
	b.mu.Unlock()
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.queue = nil
	}()
	// A reading tells each frame that it is being recorded.
	b.serial.Stir()
	if err := b.untilReadable(ctx); err != nil {
		return err
	}
	handle(backends.Event{Kind: backends.Listening, Time: time.Now()})
	for ended := false; !ended; {
		select {
		case e := <-queue:
			handle(e)
			continue
		case <-ctx.Done():
			// A page's reports arrive before its answer to a later question.
			last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
			b.spoil()
			_, _ = b.Serial(last)
			cancel()
		case <-b.browser.Lost:
		}
		ended = true
	}
	b.mu.Lock()
	spoilt := b.spoilt
	b.mu.Unlock()
	for range len(queue) {
		handle(<-queue)
	}
	return spoilt
}
