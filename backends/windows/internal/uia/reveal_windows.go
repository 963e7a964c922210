package uia

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise/reprise/backends"
)

// Reveal scrolls an element into view, or one row if it is a table.
func (c *Client) Reveal(ctx context.Context, ref backends.Ref, row int) error {
	stuck, err := do(ctx, c, func(j *job) bool {
		last, e := j.known(ref)
		if last.Role == backends.RoleTable {
			return !j.scrollTo(j.rowAt(e, row))
		}
		return !j.scrollTo(e) && last.Is(backends.Offscreen)
	})
	if stuck {
		return errors.New("the application offers no way to scroll there")
	}
	return err
}

// scrollTo reports whether the element can be scrolled to. A cell often leaves that to its row, and a
// control to the panel around it.
func (j *job) scrollTo(e *Element) bool {
	j.realize(e)
	for depth := 0; e != nil && depth < maxDepth && !e.TopLevel; depth++ {
		if item := j.pattern(e, UIA_ScrollItemPatternId, IID_IUIAutomationScrollItemPattern); item != nil {
			j.call(item, IUIAutomationScrollItemPattern_ScrollIntoView)
			return true
		}
		e = j.relative(e, IUIAutomationTreeWalker_GetParentElementBuildCache)
	}
	return false
}

// rowAt returns a row of a list, or the first cell in a row of a grid.
func (j *job) rowAt(list *Element, row int) *Element {
	switch {
	case row < 0:
	case list.Grid && row < list.Rows:
		return j.gridItem(j.gridPattern(list), row, 0)
	case partial(list):
		for i, item := range j.allItems(list) {
			if i == row {
				return item
			}
		}
	case !list.Grid:
		if rows := j.fetch(list, j.subtree).Table().Rows; row < len(rows) {
			return rows[row].Element
		}
	}
	if j.err == nil {
		j.err = fmt.Errorf("the list has no row %d: %w", row, backends.ErrGone)
	}
	return &Element{}
}
