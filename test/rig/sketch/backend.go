package sketch

import (
	"context"
	"fmt"
	"image"
	"os"
	"slices"
	"sync"

	"github.com/reprise/reprise/backends"
)

// Backend is a screen that a test draws, for what real applications cannot be made to do on cue. Its
// textboxes take clicks and keys; all else is up to the test.
type Backend struct {
	// Draw gives the current outline.
	Draw func() string
	// Clicked and Pressed, if set, are told of input. Their error is that of Send.
	Clicked func(backends.Node) error
	Pressed func(backends.Chord) error
	// Disturb, if set, alters what Desk reports.
	Disturb func(*backends.Desk)
	// Sees is the backend's kind. The default is Tree.
	Sees backends.Kind
	// Values are the textboxes' contents, by handle.
	Values map[backends.Ref]string
	// Sent is all the input so far.
	Sent []backends.Input

	mu    sync.Mutex
	focus backends.Ref
}

func (b *Backend) current() *backends.Snapshot {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := Snapshot(b.Draw())
	for i := range s.Nodes {
		n := &s.Nodes[i]
		if value, typed := b.Values[n.Ref]; typed && !n.Is(backends.Secret) {
			n.Value = value
		}
		if n.Ref == b.focus {
			n.State |= backends.Focused
		}
	}
	return s
}

func (b *Backend) Kind() backends.Kind {
	if b.Sees == "" {
		return backends.Tree
	}
	return b.Sees
}

func (b *Backend) Windows(context.Context) ([]backends.Window, error) {
	return b.current().Windows, nil
}
func (b *Backend) Attach(context.Context, backends.WindowID) error   { return nil }
func (b *Backend) Activate(context.Context, backends.WindowID) error { return nil }
func (b *Backend) Reveal(context.Context, backends.Ref, int) error   { return nil }

func (b *Backend) Display() string { return fmt.Sprintf("sketch %d %p", os.Getpid(), b) }
func (b *Backend) Close() error    { return nil }

func (b *Backend) Snapshot(context.Context, backends.Scope) (*backends.Snapshot, error) {
	return b.current(), nil
}

func (b *Backend) Read(_ context.Context, ref backends.Ref) (backends.Node, error) {
	s := b.current()
	if i := s.Find(ref); i >= 0 {
		return s.Nodes[i], nil
	}
	return backends.Node{}, backends.ErrGone
}

func (b *Backend) Focused(ctx context.Context) (backends.Node, error) { return b.Read(ctx, b.focus) }

func (b *Backend) Column(context.Context, backends.Ref, int) ([]string, error) {
	return nil, backends.ErrNoTree
}

func (b *Backend) Capture(_ context.Context, area backends.Rect) (*backends.Frame, error) {
	return &backends.Frame{Image: image.NewRGBA(image.Rect(0, 0, area.W, area.H)), Area: area}, nil
}

// Serial always differs from a snapshot's, since Draw may give anything at any time.
func (b *Backend) Serial(context.Context) (uint64, error) { return 1, nil }

func (b *Backend) Wait(ctx context.Context, _ uint64) error {
	<-ctx.Done()
	return ctx.Err()
}

func (b *Backend) Record(context.Context, func(backends.Event)) error { return backends.ErrNoTree }

func (b *Backend) Desk(_ context.Context, at backends.Point) (backends.Desk, error) {
	var desk backends.Desk
	for _, w := range b.current().Windows {
		if w.Kind != backends.PopupWindow {
			desk.Front = w
		}
		if w.Bounds.Contains(at) {
			desk.Top = w
		}
	}
	if b.Disturb != nil {
		b.Disturb(&desk)
	}
	return desk, nil
}

// selections select all of a textbox, whose caret is always at its end.
var selections = []backends.Input{
	backends.Chord{Mods: backends.Primary, Key: "a"},
	backends.Chord{Mods: backends.Shift, Key: backends.Home},
}

func (b *Backend) Send(_ context.Context, in backends.Input) error {
	s := b.current()
	selected := len(b.Sent) > 0 && slices.Contains(selections, b.Sent[len(b.Sent)-1])
	if b.Values == nil {
		b.Values = map[backends.Ref]string{}
	}
	b.Sent = append(b.Sent, in)
	switch in := in.(type) {
	case backends.Click:
		n := s.Nodes[s.At(in.At)]
		if n.Role == backends.RoleTextbox {
			b.focus = n.Ref
		} else if b.Clicked != nil {
			return b.Clicked(n)
		}
	case backends.Text:
		if selected {
			delete(b.Values, b.focus)
		}
		b.Values[b.focus] += string(in)
	case backends.Chord:
		if selected && in.Key == backends.Backspace {
			b.Values[b.focus] = ""
		}
		if b.Pressed != nil {
			return b.Pressed(in)
		}
	}
	return nil
}
