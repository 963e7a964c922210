package uia

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"unsafe"

	"github.com/go-ole/go-ole"

	"github.com/reprise/reprise/backends"
)

const (
	// shortGrid is how many rows are cheaper to fetch all at once than to pick from, at three calls a row.
	shortGrid = 100
	// maxBeforeRows is how many scroll bars, headers and the like may come before a grid's first row.
	maxBeforeRows = 256
)

// maxRows bounds a list that has to be walked, row by row.
const maxRows = 1_000_000

var errListChanged = errors.New("the list changed while it was being read")

// listReader reads and scrolls lists and grids, whose rows may not have been made yet.
type listReader struct {
	job *job
	// realized is set once an item has been made, which may have scrolled its list.
	realized bool
}

// grid fetches a grid's headers and at least the rows that are in view. A virtual grid has made no
// others, but a plain one lists them all, which takes seconds for thousands.
func (l *listReader) grid(e *Element) *Element {
	if e.Rows > shortGrid && e.Scrolls && e.Scrolled >= 0 {
		var rows []*Element
		if l.job.attempt(func() { rows = l.rowsInView(e) }) && len(rows) > 0 {
			e.Children = append(l.beforeRows(e), rows...)
			return e
		}
	}
	return l.job.fetch(e, l.job.subtree)
}

// rowsInView starts where the scroll bar points, and goes up and down until the rows no longer show.
// It returns nothing when that estimate misses.
func (l *listReader) rowsInView(e *Element) (rows []*Element) {
	pattern := l.gridPattern(e)
	middle := e.MiddleRow()
	showing := func(index int) (row []*Element) {
		// A placeholder for a row out of view may refuse to be read. If a row in view fails, it counts as out
		// of view, and a search for it reads the whole column.
		if index < 0 || index >= e.Rows || !l.job.attempt(func() { row = l.gridRow(e, pattern, index) }) {
			return nil
		}
		inView := func(r *Element) bool { return r.InView() && !r.Bounds.Intersect(e.Bounds).Empty() }
		if !slices.ContainsFunc(row, inView) {
			return nil
		}
		return row
	}
	for index := middle; ; index-- {
		row := showing(index)
		if row == nil {
			break
		}
		rows = slices.Insert(rows, 0, row...)
	}
	for index := middle + 1; len(rows) > 0; index++ {
		row := showing(index)
		if row == nil {
			break
		}
		rows = append(rows, row...)
	}
	return rows
}

// gridRow returns a row's element, or its cells where the grid has no element for a row.
func (l *listReader) gridRow(grid *Element, pattern *object, index int) (cells []*Element) {
	parent := l.job.relative(l.gridItem(pattern, index, 0), IUIAutomationTreeWalker_GetParentElementBuildCache)
	if parent != nil && parent.ID != grid.ID && !parent.Is(UIA_GroupControlTypeId, UIA_PaneControlTypeId) {
		return []*Element{l.job.fetch(parent, l.job.subtree)}
	}
	for column := range grid.Columns {
		cells = append(cells, l.job.fetch(l.gridItem(pattern, index, column), l.job.subtree))
	}
	return cells
}

// beforeRows fetches the children that come before a grid's first row.
func (l *listReader) beforeRows(grid *Element) (all []*Element) {
	child := l.job.relative(grid, IUIAutomationTreeWalker_GetFirstChildElementBuildCache)
	for child != nil && len(all) < maxBeforeRows && !isItem(child) && !child.Is(UIA_GroupControlTypeId) {
		whole := l.job.fetch(child, l.job.subtree)
		if len((&Element{Grid: true, Children: []*Element{whole}}).Table().Rows) > 0 {
			break
		}
		all = append(all, whole)
		child = l.job.relative(child, IUIAutomationTreeWalker_GetNextSiblingElementBuildCache)
	}
	return all
}

func (l *listReader) gridPattern(grid *Element) *object {
	return l.job.pattern(grid, UIA_GridPatternId, IID_IUIAutomationGridPattern)
}

// gridItem returns a cell of which nothing has been read yet.
func (l *listReader) gridItem(pattern *object, row, column int) *Element {
	cell := l.job.get(pattern, IUIAutomationGridPattern_GetItem, uintptr(row), uintptr(column))
	if cell == nil && l.job.err == nil {
		l.job.err = errListChanged
	}
	return &Element{remote: cell}
}

// gridColumn asks for all of a column's cells at once, and then singly for those that are not made yet
// or that two elements claim to be.
func (l *listReader) gridColumn(grid *Element, column int) []string {
	j := l.job
	texts := make([]string, grid.Rows)
	found := make([]bool, grid.Rows)
	doubtful := make([]bool, grid.Rows)
	inColumn := j.both(j.equals(UIA_IsGridItemPatternAvailablePropertyId, ole.NewVariant(ole.VT_BOOL, variantTrue)),
		j.equals(UIA_GridItemColumnPropertyId, ole.NewVariant(ole.VT_I4, int64(column))))
	const findAll = IUIAutomationElement_FindAllBuildCache
	cells := j.get(grid.remote, findAll, TreeScope_Descendants, inColumn.ptr(), j.cell.ptr())
	for _, o := range j.items(cells) {
		if cell := DecodeCell(cached{j, o}); cell.Row >= 0 && cell.Row < grid.Rows {
			row, text := cell.Row, cell.Text()
			doubtful[row] = doubtful[row] || found[row] && texts[row] != text
			texts[row] = text
			found[row] = true
		}
	}
	pattern := l.gridPattern(grid)
	for row := 0; row < grid.Rows && j.err == nil; row++ {
		if found[row] && !doubtful[row] {
			continue
		}
		cell := l.gridItem(pattern, row, column)
		if !j.attempt(func() { texts[row] = l.cellOf(cell).Text() }) || texts[row] == "" {
			l.realize(cell)
			texts[row] = j.fetch(cell, j.subtree).Text()
		}
	}
	return texts
}

// allItems yields every item of a virtual list, made or not. Each step is a call to the application.
func (l *listReader) allItems(list *Element) iter.Seq2[int, *Element] {
	return func(yield func(int, *Element) bool) {
		container := l.job.pattern(list, UIA_ItemContainerPatternId, IID_IUIAutomationItemContainerPattern)
		var item *object
		for i := range maxRows {
			// No property and an empty value ask for the next item, whatever it is.
			item = l.job.get(container, IUIAutomationItemContainerPattern_FindItemByProperty, item.ptr(), 0,
				uintptr(unsafe.Pointer(&ole.VARIANT{})))
			if item == nil || !yield(i, &Element{remote: item}) {
				return
			}
		}
		l.job.err = fmt.Errorf("the list has more than %d rows", maxRows)
	}
}

// count numbers the rows that a virtual list has made, and finds how many it has in all.
func (l *listReader) count(list *Element) {
	if !partial(list) {
		return
	}
	rows := list.Table().Rows
	// Under group headings a row's position is that within its group.
	numbered := func(r Row) bool { return r.Element.Position > 0 && slices.Contains(list.Children, r.Element) }
	if len(rows) > 0 && !slices.ContainsFunc(rows, func(r Row) bool { return !numbered(r) }) {
		list.Rows = rows[0].Element.SetSize
		return
	}
	unplaced := map[string]*Element{}
	for _, r := range rows {
		unplaced[r.Element.ID] = r.Element
	}
	for i, item := range l.allItems(list) {
		list.Rows = i + 1
		if len(unplaced) > 0 && l.job.attempt(func() { item = l.job.fetch(item, l.job.self) }) &&
			unplaced[item.ID] != nil {
			unplaced[item.ID].Position = i + 1
			delete(unplaced, item.ID)
		}
	}
	if len(unplaced) > 0 && l.job.err == nil {
		l.job.err = errListChanged
	}
}

// realize makes an item that is only a placeholder.
func (l *listReader) realize(e *Element) {
	virtual := l.job.pattern(e, UIA_VirtualizedItemPatternId, IID_IUIAutomationVirtualizedItemPattern)
	if virtual != nil {
		l.job.call(virtual, IUIAutomationVirtualizedItemPattern_Realize)
		l.realized = true
	}
}

func (l *listReader) column(list *Element, column int) (texts []string) {
	switch {
	case l.job.err != nil:
		return nil
	case !list.List() || column < 0 || list.Grid && column >= list.Columns:
		l.job.err = fmt.Errorf("the element has no column %d", column)
		return nil
	case list.Grid:
		return l.gridColumn(list, column)
	}
	rows := l.job.fetch(list, l.job.subtree).Table().Rows
	if partial(list) {
		return l.virtualColumn(list, rows, column)
	}
	for _, r := range rows {
		texts = append(texts, r.Text(column))
	}
	return texts
}

// virtualColumn goes by the items' names when the rows that are made show nothing else. Otherwise it
// has each row made, which is slow and may scroll.
func (l *listReader) virtualColumn(list *Element, made []Row, column int) (texts []string) {
	byName := len(made) > 0 && !slices.ContainsFunc(made, func(r Row) bool { return r.Text(column) != r.Element.Name })
	for _, item := range l.allItems(list) {
		var name string
		if byName {
			l.job.attempt(func() { name = l.cellOf(item).Name })
		}
		if name == "" {
			l.realize(item)
			for _, r := range (&Element{Children: []*Element{l.job.fetch(item, l.job.subtree)}}).Table().Rows {
				name = r.Text(column)
			}
		}
		texts = append(texts, name)
	}
	return texts
}

func (l *listReader) cellOf(e *Element) *Element {
	return DecodeCell(cached{l.job, l.job.get(e.remote, IUIAutomationElement_BuildUpdatedCache, l.job.cell.ptr())})
}

// scrollTo reports whether the element can be scrolled to. A cell often leaves that to its row, and a
// control to the panel around it.
func (l *listReader) scrollTo(e *Element) bool {
	l.realize(e)
	for depth := 0; e != nil && depth < maxDepth && !e.TopLevel; depth++ {
		if item := l.job.pattern(e, UIA_ScrollItemPatternId, IID_IUIAutomationScrollItemPattern); item != nil {
			l.job.call(item, IUIAutomationScrollItemPattern_ScrollIntoView)
			return true
		}
		e = l.job.relative(e, IUIAutomationTreeWalker_GetParentElementBuildCache)
	}
	return false
}

// rowAt returns a row of a list, or the first cell in a row of a grid.
func (l *listReader) rowAt(list *Element, row int) *Element {
	switch {
	case row < 0:
	case list.Grid && row < list.Rows:
		return l.gridItem(l.gridPattern(list), row, 0)
	case partial(list):
		for i, item := range l.allItems(list) {
			if i == row {
				return item
			}
		}
	case !list.Grid:
		if rows := l.job.fetch(list, l.job.subtree).Table().Rows; row < len(rows) {
			return rows[row].Element
		}
	}
	if l.job.err == nil {
		l.job.err = fmt.Errorf("the list has no row %d: %w", row, backends.ErrGone)
	}
	return &Element{}
}

// partial reports whether a plain list may hold more rows than it has made.
func partial(e *Element) bool {
	return e.Virtual && !e.Grid && e.Is(UIA_ListControlTypeId) && e.Scrolls && e.Scrolled >= 0
}
