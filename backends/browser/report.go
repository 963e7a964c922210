package browser

import (
	"slices"
	"time"
	"unicode/utf8"

	"github.com/chromedp/cdproto/cdp"

	"github.com/reprise/reprise/backends"
)

// reportKind says what our script reports. The empty one says only that the page has changed.
type reportKind string

const (
	reportMove     reportKind = "move" // any input of which only the time matters
	reportDown     reportKind = "down"
	reportUp       reportKind = "up"
	reportWheel    reportKind = "wheel"
	reportKey      reportKind = "key"
	reportComposed reportKind = "composed" // Key is the text that an input method made
	reportFile     reportKind = "file"     // Key is the file's name, and Count its place among the frame's
	reportHold     reportKind = "hold"     // input is being kept from the page until that has been read
	reportScript   reportKind = "script"   // the page itself goes back or closes its tab
)

// report is what our script sends.
type report struct {
	Kind     reportKind `json:"kind"`
	Time     int64      `json:"time"`
	X        int        `json:"x"`
	Y        int        `json:"y"`
	Mods     uint8      `json:"mods"`
	Button   int        `json:"button"`
	Count    int64      `json:"count"`
	DX       int        `json:"dx"`
	DY       int        `json:"dy"`
	Key      string     `json:"key"`
	Code     string     `json:"code"`
	AltGraph bool       `json:"altGraph"`
	// Target took the input, and Unread is set when it is newer than the last snapshot.
	Target *sighting `json:"target"`
	Unread bool      `json:"unread"`
	// Field is the element that has the focus, if it takes text.
	Field *sighting `json:"field"`
}

// pageButtons are the mouse buttons as a page numbers them.
var pageButtons = []backends.Button{backends.Left, backends.Middle, backends.Right}

var mouseEvents = map[reportKind]backends.EventKind{
	reportDown:  backends.ButtonDown,
	reportUp:    backends.ButtonUp,
	reportWheel: backends.Wheel,
}

// event gives what a report from a frame tells of, if a recording holds such a thing. The reading may be nil.
func (r report) event(in *reading, id cdp.FrameID) (e backends.Event, ok bool) {
	e = backends.Event{Time: time.UnixMilli(r.Time), Chord: backends.Chord{Mods: backends.Modifiers(r.Mods)}}
	switch r.Kind {
	case reportKey:
		e.Kind = backends.KeyDown
		e.Chord.Key = keyNamed(r.Key, r.Code)
		if utf8.RuneCountInString(r.Key) == 1 && (r.AltGraph || e.Chord.Mods&(backends.Ctrl|backends.Meta) == 0) {
			e.Text = r.Key
		}
		ok = e.Chord.Key != ""
	case reportComposed:
		e = typed(e.Time, r.Key)
		ok = true
	case reportFile:
		e.Kind = backends.FileChosen
		e.Text = r.Key
		ok = true
	default:
		if e.Kind, ok = mouseEvents[r.Kind]; !ok || r.Button >= len(pageButtons) {
			return e, false
		}
		e.At = backends.Point{X: r.X, Y: r.Y}
		e.Button = pageButtons[max(r.Button, 0)]
		e.DX = r.DX
		e.DY = r.DY
	}
	if in != nil && in.frames[id] != nil {
		r.place(&e, in, in.frames[id])
	}
	return e, ok
}

// place gives an event its point in the tab, its element and its field.
func (r report) place(e *backends.Event, in *reading, f *frame) {
	target := r.Target.find(f.layout)
	if _, isMouse := mouseEvents[r.Kind]; isMouse {
		target = f.textAt(target, e.At)
		e.At.X += f.origin.X
		e.At.Y += f.origin.Y
	}
	e.Target = in.listed(f, target)
	if r.Kind == reportComposed { // Its field holds the text already.
		return
	}
	ref := in.listed(f, r.Field.find(f.layout))
	i := slices.IndexFunc(in.Nodes, func(n backends.Node) bool {
		return n.Role == backends.RoleTextbox && (n.Ref == ref || n.Ref == ref+textPart)
	})
	if i < 0 {
		return
	}
	field := in.Nodes[i]
	field.Value = r.Field.Value
	field.State |= backends.Focused
	e.Field = &field
	if e.Kind == backends.KeyDown {
		e.Target = field.Ref
	}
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
