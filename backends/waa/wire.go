package waa

import (
	"context"
	"errors"
	"os/exec"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/environ"
)

// serverName is how Reprise's own server answers a probe.
const serverName = "reprise/1"

type probe struct {
	Server string `json:"server"`
}

// command and executed are the request and the reply of /execute.
type command struct {
	Args []string `json:"command"`
}

// program prepares a command, which is not shown the token.
func (c command) program(ctx context.Context) (*exec.Cmd, error) {
	if len(c.Args) == 0 {
		return nil, errors.New("the request names no program")
	}
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Env = environ.For()
	cmd.WaitDelay = time.Second
	return cmd, nil
}

type executed struct {
	Output string `json:"output"`
	Error  string `json:"error"`
	Code   int    `json:"returncode"`
}

// input is a backends.Input as JSON. One field is set.
type input struct {
	Click  *backends.Click  `json:",omitempty"`
	Drag   *backends.Drag   `json:",omitempty"`
	Scroll *backends.Scroll `json:",omitempty"`
	Chord  *backends.Chord  `json:",omitempty"`
	Text   *backends.Text   `json:",omitempty"`
}

func newInput(in backends.Input) *input {
	var wire input
	switch in := in.(type) {
	case backends.Click:
		wire.Click = &in
	case backends.Drag:
		wire.Drag = &in
	case backends.Scroll:
		wire.Scroll = &in
	case backends.Chord:
		wire.Chord = &in
	case backends.Text:
		wire.Text = &in
	}
	return &wire
}

func (in *input) plain() (backends.Input, error) {
	switch {
	case in == nil:
	case in.Click != nil:
		return *in.Click, nil
	case in.Drag != nil:
		return *in.Drag, nil
	case in.Scroll != nil:
		return *in.Scroll, nil
	case in.Chord != nil:
		return *in.Chord, nil
	case in.Text != nil:
		return *in.Text, nil
	}
	return nil, backends.Unsent(errors.New("the request holds no input"))
}

// request and reply are the arguments and the results of a backend's method. Each method uses a few.
type request struct {
	Window backends.WindowID `json:",omitzero"`
	Scope  backends.Scope    `json:",omitzero"`
	Ref    backends.Ref      `json:",omitzero"`
	Index  int               `json:",omitzero"`
	Area   backends.Rect     `json:",omitzero"`
	At     backends.Point    `json:",omitzero"`
	After  uint64            `json:",omitzero"`
	Input  *input            `json:",omitzero"`
}

type reply struct {
	Windows  []backends.Window  `json:",omitzero"`
	Snapshot *backends.Snapshot `json:",omitzero"`
	Node     backends.Node      `json:",omitzero"`
	Cells    []string           `json:",omitzero"`
	PNG      []byte             `json:",omitzero"`
	Area     backends.Rect      `json:",omitzero"`
	Serial   uint64             `json:",omitzero"`
	Desk     backends.Desk      `json:",omitzero"`
	// Now is the guest's time, against which Desk.Touched is read.
	Now   time.Time `json:",omitzero"`
	Fault *fault    `json:",omitzero"`
}

// fault is a backend's error as JSON.
type fault struct {
	Message                      string
	Gone, Closed, NoTree, Unsent bool
}

func newFault(err error) *fault {
	if err == nil {
		return nil
	}
	return &fault{
		Message: err.Error(),
		Gone:    errors.Is(err, backends.ErrGone),
		Closed:  errors.Is(err, backends.ErrClosed),
		NoTree:  errors.Is(err, backends.ErrNoTree),
		Unsent:  !backends.MaybeSent(err),
	}
}

func (f *fault) Error() string { return f.Message }

func (f *fault) Is(target error) bool {
	return f.Gone && target == backends.ErrGone || f.Closed && target == backends.ErrClosed ||
		f.NoTree && target == backends.ErrNoTree
}

func (f *fault) err() error {
	switch {
	case f == nil:
		return nil
	case f.Unsent:
		return backends.Unsent(f)
	}
	return f
}

// event is a backends.Event as JSON.
type event struct {
	Kind backends.EventKind
	// Time is in seconds on the guest's clock.
	Time   float64
	At     backends.Point
	Button backends.Button
	DX, DY int
	// Mods has the bits of a backends.Modifiers, whose own JSON is text.
	Mods  uint8
	Key   backends.Key
	Text  string
	Field *backends.Node
	Held  bool
}

// eventBatch is a recording's new events at one moment of the guest's clock.
type eventBatch struct {
	Now    float64
	Events []event
	// Ended is set on the last batch from Reprise's own server, with the reason in Fault.
	Ended bool
	Fault *fault
}

// clock turns the guest's times into ours. The quickest reply so far fits the two together best.
type clock struct{ zero, latest time.Time }

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// events returns the events of a batch that has just come.
func (c *clock) events(n eventBatch) (events []backends.Event) {
	if zero := time.Now().Add(-seconds(n.Now)); c.zero.IsZero() || zero.Before(c.zero) {
		c.zero = zero
	}
	for _, e := range n.Events {
		if at := c.zero.Add(seconds(e.Time)); at.After(c.latest) {
			c.latest = at
		}
		events = append(events, backends.Event{
			Kind: e.Kind, Time: c.latest, At: e.At, Button: e.Button, DX: e.DX, DY: e.DY,
			Chord: backends.Chord{Mods: backends.Modifiers(e.Mods), Key: e.Key},
			Text:  e.Text, Field: e.Field, Held: e.Held,
		})
	}
	return events
}

// newEvent gives an event its time in seconds since the start of the recording.
func newEvent(e backends.Event, start time.Time) event {
	return event{
		Kind: e.Kind, Time: e.Time.Sub(start).Seconds(), At: e.At, Button: e.Button, DX: e.DX, DY: e.DY,
		Mods: uint8(e.Chord.Mods), Key: e.Chord.Key, Text: e.Text, Field: e.Field, Held: e.Held,
	}
}
