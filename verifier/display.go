package verifier

import (
	"fmt"
)

const (
	mostRows    = 200
	longestCell = 300
)

var displayOrder = []Role{RoleUnexplained, RoleEffect, RoleBookkeeping, RoleDeclared, RoleOtherParty, RoleUnguarded}

// rows gives the changes for display.
func (j *judgement) rows() []ChangedRow {
	var rows []ChangedRow
	for _, role := range displayOrder {
		for i, c := range j.diff.Changes {
			if j.roles[i] == role && len(rows) < mostRows {
				rows = append(rows, j.display(c, role))
			}
		}
	}
	return rows
}

func (j *judgement) display(c Change, role Role) ChangedRow {
	row := ChangedRow{Table: c.Table, Row: j.rowName(c.Table, c.Row()), Action: action(c), Role: role}
	if role != RoleEffect && role != RoleUnexplained && role != RoleBookkeeping {
		return row // Other people's records are not ours to keep.
	}
	for _, column := range c.Columns() {
		if !c.Before[column].IsNull() || !c.After[column].IsNull() {
			row.Cells = append(
				row.Cells,
				ChangedCell{column, shown(c.Table, column, c.Before), shown(c.Table, column, c.After)},
			)
		}
	}
	return row
}

// shown spells a value for a person, with no credential and no great length.
func shown(table, column string, row Row) string {
	switch v, ok := row[column]; {
	case !ok:
		return ""
	case v.Kind == hashed:
		return "(not kept)"
	case Confidential(table, column) && !v.IsNull():
		return "(hidden)"
	default:
		return fmt.Sprintf("%.*s", longestCell, v.String())
	}
}

func action(c Change) string {
	switch {
	case c.Inserted():
		return "added"
	case c.Deleted():
		return "removed"
	}
	return "changed"
}
