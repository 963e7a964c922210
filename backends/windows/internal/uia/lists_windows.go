package uia

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"unsafe"

	"github.com/go-ole/go-ole"

	"github.com/reprise/reprise/backends"
)

// maxRows bounds a list that has to be walked, row by row.
const maxRows = 1_000_000

var errListChanged = errors.New("the list changed while it was being read")

// partial reports whether a plain list may hold more rows than it has made.
func partial(e *Element) bool {
	return e.Virtual && !e.Grid && e.Is(UIA_ListControlTypeId) && e.Scrolls && e.Scrolled >= 0
}

// allItems yields every item of a virtual list, made or not. Each step is a call to the application.
func (j *job) allItems(list *Element) iter.Seq2[int, *Element] {
	return func(yield func(int, *Element) bool) {
		container := j.pattern(list, UIA_ItemContainerPatternId, IID_IUIAutomationItemContainerPattern)
		var item *object
		for i := range maxRows {
			// No property and an empty value ask for the next item, whatever it is.
			item = j.get(
				container,
				IUIAutomationItemContainerPattern_FindItemByProperty,
				item.ptr(),
				0,
				uintptr(unsafe.Pointer(&ole.VARIANT{})),
			)
			if item == nil || !yield(i, &Element{remote: item}) {
				return
			}
		}
		j.err = fmt.Errorf("the list has more than %d rows", maxRows)
	}
}

// count numbers the rows that a virtual list has made, and finds how many it has in all.
func (j *job) count(list *Element) {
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
	for i, item := range j.allItems(list) {
		list.Rows = i + 1
		if len(unplaced) > 0 && j.attempt(func() { item = j.fetch(item, j.self) }) && unplaced[item.ID] != nil {
			unplaced[item.ID].Position = i + 1
			delete(unplaced, item.ID)
		}
	}
	if len(unplaced) > 0 && j.err == nil {
		j.err = errListChanged
	}
}

// realize makes an item that is only a placeholder.
func (j *job) realize(e *Element) {
	if virtual := j.pattern(e, UIA_VirtualizedItemPatternId, IID_IUIAutomationVirtualizedItemPattern); virtual != nil {
		j.call(virtual, IUIAutomationVirtualizedItemPattern_Realize)
		j.realized = true
	}
}

// Column returns the text in one column for every row of a list, tree or grid. It leaves the list
// scrolled as it was in the last snapshot.
func (c *Client) Column(ctx context.Context, table backends.Ref, column int) ([]string, error) {
	return do(ctx, c, func(j *job) []string {
		_, list := j.known(table)
		texts := j.column(list, column)
		if j.realized {
			j.scrollTo(j.rowAt(list, j.memory.entries[table].top))
		}
		return texts
	})
}

func (j *job) column(list *Element, column int) (texts []string) {
	switch {
	case j.err != nil:
		return nil
	case !list.List() || column < 0 || list.Grid && column >= list.Columns:
		j.err = fmt.Errorf("the element has no column %d", column)
		return nil
	case list.Grid:
		return j.gridColumn(list, column)
	}
	rows := j.fetch(list, j.subtree).Table().Rows
	if partial(list) {
		return j.virtualColumn(list, rows, column)
	}
	for _, r := range rows {
		texts = append(texts, r.Text(column))
	}
	return texts
}

// virtualColumn goes by the items' names when the rows that are made show nothing else. Otherwise it
// has each row made, which is slow and may scroll.
func (j *job) virtualColumn(list *Element, made []Row, column int) (texts []string) {
	byName := len(made) > 0 && !slices.ContainsFunc(made, func(r Row) bool { return r.Text(column) != r.Element.Name })
	for _, item := range j.allItems(list) {
		var name string
		if byName {
			j.attempt(func() { name = j.cellOf(item).Name })
		}
		if name == "" {
			j.realize(item)
			for _, r := range (&Element{Children: []*Element{j.fetch(item, j.subtree)}}).Table().Rows {
				name = r.Text(column)
			}
		}
		texts = append(texts, name)
	}
	return texts
}

func (j *job) cellOf(e *Element) *Element {
	return DecodeCell(cached{j, j.get(e.remote, IUIAutomationElement_BuildUpdatedCache, j.cell.ptr())})
}
