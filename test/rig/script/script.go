// Package script writes a recorder's timeline by hand, so that a test decides what the recorder was quick
// enough to see. Screens are drawn as for package sketch.
package script

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/teach/compile"
	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/test/rig/sketch"
)

// Script is a timeline being written.
type Script struct {
	record.Timeline
	now time.Time
}

// Start begins with a screen.
func Start(outline string) *Script { return new(Script).Sees(outline) }

// Tick lets a moment pass, and returns the time.
func (s *Script) Tick() time.Time { return s.Waits(10 * time.Millisecond).now }

// Waits lets time pass.
func (s *Script) Waits(d time.Duration) *Script {
	s.now = s.now.Add(d)
	return s
}

// Sees adds a reading of the screen.
func (s *Script) Sees(outline string) *Script {
	s.Screens = append(s.Screens, &record.ScreenReading{
		Span:   record.Span{Start: s.Tick(), End: s.Tick()},
		Screen: &target.Screen{Snapshot: sketch.Snapshot(outline)},
	})
	return s
}

// SeesFocus adds a reading of just the element that has the focus on a screen.
func (s *Script) SeesFocus(outline string) *Script {
	for _, n := range sketch.Snapshot(outline).Nodes {
		if n.Is(backends.Focused) {
			s.Focus = append(s.Focus, record.NodeReading{Span: record.Span{Start: s.Tick(), End: s.Tick()}, Node: n})
		}
	}
	return s
}

// Latest is the last reading of the screen.
func (s *Script) Latest() *record.ScreenReading { return s.Screens[len(s.Screens)-1] }

// Cell is a cell of a row on the last screen, counting from one.
func (s *Script) Cell(row backends.Ref, column int) *backends.Node {
	screen := s.Latest().Screen
	return &screen.Nodes[screen.Find(row)+column]
}

// Does adds an event.
func (s *Script) Does(e backends.Event) *Script {
	e.Time = s.Tick()
	s.Events = append(s.Events, record.Event{Event: e, Before: s.Latest()})
	return s
}

func (s *Script) place(ref backends.Ref) backends.Point {
	screen := s.Latest().Screen
	return screen.Nodes[screen.Find(ref)].Bounds.Center()
}

// Clicks adds a held click.
func (s *Script) Clicks(ref backends.Ref) *Script { return s.Drags(ref, ref, backends.Left) }

// Drags adds a held press on one element, and its release on another.
func (s *Script) Drags(from, to backends.Ref, button backends.Button) *Script {
	s.Does(backends.Event{Kind: backends.ButtonDown, At: s.place(from), Button: button, Held: true})
	return s.Does(backends.Event{Kind: backends.ButtonUp, At: s.place(to), Button: button})
}

var namedKeys = map[rune]backends.Key{'\t': backends.Tab, '\n': backends.Enter, '\b': backends.Backspace}

// Types adds a key for each character. Tab, Enter and Backspace are written \t, \n and \b.
func (s *Script) Types(text string) *Script {
	for _, r := range text {
		e := backends.Event{Kind: backends.KeyDown, Chord: backends.Chord{Key: namedKeys[r]}}
		if e.Chord.Key == "" {
			e.Chord.Key = backends.Key(strings.ToLower(string(r)))
			e.Text = string(r)
		}
		s.Does(e)
	}
	return s
}

// Presses adds a key with Ctrl.
func (s *Script) Presses(key backends.Key) *Script {
	return s.Does(backends.Event{Kind: backends.KeyDown, Chord: backends.Chord{Mods: backends.Ctrl, Key: key}})
}

// Compile gives the recording and its flow from the parameters on, without the steps' ids, or an error's text in place of the flow.
func (s *Script) Compile(params map[string]string) (*record.Recording, string) {
	recording, _, err := record.Interpret(&s.Timeline, params)
	if err != nil {
		return nil, err.Error()
	}
	recording.Flow.Window = "App"
	bundle, err := compile.Bundle(recording, "")
	if err != nil {
		return recording, err.Error()
	}
	_, flow, _ := strings.Cut(string(bundle.Files[bundles.FlowFile]), "window: App\n")
	return recording, idLine.ReplaceAllString(flow, "")
}

var idLine = regexp.MustCompile(`(?m)^ +id: [a-z]{4}\n`)

// Flow is Compile's flow, with no value named.
func (s *Script) Flow() string {
	_, flow := s.Compile(nil)
	return flow
}

// Form draws a form with the fields "name" and "town" and the button "save". Focus is one of those, or "".
func Form(name, town, focus string) string {
	outline := fmt.Sprintf(`window "App"
  heading "New customer"
  textbox label="Name" ref="name" value=%q
  textbox label="Town" ref="town" value=%q
  button "Save" ref="save"`, name, town)
	ref := fmt.Sprintf("ref=%q", focus)
	return strings.Replace(outline, ref, ref+" focused", 1)
}
