//go:build linux

package linux

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
)

// officeDialect reads LibreOffice, whose windows are GTK 3's with widgets of its own inside, and GTK's again in those.
type officeDialect struct {
	plainDialect
	r *reader
}

func (d officeDialect) adjust(e *element) {
	if e.at.office && e.at.onlyChild && now[map[string]string](d.r, e.object, attributes)["toolkit"] == "gtk" {
		e.at.office = false
		e.at.shift = backends.Point{}
	}
	if e.native == nativeSpreadsheet {
		e.at.sheet = true
	}
}

func (d officeDialect) enter(e *element) {
	if e.at.office && e.grid && !e.at.sheet && e.state.has(isManager) {
		enterBrowseBox(d.r, e)
	}
	if e.native != nativeRootPane || e.at.office {
		return
	}
	// Its own widgets leave the height of GTK's menu bar out of their places.
	e.at.office = true
	if holder := e.at.parentBounds; holder.W == e.Bounds.W && holder.H == e.Bounds.H {
		e.at.shift = backends.Point{X: holder.X - e.Bounds.X, Y: holder.Y - e.Bounds.Y}
		e.Bounds = holder
	}
}

func (d officeDialect) shape(e *element) {
	switch {
	case !e.at.office:
	case e.Role == backends.RoleLabel && e.Name == "":
		e.Name = now[string](d.r, e.object, textIfAny)
	case e.native == nativeSpreadsheet:
		e.Name = "" // the file's address
		shapeSheet(&e.Item)
	case e.Role == backends.RoleScroll:
		d.boundSheet(e)
	case e.Role == backends.RoleGroup:
		d.adoptEditor(e)
	}
}

// adoptEditor puts the editor of Base's grid, which lies beside the grid in the tree, into its cell.
func (d officeDialect) adoptEditor(box *element) {
	for _, table := range box.Children {
		if at, ok := d.r.places.Load(table.Ref); ok && at.(place).browseBox != nil {
			box.Children = slices.DeleteFunc(box.Children, func(it *outline.Item) bool {
				return it != table && moveEditor(it, table)
			})
			return
		}
	}
}

// shapeSheet names a sheet's columns by their letters, and puts its editor into the cell that it lies over.
func shapeSheet(document *outline.Item) {
	i := slices.IndexFunc(document.Children, func(it *outline.Item) bool { return it.Role == backends.RoleTable })
	if i < 0 || len(document.Children[i].Children) == 0 {
		return
	}
	table := document.Children[i]
	object, _, _ := parseRef(table.Ref)
	var headers []*outline.Item
	for _, cell := range table.Children[0].Children {
		letters := columnLetters(cell.Index)
		ref := refOf(object, backends.RoleHeader+backends.Role(letters))
		node := backends.Node{Ref: ref, Role: backends.RoleHeader, Name: letters, Index: cell.Index}
		headers = append(headers, &outline.Item{Node: node})
	}
	table.Children = append(headers, table.Children...)
	if table.Find(func(it *outline.Item) bool { return it != table && it.Is(backends.Focused) }) != nil {
		table.State &^= backends.Focused
	}
	document.Children = slices.DeleteFunc(document.Children, func(it *outline.Item) bool {
		return it != table && moveEditor(it, table)
	})
}

// moveEditor puts the field that a container holds into the cell at the container's start, if there are both.
func moveEditor(container, table *outline.Item) bool {
	const corner = 8
	editor := container.Find(func(it *outline.Item) bool { return it.Role == backends.RoleTextbox })
	start := backends.Rect{X: container.Bounds.X, Y: container.Bounds.Y, W: corner, H: corner}
	cell := cellUnder(table, start)
	if editor == nil || cell == nil {
		return false
	}
	editor.Bounds = cell.Bounds
	editor.State &^= backends.Multiline
	cell.Children = append(cell.Children, editor)
	if editor.Is(backends.Focused) {
		cell.State &^= backends.Focused
		table.State &^= backends.Focused
	}
	return true
}

// boundSheet ends a sheet where its scroll bar does, which is a page past the last row that is used or in view.
func (d officeDialect) boundSheet(pane *element) {
	sheet := pane.Find(func(it *outline.Item) bool { return it.Role == backends.RoleTable && it.Rows > maxRows })
	if sheet == nil || len(sheet.Children) == 0 {
		return
	}
	for _, bar := range pane.Children {
		if bar.Role == backends.RoleSlider && bar.Bounds.H > bar.Bounds.W {
			o, _, _ := parseRef(bar.Ref)
			// The bar leaves out the rows that are frozen, which are fewer than a page.
			used := int(now[float64](d.r, o, maximumValue)) + len(sheet.Children)
			sheet.Rows = min(sheet.Rows, max(used, sheet.Children[len(sheet.Children)-1].Index+1))
		}
	}
}

var cellAddress = regexp.MustCompile(`\b([A-Z]{1,3})([1-9]\d*)\b`)

const letterCount = 26

// parseCellAddress gives the row and column of a name such as B12, from zero, or -1.
func parseCellAddress(name string) (row, column int) {
	parts := cellAddress.FindStringSubmatch(name)
	if parts == nil {
		return -1, -1
	}
	for _, letter := range parts[1] {
		column = letterCount*column + int(letter-'A') + 1
	}
	row, _ = strconv.Atoi(parts[2]) // Too many digits give the largest number, which no table has.
	return row - 1, column - 1
}

func columnLetters(column int) (letters string) {
	for n := column + 1; n > 0; n = (n - 1) / letterCount {
		letters = string(rune('A'+(n-1)%letterCount)) + letters
	}
	return letters
}
