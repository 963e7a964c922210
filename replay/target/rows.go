package target

import (
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// clause is one thing that a row must show, in a column or in any.
type clause struct {
	column string
	test   func(text string) bool
}

func (m matcher) clauses(t *bundles.Target) []clause {
	var all []clause
	if v := t.Showing; v != nil {
		all = append(all, clause{t.Column, func(text string) bool { return m.is(text, *v) }})
	}
	if v := t.Mentioning; v != nil {
		all = append(all, clause{t.Column, func(text string) bool { return m.mentions(text, *v) }})
	}
	for column, v := range t.Also {
		all = append(all, clause{column, func(text string) bool { return m.is(text, v) }})
	}
	return all
}

func (m matcher) rowHolds(row int, t *bundles.Target) bool {
	for _, c := range m.clauses(t) {
		if m.cellFor(row, c) < 0 {
			return false
		}
	}
	return true
}

// added reports whether a row is the one added for the loop's item: the selected or the last one, in a
// list with just one row for each item so far. Until the list has grown, no earlier line is typed over.
func (m matcher) added(table, row int, t *bundles.Target) bool {
	rows := m.Nodes[max(table, 0)].Rows
	return rows == max(m.values.Item(), 1) && (t.Selected || row == rows-1)
}

func (m matcher) cellFor(row int, c clause) int {
	for cell := range m.Children(row) {
		if c.test(m.Nodes[cell].Name) && (c.column == "" || m.inColumn(cell, c.column)) {
			return cell
		}
	}
	return -1
}

// ValueCell returns the cell in which a row shows its target's value, or the row when there is none.
func ValueCell(s *Screen, row int, t *bundles.Target, values bundles.Values) int {
	m := matcher{s, values}
	if clauses := m.clauses(t); len(clauses) > 0 {
		return max(m.cellFor(row, clauses[0]), row)
	}
	return row
}

// rowsOutOfView lists the rows that fit a target and are not in the snapshot.
func (m matcher) rowsOutOfView(t *bundles.Target) ([]OutOfView, error) {
	var found []OutOfView
	for table := range m.Nodes {
		n := &m.Nodes[table]
		if n.Role != backends.RoleTable || n.Is(backends.Hidden) {
			continue
		}
		inView := m.ChildrenWith(table, backends.RoleRow)
		if n.Rows <= len(inView) {
			continue
		}
		if len(inView) > 0 && !m.placed(inView[0], t) ||
			len(inView) == 0 && t.Within != nil && !m.fits(table, t.Within) && !m.placed(table, t) {
			continue
		}
		fit, err := m.rowsThatFit(table, t)
		if err != nil {
			return nil, err
		}
		for _, row := range inView {
			if index := m.Nodes[row].Index; index < len(fit) {
				fit[index] = false
			}
		}
		for index, ok := range fit {
			if ok {
				found = append(found, OutOfView{Table: n.Ref, Row: index})
			}
		}
	}
	return found, nil
}

// rowsThatFit tests every row of a table, from the columns that were read in full.
func (m matcher) rowsThatFit(table int, t *bundles.Target) ([]bool, error) {
	n := &m.Nodes[table]
	fit := make([]bool, n.Rows)
	for row := range fit {
		fit[row] = !t.PerItem || m.added(table, row, t)
	}
	for _, c := range m.clauses(t) {
		passed := make([]bool, n.Rows)
		for _, index := range m.columnsFor(table, c.column) {
			at := slices.IndexFunc(m.Columns, func(col Column) bool { return col.Table == n.Ref && col.Index == index })
			if at < 0 {
				return nil, Unread{Table: n.Ref, Column: index}
			}
			if len(m.Columns[at].Cells) != n.Rows {
				return nil, ErrListChanged
			}
			for row, text := range m.Columns[at].Cells {
				passed[row] = passed[row] || fit[row] && c.test(text)
			}
		}
		fit = passed
	}
	return fit, nil
}

// columnsFor lists the columns of a table that have a header, or all of them for "".
func (m matcher) columnsFor(table int, header string) []int {
	var columns []int
	for _, n := range m.Nodes[table:m.End(table)] {
		if (n.Role == backends.RoleHeader || n.Role == backends.RoleCell) && !slices.Contains(columns, n.Index) {
			columns = append(columns, n.Index)
		}
	}
	return slices.DeleteFunc(
		columns,
		func(index int) bool { return header != "" && !sameColumn(m.Header(table, index), header) },
	)
}

// twinned reports whether a labelled list offers rows that another in its window does too, as "From" and "To" do.
func (d describer) twinned(table int) bool {
	if table < 0 || d.Nodes[table].Role != backends.RoleTable || d.label(table) == "" {
		return false
	}
	own := d.Census(d.ChildrenWith(table, backends.RoleRow))
	for root, i := d.Root(table), 0; i < len(d.Nodes); i++ {
		n := &d.Nodes[i]
		if n.Role == backends.RoleRow && n.Parent != table && !n.Is(backends.Hidden) && d.Root(i) == root && d.Caption(i) != "" && own[d.Key(i)] > 0 &&
			d.label(n.Parent) != "" &&
			d.label(n.Parent) != d.label(table) {
			return true
		}
	}
	return false
}
