//go:build darwin || linux

package macos

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
	"github.com/reprise/reprise/backends/macos/internal/apple"
)

// table reads a table's headers and the rows in view.
func (w *walk) table(it *outline.Item, el *element) error {
	v, err := w.sc.Attributes(el.Element, "AXHeader", "AXVisibleRows")
	if err != nil {
		return err
	}
	if it.Rows, err = w.sc.Count(el.Element, "AXRows"); err != nil {
		return err
	}
	var headers, rows []*outline.Item
	if header := v[0].Element(); header != 0 {
		group, err := w.item(header, el)
		if err != nil {
			return err
		}
		if group != nil {
			headers = group.Children
		}
	}
	for _, e := range v[1].Elements() {
		row, err := w.row(e)
		if err != nil {
			return err
		}
		rows = append(rows, row)
	}
	it.Table(headers, rows)
	// A table's frame is that of its rows, and its headers float above them.
	for _, header := range headers {
		it.Bounds = it.Bounds.Union(header.Bounds)
	}
	return nil
}

func (w *walk) row(e apple.Element) (*outline.Item, error) {
	el, err := describe(w.sc, e, backends.RoleRow)
	if err != nil {
		return nil, err
	}
	el.node.Ref = w.handles.of(e)
	row := &outline.Item{Node: el.node}
	cells, err := w.sc.Attribute(e, "AXChildren")
	for column, e := range cells.Elements() {
		cell, err := w.cell(e, column)
		if err != nil {
			return nil, err
		}
		row.Children = append(row.Children, cell)
		for _, control := range cell.Children {
			row.State |= when(control.Role == backends.RoleExpander, backends.Expandable)
		}
	}
	return row, err
}

// cell wraps what a row holds in one column: an AXCell in a table made of views, and else the text or control itself.
func (w *walk) cell(e apple.Element, column int) (*outline.Item, error) {
	cell := &outline.Item{Node: backends.Node{Ref: w.handles.of(e) + cellPart, Parent: -1}}
	content, err := w.item(e, nil)
	if content != nil {
		cell.Bounds = content.Bounds
		cell.State = content.State & backends.Selected
		cell.Children = []*outline.Item{content}
	}
	// Every text in a table is a text field. It is a control only while it is being edited.
	cell.Cell(column, func(it *outline.Item) bool { return it.Role != backends.RoleTextbox || it.Is(backends.Focused) })
	return cell, err
}

// rowsAtOnce bounds one message, and the references that are held at a time.
const rowsAtOnce = 200

// Column reads one column of a table. Accessibility has no call for that, so it takes a few messages a row.
func (b *Backend) Column(ctx context.Context, ref backends.Ref, column int) ([]string, error) {
	return onElement(ctx, b, ref, func(sc *apple.Scope, table *handle) ([]string, error) {
		count, err := sc.Count(table.element, "AXRows")
		texts := make([]string, 0, count)
		for from := 0; err == nil && from < count; from += rowsAtOnce {
			err = sc.Do(func(sc *apple.Scope) error {
				passing := newHandles(sc.System)
				defer passing.release(0)
				rows, err := sc.Slice(table.element, "AXRows", from, rowsAtOnce)
				for i := 0; err == nil && i < len(rows); i++ {
					var text string
					text, err = newWalk(ctx, sc, passing).cellText(rows[i], column)
					texts = append(texts, text)
				}
				return err
			})
		}
		if err == nil && len(texts) != count {
			err = errors.New("the table changed while it was being read")
		}
		return texts, err
	})
}

func (w *walk) cellText(row apple.Element, column int) (string, error) {
	list, err := w.sc.Attribute(row, "AXChildren")
	cells := list.Elements()
	if column < 0 || column >= len(cells) {
		return "", err // A row that heads a group has one cell.
	}
	cell, err := w.cell(cells[column], column)
	return cell.Name, err
}

// Reveal scrolls an element, or a table's row, into view.
func (b *Backend) Reveal(ctx context.Context, ref backends.Ref, row int) error {
	defer b.serial.Stir()
	_, err := onElement(ctx, b, ref, func(sc *apple.Scope, h *handle) (struct{}, error) {
		e := h.element
		if h.node.Role == backends.RoleTable && row >= 0 {
			rows, err := sc.Slice(e, "AXRows", row, 1)
			if len(rows) == 0 {
				return struct{}{}, errors.Join(fmt.Errorf("the table has no row %d", row+1), err)
			}
			e = rows[0]
		}
		// Web content knows this action, and most of AppKit does not.
		if sc.Perform(e, "AXScrollToVisible") == nil {
			return struct{}{}, nil
		}
		return struct{}{}, scrollTo(sc, e)
	})
	return err
}

// scrollTo sets the scroll bars around an element so that it comes to the middle.
func scrollTo(sc *apple.Scope, e apple.Element) error {
	parent, err := sc.Attribute(e, "AXParent")
	if err != nil {
		return err
	}
	area, err := enclosing(sc, parent.Element(), "AXScrollArea")
	if area == 0 {
		return err
	}
	v, err := sc.Attributes(area, "AXPosition", "AXSize", "AXContents", "AXHorizontalScrollBar", "AXVerticalScrollBar")
	if err != nil {
		return err
	}
	view := apple.Frame(v[0], v[1])
	var content backends.Rect
	for _, part := range v[2].Elements() {
		frame, err := frameOf(sc, part)
		if err != nil {
			return err
		}
		content = content.Union(frame)
	}
	frame, err := frameOf(sc, e)
	centre := func(bar apple.Value, middle, start, length, shown int) {
		if err == nil && bar.Element() != 0 && length > shown {
			err = sc.SetNumber(
				bar.Element(),
				"AXValue",
				min(max(float64(middle-start-shown/2)/float64(length-shown), 0), 1),
			)
		}
	}
	if frame.X < view.X || frame.X+min(frame.W, view.W) > view.X+view.W {
		centre(v[3], frame.Center().X, content.X, content.W, view.W)
	}
	centre(v[4], frame.Center().Y, content.Y, content.H, view.H)
	if err != nil {
		return err
	}
	return scrollTo(sc, area)
}
