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

// Check is one part of the contract. It relies on the checks before it, and waits for the application
// until its context ends.
type Check struct {
	Name string
	Run  func(*Subject, context.Context) error
}

const (
	// glance is the pause between two tries of a condition.
	glance = 20 * time.Millisecond
	// rest is how long a new element must hold still before it is clicked.
	rest = 150 * time.Millisecond
)

// eventually tries a condition until it gives no error. It reports the last complaint that was not
// caused by the end of the context.
func eventually(ctx context.Context, try func() error) error {
	for last := try(); last != nil; {
		select {
		case <-ctx.Done():
			return last
		case <-time.After(glance):
		}
		if err := try(); err == nil || ctx.Err() == nil {
			last = err
		}
	}
	return nil
}

// unless returns an error when a condition does not hold.
func unless(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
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
			test(&n),
		)
	})
}
