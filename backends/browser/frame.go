package browser

import (
	"fmt"
	"strconv"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
	"github.com/reprise/reprise/backends/internal/outline"
)

// frame is one document of a reading.
type frame struct {
	*layout
	id       cdp.FrameID
	session  *session
	document int
	// origin is the top left corner of its viewport, in the tab's.
	origin backends.Point
	ax     map[string]*axNode
	// inner gives the frame in each iframe element, and standsFor the control behind each label element.
	inner     map[cdp.BackendNodeID]*frame
	standsFor map[cdp.BackendNodeID]backends.Ref
}

func (f *frame) ref(id cdp.BackendNodeID) backends.Ref {
	return backends.Ref(strconv.Itoa(f.document) + "." + strconv.FormatInt(int64(id), 10))
}

// textPart ends the handle of an editable combobox's field, which is the same element.
const textPart = "/text"

func (f *frame) place(id cdp.BackendNodeID) backends.Rect {
	r := f.bounds(id)
	if !r.Empty() {
		r.X = r.X + f.origin.X
		r.Y = r.Y + f.origin.Y
	}
	return r
}

// contentBox asks for a box that the layout lacks. Where it may be missing, that is no fault.
func (w *walk) contentBox(f *frame, id cdp.BackendNodeID, optional bool) backends.Rect {
	box, err := devtools.Call(w.ctx, f.session.Session, dom.GetBoxModel, dom.GetBoxModelParams{BackendNodeID: id})
	if err != nil {
		if !optional {
			w.err = err
		}
		return backends.Rect{}
	}
	// It is relative to the outermost frame of its process.
	q, origin := box.Model.Content, w.frames[f.session.root].origin
	return rectOf(q[0]+float64(origin.X), q[1]+float64(origin.Y), q[4]-q[0], q[5]-q[1])
}

// iframe reads the document in a frame element, which may be in another process.
func (w *walk) iframe(f *frame, id cdp.BackendNodeID, in within) []*outline.Item {
	const tracker = 4 // Pages load frames of a pixel or two that nobody is meant to see.
	if size := f.bounds(id); size.W < tracker || size.H < tracker {
		return nil
	}
	described := devtools.Start(f.session.Session, dom.DescribeNode, dom.DescribeNodeParams{BackendNodeID: id})
	box := w.contentBox(f, id, false)
	owner, err := described.Wait(w.ctx)
	if err != nil || w.err != nil {
		w.err = fmt.Errorf("a frame cannot be read: %w", errLoading)
		return nil
	}
	s := f.session
	w.backend.mu.Lock()
	for _, other := range w.backend.sessions {
		if other.root == owner.Node.FrameID {
			s = other
		}
	}
	w.backend.mu.Unlock()
	inner, top, err := w.open(s, owner.Node.FrameID, backends.Point{X: box.X, Y: box.Y})
	w.err = err
	if err != nil {
		return nil
	}
	f.inner[id] = inner
	return w.children(inner, top, in)
}
