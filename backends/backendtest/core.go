package backendtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
)

// Core checks a backend of any kind on a window that has an empty text box of several lines. Without a
// tree, the box must cover the window's middle. It is empty again afterwards.
var Core = []Check{
	{"lists windows", (*Subject).listsWindows},
	{"activates a window", (*Subject).activates},
	{"reads elements", (*Subject).readsElements},
	{"captures the screen", (*Subject).captures},
	{"clicks and sees the focus", (*Subject).focuses},
	{"types any text", (*Subject).types},
	{"replaces text", (*Subject).replaces},
	{"obeys its context", (*Subject).obeysContext},
	{"refuses what cannot be sent", (*Subject).refuses},
	{"tells a person from itself", (*Subject).noticesPerson},
	{"records", (*Subject).records},
	{"clears text", (*Subject).clears},
}

func (s *Subject) window(ctx context.Context) (backends.Window, error) {
	all, err := s.Windows(ctx)
	if i := slices.IndexFunc(all, func(w backends.Window) bool { return w.ID == s.Window }); i >= 0 {
		return all[i], nil
	}
	return backends.Window{}, errors.Join(errors.New("the attached window is not listed"), err)
}

func (s *Subject) listsWindows(ctx context.Context) error {
	w, err := s.window(ctx)
	if err != nil {
		return err
	}
	return errors.Join(
		unless(
			w.Ours && w.Kind == backends.MainWindow && w.Title != "" && w.App != "" && !w.Bounds.Empty(),
			"the attached window is listed as %+v",
			w,
		),
		unless(s.Display() != "", "the display has no name"),
	)
}

func (s *Subject) activates(ctx context.Context) error {
	if err := s.Activate(ctx, s.Window); err != nil {
		return err
	}
	return eventually(ctx, func() error {
		w, err := s.window(ctx)
		if err != nil {
			return err
		}
		desk, err := s.Desk(ctx, w.Bounds.Center())
		return errors.Join(err,
			unless(desk.Front.ID == w.ID && desk.Front.Ours, "a window of %q has the keyboard", desk.Front.App),
			unless(desk.Top.ID == w.ID && desk.Top.Ours, "a window of %q is on top", desk.Top.App),
			unless(!desk.Locked, "the screen counts as locked"))
	})
}

func (s *Subject) readsElements(ctx context.Context) error {
	snapshot, err := s.snapshot(ctx)
	if err != nil {
		return err
	}
	if _, err := s.Read(ctx, "no such handle"); s.Kind() == backends.Pixels && len(snapshot.Nodes) == 0 {
		return unless(errors.Is(err, backends.ErrNoTree), "without a tree, Read gives %v", err)
	} else if !errors.Is(err, backends.ErrGone) {
		return fmt.Errorf("for an unknown handle, Read gives %q", fmt.Sprint(err))
	}
	first, _, err := s.box(ctx)
	if err != nil {
		return err
	}
	second, _, err := s.box(ctx)
	return errors.Join(err, unless(first.Ref == second.Ref, "the text box's handle changes between snapshots"))
}

// captures allows for a window that shows before it is painted.
func (s *Subject) captures(ctx context.Context) error {
	return eventually(ctx, func() error { return s.capture(ctx) })
}

func (s *Subject) capture(ctx context.Context) error {
	w, err := s.window(ctx)
	if err != nil {
		return err
	}
	frame, err := s.Capture(ctx, w.Bounds)
	if err != nil {
		return err
	}
	pixels, varies := frame.Image.Pix, false
	for pixel := range slices.Chunk(pixels, 4) {
		varies = varies || !slices.Equal(pixel, pixels[:4])
	}
	return errors.Join(
		unless(
			frame.Area == frame.Area.Intersect(w.Bounds) && frame.Area.Contains(w.Bounds.Center()),
			"a picture of %v shows %v",
			w.Bounds,
			frame.Area,
		),
		unless(
			frame.Pixels(frame.Area) == frame.Image.Rect && frame.Image.Rect.Dx() >= frame.Area.W,
			"a picture of %v has the size %v",
			frame.Area,
			frame.Image.Rect,
		),
		unless(varies, "the picture is of one colour"),
	)
}

func (s *Subject) obeysContext(ctx context.Context) error {
	brief, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	waited := s.Wait(brief, ^uint64(0))
	<-brief.Done()
	sent := s.Send(brief, backends.Text("x"))
	return errors.Join(
		unless(errors.Is(waited, context.DeadlineExceeded), "at its deadline, Wait gives %v", waited),
		unless(!backends.MaybeSent(sent), "after its deadline, Send does not rule out input: %v", sent),
		s.holds(ctx, replacement))
}

func (s *Subject) refuses(ctx context.Context) error {
	var errs []error
	for _, in := range []backends.Input{backends.Text("a\nb"), backends.Text("caf\xe9"), backends.Chord{}, backends.Chord{Key: "return"}} {
		errs = append(errs, unless(!backends.MaybeSent(s.Send(ctx, in)), "Send does not refuse %#v", in))
	}
	return errors.Join(append(errs, s.holds(ctx, replacement))...)
}
