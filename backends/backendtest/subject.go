package backendtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
)

// Subject is a backend and the application on which it is checked.
type Subject struct {
	// Backend is attached to the application whose main window is Window.
	backends.Backend
	Window backends.WindowID
	// Person delivers input that does not come from Backend. A second backend's Send will do.
	Person func(context.Context, backends.Input) error
	// Stored, if set, returns the text box's content by a way that owes nothing to the backend's reading.
	Stored func(context.Context) (string, error)
}

func (s *Subject) send(ctx context.Context, inputs ...backends.Input) error {
	for _, in := range inputs {
		if err := s.Send(ctx, in); err != nil {
			return fmt.Errorf("send %T: %w", in, err)
		}
	}
	return nil
}

// snapshot reads the application, and checks what must hold of every snapshot.
func (s *Subject) snapshot(ctx context.Context) (*backends.Snapshot, error) {
	snapshot, err := s.Snapshot(ctx, backends.Showing)
	if err != nil {
		return nil, err
	}
	errs, refs := []error{snapshot.Validate()}, map[backends.Ref]bool{"": true}
	for _, n := range snapshot.Nodes {
		_, listed := snapshot.Window(n.Window)
		errs = append(errs,
			unless(!refs[n.Ref], "the handle %q is empty or used twice", n.Ref),
			unless(slices.Contains(backends.Roles, n.Role), "%q is no role", n.Role),
			unless(listed, "a %s is in a window that the snapshot lacks", n.Role),
			unless(!n.Is(backends.Hidden), "a hidden %s counts as showing", n.Role),
			unless(!n.Is(backends.Secret) || n.Value == "", "a password field has a value"))
		refs[n.Ref] = true
	}
	_, listed := snapshot.Window(s.Window)
	return snapshot, errors.Join(append(errs, unless(listed, "the snapshot lacks the attached window"))...)
}

// find waits for the first element in view that passes a test to hold still.
func (s *Subject) find(
	ctx context.Context,
	what string,
	test func(*backends.Node) bool,
) (snapshot *backends.Snapshot, index int, err error) {
	var place backends.Rect
	var since time.Time
	err = eventually(ctx, func() error {
		if snapshot, err = s.snapshot(ctx); err != nil {
			return err
		}
		for index = range snapshot.Nodes {
			if now := snapshot.Visible(index); test(&snapshot.Nodes[index]) && !now.Empty() {
				if now != place {
					place, since = now, time.Now()
				}
				return unless(time.Since(since) >= rest, "the %s keeps moving", what)
			}
		}
		return fmt.Errorf("no %s is in view", what)
	})
	return snapshot, index, err
}

// await waits until an element, read by its handle, passes a test.
func (s *Subject) await(ctx context.Context, ref backends.Ref, test func(*backends.Node) error) error {
	return eventually(ctx, func() error {
		n, err := s.Read(ctx, ref)
		if err != nil {
			return err
		}
		return errors.Join(
			unless(n.Ref == ref && n.Parent == -1, "Read gives the handle %q and the parent %d", n.Ref, n.Parent),
			test(&n))
	})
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
	described := w.Title != "" && w.App != "" && !w.Bounds.Empty()
	return errors.Join(
		unless(w.Ours && w.Kind == backends.MainWindow && described, "the attached window is listed as %+v", w),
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
	_, err = s.Read(ctx, "no such handle")
	if s.Kind() == backends.Pixels && len(snapshot.Nodes) == 0 {
		return unless(errors.Is(err, backends.ErrNoTree), "without a tree, Read gives %v", err)
	}
	if !errors.Is(err, backends.ErrGone) {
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
	ofWindow := frame.Area == frame.Area.Intersect(w.Bounds) && frame.Area.Contains(w.Bounds.Center())
	fullSize := frame.Pixels(frame.Area) == frame.Image.Rect && frame.Image.Rect.Dx() >= frame.Area.W
	return errors.Join(
		unless(ofWindow, "a picture of %v shows %v", w.Bounds, frame.Area),
		unless(fullSize, "a picture of %v has the size %v", frame.Area, frame.Image.Rect),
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
	unsendable := []backends.Input{
		backends.Text("a\nb"), backends.Text("caf\xe9"), backends.Chord{}, backends.Chord{Key: "return"},
	}
	for _, in := range unsendable {
		errs = append(errs, unless(!backends.MaybeSent(s.Send(ctx, in)), "Send does not refuse %#v", in))
	}
	return errors.Join(append(errs, s.holds(ctx, replacement))...)
}

// click clicks the first element with a role and, unless it is "", a name.
func (s *Subject) click(ctx context.Context, role backends.Role, name string) (backends.Node, error) {
	snapshot, i, err := s.find(ctx, fmt.Sprintf("%s %q", role, name), func(n *backends.Node) bool {
		return n.Role == role && (name == "" || n.Name == name)
	})
	if err != nil {
		return backends.Node{}, err
	}
	n := snapshot.Nodes[i]
	at := snapshot.Visible(i).Center()
	desk, err := s.Desk(ctx, at)
	cover := snapshot.Find(desk.Cover)
	uncovered := desk.Cover == "" || cover >= 0 && (snapshot.Inside(cover, i) || snapshot.Inside(i, cover))
	err = errors.Join(err,
		unless(desk.Top.ID == n.Window, "the %s is in another window than the one on top", role),
		unless(uncovered, "the %s counts as covered", role))
	if err != nil {
		return n, err
	}
	return n, s.send(ctx, backends.Click{At: at})
}

func (s *Subject) noticesPerson(ctx context.Context) error {
	_, at, err := s.box(ctx)
	if err != nil {
		return err
	}
	// On the point of the last click, a quick backend would make this one the second of a double click.
	at.X -= 40
	start := time.Now()
	sent := s.send(ctx, backends.Click{At: at}, backends.Text("3"))
	if err := errors.Join(sent, s.holds(ctx, replacement+"3")); err != nil {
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
		acted <- errors.Join(
			s.Person(ctx, backends.Click{At: at}),
			s.Person(ctx, backends.Text("5Q")),
			s.Person(ctx, backends.Chord{Key: backends.Backspace}),
		)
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
			unless(n.Ref == box.Ref && n.Is(backends.Focused), "the focus is on a %s with the states %b",
				n.Role, n.State),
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

// No editor corrects these texts. The first has what a keyboard layout or a 16-bit character can garble.
const (
	awkward     = "Zoë!1@ß_Жж山田😀"
	replacement = "B2"
)

var selectAll = backends.Chord{Mods: backends.Primary, Key: "a"}

func describe(e backends.Event, start time.Time) string {
	switch {
	case e.Kind == backends.Listening:
		return "listening"
	case e.Time.Before(start) || time.Until(e.Time) > pollEvery:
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
