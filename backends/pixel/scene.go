package pixel

import (
	"fmt"
	"image"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/vision"
)

// scene is the last reading of the application. Each element keeps its handle from one to the next.
type scene struct {
	// known are the elements, and while a menu or dialog is open also those that it may hide.
	elements, known []*element
	// readings are the fields' text as OCR gave it.
	readings map[backends.Ref]reading
	drawn    []drawnWindow
	// outlines are all that could have been menus, and menus those that were. Unopened are the
	// outlines that were there before the click at opener.
	outlines, menus, unopened []backends.Rect
	// choosing is set while the last click was on a list of choices, so that a menu holds its options.
	choosing bool
	opener   *backends.Point
	handles  int
}

type reading struct {
	text   string
	secret bool
}

// drawnWindow is a dialog or menu that is part of another window's picture.
type drawnWindow struct {
	backends.Window
	host backends.WindowID
}

// drawnIDs is where their ids start, above any platform's.
const drawnIDs = 1 << 52

// mostHidden keeps a clock behind a dialog from being remembered without end.
const mostHidden = 500

// composer makes the next scene from the last.
type composer struct {
	last, next *scene
	hand       *hand
	snapshot   *backends.Snapshot
	kept       map[backends.Ref]bool
}

func (s *scene) compose(shots []*shot, h *hand) *backends.Snapshot {
	c := composer{
		s,
		&scene{handles: s.handles, choosing: s.choosing, readings: map[backends.Ref]reading{}},
		h,
		&backends.Snapshot{Inferred: true},
		map[backends.Ref]bool{},
	}
	c.next.opener = h.opener
	c.next.unopened = s.unopened
	if h.opener != s.opener {
		c.next.unopened = s.outlines
		c.next.choosing = s.choosing && len(s.menus) > 0 || h.opener != nil &&
			slices.ContainsFunc(
				s.elements,
				func(e *element) bool { return e.Role == backends.RoleCombobox && e.Bounds.Contains(*h.opener) },
			)
	}
	for i, shot := range shots {
		c.window(shot, shots[i+1:])
	}
	hidden := slices.DeleteFunc(slices.Clone(s.known), func(e *element) bool {
		covered := len(c.snapshot.Windows) > 1 && e.Window == c.snapshot.Windows[0].ID
		// A tick that is being drawn hides its box, and a selection can hide the field with the focus.
		return c.kept[e.Ref] || !covered && e.Role != backends.RoleCheckbox && e.Bounds != h.field
	})
	c.next.known = slices.Concat(c.next.elements, hidden[:min(len(hidden), mostHidden)])
	var fields []*element
	for _, e := range c.next.elements {
		if e.Role == backends.RoleTextbox {
			was, known := s.readings[e.Ref]
			c.next.readings[e.Ref] = reading{e.Value, e.Is(backends.Secret)}
			fields = append(fields, e)
			h.explain(e, known && (was.secret != e.Is(backends.Secret) || was.text != e.Value))
		}
	}
	h.focus(fields)
	for _, e := range c.next.elements {
		c.snapshot.Nodes = append(c.snapshot.Nodes, e.Node)
	}
	*s = *c.next
	return c.snapshot
}

// add places an element and its descendants on the screen.
func (c *composer) add(e *element, parent int, window backends.WindowID, frame *backends.Frame) {
	e.Parent, e.Window, e.Bounds = parent, window, frame.Screen(e.area)
	if e.Ref == "" {
		c.identify(e)
	}
	position := len(c.next.elements)
	c.next.elements = append(c.next.elements, e)
	for _, child := range e.children {
		c.add(child, position, window, frame)
	}
}

// identify gives an element the handle and the exact place of the one that it was, or a new handle.
// A focus ring or a highlight shifts an edge by a pixel or two, which is no move.
func (c *composer) identify(e *element) {
	for _, old := range c.last.known {
		titled := e.Role == backends.RoleWindow
		if old.Role == e.Role && near(old.Bounds, e.Bounds) && !c.kept[old.Ref] &&
			(titled || old.Name == e.Name || vision.Alike(old.Name, e.Name)) {
			e.Ref = old.Ref
			e.Bounds = old.Bounds
			c.kept[old.Ref] = true
			e.handle = old.handle
			return
		}
	}
	c.next.handles++
	e.Ref = backends.Ref(fmt.Sprint(c.next.handles))
	e.handle = c.next.handles
}

func near(a, b backends.Rect) bool {
	slack := min(max(4, a.H/6), 12)
	within := func(x, y int) bool { return max(x-y, y-x) <= slack }
	return within(a.X, b.X) && within(a.Y, b.Y) && within(a.X+a.W, b.X+b.W) && within(a.Y+a.H, b.Y+b.H)
}

// fieldAt returns the field at a point, unless a menu or dialog lies over it.
func (s *scene) fieldAt(p backends.Point) *element {
	for _, e := range slices.Backward(s.elements) {
		if e.Parent < 0 && e.Bounds.Contains(p) {
			break
		}
		if e.Role == backends.RoleTextbox && e.Bounds.Contains(p) {
			return e
		}
	}
	return nil
}

// wasField keeps a field a field when its text fills it, and so looks like a button's.
func (c *composer) wasField(frame *backends.Frame) func(image.Rectangle) bool {
	return func(box image.Rectangle) bool {
		bounds := frame.Screen(box)
		f := c.last.fieldAt(bounds.Center())
		return f != nil && near(f.Bounds, bounds) &&
			slices.ContainsFunc(c.hand.entries, func(e *entry) bool { return near(e.field, bounds) })
	}
}
