package learn

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// The weights of what speaks for a cell's holding a parameter. Only their order matters.
const (
	tellingValue = 50
	commonValue  = 20
	// loneLabel is a telling value in a row whose key the cell equals, where nothing else says that it is a link.
	loneLabel = 35
	knownLink = 25
	likeName  = 30
	hint      = 6
	// against is the weight of one good reason to doubt, and leastWeight that of the weakest find that counts.
	against     = 15
	leastWeight = 12
)

// find is a cell that may hold a parameter.
type find struct {
	param  Param
	cell   string
	expr   contract.Expr
	weight int
	// link is set when the cell refers to a row that holds the parameter, and known when more than that says so.
	link  *source.ForeignKey
	known bool
	// unchanged is set when the cell held it before.
	unchanged bool
}

// finder looks for parameters in rows, and in the rows that those refer to.
type finder struct {
	*world
	spellings map[spellingKey]*spellings
}

type spellingKey struct {
	name  string
	value source.Value
}

func newFinder(w *world) *finder { return &finder{world: w, spellings: map[spellingKey]*spellings{}} }

func (f *finder) forms(v source.Value, p Param) []form {
	key := spellingKey{p.Name, p.Value}
	if f.spellings[key] == nil {
		f.spellings[key] = spellingsOf(p)
	}
	return f.spellings[key].in(v)
}

// in lists the ways in which some cells of a row may hold a parameter, through at most depth links, best first.
func (f *finder) in(table string, row source.Row, cells []string, p Param, depth int) []find {
	var all []find
	for _, cell := range cells {
		all = append(all, f.direct(table, row, cell, p)...)
		if depth > 0 {
			all = append(all, f.linked(table, row, cell, p, depth)...)
		}
	}
	for _, cell := range splitsOf(p.Value.Text, row, cells) {
		all = append(all, find{param: p, cell: cell, expr: contract.Expr{Param: p.Name}, weight: tellingValue - hint})
	}
	all = filter(all, func(found find) bool { return found.weight >= leastWeight })
	slices.SortStableFunc(all, func(a, b find) int { return cmp.Compare(b.weight, a.weight) })
	return all
}

func (f *finder) direct(table string, row source.Row, cell string, p Param) []find {
	forms := f.forms(row[cell], p)
	if forms == nil {
		return nil
	}
	weight := commonValue + f.commonValueWeight(table, row, cell, p)
	if p.distinctive() {
		weight = tellingValue
	}
	if namedLike(cell, p) || isValueOfEntry(row, cell, p) {
		weight += likeName
	}
	if f.schema.isUnique(table, cell) {
		weight++
	}
	var all []find
	for _, form := range forms {
		remoteness := min(form.remoteness, hint)
		if form.remoteness > 0 && !p.distinctive() && len(row[cell].Text) > longestCommonValue {
			remoteness = -hint // 7 is in many places by chance, and 700 is not.
		}
		all = append(all, find{param: p, cell: cell, expr: form.expr, weight: weight - remoteness})
	}
	return all
}

// isValueOfEntry reports whether a cell is the value of a key/value row that is named like a parameter.
func isValueOfEntry(row source.Row, cell string, p Param) bool {
	return isValueColumn(cell) && slices.ContainsFunc(row.Columns(), func(other string) bool {
		return other != cell && isName(row[other]) && namedLike(row[other].Text, p)
	})
}

// commonValueWeight weighs a cell for a value such as 1 or a tick, which many cells hold anyway.
func (f *finder) commonValueWeight(table string, row source.Row, cell string, p Param) int {
	column, _ := f.schema.table(table).Column(cell)
	history := f.history(table)
	others := distinctKeys(history, cell, len(ticks)+1)
	isKey := slices.Equal(f.schema.table(table).Key, []string{cell})
	isLarge := func(old source.Row) bool { return len(old[cell].Text) > 1 }
	switch {
	case p.Selects && (isKey || f.schema.isLink(table, cell) || f.schema.isUnique(table, cell)):
		return hint
	case column.Generated, p.Selects, p.Value.Kind == source.Bool && len(others) > len(ticks):
		return -commonValue
	case f.schema.isLink(table, cell) || f.schema.isAutomatic(table, cell):
		return -commonValue
	case f.schema.isDefault(table, cell, row[cell]) && p.Value.Kind == source.Bool:
		return -against
	case len(history) > 2 && !slices.ContainsFunc(history, func(old source.Row) bool { return old[cell] != row[cell] }):
		return -hint - 1
	case f.schema.isDefault(table, cell, row[cell]):
		return -hint
	case p.Value.Kind != source.Bool && len(others) > len(ticks) && slices.ContainsFunc(history, isLarge):
		return against // Quantities range further than codes do.
	case p.Value.Kind != source.Bool && len(others) > len(ticks):
		return hint
	}
	return 0
}

// ticks are the values of a column that stores a checkbox.
var ticks = []bool{false, true}

// linked finds a parameter in the rows that a cell may refer to.
func (f *finder) linked(table string, row source.Row, cell string, p Param, depth int) []find {
	isStamp := f.schema.isAutomatic(table, cell) && !f.schema.isLink(table, cell) && !namesAccount(cell)
	if p.Value.Kind == source.Bool || p.Value.Text == "" || isStamp {
		return nil
	}
	var all []find
	for _, way := range f.waysFrom(table, cell, depth) {
		for _, target := range f.find(way.Table, way.References[0], row[cell]) {
			label, ok := f.label(way, target, p, depth-1)
			isItself := way.Table == table && row[way.References[0]] == row[cell]
			if !ok || isItself {
				continue
			}
			found := find{param: p, cell: cell, link: &way, known: f.schema.isLink(table, cell)}
			found.expr = contract.Expr{
				Ref:   way.Table + "." + way.References[0],
				Where: f.where(table, cell, way, target, label),
			}
			found.weight = f.linkWeight(table, row, found, label)
			all = append(all, found)
		}
	}
	return all
}

// waysFrom lists where a column is known to lead, or else where its value happens to be a key.
func (f *finder) waysFrom(table, column string, depth int) []source.ForeignKey {
	ways := f.schema.linksOf(table, column)
	if ways != nil || depth < farthestLink {
		return ways
	}
	for _, link := range f.capture.Links {
		if link.Table == table && link.Column == column {
			ways = append(
				ways,
				source.ForeignKey{Columns: []string{column}, Table: link.To, References: []string{link.Key}},
			)
		}
	}
	return ways
}

// label finds the cell by which a parameter names a row.
func (f *finder) label(way source.ForeignKey, row source.Row, p Param, depth int) (find, bool) {
	cells := filter(row.Columns(), func(cell string) bool { return cell != way.References[0] })
	if !p.Selects { // Only a record that was picked is named through another.
		depth = 0
	}
	found := filter(f.in(way.Table, row, cells, p, depth), func(label find) bool {
		return f.mayName(way.Table, row, label)
	})
	if found == nil {
		return find{}, false
	}
	return slices.MaxFunc(found, func(a, b find) int {
		return cmp.Or(cmp.Compare(f.coverage(way.Table, a), f.coverage(way.Table, b)), cmp.Compare(a.weight, b.weight))
	}), true
}

// mayName reports whether people may know a row by the cell in which it holds a parameter.
func (f *finder) mayName(table string, row source.Row, label find) bool {
	v := row[label.cell]
	p := label.param
	_, isDate := source.Day(v)
	switch {
	case label.link != nil || !contract.IsColumn(label.cell):
		return true
	case f.schema.isAutomatic(table, label.cell) && !p.Selects, label.expr.Product != nil:
		return false
	case v.Kind == source.Text && !isDate && (p.distinctive() || p.Choice):
		return true
	}
	return f.schema.isUnique(table, label.cell) && (p.Selects || p.Choice || namedLike(label.cell, p)) ||
		p.Selects && (namedLike(label.cell, p) || p.distinctive())
}

// coverage counts a choice's options that a column of a table holds.
func (f *finder) coverage(table string, label find) int {
	return len(filter(label.param.Options, func(option string) bool {
		return f.find(table, label.cell, source.Value{Kind: source.Text, Text: option}) != nil
	}))
}

// where picks a row by its label. Where a table holds several lists of choices, it also says which.
func (f *finder) where(table, column string, way source.ForeignKey, row source.Row, label find) contract.Match {
	where := contract.Match{label.cell: label.expr}
	to := f.schema.table(way.Table)
	if len(to.Columns) == 0 {
		return anyElement(row, where)
	}
	if label.param.Selects || !contract.IsColumn(label.cell) || !repeats(f.rows(to.Name), label.cell) {
		return where
	}
	var earlier []source.Row
	for _, v := range distinctKeys(f.history(table), column, testedValues) {
		earlier = append(earlier, f.find(to.Name, way.References[0], v)...)
	}
	for _, kind := range row.Columns() {
		differs := func(other source.Row) bool { return other[kind] != row[kind] }
		same := slices.DeleteFunc(slices.Clone(f.rows(to.Name)), differs)
		inKey := slices.Contains(to.Key, kind) && kind != way.References[0]
		shared := len(earlier) > 1 && !slices.ContainsFunc(earlier, differs) ||
			earlier == nil && label.param.Choice && isName(row[kind])
		if (inKey || shared) && len(same) > 1 && !repeats(same, label.cell) {
			where[kind] = contract.Constant(row[kind])
			break
		}
	}
	return where
}

// repeats reports whether two rows have the same values, which are not all empty, in some cells.
func repeats(rows []source.Row, cells ...string) bool {
	seen := map[string]bool{}
	for _, row := range rows {
		key := row.Key(cells)
		if seen[key] && slices.ContainsFunc(cells, func(cell string) bool { return row[cell].Text != "" }) {
			return true
		}
		seen[key] = true
	}
	return false
}

func (f *finder) linkWeight(table string, row source.Row, found, label find) int {
	p := found.param
	weight := 0
	if namedLike(found.cell, p) {
		weight += likeName
	}
	if namedLike(found.link.Table, p) || f.coverage(found.link.Table, label) > 1 {
		weight += hint
	}
	if found.known {
		return weight + knownLink + min(label.weight, tellingValue) - 1
	}
	to := f.schema.table(found.link.Table)
	weight += loneLabel + hint*int(affinityOf(f.schema.table(table), found.cell, to, found.link.References[0]))
	if _, isKey := subjectOf(found.cell); isKey {
		weight += hint
	}
	for _, link := range f.capture.Links {
		switch {
		case link.Table != table || link.Column != found.cell || link.To != found.link.Table:
		case link.Misses > link.Hits:
			weight -= 2 * against
		case link.Misses > 0:
			weight -= against
		case link.Hits > 0:
			weight += min(link.Hits, hint)
		case len(f.history(table)) > 1: // It has never held anything else.
			weight -= against
		}
	}
	if f.schema.isDefault(table, found.cell, row[found.cell]) || namesAccount(found.cell) && !p.Account {
		weight -= hint
	}
	return weight
}

var listPosition = regexp.MustCompile(`\.\d+(\.|$)`)

// anyElement lets the value that picks out a document lie anywhere in its list, since another patient's
// identifiers come in another order. An identifier keeps its system.
func anyElement(row source.Row, where contract.Match) contract.Match {
	loose := contract.Match{}
	anywhere := func(path string) string { return listPosition.ReplaceAllString(path, ".*$1") }
	for path, x := range where {
		if !contract.IsColumn(path) {
			return where
		}
		loose[anywhere(path)] = x
		if element, ok := strings.CutSuffix(path, ".value"); ok && !row[element+".system"].IsNull() {
			loose[anywhere(element+".system")] = contract.Constant(row[element+".system"])
		}
	}
	return loose
}

// naming lists how some parameters name a row that was there before, each by its best cell.
func (f *finder) naming(table string, row source.Row, cells []string, params []Param) []find {
	var all []find
	for _, p := range params {
		taken := func(found find) bool {
			return slices.ContainsFunc(all, func(other find) bool { return other.cell == found.cell })
		}
		found := filter(f.in(table, row, cells, p, farthestLink), func(found find) bool {
			sure := found.link == nil || found.known && !f.schema.isAutomatic(table, found.cell)
			return sure && p.Value.Kind != source.Bool && f.mayName(table, row, found) && !taken(found)
		})
		own := slices.IndexFunc(found, func(found find) bool { return found.link == nil })
		if found != nil {
			all = append(all, found[max(own, 0)])
		}
	}
	return all
}
