package compile

import (
	"cmp"
	"errors"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// pick says how an action's element is singled out.
type pick struct {
	// selectors are the parameters by which it may have been picked, best first.
	selectors []string
	// record is set when the element stands for a record, or is in a record's row.
	record bool
	// line is the element's target where its row's text cannot single it out: in a line that is being entered, or
	// in a row that others equal.
	line *bundles.Target
	// doubt is set when the evidence leaves open whether it is a record.
	doubt *doubt
	// peers are the texts of the other entries in a list of records that is no table.
	peers []string
}

// findPicks makes sure that each record that was clicked can be found again by a parameter. When the person named
// none that singles it out, its most telling text becomes one. Untyped are the values that the person named and
// put into no field.
func findPicks(
	actions []*action,
	values map[*action]*bundles.Value,
	newLines map[*action]*bundles.Target,
	untyped []string,
	params *paramSet,
) map[*action]pick {
	finder := pickFinder{params: params, demo: params.demo, lastInList: map[backends.Ref][]string{}}
	lines := findFormLines(actions, params)
	picks := map[*action]pick{}
	params.markPicked(untyped...)
	selectors := slices.Clone(untyped) // What has been typed so far joins them, as a search's text does.
	for _, a := range actions {
		p := pick{selectors: slices.Clone(selectors)}
		switch row := rowOf(a); {
		case newLines[a] != nil:
		case a.Kind == bundles.OpenPage:
			p.record = len(addressOf(a, params.named, "").Params()) > 0
		case lines[a] != nil:
			p.line = lines[a]
		case row >= 0:
			p = finder.pickRow(a, row, p.selectors)
			params.markPicked(finder.byValue(a, row, p.selectors).Params()...)
		case mayPickByText(a):
			p = finder.pickByText(a, finder.withPicked(a, p.selectors))
			if p.record {
				params.markPicked(finder.byValue(a, a.Node, p.selectors).Params()...)
				p.peers = peersOf(a)
			}
		case a.on(backends.RoleTab):
			p.selectors = finder.withPicked(a, p.selectors)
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
	return picks
}

// rowOf returns the row that an action aims at, or -1. A key, a scroll and typing at the focus aim at none.
func rowOf(a *action) int {
	switch {
	case a.Kind == bundles.Press || a.Kind == bundles.Scroll || a.AtFocus:
		return -1
	case a.on(backends.RoleRow):
		return a.Node
	}
	return a.enclosing(backends.RoleRow)
}

// mayPickByText reports whether an action outside any list may pick a record, as a click on a link or a card does.
func mayPickByText(a *action) bool {
	return a.Kind.Clicks() && a.on(backends.RoleLink, backends.RoleLabel, backends.RoleHeading, backends.RoleButton)
}

type pickFinder struct {
	params *paramSet
	demo   *demonstration
	// lastInList gives the selectors of the last pick in each list. Working on that row again needs no
	// further parameter.
	lastInList map[backends.Ref][]string
}

// byValue describes an element, and gives nil unless some of the selectors single it out.
func (f pickFinder) byValue(a *action, i int, selectors []string) *bundles.Target {
	t, err := target.Describe(a.before, i, f.params.known(selectors))
	if err != nil || len(t.Params()) == 0 {
		return nil
	}
	return t
}

// pickRow tries, in order: the selectors so far, all that the person named, a place's own text, the selectors of the
// last pick in the same list, and new parameters. A row that none of them singles out gets no target.
func (f pickFinder) pickRow(a *action, row int, selectors []string) pick {
	for _, known := range [][]string{selectors, f.params.names()} {
		if f.byValue(a, row, known) != nil {
			return pick{selectors: known, record: true}
		}
	}
	meant := f.demo.places.meanings[a]
	if !meant.record {
		return pick{selectors: selectors, doubt: f.doubtOnPlace(meant, a.before.Caption(row))}
	}
	list := a.before.Nodes[a.before.Nodes[row].Parent].Ref
	if t := f.byValue(a, row, f.lastInList[list]); t != nil && t.Showing != nil {
		return pick{selectors: append(t.Params(), selectors...), record: true}
	}
	cells := f.tellingCells(a, row)
	p := pick{selectors: selectors, record: len(cells) > 0}
	if caption := a.before.Caption(row); cells == nil && caption != "" {
		return f.pickByCaption(a, row, caption, selectors)
	}
	for i, cell := range cells {
		name := f.declare(nameRecord(cell.Name, f.columnLabel(a.before, row, cell), f.params), cell.Name)
		p.selectors = slices.Insert(p.selectors, i, name)
		if meant.doubtful && len(cells) == 1 {
			p.doubt = &doubt{text: cell.Name, param: name, varies: true}
		}
	}
	return p
}

// pickByCaption picks a row with no telling cell by its first text. A run stops unless one row alone shows its value.
func (f pickFinder) pickByCaption(a *action, row int, caption string, selectors []string) pick {
	name := f.declare(nameRecord(caption, "", f.params), caption)
	p := pick{selectors: append([]string{name}, selectors...), record: true}
	_, err := target.Describe(a.before, row, f.params.known(p.selectors))
	if twins, ok := errors.AsType[*target.AmbiguousRowError](err); ok {
		p.line = twins.Target
		if a.Fills() && a.on(backends.RoleCell) {
			p.line = &bundles.Target{Role: backends.RoleCell, Column: columnOf(a), Within: twins.Target}
		} else if !a.on(backends.RoleRow, backends.RoleCell) {
			p.line = &bundles.Target{Role: a.node().Role, Within: twins.Target}
			p.line.Name = f.params.stablePart(a.before, a.node().Name)
		}
	}
	return p
}

func (f pickFinder) declare(name, text string) string {
	return f.params.declare(name, bundles.Param{Type: bundles.Text}, text).Param
}

func (f pickFinder) doubtOnPlace(meant meaning, text string) *doubt {
	if !meant.doubtful {
		return nil
	}
	return &doubt{text: text, param: nameRecord(text, "", f.params)}
}

// pickByText weighs each text on which an element's target would rest.
func (f pickFinder) pickByText(a *action, selectors []string) pick {
	p := pick{selectors: selectors}
	for _, name := range selectors {
		if f.calledAfter(a, name) {
			f.params.markPicked(name)
		}
	}
	if f.byValue(a, a.Node, selectors) != nil {
		p.record = true
		return p
	}
	t, err := target.Describe(a.before, a.Node, f.params.known(nil))
	if err == nil && t.Mentioning != nil && target.IsControl(t.Role) {
		return p // It holds the picked record's key, which its target leaves out.
	}
	if part, meant := f.demo.places.recordIn(a); meant.record {
		if picked, ok := f.pickAs(a, part, meant, selectors); ok {
			return picked
		}
	}
	for _, text := range textsBehind(a) {
		meant := f.demo.places.textMeaning(a, text)
		if !meant.record {
			p.doubt = cmp.Or(p.doubt, f.doubtOnPlace(meant, text))
			continue
		}
		if picked, ok := f.pickAs(a, text, meant, selectors); ok {
			return picked
		}
	}
	return p
}

// calledAfter reports whether the text of an action's element holds a parameter's value, and not by chance.
func (f pickFinder) calledAfter(a *action, name string) bool {
	value := f.params.values[name]
	return target.Distinctive(value) && target.Mention(a.node().Name, value) >= 0
}

// withPicked adds to some selectors the records picked so far that an action's element is called after.
func (f pickFinder) withPicked(a *action, selectors []string) []string {
	for _, name := range f.params.picked {
		if f.calledAfter(a, name) && !slices.Contains(selectors, name) {
			selectors = append(selectors, name)
		}
	}
	return selectors
}

// pickAs makes a parameter of a record's text, if an action's element can be found by it.
func (f pickFinder) pickAs(a *action, text string, meant meaning, selectors []string) (pick, bool) {
	name := f.declare(nameRecord(text, "", f.params), text)
	f.params.markPicked(name)
	p := pick{selectors: append([]string{name}, selectors...), record: true}
	if f.byValue(a, a.Node, p.selectors) == nil {
		f.params.forget(name)
		return p, false
	}
	if meant.doubtful {
		p.doubt = &doubt{text: text, param: name, varies: true}
	}
	return p, true
}

// withPeers adds the other entries of the picked records' lists to what a description leaves out.
func withPeers(known target.Known, picks map[*action]pick) target.Known {
	known.Private = slices.Clone(known.Private)
	for _, p := range picks {
		known.Private = append(known.Private, p.peers...)
	}
	return known
}

// textsBehind lists the texts that tell an action's element from others: its own, and those on its card when it has
// equals.
func textsBehind(a *action) []string {
	own := a.node()
	twin := func(n backends.Node) bool { return n.Role == own.Role && n.Name == own.Name && n.Ref != own.Ref }
	var texts []string
	if own.Name != "" {
		texts = append(texts, own.Name)
	}
	if slices.ContainsFunc(a.before.Nodes, twin) {
		texts = append(texts, target.CardTexts(a.before, a.Node)...)
	}
	return texts
}

// tellingCells finds a cell whose text no other row has in that column, or else two that do so together. It prefers
// one that the database holds, and takes none that the action overwrites.
func (f pickFinder) tellingCells(a *action, row int) []*backends.Node {
	screen := a.before
	var cells []*backends.Node
	for i := range screen.Children(row) {
		if overwritten := (a.Fills() || a.takes()) &&
			screen.Inside(a.Node, i); screen.Nodes[i].Name != "" &&
			!overwritten {
			cells = append(cells, &screen.Nodes[i])
		}
	}
	stored := func(cell *backends.Node) int {
		if f.demo.places.database.traceOf(cell.Name) == concerned {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(cells, func(a, b *backends.Node) int { return stored(a) - stored(b) })
	for _, cell := range cells {
		if tell(screen, row, cell) {
			return []*backends.Node{cell}
		}
	}
	for i, first := range cells {
		for _, second := range cells[i+1:] {
			if tell(screen, row, first, second) {
				return []*backends.Node{first, second}
			}
		}
	}
	return nil
}

// tell reports whether no other row of a list shows the same as some cells of one.
func tell(screen *target.Screen, row int, cells ...*backends.Node) bool {
	for _, other := range screen.ChildrenWith(screen.Nodes[row].Parent, backends.RoleRow) {
		differs := func(cell *backends.Node) bool {
			i := screen.Cell(other, cell.Index)
			return i < 0 || screen.Nodes[i].Name != cell.Name
		}
		if other != row && !slices.ContainsFunc(cells, differs) {
			return false
		}
	}
	return true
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
