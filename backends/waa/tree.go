package waa

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/pywinauto"
)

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
	t.readings = newReadings(g, t.look, func(a, b *pywinauto.Reading) bool {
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

func (t *tree) look(ctx context.Context) (*pywinauto.Reading, error) {
	dump, err := decode[struct{ AT string }](t.get(ctx, "/accessibility?backend=uia"))
	if err != nil {
		return nil, err
	}
	var asked answer
	pinned := backends.WindowID(t.pinned.Load())
	if pinned != 0 {
		if asked, err = t.python(ctx, order{Do: "hints"}); err != nil {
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
	t.stir()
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
