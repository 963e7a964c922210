//go:build linux

package linux

import (
	"context"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
)

// maxRows bounds a read that costs the application about a tenth of a millisecond a row.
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
		rows, columns := int(now[int32](r, o, rowCount)), int(now[int32](r, o, columnCount))
		if column < 0 || column >= columns {
			return fmt.Errorf("the table has no column %d", column)
		}
		if rows > maxRows {
			return fmt.Errorf("the table has %d rows, and the limit is %d", rows, maxRows)
		}
		texts = each(max(rows, 0), func(row int) string {
			cell := now[object](r, o, cellAt, row, column)
			if cell.null() {
				r.fail(fmt.Errorf("row %d: %w", row, backends.ErrGone))
			}
			return r.cellText(cell)
		})
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read a column: %w", err)
	}
	return texts, nil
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
