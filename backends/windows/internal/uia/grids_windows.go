package uia

import (
	"slices"

	"github.com/go-ole/go-ole"
)

const (
	// shortGrid is how many rows are cheaper to fetch all at once than to pick from, at three calls a row.
	shortGrid = 100
	// maxPrelude is how many scroll bars, headers and the like may come before a grid's first row.
	maxPrelude = 256
)

// grid fetches a grid's headers and at least the rows that are in view. A virtual grid has made no
// others, but a plain one lists them all, which takes seconds for thousands.
func (j *job) grid(e *Element) *Element {
	if e.Rows > shortGrid && e.Scrolls && e.Scrolled >= 0 {
		var rows []*Element
		if j.attempt(func() { rows = j.rowsInView(e) }) && len(rows) > 0 {
			e.Children = append(j.prelude(e), rows...)
			return e
		}
	}
	return j.fetch(e, j.subtree)
}

// rowsInView starts where the scroll bar points, and goes up and down until the rows no longer show.
// It returns nothing when that estimate misses.
func (j *job) rowsInView(e *Element) (rows []*Element) {
	pattern := j.gridPattern(e)
	middle := e.MiddleRow()
	showing := func(index int) (row []*Element) {
		// A placeholder for a row out of view may refuse to be read. If a row in view fails, it counts as out
		// of view, and a search for it reads the whole column.
		if index < 0 || index >= e.Rows || !j.attempt(func() { row = j.gridRow(e, pattern, index) }) {
			return nil
		}
		if !slices.ContainsFunc(
			row,
			func(r *Element) bool { return r.InView() && !r.Bounds.Intersect(e.Bounds).Empty() },
		) {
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
func (j *job) gridRow(grid *Element, pattern *object, index int) (cells []*Element) {
	parent := j.relative(j.gridItem(pattern, index, 0), IUIAutomationTreeWalker_GetParentElementBuildCache)
	if parent != nil && parent.ID != grid.ID && !parent.Is(UIA_GroupControlTypeId, UIA_PaneControlTypeId) {
		return []*Element{j.fetch(parent, j.subtree)}
	}
	for column := range grid.Columns {
		cells = append(cells, j.fetch(j.gridItem(pattern, index, column), j.subtree))
	}
	return cells
}

// prelude fetches the children that come before a grid's first row.
func (j *job) prelude(grid *Element) (all []*Element) {
	child := j.relative(grid, IUIAutomationTreeWalker_GetFirstChildElementBuildCache)
	for child != nil && len(all) < maxPrelude && !isItem(child) && !child.Is(UIA_GroupControlTypeId) {
		whole := j.fetch(child, j.subtree)
		if len((&Element{Grid: true, Children: []*Element{whole}}).Table().Rows) > 0 {
			break
		}
		all = append(all, whole)
		child = j.relative(child, IUIAutomationTreeWalker_GetNextSiblingElementBuildCache)
	}
	return all
}

func (j *job) gridPattern(grid *Element) *object {
	return j.pattern(grid, UIA_GridPatternId, IID_IUIAutomationGridPattern)
}

// gridItem returns a cell of which nothing has been read yet.
func (j *job) gridItem(pattern *object, row, column int) *Element {
	cell := j.get(pattern, IUIAutomationGridPattern_GetItem, uintptr(row), uintptr(column))
	if cell == nil && j.err == nil {
		j.err = errListChanged
	}
	return &Element{remote: cell}
}

// gridColumn asks for all of a column's cells at once, and then singly for those that are not made yet
// or that two elements claim to be.
func (j *job) gridColumn(grid *Element, column int) []string {
	texts := make([]string, grid.Rows)
	found := make([]bool, grid.Rows)
	doubtful := make([]bool, grid.Rows)
	inColumn := j.both(j.equals(UIA_IsGridItemPatternAvailablePropertyId, ole.NewVariant(ole.VT_BOOL, variantTrue)),
		j.equals(UIA_GridItemColumnPropertyId, ole.NewVariant(ole.VT_I4, int64(column))))
	for _, o := range j.items(j.get(grid.remote, IUIAutomationElement_FindAllBuildCache, TreeScope_Descendants, inColumn.ptr(), j.cell.ptr())) {
		if cell := DecodeCell(cached{j, o}); cell.Row >= 0 && cell.Row < grid.Rows {
			row, text := cell.Row, cell.Text()
			doubtful[row] = doubtful[row] || found[row] && texts[row] != text
			texts[row] = text
			found[row] = true
		}
	}
	pattern := j.gridPattern(grid)
	for row := 0; row < grid.Rows && j.err == nil; row++ {
		if found[row] && !doubtful[row] {
			continue
		}
		cell := j.gridItem(pattern, row, column)
		if !j.attempt(func() { texts[row] = j.cellOf(cell).Text() }) || texts[row] == "" {
			j.realize(cell)
			texts[row] = j.fetch(cell, j.subtree).Text()
		}
	}
	return texts
}

func (j *job) both(a, b *object) *object {
	return j.get(j.automation, IUIAutomation_CreateAndCondition, a.ptr(), b.ptr())
}
