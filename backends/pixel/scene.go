package pixel

import (
	"fmt"
	"image"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/vision"
	"github.com/reprise/reprise/internal/vision/layout"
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

// maxHidden keeps a clock behind a dialog from being remembered without end.
const maxHidden = 500

// composer makes the next scene from the last.
type composer struct {
	last, next *scene
	input      *inputTracker
	snapshot   *backends.Snapshot
	kept       map[backends.Ref]bool
}

func (s *scene) compose(shots []*shot, input *inputTracker) *backends.Snapshot {
	c := composer{
		last:     s,
		next:     &scene{handles: s.handles, choosing: s.choosing, readings: map[backends.Ref]reading{}},
		input:    input,
		snapshot: &backends.Snapshot{Inferred: true},
		kept:     map[backends.Ref]bool{},
	}
	c.next.opener = input.opener
	c.next.unopened = s.unopened
	if input.opener != s.opener {
		c.next.unopened = s.outlines
		clicked := func(e *element) bool { return e.Role == backends.RoleCombobox && e.Bounds.Contains(*input.opener) }
		c.next.choosing = s.choosing && len(s.menus) > 0 ||
			input.opener != nil && slices.ContainsFunc(s.elements, clicked)
	}
	for i, shot := range shots {
		c.window(shot, shots[i+1:])
	}
	hidden := slices.DeleteFunc(slices.Clone(s.known), func(e *element) bool {
		covered := len(c.snapshot.Windows) > 1 && e.Window == c.snapshot.Windows[0].ID
		// A tick that is being drawn hides its box, and a selection can hide the field with the focus.
		return c.kept[e.Ref] || !covered && e.Role != backends.RoleCheckbox && e.Bounds != input.field
	})
	c.next.known = slices.Concat(c.next.elements, hidden[:min(len(hidden), maxHidden)])
	var fields []*element
	for _, e := range c.next.elements {
		if e.Role == backends.RoleTextbox {
			was, known := s.readings[e.Ref]
			c.next.readings[e.Ref] = reading{e.Value, e.Is(backends.Secret)}
			fields = append(fields, e)
			input.explain(e, known && (was.secret != e.Is(backends.Secret) || was.text != e.Value))
		}
	}
	input.focus(fields)
	for _, e := range c.next.elements {
		c.snapshot.Nodes = append(c.snapshot.Nodes, e.Node)
	}
	*s = *c.next
	return c.snapshot
}

// add places an element and its descendants on the screen.
func (c *composer) add(e *element, parent int, window backends.WindowID, frame *backends.Frame) {
	e.Parent = parent
	e.Window = window
	e.Bounds = frame.Screen(e.area)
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
			slices.ContainsFunc(c.input.entries, func(e *typedText) bool { return near(e.field, bounds) })
	}
}

// window reads one of the platform's windows, with the dialogs and menus that are drawn in it.
func (c *composer) window(s *shot, above []*shot) {
	c.snapshot.Windows = append(c.snapshot.Windows, s.window)
	all, taken := s.page.Gray.Rect, map[*layout.Mark]bool{}
	if s.window.Kind == backends.PopupWindow {
		if menu := s.page.menu(all, c.itemRole()); menu != nil {
			c.next.menus = append(c.next.menus, s.window.Bounds)
			c.add(menu, -1, s.window.ID, s.frame)
			return
		}
	}
	var covers []image.Rectangle
	for _, other := range above {
		covers = append(covers, s.frame.Pixels(other.window.Bounds))
	}
	read := func(role backends.Role, area, titleBar image.Rectangle) *element {
		r := region{s.page, area, covers, taken}
		e := newElement(role, area, r.title(titleBar)).set(backends.Modal, role == backends.RoleDialog)
		e.children = r.elements(c.wasField(s.frame))
		return e
	}
	// From the top down, so that each is known to cover those below.
	drawn := c.menus(s)
	for _, menu := range drawn {
		covers = append(covers, menu.area)
	}
	var titleBar image.Rectangle
	for i, w := range slices.Backward(s.page.Windows) {
		if i == 0 {
			titleBar = w.TitleBar
		} else if w.Bounds.Overlaps(s.page.Windows[0].Bounds) {
			drawn = append(drawn, read(backends.RoleDialog, w.Bounds, w.TitleBar))
			covers = append(covers, w.Bounds)
		}
	}
	role := backends.RoleWindow
	if s.window.Kind == backends.DialogWindow {
		role = backends.RoleDialog
	}
	root := read(role, all, titleBar)
	if root.Name == "" {
		root.Name = s.window.Title
	}
	c.add(root, -1, s.window.ID, s.frame)
	for _, e := range slices.Backward(drawn) {
		c.addDrawn(e, s)
	}
}

func (c *composer) addDrawn(e *element, s *shot) {
	e.Bounds = s.frame.Screen(e.area)
	c.identify(e)
	w := s.window
	w.ID = drawnIDs + backends.WindowID(e.handle)
	w.Kind = backends.DialogWindow
	w.Title = e.Name
	w.Bounds = e.Bounds
	if e.Role == backends.RoleMenu {
		w.Kind = backends.PopupWindow
	}
	c.snapshot.Windows = append(c.snapshot.Windows, w)
	c.next.drawn = append(c.next.drawn, drawnWindow{w, s.window.ID})
	c.add(e, -1, w.ID, s.frame)
}

func (c *composer) itemRole() backends.Role {
	if c.next.choosing {
		return backends.RoleOption
	}
	return backends.RoleMenuItem
}

// menus finds the open menus. Nothing in one picture tells a menu from a list that is part of a form,
// so it must also have appeared by the last click.
func (c *composer) menus(s *shot) (found []*element) {
	for _, outline := range s.page.Outlines {
		bounds := s.frame.Screen(outline)
		same := func(old backends.Rect) bool { return 10*old.Intersect(bounds).Area() > 8*old.Union(bounds).Area() }
		// A list's highlighted row divides it anew.
		partOf := func(old backends.Rect) bool { return 10*old.Intersect(bounds).Area() > 8*bounds.Area() }
		reach := s.frame.Screen(outline.Inset(-s.page.Units(4)))
		opened := c.input.opener != nil && reach.Contains(*c.input.opener) &&
			!slices.ContainsFunc(c.next.unopened, partOf)
		menu := s.page.menu(outline, c.itemRole())
		startsHere := func(h image.Rectangle) bool { return max(h.Min.X-outline.Min.X, outline.Min.X-h.Min.X) <= 4 }
		listed := slices.ContainsFunc(s.page.Tables, func(t layout.Table) bool {
			return outline.Overlaps(t.Bounds) && slices.ContainsFunc(t.Headers, startsHere)
		})
		if menu == nil || listed ||
			slices.ContainsFunc(s.page.Windows, func(w layout.Window) bool { return w.Bounds == outline }) {
			continue
		}
		c.next.outlines = append(c.next.outlines, bounds)
		around := func(upper backends.Rect) bool { return upper.Contains(bounds.Center()) }
		if slices.ContainsFunc(c.next.menus, around) {
			continue // the part below a highlighted line
		}
		if opened && len(menu.children) > 1 || slices.ContainsFunc(c.last.menus, same) {
			found = append(found, menu)
			c.next.menus = append(c.next.menus, bounds)
		}
	}
	return found
}
