package browser

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/chromedp/cdproto/cdp"

	"github.com/reprise/reprise/backends"
)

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

// recorder follows the input that pages report: it tells a person's from ours, and queues it for Record.
type recorder struct {
	mu sync.Mutex
	// own holds the last times at which we sent input, and touched is when there last was any other.
	own     []span
	touched time.Time
	// queue takes events while a recording is under way, and failed is the first reason why that must fail.
	queue    chan backends.Event
	failed   error
	observed time.Time
}

// observe takes an event that no page reported.
func (r *recorder) observe(e backends.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.enqueue(e)
}

// beginOwnInput marks the input until endOwnInput as ours, and not a person's.
func (r *recorder) beginOwnInput() {
	const kept = 16 // A page's report of our input may come after we have sent more.
	r.mu.Lock()
	defer r.mu.Unlock()
	r.own = append(r.own[max(len(r.own)-kept, 0):], span{from: time.Now()})
}

func (r *recorder) endOwnInput() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.own[len(r.own)-1].to = time.Now()
}

func (r *recorder) lastTouch() time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.touched
}

func (r *recorder) forgetTouch() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.touched = time.Time{}
}

func (r *recorder) start() <-chan backends.Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = make(chan backends.Event, backends.Backlog)
	r.failed = nil
	return r.queue
}

func (r *recorder) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = nil
}

func (r *recorder) recording() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.queue != nil
}

func (r *recorder) failure() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failed
}

// take handles a report of input, given the page's last reading and the last that a snapshot showed.
func (r *recorder) take(in report, from source, latest, shown *reading) {
	r.mu.Lock()
	defer r.mu.Unlock()
	when := time.UnixMilli(in.Time)
	if !slices.ContainsFunc(r.own, func(s span) bool { return s.holds(when) }) {
		r.touched = when
	}
	if in.Kind == "composed" {
		r.enqueue(typed(when, in.Key))
		return
	}
	e, ok := in.event(latest, from.frame)
	if !ok {
		return
	}
	switch {
	case e.Kind != backends.ButtonUp && !from.front:
		r.failed = cmp.Or(r.failed, errOlderTab)
	case e.Kind == backends.ButtonDown && shown != nil && in.Appeared > shown.at.UnixMilli():
		r.failed = cmp.Or(r.failed, errUnseen)
	}
	r.enqueue(e)
}

func (r *recorder) enqueue(e backends.Event) {
	if !e.Time.After(r.observed) { // A page's clock counts milliseconds, and the order within one matters.
		e.Time = r.observed.Add(time.Microsecond)
	}
	r.observed = e.Time
	select {
	case r.queue <- e:
	default:
		r.failed = cmp.Or(r.failed, backends.ErrLost)
	}
}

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

var mouseEvents = map[string]backends.EventKind{
	"down":  backends.ButtonDown,
	"up":    backends.ButtonUp,
	"wheel": backends.Wheel,
}

// event gives the key or button that a report from a frame tells of, if it is one that a recording holds.
func (r report) event(latest *reading, frame cdp.FrameID) (e backends.Event, ok bool) {
	var origin backends.Point
	if latest != nil && latest.frames[frame] != nil {
		origin = latest.frames[frame].origin
	}
	e = backends.Event{
		Time:  time.UnixMilli(r.Time),
		Chord: backends.Chord{Mods: r.Mods},
		Field: r.field(latest, origin),
	}
	switch {
	case r.Kind == "key":
		e.Kind = backends.KeyDown
		e.Chord.Key = keyNamed(r.Key, r.Code)
		if utf8.RuneCountInString(r.Key) == 1 && (r.AltGraph || r.Mods&(backends.Ctrl|backends.Meta) == 0) {
			e.Text = r.Key
		}
		return e, e.Chord.Key != ""
	case r.Kind == "move", r.Button >= len(pageButtons):
		return e, false
	}
	e.Kind = mouseEvents[r.Kind]
	e.At = backends.Point{X: origin.X + r.X, Y: origin.Y + r.Y}
	e.Button = pageButtons[max(r.Button, 0)]
	e.DX = r.DX
	e.DY = r.DY
	return e, true
}

// field gives the text box that had the focus, with what it held just then, or nil.
func (r report) field(latest *reading, origin backends.Point) *backends.Node {
	if r.Field == nil || latest == nil {
		return nil
	}
	i := latest.At(backends.Point{X: origin.X + r.Field.X, Y: origin.Y + r.Field.Y})
	if i < 0 || latest.Nodes[i].Role != backends.RoleTextbox {
		return nil
	}
	field := latest.Nodes[i]
	field.Value = r.Field.Value
	field.State |= backends.Focused
	return &field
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
