package compile

import (
	"slices"

	"github.com/reprise/reprise/backends"
)

// guardBlankRows has a row that keys reached be blank in each run, if it was so in the demonstration. The same keys
// may later lead to a row that holds a record.
func guardBlankRows(drafts []*draft) {
	type place struct {
		table backends.Ref
		row   int
	}
	var last place
	for _, d := range drafts {
		row := d.enclosing(backends.RoleRow)
		table := d.enclosing(backends.RoleTable)
		if !d.Fills() || row < 0 || table < 0 {
			continue
		}
		here := place{d.before.Nodes[table].Ref, d.before.Nodes[row].Index}
		d.step.BlankRow = d.step.Column != "" && here != last && d.before.Caption(row) == ""
		last = here
	}
}

// sheetTitle gives what the first row says above an action's cell, in a grid whose headers are only A, B, C and so on.
func sheetTitle(a *action) string {
	screen := a.before
	table := a.enclosing(backends.RoleTable)
	if !a.on(backends.RoleCell) || table < 0 || screen.Header(table, 0) != "A" || screen.Header(table, 1) != "B" {
		return ""
	}
	rows := screen.ChildrenWith(table, backends.RoleRow)
	first := slices.IndexFunc(rows, func(row int) bool { return screen.Nodes[row].Index == 0 })
	if first < 0 || rows[first] == a.node().Parent {
		return ""
	}
	// A first row with a number in it is more likely a record, whose text must stay out of the bundle.
	for cell := range screen.Children(rows[first]) {
		if hasDigit(screen.Nodes[cell].Name) {
			return ""
		}
	}
	if cell := screen.Cell(rows[first], a.node().Index); cell >= 0 {
		return screen.Nodes[cell].Name
	}
	return ""
}
