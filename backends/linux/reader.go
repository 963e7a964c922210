//go:build linux

package linux

import (
	"cmp"
	"context"
	"errors"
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

	hidden bool // also read what does not show
	popups bool // a menu or list is open somewhere

	// unplaced is set by an element of one pixel, as GTK's are from being shown until the next frame.
	unplaced        atomic.Bool
	focusedCombobox func() atspi.Object
	// tables maps a handle to the *element of each table whose rows the toolkit makes on demand.
	tables sync.Map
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
	if q.Lifetime == atspi.Moment || q.Lifetime == atspi.UntilEvent && !r.gtk3 {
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

// rect gives the zero Rect for an element that has no place. GTK puts those at the lowest integer.
func (r *reader) rect(a *atspi.Answer) backends.Rect {
	b := get[atspi.Box](r, a)
	if b.X < math.MinInt32/2 || b.Y < math.MinInt32/2 {
		return backends.Rect{}
	}
	return backends.Rect{X: int(b.X), Y: int(b.Y), W: int(b.W), H: int(b.H)}
}

// assemble gives a snapshot of windows its nodes, and keeps what Read needs of each.
func (r *reader) assemble(snapshot *backends.Snapshot, roots []*element) error {
	scale, owners, err := match(snapshot.Windows, roots)
	if err != nil {
		return err
	}
	a := placer{
		snapshot: snapshot,
		scale:    scale,
		hidden:   r.hidden,
		tables:   &r.tables,
		seen:     map[backends.Ref]lastSeen{},
	}
	for i, w := range snapshot.Windows {
		if root := owners[i]; root != nil && !a.placed(&root.Item) {
			shapeRoot(&root.Item, w)
			root.Window = w.ID
			outline.Append(snapshot, &root.Item, a.place)
		}
	}
	a.finish()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.scale = scale
	r.seen = a.seen
	return nil
}

// strayPopups finds Qt's context menus and completions, which are nobody's children, among what has
// lately begun to show.
func (r *reader) strayPopups(windows []backends.Window) (popups []atspi.Object) {
	if !r.qt || !r.popups {
		return nil
	}
	r.mu.Lock()
	shown, scale := r.shown, r.scale
	r.mu.Unlock()
	places := each(len(shown), func(i int) backends.Rect {
		return scaled(r.rect(r.ask(shown[i], extentsIfAny)), scale)
	})
	for _, w := range windows {
		for i, o := range slices.Backward(shown) {
			if w.Kind == backends.PopupWindow && w.Bounds.Overlap(places[i]) > 0.9 {
				popups = append(popups, o)
				break
			}
		}
	}
	return popups
}

// walk reads an element and its descendants. It gives nil for one that is out of scope.
func (r *reader) walk(o atspi.Object, at place) *element {
	if at.depth > maxDepth {
		r.fail(fmt.Errorf("the application's elements nest more than %d deep", maxDepth))
	}
	if o.Null() || r.ctx.Err() != nil {
		return nil
	}
	kind := r.ask(o, role)
	offers := r.ask(o, interfaces)
	status := r.ask(o, state)
	e := &element{object: o, native: nativeRole(get[int32](r, kind)), state: r.state(status)}
	e.Ref = refOf(o, "")
	e.Role = e.native.role()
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
	var kids *atspi.Answer
	if !grid && !at.alone && r.mayHold(e, at) {
		kids = r.ask(o, children)
	}
	// Depth costs a round trip for each level, so the children do not wait for the other facts.
	e.Bounds = r.rect(facts.extents)
	if !at.hidden && r.outOfView(e, at, get[atspi.Box](r, facts.extents)) {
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
	objects := get[[]atspi.Object](r, kids)
	if e.Role == backends.RoleMenuItem && len(objects) > 0 && r.qt {
		e.State |= backends.Expandable
	}
	e.Children = items(each(len(objects), func(i int) *element { return r.walk(objects[i], at.inside(e)) }))
	r.describe(e, facts)
	if grid {
		r.readTable(e, at)
	}
	r.shape(e, at)
	return e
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

// drawn reports whether an element has a place on a current page. GTK gives a tab whose label is turned off no size.
func (r *reader) drawn(e *element) bool {
	if e.Role == backends.RoleTab && e.state.has(isSelected) {
		return true
	}
	return e.state.has(isShowing|isVisible) && !e.Bounds.Empty()
}

// outOfView recognises what GTK has scrolled away: it is visible and has a size, but no place. So is
// a viewport that merely lies low in its parent, by a fault of GTK's.
func (r *reader) outOfView(e *element, at place, b atspi.Box) bool {
	if e.native == nativeScrollBar || e.Role == backends.RoleMenu && at.parent != backends.RoleMenuBar ||
		at.parent == backends.RoleToolbar || at.parent == backends.RoleTabList && !e.state.has(isSelected) {
		return false // these also lack a place when their container has put them away
	}
	sizeWithoutPlace := e.Bounds.Empty() && b.W > 1 && b.H > 1
	return r.gtk3 && (at.paged || e.native == nativeViewport) && e.state.has(isVisible) && sizeWithoutPlace
}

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
		if choice := get[atspi.Object](r, f.chosen); !choice.Null() {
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
	for _, related := range get[[]atspi.Relation](r, f.relations) {
		for _, label := range related.Targets {
			if related.Kind == labelledBy && !label.Null() {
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

// shape turns a toolkit's way of building a control into the one that all backends share.
func (r *reader) shape(e *element, at place) {
	switch {
	case e.native == nativeMenu && (at.parent == backends.RoleMenuBar || at.parent == backends.RoleMenu):
		// GTK's menu is both an item and the list that it opens.
		e.Submenu(refOf(e.object, backends.RoleMenu))
	case e.native == nativeMenu && r.gtk3 && at.depth == 1 && r.dropsDown(e):
		e.Options()
	case e.Role == backends.RoleMenuItem:
		e.MenuItem()
	case e.native == nativeViewport && e.Is(backends.Offscreen):
		e.State &^= backends.Offscreen
		for _, child := range e.Children {
			e.Bounds = e.Bounds.Union(child.Bounds)
		}
	case r.qt && e.Role == backends.RoleTab && e.Is(backends.Focused): // Qt's word for the current tab
		e.State = e.State&^backends.Focused | backends.Selected
	case e.Role == backends.RoleDialog && at.depth > 0 && r.qt && !e.state.has(isModal|isActive): // built into a dock
		e.Role = backends.RoleGroup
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
		e.List(func(row backends.Ref) backends.Ref { return backends.Ref(backends.RoleCell) + row })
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
	if r.gtk3 {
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
func (r *reader) readTable(t *element, at place) {
	rows := r.ask(t.object, rowCount)
	columns := r.ask(t.object, columnCount)
	t.Rows = int(get[int32](r, rows))
	width := int(get[int32](r, columns))
	// Qt looks for a header through its first cell. Without one it logs a warning, which an application may show.
	if at.alone || t.Is(backends.Hidden) || r.qt && t.Rows == 0 {
		return
	}
	if width > maxColumns {
		r.fail(fmt.Errorf("a table has %d columns, and the limit is %d", width, maxColumns))
		return
	}
	r.tables.Store(t.Ref, t)
	tr := tableReader{r: r, table: t}
	headers := tr.readHeaders(width)
	t.Children = items(headers)
	if t.Rows > 0 && width > 0 {
		t.Children = append(t.Children, items(tr.readRows(headers))...)
	}
}

func (r *reader) fillCell(cell *element) {
	cell.Name = r.cellText(cell.object)
	// GTK calls a cell insensitive when it merely cannot be edited.
	cell.State = cell.state.translate(cell.Role) &^ backends.Disabled
}

// cellText also reads GTK's cells that hold several parts, such as an icon and a text.
func (r *reader) cellText(cell atspi.Object) string {
	text := now[string](r, cell, cellName)
	if text != "" || !r.gtk3 {
		return text
	}
	parts := now[[]atspi.Object](r, cell, cellParts)
	return joinParts(each(len(parts), func(i int) string { return now[string](r, parts[i], cellName) }))
}

// tableColumn reads a column of cells that the toolkit makes on demand.
func (r *reader) tableColumn(c columnOf, rows int) ([]string, error) {
	texts, generation := r.cache.column(c)
	if texts != nil {
		return slices.Clone(texts), nil
	}
	rowAndColumn := func(row int) []int { return []int{row, c.index} }
	cells := askAll[atspi.Object](r, cellAt, slices.Repeat([]atspi.Object{c.table}, rows), rowAndColumn)
	if row := slices.IndexFunc(cells, atspi.Object.Null); row >= 0 {
		return nil, fmt.Errorf("row %d: %w", row, backends.ErrGone)
	}
	texts = r.names(cells)
	if !r.gtk3 {
		return texts, nil
	}
	r.fillFromParts(cells, texts)
	if r.ctx.Err() == nil {
		r.cache.keepColumn(c, slices.Clone(texts), generation)
	}
	return texts, nil
}

func (r *reader) names(objects []atspi.Object) []string {
	if r.gtk3 {
		r.cache.watch(objects)
	}
	return askAll[string](r, cellName, objects, nil)
}

// fillFromParts is cellText for the nameless cells of a whole column.
func (r *reader) fillFromParts(cells []atspi.Object, texts []string) {
	var nameless []atspi.Object
	var rows []int
	for row, text := range texts {
		if text == "" {
			nameless = append(nameless, cells[row])
			rows = append(rows, row)
		}
	}
	parts := askAll[[]atspi.Object](r, cellParts, nameless, nil)
	names := r.names(slices.Concat(parts...))
	for i, row := range rows {
		texts[row] = joinParts(names[:len(parts[i])])
		names = names[len(parts[i]):]
	}
}

// listColumn reads a list whose items are ordinary elements.
func (r *reader) listColumn(o atspi.Object, column int) ([]string, error) {
	list := r.walk(o, place{})
	if list == nil || list.Role != backends.RoleTable || list.state.has(isManager) {
		return nil, fmt.Errorf("%s is not a table or list that shows its rows", o.Path)
	}
	texts := make([]string, list.Rows)
	for _, row := range list.Children {
		if row.Role == backends.RoleRow && column >= 0 && column < len(row.Children) {
			texts[row.Index] = row.Children[column].Name
		}
	}
	return texts, nil
}

// scrollBar finds the bar of the area that scrolls. GTK's table has it in the pane around it.
func (r *reader) scrollBar(s *backends.Snapshot, m move) (bar atspi.Object) {
	area := &s.Nodes[m.area]
	if area.Role == backends.RoleTable && area.Parent >= 0 {
		area = &s.Nodes[area.Parent]
	}
	if area.Role != backends.RoleScroll || !r.gtk3 {
		return bar
	}
	pane, _, _ := parseRef(area.Ref)
	for _, o := range now[[]atspi.Object](r, pane, children) {
		if nativeRole(now[int32](r, o, role)) == nativeScrollBar &&
			r.state(r.ask(o, state)).has(isVertical) != m.horizontal {
			bar = o
		}
	}
	return bar
}

// get waits for an answer. One that was never asked for is the zero value.
func get[T any](r *reader, a *atspi.Answer) (value T) {
	if a == nil || r.ctx.Err() != nil {
		return value
	}
	value, err := atspi.Await[T](r.ctx, a)
	if err == nil || r.ctx.Err() != nil {
		return value
	}
	_, refused := errors.AsType[atspi.Refusal](err)
	if refused && a.Question.Optional {
		return value
	}
	if refused { // which is how toolkits speak of an element that has just been destroyed
		err = fmt.Errorf("%w: %w", backends.ErrGone, err)
	}
	r.cache.forget(a.From)
	r.fail(fmt.Errorf("%s of %s: %w", a.Question.Member(), a.From.Path, err))
	return value
}

// askAll puts a question to each of thousands of objects, and remembers no answer. Numbers, if set,
// completes it. Some hundred calls are always under way.
func askAll[T any](r *reader, q *atspi.Question, objects []atspi.Object, numbers func(i int) []int) []T {
	const burst = 256
	values := make([]T, len(objects))
	asked := make([]*atspi.Answer, len(objects))
	for sent, got := 0, 0; got < len(objects) && r.ctx.Err() == nil; {
		for ; sent < min(got+2*burst, len(objects)); sent++ {
			var extra []int
			if numbers != nil {
				extra = numbers(sent)
			}
			asked[sent] = r.call(objects[sent], q, extra...)
		}
		for until := min(got+burst, sent); got < until; got++ {
			values[got] = get[T](r, asked[got])
			asked[got] = nil
		}
	}
	return values
}

// now asks and waits.
func now[T any](r *reader, o atspi.Object, q *atspi.Question, numbers ...int) T {
	return get[T](r, r.ask(o, q, numbers...))
}

// each runs f for 0 to n-1 at once, so that the calls of one go out while another waits.
func each[T any](n int, f func(i int) T) []T {
	const maxWorkers = 64
	results := make([]T, n)
	workers := min(n, maxWorkers)
	work := func(first int) {
		for i := first; i < n; i += workers {
			results[i] = f(i)
		}
	}
	var group sync.WaitGroup
	for w := 1; w < workers; w++ {
		group.Go(func() { work(w) })
	}
	work(0)
	group.Wait()
	return results
}
