package waa

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/pywinauto"
)

const (
	// maxTurns bounds the scrolling to one row, and scrollTime is how long a list takes to glide.
	maxTurns   = 20
	scrollTime = 200 * time.Millisecond
)

// maxLayouts is more changes to the windows than come between an event and its delivery.
const maxLayouts = 32

// tree is Windows Agent Arena's guest by its elements. Each reading is of the whole desktop.
type tree struct {
	*Guest
	readings[*pywinauto.Reading]
	reader pywinauto.Reader
	pinned atomic.Uint64

	mu sync.Mutex
	// layouts are the windows of the latest readings, by which a late event is placed.
	layouts []layout
}

type layout struct {
	since time.Time
	pywinauto.Reading
}

func newTree(g *Guest) *tree {
	t := &tree{Guest: g}
	t.readings = newReadings(g, t.read, func(a, b *pywinauto.Reading) bool {
		return slices.Equal(a.Windows, b.Windows) && (a.Snapshot == nil) == (b.Snapshot == nil) &&
			(a.Snapshot == nil || slices.Equal(a.Snapshot.Nodes, b.Snapshot.Nodes))
	})
	return t
}

// treeLimit is the longest reading with which a step, which makes several, still meets its deadline.
const treeLimit = 2 * time.Second

// try reads the tree once. Unless the URL asks for the tree, it must come quickly.
func (t *tree) try(ctx context.Context) error {
	if t.view != treeView {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, treeLimit)
		defer cancel()
	}
	windows, err := t.Windows(ctx)
	if err == nil && len(windows) == 0 && t.view != treeView {
		return backends.ErrNoTree
	}
	return err
}

func (t *tree) read(ctx context.Context) (*pywinauto.Reading, error) {
	dump, err := decode[struct{ AT string }](t.get(ctx, "/accessibility?backend=uia"))
	if err != nil {
		return nil, err
	}
	var asked scriptResult
	pinned := backends.WindowID(t.pinned.Load())
	if pinned != 0 {
		if asked, err = t.python(ctx, scriptCall{Do: "hints"}); err != nil {
			return nil, err
		}
	}
	r, err := t.reader.Read(dump.AT, &asked.Hints, pinned)
	if err != nil {
		return nil, fmt.Errorf("the guest's element tree: %w", err)
	}
	t.remember(r)
	return r, nil
}

// application reads the desktop, on which the pinned application must be.
func (t *tree) application(ctx context.Context) (*pywinauto.Reading, uint64, error) {
	r, serial, err := t.current(ctx)
	if err == nil && r.Snapshot == nil {
		err = backends.ErrClosed
	}
	return r, serial, err
}

func (t *tree) Kind() backends.Kind { return backends.Tree }

func (t *tree) Windows(ctx context.Context) ([]backends.Window, error) {
	r, _, err := t.current(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Clone(r.Windows), nil
}

func (t *tree) Attach(ctx context.Context, w backends.WindowID) error {
	t.pinned.Store(uint64(w))
	t.invalidate()
	_, _, err := t.application(ctx)
	return err
}

// Snapshot holds what shows, whatever the scope, since the server lists nothing of closed menus.
func (t *tree) Snapshot(ctx context.Context, _ backends.Scope) (*backends.Snapshot, error) {
	r, serial, err := t.application(ctx)
	if err != nil {
		return nil, err
	}
	return &backends.Snapshot{
		Serial:  serial,
		Windows: slices.Clone(r.Snapshot.Windows),
		Nodes:   slices.Clone(r.Snapshot.Nodes),
	}, nil
}

func (t *tree) Read(ctx context.Context, ref backends.Ref) (backends.Node, error) {
	return t.innermost(ctx, func(n backends.Node) bool { return n.Ref == ref })
}

func (t *tree) Focused(ctx context.Context) (backends.Node, error) {
	return t.innermost(ctx, func(n backends.Node) bool { return n.Is(backends.Focused) })
}

func (t *tree) innermost(ctx context.Context, test func(backends.Node) bool) (backends.Node, error) {
	r, _, err := t.application(ctx)
	if err != nil {
		return backends.Node{}, err
	}
	for _, n := range slices.Backward(r.Snapshot.Nodes) {
		n.Parent = -1
		if test(n) {
			return n, nil
		}
	}
	return backends.Node{}, backends.ErrGone
}

func (t *tree) Column(ctx context.Context, table backends.Ref, column int) ([]string, error) {
	r, _, err := t.application(ctx)
	if err != nil {
		return nil, err
	}
	return r.Column(table, column)
}

func (t *tree) Capture(ctx context.Context, area backends.Rect) (*backends.Frame, error) {
	screen, err := t.Screenshot(ctx)
	if err != nil {
		return nil, err
	}
	return frame(screen, area)
}

func (t *tree) Desk(ctx context.Context, at backends.Point) (backends.Desk, error) {
	r, _, err := t.current(ctx)
	if err != nil {
		return backends.Desk{}, err
	}
	touched, err := t.touched(ctx)
	return backends.Desk{Front: r.Front, Top: r.Top(at), Touched: touched}, err
}

func (t *tree) Send(ctx context.Context, in backends.Input) error {
	defer t.invalidate()
	return t.Guest.Send(ctx, in)
}

// Activate does without the server's own route, which takes two seconds and any window whose title holds the text.
func (t *tree) Activate(ctx context.Context, id backends.WindowID) error {
	for asked := false; ; asked = true {
		r, _, err := t.application(ctx)
		if err != nil || r.Front.ID == id {
			return err
		}
		w, open := r.Snapshot.Window(id)
		switch {
		case !open:
			err = backends.ErrGone
		case asked:
			err = pause(ctx, pollEvery)
		default:
			_, err = t.python(ctx, scriptCall{Do: "activate", Window: w})
		}
		t.invalidate()
		if err != nil {
			return err
		}
	}
}

// Reveal turns the wheel over a list, since the server scrolls nothing itself.
func (t *tree) Reveal(ctx context.Context, table backends.Ref, row int) error {
	for range maxTurns {
		r, _, err := t.application(ctx)
		if err != nil {
			return err
		}
		turn, err := r.Toward(table, row)
		if err != nil || turn.DY == 0 {
			return err
		}
		if r.Top(turn.At).ID != r.Snapshot.Nodes[r.Snapshot.Find(table)].Window {
			return errors.New("another window covers the list")
		}
		if err := errors.Join(t.Send(ctx, turn), pause(ctx, scrollTime)); err != nil {
			return err
		}
	}
	return errors.New("the list does not scroll to the row")
}

func (t *tree) remember(r *pywinauto.Reading) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := len(t.layouts)
	if n > 0 && t.layouts[n-1].Front == r.Front && slices.Equal(t.layouts[n-1].Windows, r.Windows) {
		return
	}
	latest := layout{since: time.Now(), Reading: pywinauto.Reading{Windows: r.Windows, Front: r.Front}}
	t.layouts = append(t.layouts[max(n-maxLayouts, 0):], latest)
}

func (t *tree) layoutAt(moment time.Time) layout {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, l := range slices.Backward(t.layouts) {
		if l.since.Before(moment) {
			return l
		}
	}
	return t.layouts[0]
}

// Record leaves out what went to other applications.
func (t *tree) Record(ctx context.Context, handle func(backends.Event)) error {
	// Keys that follow a click go where it went, although no reading may have shown that yet.
	var click time.Time
	var ours bool
	return t.listen(ctx, func(e backends.Event) {
		t.invalidate()
		switch l := t.layoutAt(e.Time); {
		case e.Kind == backends.ButtonDown:
			click = e.Time
			ours = l.Top(e.At).Ours
		case e.Kind == backends.Wheel && !l.Top(e.At).Ours:
			return
		case e.Kind == backends.KeyDown && l.since.After(click):
			ours = l.Front.Ours || l.Front.ID == 0
		}
		if ours || e.Kind == backends.Listening || e.Kind == backends.Wheel {
			handle(e)
		}
	})
}
