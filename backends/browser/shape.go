package browser

import (
	"slices"
	"strconv"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
)

func anyControl(*outline.Item) bool { return true }

// shape gives an item the form that its role has on every platform, and reports whether to keep it.
func (w *walk) shape(f *frame, ax *axNode, it *outline.Item, clip backends.Rect) bool {
	if it.Bounds.Empty() {
		for _, child := range it.Children {
			it.Bounds = it.Bounds.Union(child.Bounds)
		}
	}
	switch it.Role {
	case backends.RoleLabel:
		if it.Name != "" {
			w.lastText = it.Bounds
		}
		return it.Name != ""
	case backends.RoleTextbox:
		// A placeholder is a hint at the format when there is text before the field, and else its only label.
		if it.Name == f.attribute(ax.Node, "placeholder") && introduces(w.lastText, it.Bounds) {
			it.Name = ""
		}
	case backends.RoleCombobox:
		it.Children = outline.Controls(it.Children, anyControl)
		if it.Is(backends.Editable) {
			field := &outline.Item{Node: it.Node}
			field.Ref = it.Ref + textPart
			field.Role = backends.RoleTextbox
			field.State = it.State &^ (backends.Expandable | backends.Expanded)
			it.Children = []*outline.Item{field}
			w.elements[field.Ref] = element{f, ax.Node}
		}
	case backends.RoleButton,
		backends.RoleExpander,
		backends.RoleLink,
		backends.RoleHeading,
		backends.RoleCheckbox,
		backends.RoleRadio,
		backends.RoleOption,
		backends.RoleMenuItem,
		backends.RoleTab,
		backends.RoleImage,
		backends.RoleSlider,
		backends.RoleProgress:
		it.Children = outline.Controls(it.Children, anyControl)
	case backends.RoleDialog:
		it.Untitled()
	case backends.RoleRow:
		it.Name = ""
		it.Index, _ = strconv.Atoi(f.attribute(ax.Node, "aria-rowindex")) // Most rows have none.
	case backends.RoleTable:
		total, _ := strconv.Atoi(f.attribute(ax.Node, "aria-rowcount")) // Most tables have none.
		w.table(it, total, clip)
	}
	return true
}

// introduces reports whether a text stands just before a field, or just above it.
func introduces(text, field backends.Rect) bool {
	middle, gap := text.Center().Y, field.Y-text.Y-text.H
	return !text.Empty() &&
		(middle >= field.Y && middle < field.Y+field.H && text.X < field.X || gap >= 0 && gap < text.H && text.X < field.X+field.W)
}

// collect finds the nearest descendants that have one of some roles.
func collect(items []*outline.Item, roles ...backends.Role) []*outline.Item {
	var found []*outline.Item
	for _, it := range items {
		if slices.Contains(roles, it.Role) {
			found = append(found, it)
		} else {
			found = append(found, collect(it.Children, roles...)...)
		}
	}
	return found
}

// table keeps a table's headers and the rows in view. Total counts its rows, header rows too, where the
// page holds only some of them.
func (w *walk) table(it *outline.Item, total int, clip backends.Rect) {
	var headers, rows []*outline.Item
	lines := collect(it.Children, backends.RoleRow)
	if len(collect(lines, backends.RoleHeader)) == 0 &&
		len(collect(lines, backends.RoleTextbox, backends.RoleCombobox)) > 0 {
		asForm(it)
		return
	}
	headerLines := 0
	for _, row := range lines {
		row.Children = collect(row.Children, backends.RoleHeader, backends.RoleCell)
		isHeader := len(rows) == 0 && len(collect(row.Children, backends.RoleHeader)) > 0
		for column, cell := range row.Children {
			cell.Cell(column, anyControl)
		}
		switch {
		case isHeader:
			headers, headerLines = row.Children, headerLines+1
			continue
		case total > len(lines) && row.Index > headerLines:
			row.Index -= headerLines + 1
		default:
			row.Index = len(rows)
		}
		rows = append(rows, row)
	}
	it.Rows = max(total-headerLines, len(rows))
	w.tables[it.Ref] = rows
	clip = clip.Intersect(it.Bounds)
	it.Table(
		headers,
		slices.DeleteFunc(
			slices.Clone(rows),
			func(row *outline.Item) bool { return row.Bounds.Intersect(clip).Empty() },
		),
	)
}

// asForm turns a table that only lays out fields into plain groups.
func asForm(it *outline.Item) {
	it.Role = backends.RoleGroup
	it.Name = ""
	it.Index = 0
	for _, part := range collect(it.Children, backends.RoleRow, backends.RoleCell) {
		asForm(part)
	}
}

func sameRows(a, b []*outline.Item) bool {
	return slices.EqualFunc(
		a,
		b,
		func(a, b *outline.Item) bool { return a.Name == b.Name && sameRows(a.Children, b.Children) },
	)
}
