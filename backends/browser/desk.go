package browser

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

// unknownCover is no node's handle. It stands for something at a point that the tree does not hold.
const unknownCover backends.Ref = "unknown"

// Desk asks the browser's own hit test what a click at a point would reach.
func (b *Backend) Desk(ctx context.Context, at backends.Point) (desk backends.Desk, err error) {
	t, err := b.front()
	if err != nil {
		return desk, err
	}
	b.mu.Lock()
	r, dialog := b.latest, t.dialog
	desk.Touched = b.touched
	b.mu.Unlock()
	// The last reading names the window and what the hit test finds. It need not be new, since the test is.
	if r == nil || r.tab != t || dialog != nil || !b.sameDocuments(r) {
		if r, err = b.current(ctx); err != nil {
			return desk, err
		}
	}
	desk.Front = r.Windows[len(r.Windows)-1]
	for _, w := range r.Windows {
		if w.Bounds.Contains(at) {
			desk.Top = w
		}
	}
	if desk.Top.ID == 0 || desk.Front.Kind == backends.DialogWindow {
		return desk, nil
	}
	hitting, done := b.unblocked(ctx, t)
	defer done()
	if desk.Cover, err = r.cover(hitting, r.frames[r.tab.root], at); errors.Is(err, errBlocked) {
		return b.Desk(ctx, at)
	}
	if changedUnder(err) { // Nothing was hit, as on a scroll bar.
		desk.Cover = unknownCover
		err = nil
	}
	return desk, err
}

// cover hit-tests the outermost frame of a process, and goes on into a frame of another.
func (r *reading) cover(ctx context.Context, root *frame, at backends.Point) (backends.Ref, error) {
	hit, err := devtools.Call(ctx, root.session.Session, dom.GetNodeForLocation, dom.GetNodeForLocationParams{
		X: int64(
			at.X-root.origin.X,
		) + int64(
			root.ScrollOffsetX/root.scale,
		),
		Y: int64(at.Y-root.origin.Y) + int64(root.ScrollOffsetY/root.scale),
	})
	f := r.frames[hit.FrameID]
	switch {
	case err != nil || f == nil:
		return unknownCover, err
	case f.inner[hit.BackendNodeID] != nil && f.inner[hit.BackendNodeID].session != f.session:
		return r.cover(ctx, f.inner[hit.BackendNodeID], at)
	}
	return r.nodeFor(f, hit.BackendNodeID), nil
}

// nodeFor finds the node that an element is a part of. One that floats is a part of a control around
// it, but not of a container: that is how a transparent shield over a form is built.
func (r *reading) nodeFor(f *frame, id cdp.BackendNodeID) backends.Ref {
	for floating := false; id != 0; id = f.parent(id) {
		if ref := f.standsFor[id]; ref != "" {
			return ref
		}
		i := r.Find(f.ref(id))
		switch {
		case i < 0:
			floating = floating || f.floats(id)
		case floating && isContainer(r.Nodes[i].Role):
			return unknownCover
		default:
			return r.Nodes[i].Ref
		}
	}
	return unknownCover
}

func isContainer(role backends.Role) bool {
	return role == backends.RoleWindow || role == backends.RoleDialog || role == backends.RoleGroup ||
		role == backends.RoleScroll ||
		role == backends.RoleTable
}
