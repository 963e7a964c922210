//go:build darwin || linux

package macos

import (
	"fmt"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/gesture"
	"github.com/reprise/reprise/backends/macos/internal/apple"
)

// plan turns input into gestures, each of which leaves every key and button up.
func plan(sc *apple.Scope, in backends.Input) ([][]apple.Event, error) {
	switch in := in.(type) {
	case backends.Click:
		return [][]apple.Event{click(in)}, nil
	case backends.Drag:
		return [][]apple.Event{drag(in)}, nil
	case backends.Scroll:
		return [][]apple.Event{
			{{Type: apple.Moved, At: in.At}, {Type: apple.Wheel, At: in.At, Up: -in.DY, Left: -in.DX}},
		}, nil
	case backends.Chord:
		s, ok := readLayout(sc).shortcut(in.Key)
		if !ok {
			return nil, fmt.Errorf("the keyboard layout has no key %q", in.Key)
		}
		s.mods |= in.Mods
		return [][]apple.Event{s.events("")}, nil
	case backends.Text:
		return typing(readLayout(sc), string(in)), nil
	}
	return nil, fmt.Errorf("%T is not a kind of input", in)
}

// typing sends each character as the text of its own key event, which no layout or lock key changes.
// The key is the layout's own where it has one, for applications that go by keys.
func typing(l *layout, text string) [][]apple.Event {
	var gestures [][]apple.Event
	for _, r := range text {
		s, _ := l.typing(r)
		gestures = append(gestures, s.events(string(r)))
	}
	return gestures
}

// presses are the events of each button, down and up.
var presses = map[backends.Button][2]apple.EventType{
	backends.Left:   {apple.LeftDown, apple.LeftUp},
	backends.Right:  {apple.RightDown, apple.RightUp},
	backends.Middle: {apple.OtherDown, apple.OtherUp},
}

func click(c backends.Click) []apple.Event {
	events := []apple.Event{{Type: apple.Moved, At: c.At}}
	for n := 1; n == 1 || n == 2 && c.Double; n++ {
		for _, kind := range presses[c.Button] {
			events = append(events, apple.Event{Type: kind, At: c.At, Button: c.Button, Clicks: n})
		}
	}
	return events
}

func drag(d backends.Drag) []apple.Event {
	events := []apple.Event{{Type: apple.Moved, At: d.From}, {Type: apple.LeftDown, At: d.From, Clicks: 1}}
	for _, at := range gesture.Path(d) {
		events = append(events, apple.Event{Type: apple.LeftDragged, At: at, Clicks: 1})
	}
	return append(events, apple.Event{Type: apple.LeftUp, At: d.To, Clicks: 1})
}
