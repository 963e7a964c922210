package learn

import (
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// mostLookUpCells is how many cells a look-up row has besides its key, stamps and authors: a name, and a form or two
// of it. A row with more is a record that somebody enters.
const mostLookUpCells = 3

// foundLookUps finds the look-up rows that the demonstration named by typing, and that were there already. Another
// name will make a new one, so each is given as a new row, with no change behind it.
func foundLookUps(s stage) []*line {
	var lines []*line
	for _, r := range s.records {
		for _, cell := range r.values.Columns() {
			fk, row := s.target(r.table.Name, r.first().After, cell)
			where := r.values[cell].Where
			if row == nil || r.list != "" || !r.first().Inserted() || !s.isLinkRow(r) || len(where) != 1 {
				continue
			}
			typed := func(p Param) bool { return !p.Selects && !p.Choice && !p.Account }
			own := filter(row.Columns(), func(column string) bool { return !isHousekept(s, fk.Table, row, column) })
			if hasParam(s.demo.Params, where[where.Columns()[0]].Param, typed) && len(own) <= mostLookUpCells {
				lines = append(lines, newLine(source.Change{Table: fk.Table, After: row}, nil))
			}
		}
	}
	return lines
}

// isHousekept reports whether a cell is a row's key, or says when or by whom the row was written.
func isHousekept(s stage, table string, row source.Row, column string) bool {
	_, isMoment := source.Moment(row[column])
	return isMoment || namesAccount(column) || s.schema.isAutomatic(table, column) ||
		slices.Equal(s.schema.table(table).Key, []string{column})
}

// imagineNew explains the cells of a look-up row that was found, where a new row's would not be like them.
func imagineNew(s stage, r *record) {
	row := r.first().After
	for _, cell := range r.open() {
		_, isMoment := source.Moment(row[cell])
		switch {
		case isMoment:
			r.values[cell] = contract.Expr{Generated: contract.Now}
		case slices.Equal(r.table.Key, []string{cell}):
			r.values[cell] = contract.Expr{Generated: contract.Key}
		case namesAccount(cell) && !row[cell].IsNull():
			r.values[cell] = signature(s, cell)
		default:
			continue
		}
		r.derived[cell] = true
	}
}

// signature is how the save's other new rows name our account in a column.
func signature(s stage, column string) contract.Expr {
	for _, other := range s.records {
		if l := other.first(); l.places != nil && l.Inserted() && !l.After[column].IsNull() {
			if account, known := other.values[column]; known {
				return account
			}
			return contract.Constant(l.After[column])
		}
	}
	return contract.Expr{Generated: contract.Opaque}
}
