package compile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// pick says how an action's element is singled out.
type pick struct {
	// selectors are the parameters by which it may have been picked, best first.
	selectors []string
	// record is set when the element is a record's row, or in one.
	record bool
}

// findPicks makes sure that each row of records can be found again by a parameter. When the person named
// none that singles it out, its first telling cell becomes one. Untyped are the values that the person named
// and put into no field.
func findPicks(
	actions []*action,
	values map[*action]*bundles.Value,
	newLines map[*action]*bundles.Target,
	untyped []string,
	params *paramSet,
) (map[*action]pick, error) {
	finder := pickFinder{params: params, lastInList: map[backends.Ref][]string{}}
	picks := map[*action]pick{}
	selectors := slices.Clone(untyped) // What has been typed so far joins them, as a search's text does.
	for _, a := range actions {
		p := pick{selectors: slices.Clone(selectors)}
		if row := rowOf(a); row >= 0 && newLines[a] == nil {
			var err error
			if p, err = finder.pickRow(a, row, p.selectors); err != nil {
				return nil, err
			}
		}
		picks[a] = p
		if table := a.enclosing(backends.RoleTable); p.record && table >= 0 {
			finder.lastInList[a.before.Nodes[table].Ref] = p.selectors
		}
		if a.Kind != bundles.Type || a.Secret {
			continue
		}
		if name := values[a].Param; name != "" && !slices.Contains(selectors, name) {
			selectors = append(selectors, name)
		}
	}
	return picks, nil
}

// rowOf returns the row that an action aims at, or -1. A key or a scroll aims at none.
func rowOf(a *action) int {
	switch {
	case a.Kind == bundles.Press || a.Kind == bundles.Scroll:
		return -1
	case a.on(backends.RoleRow):
		return a.Node
	}
	return a.enclosing(backends.RoleRow)
}

type pickFinder struct {
	params *paramSet
	// lastInList gives the selectors of the last pick in each list. Working on that row again needs no
	// further parameter.
	lastInList map[backends.Ref][]string
}

// pickRow tries, in order: the selectors so far, all that the person named, those of the last pick in the
// same list, and a new parameter.
func (f pickFinder) pickRow(a *action, row int, selectors []string) (pick, error) {
	describe := func(selectors []string) (*bundles.Target, error) {
		return target.Describe(a.before, row, f.params.known(selectors))
	}
	t, err := describe(selectors)
	if errors.Is(err, target.ErrNoSelector) {
		t, err = describe(f.params.names())
		if err == nil {
			selectors = f.params.names()
		}
	}
	if err == nil {
		return pick{selectors: selectors, record: len(t.Params()) > 0}, nil
	}
	list := a.before.Nodes[a.before.Nodes[row].Parent].Ref
	if earlier, ok := f.lastInList[list]; ok {
		if t, err := describe(earlier); err == nil && t.Showing != nil {
			return pick{selectors: append(t.Params(), selectors...), record: true}, nil
		}
	}
	cell := tellingCell(a, row)
	if cell == nil {
		return pick{}, fmt.Errorf("a row was picked that nothing tells from its neighbours: %w", err)
	}
	name := f.params.freeName(f.columnLabel(a.before, row, cell), "record")
	f.params.declare(name, bundles.Param{Type: bundles.Text}, cell.Name)
	return pick{selectors: append([]string{name}, selectors...), record: true}, nil
}

// tellingCell finds the first cell of a row whose text no other row has in that column, and that the action
// does not overwrite.
func tellingCell(a *action, row int) *backends.Node {
	screen := a.before
	table := screen.Nodes[row].Parent
	for i := range screen.Children(row) {
		cell := &screen.Nodes[i]
		repeated := slices.ContainsFunc(screen.Nodes[table:screen.End(table)], func(n backends.Node) bool {
			return n.Role == backends.RoleCell && n.Index == cell.Index && n.Name == cell.Name && n.Ref != cell.Ref
		})
		overwritten := i == a.Node && a.Fills()
		if cell.Name != "" && !repeated && !overwritten {
			return cell
		}
	}
	return nil
}

// columnLabel is a cell's header. A list of one column with no header goes by the text above it.
func (f pickFinder) columnLabel(screen *target.Screen, row int, cell *backends.Node) string {
	table := screen.Nodes[row].Parent
	header := screen.Header(table, cell.Index)
	inside := screen.End(row) - row - 1
	if inside == 1 && !bundles.ValidName(slug(header)) {
		return f.params.stablePart(screen, screen.Label(table))
	}
	return header
}
