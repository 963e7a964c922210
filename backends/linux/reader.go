//go:build linux

package linux

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
	"github.com/reprise/reprise/backends/linux/internal/atspi"
)

// maxDepth is far beyond any real tree, and ends a loop in a faulty one.
const maxDepth = 200

// reader puts questions to the application. Asking does not wait, so that many calls are under way
// at once. After the first failure every answer is a zero value, and failure says why.
type reader struct {
	*application
	ctx  context.Context
	fail context.CancelCauseFunc

	hidden     bool // also read what does not show
	popups     bool // a menu or list is open somewhere
	lenient    bool // an element that the application lists and will not describe is left out
	wholeLists bool // a list keeps the rows that are out of view
	dialect    dialect

	// partialList is set by a list that may have more rows than it tells of.
	partialList atomic.Bool
	// doubtful is set when an element was left out that may only have been destroyed during the read.
	doubtful atomic.Bool

	// unplaced is set by an element of one pixel, as GTK's are from being shown until the next frame.
	unplaced        atomic.Bool
	focusedCombobox func() atspi.Object
	focusedView     func() atspi.Object
	// currentCells maps each of Qt's tables to the *element of its current cell.
	currentCells sync.Map
	// tables maps a handle to the *element of each table whose rows the toolkit makes on demand.
	tables sync.Map
	// places maps a handle to the place of each of LibreOffice's own widgets.
	places sync.Map
	// popovers holds the handles of GTK 4's elements that are drawn in a popup.
	popovers sync.Map
}

// failure ends the reading, and gives the first thing that went wrong.
func (r *reader) failure() error {
	defer r.fail(nil)
	return context.Cause(r.ctx)
}

// ask sends a question, unless its answer is known. Numbers complete it.
func (r *reader) ask(o atspi.Object, q *atspi.Question, numbers ...int) *atspi.Answer {
	if r.ctx.Err() != nil {
		return nil
	}
	if q.Lifetime == atspi.Moment || q.Lifetime == atspi.UntilEvent && r.toolkit != gtk3 {
		return r.call(o, q, numbers...)
	}
	key := query{Question: q}
	for _, n := range numbers {
		key.a = key.b
		key.b = int32(n)
	}
	return r.cache.recall(o, key, func() *atspi.Answer { return r.call(o, q, numbers...) })
}

func (r *reader) state(a *atspi.Answer) (s nativeState) {
	for i, word := range get[[]uint32](r, a) {
		s |= nativeState(word) << (32 * i)
	}
	return s
}

func (r *reader) rect(a *atspi.Answer) backends.Rect { return rectOf(get[atspi.Box](r, a)) }

// rectOf gives the zero Rect for an element that has no place. GTK puts those at the lowest integer.
func rectOf(b atspi.Box) backends.Rect {
	if b.X < math.MinInt32/2 || b.Y < math.MinInt32/2 {
		return backends.Rect{}
	}
	return backends.Rect{X: int(b.X), Y: int(b.Y), W: int(b.W), H: int(b.H)}
}

// walk reads an element and its descendants. It gives nil for one that is out of scope.
func (r *reader) walk(o atspi.Object, at place) *element {
	e := r.identify(o, at)
	if e == nil {
		return nil
	}
	facts := r.askFacts(e)
	var kids *atspi.Answer
	if !e.grid && !e.leaf && !at.alone && r.mayHold(e) {
		kids = r.ask(o, children)
	}
	// Depth costs a round trip for each level, so the children do not wait for the other facts.
	if !r.locate(e, get[atspi.Box](r, facts.extents)) {
		return nil
	}
	objects := r.dialect.sift(e, get[[]atspi.Object](r, kids))
	if e.Role == backends.RoleMenuItem && len(objects) > 0 && r.toolkit == qt {
		e.State |= backends.Expandable
	}
	inside := e.inside()
	inside.onlyChild = len(objects) == 1
	e.Children = items(each(len(objects), func(i int) *element { return r.walk(objects[i], inside) }))
	r.describe(e, facts)
	if e.grid {
		r.readTable(e)
	}
	r.dialect.shape(e)
	r.shape(e)
	if e.at.office {
		r.places.Store(e.Ref, e.at)
	}
	return e
}

// identify reads what an element is. It gives nil for one that is of no interest.
func (r *reader) identify(o atspi.Object, at place) *element {
	if at.depth > maxDepth {
		r.fail(fmt.Errorf("the application's elements nest more than %d deep", maxDepth))
	}
	if o.Null() || r.ctx.Err() != nil {
		return nil
	}
	kind := r.ask(o, role)
	offers := r.ask(o, interfaces)
	status := r.ask(o, state)
	e := &element{object: o, at: at, native: nativeRole(get[int32](r, kind)), state: r.state(status)}
	e.interfaces = get[[]string](r, offers)
	if e.state.has(isDefunct) {
		if !r.tolerates(status) {
			r.fail(backends.ErrGone)
		}
		return nil
	}
	e.grid = e.native.isTable() && e.offers("Table")
	r.dialect.adjust(e)
	if e.native == nativeTooltip || e.native == nativeSeparator || !e.state.has(isVisible|isShowing) && !r.hidden {
		return nil
	}
	if e.native.role() == backends.RoleGroup && e.state.has(isEditable) && e.offers("EditableText") {
		e.native = nativeEntry
	}
	e.Ref = refOf(o, "")
	e.Role = e.native.role()
	e.State = e.state.translate(e.Role)
	return e
}

// locate gives an element its place, and reports whether it is in scope.
func (r *reader) locate(e *element, box atspi.Box) bool {
	e.Bounds = e.at.shifted(rectOf(box))
	r.dialect.enter(e)
	switch {
	case !e.at.hidden && (e.scrolledAway && !e.Bounds.Empty() || r.outOfView(e, box)):
		e.State |= backends.Offscreen
	case e.at.hidden || !r.drawn(e):
		e.State |= backends.Hidden
		e.Bounds = backends.Rect{}
		return r.hidden
	}
	if r.toolkit == gtk3 && e.Bounds.W == 1 && e.Bounds.H == 1 && !e.at.alone && !r.office {
		r.unplaced.Store(true)
	}
	return true
}

// tolerates reports whether a snapshot goes on without an answer that was refused. Toolkits refuse for an element that
// has just been destroyed, and the read is then repeated. One that is listed still is a husk, or has nothing to tell.
func (r *reader) tolerates(a *atspi.Answer) bool {
	if !r.lenient || !slices.Contains(dispensable, a.Question) {
		return false
	}
	r.cache.forget(a.From)
	if !r.refusals.noteAgain(a) {
		r.doubtful.Store(true)
	}
	return true
}

func (r *reader) childrenOf(o atspi.Object) []atspi.Object {
	return now[[]atspi.Object](r, o, children)
}

// extents is the question for an element's place. GTK 4 knows only the one within its window.
func (r *reader) extents() *atspi.Question {
	if r.toolkit == gtk4 {
		return extentsInWindow
	}
	return extents
}

// mayHold reports whether an element can have children in scope.
func (r *reader) mayHold(e *element) bool {
	switch e.Role {
	case backends.RoleLabel, backends.RoleHeading, backends.RoleImage, backends.RoleSlider, backends.RoleProgress,
		backends.RoleCheckbox, backends.RoleRadio, backends.RoleTextbox, backends.RoleHeader:
		return false
	case backends.RoleMenu, backends.RoleMenuItem:
		return r.hidden || r.popups || e.at.depth == 0 || r.toolkit != gtk3
	case backends.RoleButton:
		return r.hidden || !e.state.has(isExpandable) || e.state.has(isExpanded)
	case backends.RoleTab:
		return r.hidden || e.state.has(isSelected) || r.toolkit == gtk4 // whose tab holds its label, and not its page
	}
	return !e.state.has(isManager)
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
func (r *reader) outOfView(e *element, b atspi.Box) bool {
	at := e.at
	if e.native == nativeScrollBar || e.Role == backends.RoleMenu && at.parent != backends.RoleMenuBar ||
		at.parent == backends.RoleToolbar || at.parent == backends.RoleTabList && !e.state.has(isSelected) {
		return false // these also lack a place when their container has put them away
	}
	sizeWithoutPlace := e.Bounds.Empty() && b.W > 1 && b.H > 1
	return r.toolkit == gtk3 && (at.paged || e.native == nativeViewport) && e.state.has(isVisible) && sizeWithoutPlace
}

func (r *reader) askFacts(e *element) (f facts) {
	o := e.object
	if e.offers("Component") {
		f.extents = r.ask(o, r.extents())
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
	if e.Role == backends.RoleTextbox && e.native != nativePassword && e.offers("Text") {
		question := text
		if r.toolkit == gtk4 { // which takes -1 for the start
			question = textToEnd
		}
		f.text = r.ask(o, question)
	}
	if e.Role == backends.RoleCombobox && e.offers("Selection") {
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
		if choice := get[atspi.Object](r, f.chosen); !choice.Null() {
			e.Value = now[string](r, choice, name)
		} else if f.chosen == nil && r.toolkit != gtk4 && r.toolkit != chromium {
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
	for _, related := range get[[]atspi.Relation](r, f.relations) {
		for _, label := range related.Targets {
			if related.Kind == labelledBy && !label.Null() {
				labels = append(labels, now[string](r, label, nameIfAny))
			}
		}
	}
	e.Label = strings.TrimSpace(strings.Join(slices.Compact(labels), " "))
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

// shape turns a toolkit's way of building a control into the one that all backends share.
func (r *reader) shape(e *element) {
	at := e.at
	switch {
	case e.native == nativeMenu && (at.parent == backends.RoleMenuBar || at.parent == backends.RoleMenu):
		// GTK's menu is both an item and the list that it opens.
		e.Submenu(refOf(e.object, backends.RoleMenu))
	case e.native == nativeMenu && r.toolkit == gtk3 && at.depth == 1 && r.dropsDown(e):
		e.Options()
	case e.Role == backends.RoleMenuItem:
		e.MenuItem()
	case e.native == nativeViewport && e.Is(backends.Offscreen):
		e.State &^= backends.Offscreen
		for _, child := range e.Children {
			e.Bounds = e.Bounds.Union(child.Bounds)
		}
	case e.Role == backends.RoleCombobox:
		e.Combobox()
	case e.native == nativeToggle && e.state.has(isExpandable):
		e.Role = backends.RoleExpander
		e.State = e.State &^ backends.Checked
	case e.Role == backends.RoleButton:
		// What a button shows is part of it, and names it where nothing else does.
		e.Name = cmp.Or(e.Name, e.Caption())
		e.Children = nil
	case e.Role == backends.RoleTable && e.Rows == 0:
		e.List(cellOfRow)
	}
}

// dropsDown reports whether a popup's menu is a combo box's. The box may be a cell's editor, which is nobody's child.
func (r *reader) dropsDown(menu *element) bool {
	owner := now[atspi.Object](r, menu.object, parent)
	return !owner.Null() && nativeRole(now[int32](r, owner, role)) == nativeComboBox
}

// findFocusedCombobox gives the combo box whose inner button has the focus. GTK lists that button as
// nobody's child, and does not count its focus as the box's.
func (r *reader) findFocusedCombobox() atspi.Object {
	if r.toolkit == gtk3 {
		for _, claim := range slices.Backward(r.focusClaims()) {
			if combobox := r.comboboxAround(claim); !combobox.Null() {
				return combobox
			}
		}
	}
	return atspi.Object{}
}

func (r *reader) comboboxAround(o atspi.Object) atspi.Object {
	const nesting = 3
	// The element may have gone, which is no fault of the read under way.
	own := r.reader(r.ctx)
	defer own.fail(nil)
	if nativeRole(now[int32](own, o, role)) != nativeToggle || !own.state(own.ask(o, state)).has(isFocused) {
		return atspi.Object{}
	}
	for range nesting {
		o = now[atspi.Object](own, o, parent)
		if o.Null() || nativeRole(now[int32](own, o, role)) == nativeComboBox {
			return o
		}
	}
	return atspi.Object{}
}

// reread reads a row, a cell or a popup's entry by itself, or gives nil.
func (r *reader) reread(o atspi.Object, before lastSeen) *outline.Item {
	entry := before.Role == backends.RoleOption || before.Role == backends.RoleMenuItem
	switch {
	case before.Is(backends.Hidden):
	case before.table != nil:
		return tableReader{r: r, table: before.table}.reread(o, before.Ref)
	case entry && before.view.Window.Kind == backends.PopupWindow: // a menu bar's may lie on a page that has been left
		r.popups = true
		if e := r.walk(o, place{depth: 1, parent: backends.RoleMenu}); e != nil {
			return &e.Item
		}
	}
	return nil
}

// readTable gives a table its headers and the rows in view.
func (r *reader) readTable(t *element) {
	rows := r.ask(t.object, rowCount)
	columns := r.ask(t.object, columnCount)
	t.Rows = int(get[int32](r, rows))
	width := int(get[int32](r, columns))
	// Qt looks for a header through its first cell. Without one it logs a warning, which an application may show.
	if t.at.alone || t.Is(backends.Hidden) || r.toolkit == qt && t.Rows == 0 {
		return
	}
	r.tables.Store(t.Ref, t)
	tableReader{r: r, table: t}.read(width)
}

// scrollBar finds the bar of the area that scrolls. GTK's table has it in the pane around it.
func (r *reader) scrollBar(s *backends.Snapshot, m move) (bar atspi.Object) {
	area := &s.Nodes[m.area]
	if area.Role == backends.RoleTable && area.Parent >= 0 {
		area = &s.Nodes[area.Parent]
	}
	settable := r.toolkit != qt && r.toolkit != chromium && r.toolkit != swing
	if area.Role != backends.RoleScroll || !settable {
		return bar
	}
	pane, _, _ := parseRef(area.Ref)
	for _, o := range r.childrenOf(pane) {
		if nativeRole(now[int32](r, o, role)) == nativeScrollBar &&
			r.state(r.ask(o, state)).has(isVertical) != m.horizontal {
			bar = o
		}
	}
	if r.toolkit == gtk4 && !bar.Null() { // whose value is in its only child
		for _, o := range r.childrenOf(bar) {
			bar = o
		}
	}
	return bar
}
