package waa

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/reprise/reprise/backends"
)

// relay is the backend for Reprise's own server.
type relay struct{ *Guest }

func (b *relay) Kind() backends.Kind { return backends.Tree }

func (b *relay) Windows(ctx context.Context) ([]backends.Window, error) {
	r, err := b.call(ctx, "windows", request{})
	return r.Windows, err
}

func (b *relay) Attach(ctx context.Context, w backends.WindowID) error {
	_, err := b.call(ctx, "attach", request{Window: w})
	return err
}

func (b *relay) Activate(ctx context.Context, w backends.WindowID) error {
	_, err := b.call(ctx, "activate", request{Window: w})
	return err
}

func (b *relay) Snapshot(ctx context.Context, scope backends.Scope) (*backends.Snapshot, error) {
	r, err := b.call(ctx, "snapshot", request{Scope: scope})
	if err != nil {
		return nil, err
	}
	if err := validateSnapshot(r.Snapshot); err != nil {
		return nil, err
	}
	return r.Snapshot, nil
}

// maxDepth is well above the nesting of any application. Much of the matching walks up from each element.
const maxDepth = 512

// validateSnapshot checks that a snapshot from outside is a tree of bounded depth, in windows that it lists.
func validateSnapshot(s *backends.Snapshot) error {
	if s == nil {
		return errors.New("the guest gave no snapshot")
	}
	if err := s.Validate(); err != nil {
		return fmt.Errorf("the guest's snapshot: %w", err)
	}
	depths := make([]int, len(s.Nodes))
	for i, n := range s.Nodes {
		if n.Parent >= 0 {
			depths[i] = depths[n.Parent] + 1
		}
		if depths[i] > maxDepth || len(s.Windows) == 0 {
			return fmt.Errorf("the guest's snapshot has no window, or more than %d levels", maxDepth)
		}
	}
	return nil
}

func (b *relay) Read(ctx context.Context, ref backends.Ref) (backends.Node, error) {
	r, err := b.call(ctx, "read", request{Ref: ref})
	return r.Node, err
}

func (b *relay) Focused(ctx context.Context) (backends.Node, error) {
	r, err := b.call(ctx, "focused", request{})
	return r.Node, err
}

func (b *relay) Column(ctx context.Context, table backends.Ref, column int) ([]string, error) {
	r, err := b.call(ctx, "column", request{Ref: table, Index: column})
	return r.Cells, err
}

func (b *relay) Reveal(ctx context.Context, ref backends.Ref, row int) error {
	_, err := b.call(ctx, "reveal", request{Ref: ref, Index: row})
	return err
}

func (b *relay) Capture(ctx context.Context, area backends.Rect) (*backends.Frame, error) {
	r, err := b.call(ctx, "capture", request{Area: area})
	if err == nil && r.Area.Empty() {
		err = errors.New("the guest's picture shows no area")
	}
	image, err := decodePNG(r.PNG, err)
	if err != nil {
		return nil, err
	}
	return &backends.Frame{Image: image, Area: r.Area}, nil
}

func (b *relay) Serial(ctx context.Context) (uint64, error) {
	r, err := b.call(ctx, "serial", request{})
	return r.Serial, err
}

// Wait asks again when nothing has changed for as long as one request may take.
func (b *relay) Wait(ctx context.Context, after uint64) error {
	for {
		_, err := b.call(ctx, "wait", request{After: after})
		if ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
}

func (b *relay) Desk(ctx context.Context, at backends.Point) (backends.Desk, error) {
	r, err := b.call(ctx, "desk", request{At: at})
	if !r.Desk.Touched.IsZero() {
		r.Desk.Touched = time.Now().Add(r.Desk.Touched.Sub(r.Now))
	}
	return r.Desk, err
}

func (b *relay) Send(ctx context.Context, in backends.Input) error {
	return deliver(ctx, in, func(wire *input) error {
		_, err := b.call(ctx, "send", request{Input: wire})
		return err
	})
}

// stopLimit is how long a recording that has been told to end may take to deliver what is queued.
const stopLimit = 30 * time.Second

// Record reads a stream of batches of events, a line each. The guest holds a click until it is told to release it.
func (b *relay) Record(ctx context.Context, handle func(backends.Event)) error {
	work, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	stream, err := b.open(work, http.MethodPost, "/record", nil)
	if err != nil {
		return err
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(stopLimit, abandon)
		_, _ = b.call(work, "stop", request{}) // If it fails, the stream does too.
	})()
	lines := bufio.NewScanner(stream)
	c := clock{}
	for lines.Buffer(nil, maxReply); lines.Scan(); {
		n, err := decode[eventBatch](lines.Bytes(), nil)
		if err != nil || n.Ended {
			return cmp.Or(err, n.Fault.err())
		}
		for _, e := range c.events(n) {
			handle(e)
			if e.Held {
				if _, err := b.call(work, "release", request{}); err != nil {
					return err
				}
			}
		}
	}
	return errors.Join(errors.New("the connection to the guest was lost, and perhaps input with it"), lines.Err())
}

// Quirks are GTK's, since Reprise's own server may serve a Linux desktop.
func (*relay) Quirks() backends.Quirks { return backends.GTKQuirks() }
