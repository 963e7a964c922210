package compile

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// maxBlankColumns is how many empty cells of a list's blank row a target names.
const maxBlankColumns = 8

var (
	// noContent is a cell with nothing of a record: no word, a zero, or a note such as "<auto>".
	noContent = regexp.MustCompile(`^([^\pL1-9]*|<.*>)$`)
	// noEntry is a field that nobody has filled in. A quantity often begins as 1.
	noEntry = regexp.MustCompile(`^[^\pL1-9]*(1([.,]0+)?)?$`)
)

// findFormLines finds the actions on a line that is being entered, with their targets: on a field in a form's
// table, or on a cell of the blank row that ends a list. Such a line is no record, and has no values to be found by.
func findFormLines(actions []*action, params *paramSet) map[*action]*bundles.Target {
	known := params.known(nil)
	lines := map[*action]*bundles.Target{}
	byTable := map[backends.Ref][]*action{}
	for i, a := range actions {
		row := rowOf(a)
		switch {
		case row < 0:
		case a.on(backends.RoleCell, backends.RoleRow):
			if t := inBlankRow(a, row, known); t != nil {
				lines[a] = t
			}
		case a.enclosing(backends.RoleCell) >= 0 && holdsFields(a.before, row) && isNewLine(row, actions[:i+1], params):
			table := a.before.Nodes[a.before.Nodes[row].Parent].Ref
			byTable[table] = append(byTable[table], a)
		}
	}
	for _, inTable := range byTable {
		elsewhere := func(a *action) bool {
			return fromEnd(a.before, rowOf(a)) != fromEnd(inTable[0].before, rowOf(inTable[0]))
		}
		atEnd := !slices.ContainsFunc(inTable, elsewhere)
		for _, a := range inTable {
			if t := fieldOfLine(a, atEnd, known); t != nil {
				lines[a] = t
			}
		}
	}
	return lines
}

func fromEnd(screen *target.Screen, row int) int {
	return screen.Nodes[screen.Nodes[row].Parent].Rows - screen.Nodes[row].Index
}

func isField(n backends.Node) bool {
	return n.Role == backends.RoleTextbox || n.Role == backends.RoleCombobox
}

func holdsFields(screen *target.Screen, i int) bool {
	return slices.ContainsFunc(screen.Nodes[i:screen.End(i)], isField)
}

// isNewLine reports whether the row of the last of some actions was added by a click, or was blank when it first showed.
func isNewLine(row int, actions []*action, params *paramSet) bool {
	ref := actions[len(actions)-1].before.Nodes[row].Ref
	first := slices.IndexFunc(actions, func(a *action) bool { return a.before.Find(ref) >= 0 })
	screen := actions[first].before
	row = screen.Find(ref)
	if named, err := target.Describe(screen, row, params.known(params.names())); err == nil && named.Showing != nil {
		return false
	}
	return first > 0 && adds(actions[first-1], screen, row) || isBlankLine(screen, row)
}

// adds reports whether a click made a row's list one longer.
func adds(a *action, after *target.Screen, row int) bool {
	list := &after.Nodes[after.Nodes[row].Parent]
	was := a.before.Find(list.Ref)
	pushes := a.Kind == bundles.Click && a.on(backends.RoleButton, backends.RoleLink)
	return pushes && was >= 0 && a.before.Nodes[was].Rows+1 == list.Rows && !showsEntries(after, row)
}

// showsEntries reports whether a row has words in a text field, or in a cell with no control. A search's answer has.
func showsEntries(screen *target.Screen, row int) bool {
	for i, end := row+1, screen.End(row); i < end; i++ {
		n := &screen.Nodes[i]
		plainCell := n.Role == backends.RoleCell && screen.End(i) == i+1
		if (plainCell || n.Role == backends.RoleTextbox) && hasLetter(screen.Text(i)) {
			return true
		}
	}
	return false
}

// isBlankLine reports whether a row has empty text fields, and no text but what the other rows have too.
func isBlankLine(screen *target.Screen, row int) bool {
	empty := false
	for _, n := range screen.Nodes[row:screen.End(row)] {
		if n.Role == backends.RoleTextbox && !noEntry.MatchString(n.Value) {
			return false
		}
		empty = empty || n.Role == backends.RoleTextbox
	}
	for cell := range screen.Children(row) {
		n := &screen.Nodes[cell]
		if !holdsFields(screen, cell) && !noContent.MatchString(n.Name) && tell(screen, row, n) {
			return false
		}
	}
	return empty
}

// fieldOfLine describes a control by its column. A line that always lay as far from its table's end is found there,
// however many come before it. Others are counted from the top, and a loop then gives each item its own.
func fieldOfLine(a *action, atEnd bool, known target.Known) *bundles.Target {
	screen := a.before
	cell := &bundles.Target{Role: backends.RoleCell, Column: columnOf(a)}
	t := &bundles.Target{Role: a.node().Role, Within: cell}
	if !isField(*a.node()) && !hasDigit(a.node().Name) {
		t.Name = a.node().Name
	}
	cell.Within, _ = target.Describe(screen, a.enclosing(backends.RoleTable), known) // Its column may be enough.
	if atEnd {
		cell.Within = &bundles.Target{Role: backends.RoleRow, FromEnd: fromEnd(screen, rowOf(a)), Within: cell.Within}
	}
	equals := target.Matches(screen, t, known.Values)
	if !slices.Contains(equals, a.Node) {
		return nil
	}
	if len(equals) > 1 {
		t.Nth = slices.Index(equals, a.Node) + 1
		t.Of = len(equals)
	}
	return t
}

// columnOf is the header above the element acted on, which is a cell or lies in one.
func columnOf(a *action) string {
	cell := a.Node
	if !a.on(backends.RoleCell) {
		cell = a.enclosing(backends.RoleCell)
	}
	return a.before.Header(a.enclosing(backends.RoleTable), a.before.Nodes[cell].Index)
}

// inBlankRow describes the blank row that ends a list, or the cell of it that is filled. It gives nil for any other.
func inBlankRow(a *action, row int, known target.Known) *bundles.Target {
	screen := a.before
	table := screen.Nodes[row].Parent
	if fromEnd(screen, row) != 1 {
		return nil
	}
	t := &bundles.Target{
		Role:    backends.RoleRow,
		FromEnd: 1,
		Showing: &bundles.Value{},
		Also:    map[string]bundles.Value{},
	}
	for cell := range screen.Children(row) {
		n := &screen.Nodes[cell]
		numbersRow := n.Index == 0 && n.Name == strconv.Itoa(screen.Nodes[row].Index+1)
		switch header := screen.Header(table, n.Index); {
		case !noContent.MatchString(n.Name) && !numbersRow:
			return nil
		case n.Name != "":
		case cell == a.Node, t.Column == "" && a.on(backends.RoleRow):
			t.Column = header
		case len(t.Also) < maxBlankColumns:
			t.Also[header] = bundles.Value{}
		}
	}
	if t.Column == "" {
		t.Showing = nil
	}
	if len(t.Also) == 0 {
		t.Also = nil
	}
	t.Within, _ = target.Describe(screen, table, known) // Its columns may be enough.
	if !slices.Equal(target.Matches(screen, t, known.Values), []int{row}) {
		return nil
	}
	if a.Fills() && a.on(backends.RoleCell) {
		return &bundles.Target{Role: backends.RoleCell, Column: columnOf(a), Within: t}
	}
	return t
}
