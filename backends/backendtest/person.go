package backendtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
)

func (s *Subject) noticesPerson(ctx context.Context) error {
	_, at, err := s.box(ctx)
	if err != nil {
		return err
	}
	// On the point of the last click, a quick backend would make this one the second of a double click.
	at.X -= 40
	start := time.Now()
	if err := errors.Join(
		s.send(ctx, backends.Click{At: at}, backends.Text("3")),
		s.holds(ctx, replacement+"3"),
	); err != nil {
		return err
	}
	touched := func() (bool, error) {
		desk, err := s.Desk(ctx, at)
		return desk.Touched.After(start), err
	}
	if ours, err := touched(); ours || err != nil {
		return errors.Join(errors.New("its own input counts as a person's, or someone used the mouse or keyboard"), err)
	}
	if err := s.Person(ctx, backends.Text("4")); err != nil {
		return err
	}
	return eventually(ctx, func() error {
		theirs, err := touched()
		return errors.Join(err, unless(theirs, "a person's key goes unnoticed"))
	})
}

func (s *Subject) records(ctx context.Context) error {
	_, at, err := s.box(ctx)
	if err != nil {
		return err
	}
	// A point away from the last click keeps this one from being the second of a double click.
	at.X += 40
	listening, stop := context.WithCancel(ctx)
	defer stop()
	start := time.Now()
	acted := make(chan error, 1)
	act := func() {
		defer stop()
		acted <- errors.Join(s.Person(ctx, backends.Click{At: at}), s.Person(ctx, backends.Text("5Q")), s.Person(ctx, backends.Chord{Key: backends.Backspace}))
	}
	var got []string
	err = s.Record(listening, func(e backends.Event) {
		if len(got) == 0 {
			go act()
		}
		got = append(got, describe(e, start))
	})
	if len(got) > 0 {
		err = errors.Join(err, <-acted)
	}
	want := []string{"listening", fmt.Sprint("down ", at), fmt.Sprint("up ", at), "text 5", "text Q", "key backspace"}
	if err := errors.Join(err, unless(slices.Equal(got, want), "it recorded %q, not %q", got, want)); err != nil {
		return err
	}
	return s.holds(ctx, replacement+"345")
}

func describe(e backends.Event, start time.Time) string {
	switch {
	case e.Kind == backends.Listening:
		return "listening"
	case e.Time.Before(start) || time.Until(e.Time) > glance:
		return "an event with a wrong time"
	case e.Kind == backends.ButtonDown && e.Button == backends.Left:
		return fmt.Sprint("down ", e.At)
	case e.Kind == backends.ButtonUp && e.Button == backends.Left:
		return fmt.Sprint("up ", e.At)
	case e.Kind == backends.KeyDown && e.Text != "":
		return "text " + e.Text
	case e.Kind == backends.KeyDown:
		return "key " + e.Chord.String()
	}
	return fmt.Sprintf("%+v", e)
}
