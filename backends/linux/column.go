//go:build linux

package linux

import (
	"context"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
)

// maxRows bounds a read that costs the application about 50 microseconds a row.
const maxRows = 200_000

// Column returns the text in one column for every row of a table.
func (b *Backend) Column(ctx context.Context, table backends.Ref, column int) (texts []string, err error) {
	if _, err := b.Read(ctx, table); err != nil {
		return nil, err
	}
	o, _, _ := parseRef(table)
	err = b.steadily(ctx, func(r *reader) error {
		if !slices.Contains(now[[]string](r, o, interfaces), "org.a11y.atspi.Table") {
			texts, err = r.listColumn(o, column)
			return err
		}
		rows := int(now[int32](r, o, rowCount))
		columns := int(now[int32](r, o, columnCount))
		if column < 0 || column >= columns {
			return fmt.Errorf("the table has no column %d", column)
		}
		if rows > maxRows {
			return fmt.Errorf("the table has %d rows, and the limit is %d", rows, maxRows)
		}
		texts, err = r.tableColumn(columnOf{o, column}, max(rows, 0))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read a column: %w", err)
	}
	return texts, nil
}

// tableColumn reads a column of cells that the toolkit makes on demand.
func (r *reader) tableColumn(c columnOf, rows int) ([]string, error) {
	texts, era := r.memory.column(c)
	if texts != nil {
		return slices.Clone(texts), nil
	}
	cells := askAll[object](
		r,
		cellAt,
		slices.Repeat([]object{c.table}, rows),
		func(row int) []int { return []int{row, c.index} },
	)
	if row := slices.IndexFunc(cells, object.null); row >= 0 {
		return nil, fmt.Errorf("row %d: %w", row, backends.ErrGone)
	}
	texts = r.names(cells)
	if !r.gtk3 {
		return texts, nil
	}
	r.fillFromParts(cells, texts)
	if r.ctx.Err() == nil {
		r.memory.keepColumn(c, slices.Clone(texts), era)
	}
	return texts, nil
}

func (r *reader) names(objects []object) []string {
	if r.gtk3 {
		r.memory.watch(objects)
	}
	return askAll[string](r, cellName, objects, nil)
}

// fillFromParts is cellText for the nameless cells of a whole column.
func (r *reader) fillFromParts(cells []object, texts []string) {
	var nameless []object
	var rows []int
	for row, text := range texts {
		if text == "" {
			nameless = append(nameless, cells[row])
			rows = append(rows, row)
		}
	}
	parts := askAll[[]object](r, cellParts, nameless, nil)
	names := r.names(slices.Concat(parts...))
	for i, row := range rows {
		texts[row] = joinParts(names[:len(parts[i])])
		names = names[len(parts[i]):]
	}
}

// listColumn reads a list whose items are ordinary elements.
func (r *reader) listColumn(o object, column int) ([]string, error) {
	list := r.walk(o, place{})
	if list == nil || list.Role != backends.RoleTable || list.state.has(isManager) {
		return nil, fmt.Errorf("%s is not a table or list that shows its rows", o.Path)
	}
	texts := make([]string, list.Rows)
	for _, row := range list.kids {
		if row.Role == backends.RoleRow && column >= 0 && column < len(row.kids) {
			texts[row.Index] = row.kids[column].Name
		}
	}
	return texts, nil
}
