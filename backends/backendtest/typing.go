package backendtest

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise/reprise/backends"
)

// No editor corrects these texts. The first has what a keyboard layout or a 16-bit character can garble.
const (
	awkward     = "Zoë!1@ß_Жж山田😀"
	replacement = "B2"
)

var selectAll = backends.Chord{Mods: backends.Primary, Key: "a"}

// box returns the text box and a point in it. Without a tree, the node is zero.
func (s *Subject) box(ctx context.Context) (backends.Node, backends.Point, error) {
	if s.Kind() == backends.Pixels {
		w, err := s.window(ctx)
		return backends.Node{}, w.Bounds.Center(), err
	}
	snapshot, i, err := s.find(ctx, "editable text box of several lines", func(n *backends.Node) bool {
		return n.Window == s.Window && n.Role == backends.RoleTextbox && n.Is(backends.Editable) &&
			n.Is(backends.Multiline)
	})
	if err != nil {
		return backends.Node{}, backends.Point{}, err
	}
	at := snapshot.Visible(i).Center()
	return snapshot.Nodes[i], at, unless(
		snapshot.Inside(snapshot.At(at), i),
		"another element lies at the text box's middle",
	)
}

// holds waits until both the backend and the application agree on the text.
func (s *Subject) holds(ctx context.Context, want string) error {
	box, _, err := s.box(ctx)
	if err == nil && box.Ref != "" {
		err = s.await(ctx, box.Ref, func(n *backends.Node) error {
			return unless(n.Value == want, "the text box reads as %q, not %q", n.Value, want)
		})
	}
	if err != nil || s.Stored == nil {
		return err
	}
	return eventually(ctx, func() error {
		got, err := s.Stored(ctx)
		return errors.Join(err, unless(got == want, "the application holds %q, not %q", got, want))
	})
}

func (s *Subject) focuses(ctx context.Context) error {
	box, at, err := s.box(ctx)
	if err != nil {
		return err
	}
	if box.Value != "" {
		return errors.New("the text box is not empty")
	}
	if err := s.send(ctx, backends.Click{At: at}); err != nil || box.Ref == "" {
		return err
	}
	return eventually(ctx, func() error {
		n, err := s.Focused(ctx)
		return errors.Join(
			err,
			unless(
				n.Ref == box.Ref && n.Is(backends.Focused),
				"the focus is on a %s with the states %b",
				n.Role,
				n.State,
			),
		)
	})
}

func (s *Subject) types(ctx context.Context) error {
	before, err := s.Serial(ctx)
	if err != nil {
		return err
	}
	if err := s.send(ctx, backends.Text(awkward), backends.Chord{Key: backends.Enter}, backends.Text("7")); err != nil {
		return err
	}
	if err := s.Wait(ctx, before); err != nil {
		return fmt.Errorf("the serial does not grow: %w", err)
	}
	return s.holds(ctx, awkward+"\n7")
}

func (s *Subject) replaces(ctx context.Context) error {
	if err := s.send(ctx, selectAll, backends.Text(replacement)); err != nil {
		return err
	}
	return s.holds(ctx, replacement)
}

func (s *Subject) clears(ctx context.Context) error {
	if err := s.send(ctx, selectAll, backends.Chord{Key: backends.Backspace}); err != nil {
		return err
	}
	return s.holds(ctx, "")
}
