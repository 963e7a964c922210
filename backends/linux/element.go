//go:build linux

package linux

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
)

// maxDepth is far beyond any real tree, and ends a loop in a faulty one.
const maxDepth = 200

// element is a node being read. Its bounds are in the toolkit's units, and it has no window yet.
type element struct {
	backends.Node
	object object
	native nativeRole
	state  nativeState
	kids   []*element
	table  *element // of a row or cell that the toolkit makes on demand
}

// place is what an element's ancestors say about it.
type place struct {
	depth  int
	parent backends.Role
	hidden bool
	paged  bool // in a viewport of GTK's, where what is out of view has no place
	alone  bool // its children are not wanted
}

func (p place) inside(e *element) place {
	return place{
		depth:  p.depth + 1,
		parent: e.Role,
		hidden: e.Is(backends.Hidden),
		paged:  p.paged && e.Role != backends.RoleMenu || e.native == nativeViewport,
	}
}

// walk reads an element and its descendants. It gives nil for one that is out of scope.
func (r *reader) walk(o object, at place) *element {
	if at.depth > maxDepth {
		r.fail(fmt.Errorf("the application's elements nest more than %d deep", maxDepth))
	}
	if o.null() || r.ctx.Err() != nil {
		return nil
	}
	kind := r.ask(o, role)
	offers := r.ask(o, interfaces)
	status := r.ask(o, state)
	e := &element{object: o, native: nativeRole(get[int32](r, kind)), state: r.state(status)}
	e.Ref, e.Role = o.ref(""), e.native.role()
	e.State = e.state.translate(e.Role)
	if e.state.has(isDefunct) {
		r.fail(backends.ErrGone)
	}
	if e.native == nativeTooltip || e.native == nativeSeparator || !e.state.has(isVisible|isShowing) && !r.hidden {
		return nil
	}
	has := func(iface string) bool { return slices.Contains(get[[]string](r, offers), "org.a11y.atspi."+iface) }
	grid := e.Role == backends.RoleTable && has("Table")
	facts := r.askFacts(e, has)
	var kids *answer
	if !grid && !at.alone && r.mayHold(e, at) {
		kids = r.ask(o, children)
	}
	// Depth costs a round trip for each level, so the children do not wait for the other facts.
	e.Bounds = r.rect(facts.extents)
	if !at.hidden && r.outOfView(e, at, get[box](r, facts.extents)) {
		e.State |= backends.Offscreen
	} else if at.hidden || !r.drawn(e) {
		if !r.hidden {
			return nil
		}
		e.State = e.State | backends.Hidden
		e.Bounds = backends.Rect{}
	}
	if r.gtk3 && e.Bounds.W == 1 && e.Bounds.H == 1 && !at.alone {
		r.unplaced.Store(true)
	}
	objects := get[[]object](r, kids)
	if e.Role == backends.RoleMenuItem && len(objects) > 0 && r.qt {
		e.State |= backends.Expandable
	}
	e.kids = compact(each(len(objects), func(i int) *element { return r.walk(objects[i], at.inside(e)) }))
	r.describe(e, facts)
	if grid {
		r.readTable(e, at)
	}
	r.shape(e, at)
	return e
}

func compact(elements []*element) []*element {
	return slices.DeleteFunc(elements, func(e *element) bool { return e == nil })
}

// mayHold reports whether an element can have children in scope.
func (r *reader) mayHold(e *element, at place) bool {
	switch e.Role {
	case backends.RoleLabel, backends.RoleHeading, backends.RoleImage, backends.RoleSlider, backends.RoleProgress,
		backends.RoleCheckbox, backends.RoleRadio, backends.RoleTextbox, backends.RoleHeader:
		return false
	case backends.RoleMenu, backends.RoleMenuItem:
		return r.hidden || r.popups || at.depth == 0 || r.qt
	case backends.RoleButton:
		return r.hidden || !e.state.has(isExpandable) || e.state.has(isExpanded)
	case backends.RoleTab:
		return r.hidden || e.state.has(isSelected)
	}
	return !e.state.has(isManager)
}

// rect gives the zero Rect for an element that has no place. GTK puts those at the lowest integer.
func (r *reader) rect(a *answer) backends.Rect {
	b := get[box](r, a)
	if b.X < math.MinInt32/2 || b.Y < math.MinInt32/2 {
		return backends.Rect{}
	}
	return backends.Rect{X: int(b.X), Y: int(b.Y), W: int(b.W), H: int(b.H)}
}

// drawn reports whether an element has a place on a current page. GTK gives a tab whose label is turned off no size.
func (r *reader) drawn(e *element) bool {
	if e.Role == backends.RoleTab && e.state.has(isSelected) {
		return true
	}
	return e.state.has(isShowing|isVisible) && !e.Bounds.Empty()
}

// outOfView recognises what GTK has scrolled away: it is visible and has a size, but no place. So is
// a viewport that merely lies low in its parent, by a fault of GTK's.
func (r *reader) outOfView(e *element, at place, b box) bool {
	if e.native == nativeScrollBar || e.Role == backends.RoleMenu && at.parent != backends.RoleMenuBar ||
		at.parent == backends.RoleToolbar || at.parent == backends.RoleTabList && !e.state.has(isSelected) {
		return false // these also lack a place when their container has put them away
	}
	return r.gtk3 && (at.paged || e.native == nativeViewport) && e.Bounds.Empty() && e.state.has(isVisible) &&
		b.W > 1 &&
		b.H > 1
}

// facts are the answers that describe one element.
type facts struct{ extents, name, id, relations, text, chosen *answer }

func (r *reader) askFacts(e *element, has func(string) bool) (f facts) {
	o := e.object
	if has("Component") {
		f.extents = r.ask(o, extents)
	}
	f.id = r.ask(o, identifier)
	f.name = r.ask(o, name)
	switch e.Role {
	case backends.RoleTextbox,
		backends.RoleCombobox,
		backends.RoleCheckbox,
		backends.RoleRadio,
		backends.RoleTable,
		backends.RoleCanvas:
		f.relations = r.ask(o, relations)
	case backends.RoleSlider, backends.RoleGroup, backends.RoleButton:
		if e.native != nativeScrollBar && e.native != nativeViewport {
			f.relations = r.ask(o, relations)
		}
	}
	if e.Role == backends.RoleTextbox && e.native != nativePassword && has("Text") {
		f.text = r.ask(o, text)
	}
	if e.Role == backends.RoleCombobox && has("Selection") {
		f.chosen = r.ask(o, chosen)
	}
	return f
}

func (r *reader) describe(e *element, f facts) {
	e.ID = get[string](r, f.id)
	e.Name = get[string](r, f.name)
	e.Value = get[string](r, f.text)
	if e.native == nativePassword {
		e.State |= backends.Secret
	}
	if e.Role == backends.RoleCombobox {
		// Both toolkits name a combo box after its choice, GTK only when it has no other name.
		if choice := get[object](r, f.chosen); !choice.null() {
			e.Value = now[string](r, choice, name)
		} else if f.chosen == nil {
			e.Value = e.Name
		}
		if e.Name == e.Value {
			e.Name = ""
		}
		if r.focusedCombobox() == e.object {
			e.State |= backends.Focused
		}
	}
	var labels []string
	for _, related := range get[[]relation](r, f.relations) {
		for _, label := range related.Targets {
			if related.Kind == labelledBy && !label.null() {
				labels = append(labels, now[string](r, label, name))
			}
		}
	}
	e.Label = strings.Join(slices.Compact(labels), " ")
	switch e.Role {
	case backends.RoleButton,
		backends.RoleCheckbox,
		backends.RoleRadio,
		backends.RoleLink,
		backends.RoleTextbox,
		backends.RoleCombobox:
		if e.Name == "" && e.Label == "" {
			e.Name = strings.TrimSpace(now[string](r, e.object, description))
		}
	}
}
