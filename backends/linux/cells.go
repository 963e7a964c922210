//go:build linux

package linux

import (
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/linux/internal/atspi"
)

// cellReader reads what the cells of tables and lists say.
type cellReader struct{ *reader }

// fill reads the texts and states of some cells of a table.
func (r cellReader) fill(cells []*element, at place) {
	states := make([]*atspi.Answer, len(cells))
	texts := make([]*atspi.Answer, len(cells))
	for i, cell := range cells {
		states[i] = r.ask(cell.object, state)
		texts[i] = r.ask(cell.object, cellTextQuestion(at))
	}
	for i, cell := range cells {
		cell.state = r.state(states[i])
		cell.Name = get[string](r.reader, texts[i])
		if cell.Name == "" && r.toolkit == gtk3 && !at.office {
			cell.Name = r.partsText(cell.object)
		}
		r.translateState(cell)
	}
}

// cellTextQuestion allows for LibreOffice, which names a cell after its place.
func cellTextQuestion(at place) *atspi.Question {
	if at.office {
		return textIfAny
	}
	return cellName
}

func (r cellReader) translateState(cell *element) {
	// GTK calls a cell insensitive when it merely cannot be edited.
	cell.State = cell.state.translate(cell.Role) &^ backends.Disabled
	if r.toolkit == qt && cell.Is(backends.Focused) {
		table := now[atspi.Object](r.reader, cell.object, parent)
		r.currentCells.Store(table, cell)
		if table != r.focusedView() {
			cell.State &^= backends.Focused
		}
	}
}

// partsText reads a cell of GTK's that holds several parts, such as an icon and a text.
func (r cellReader) partsText(cell atspi.Object) string {
	parts := now[[]atspi.Object](r.reader, cell, cellParts)
	return joinParts(each(len(parts), func(i int) string { return now[string](r.reader, parts[i], cellName) }))
}

// tableColumn reads a column of cells that the toolkit makes on demand.
func (r cellReader) tableColumn(c columnOf, rows int, at place) ([]string, error) {
	var err error
	if c.index, err = at.browseBox.trueColumn(c.index); err != nil {
		return nil, err
	}
	texts, generation := r.cache.column(c)
	if texts != nil {
		return slices.Clone(texts), nil
	}
	rowAndColumn := func(row int) []int { return []int{row, c.index} }
	cells := askAll[atspi.Object](r.reader, cellAt, slices.Repeat([]atspi.Object{c.table}, rows), rowAndColumn)
	if row := slices.IndexFunc(cells, atspi.Object.Null); row >= 0 {
		return nil, fmt.Errorf("row %d: %w", row, backends.ErrGone)
	}
	if at.office {
		return askAll[string](r.reader, textIfAny, cells, nil), nil
	}
	texts = r.names(cells)
	if r.toolkit != gtk3 {
		return texts, nil
	}
	r.fillFromParts(cells, texts)
	if r.ctx.Err() == nil {
		r.cache.keepColumn(c, slices.Clone(texts), generation)
	}
	return texts, nil
}

func (r cellReader) names(objects []atspi.Object) []string {
	if r.toolkit == gtk3 {
		r.cache.watch(objects)
	}
	return askAll[string](r.reader, cellName, objects, nil)
}

// fillFromParts is partsText for the nameless cells of a whole column.
func (r cellReader) fillFromParts(cells []atspi.Object, texts []string) {
	var nameless []atspi.Object
	var rows []int
	for row, text := range texts {
		if text == "" {
			nameless = append(nameless, cells[row])
			rows = append(rows, row)
		}
	}
	parts := askAll[[]atspi.Object](r.reader, cellParts, nameless, nil)
	names := r.names(slices.Concat(parts...))
	for i, row := range rows {
		texts[row] = joinParts(names[:len(parts[i])])
		names = names[len(parts[i]):]
	}
}

// listColumn reads a list whose items are ordinary elements.
func (r cellReader) listColumn(o atspi.Object, column int) ([]string, error) {
	r.hidden = r.toolkit == gtk4 // which gives no place to a row that is out of view
	r.wholeLists = true
	list := r.walk(o, place{depth: 1})
	if list == nil || list.Role != backends.RoleTable || list.state.has(isManager) {
		return nil, fmt.Errorf("%s is not a table or list that shows its rows", o.Path)
	}
	if r.partialList.Load() {
		return nil, fmt.Errorf("the list has %d rows or more, and GTK 4 tells of no more than that", builtRows)
	}
	texts := make([]string, list.Rows)
	for _, row := range list.Children {
		if row.Role == backends.RoleRow && column >= 0 && column < len(row.Children) {
			texts[row.Index] = row.Children[column].Name
		}
	}
	return texts, nil
}
