package learn

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// grouper sorts the changed rows of a save into records.
type grouper struct {
	*study
	loose   []*line
	records []*record
}

// groupRecords gives a save's records: new rows after those that they refer to, and changes to old rows last.
func groupRecords(s *study, lines []*line) []*record {
	g := &grouper{study: s, loose: slices.Clone(lines)}
	for _, list := range slices.Sorted(maps.Keys(s.demo.Lists)) {
		g.groupList(list)
	}
	for len(g.loose) > 0 {
		g.add("", g.loose[:1])
	}
	g.sort()
	for _, r := range g.records {
		r.entry = g.entryOf(r)
		r.peers = filter(g.history(r.table.Name), func(row source.Row) bool {
			return row[r.entry] == r.first().Row()[r.entry]
		})
		r.name = g.nameFor(r)
	}
	return g.records
}

func (g *grouper) add(list string, lines []*line) {
	r := &record{
		table:   g.schema.table(lines[0].Table),
		lines:   slices.Clone(lines),
		list:    list,
		values:  contract.Match{},
		entered: map[string]bool{},
		derived: map[string]bool{},
	}
	for i, item := range g.demo.Lists[list] {
		r.lines[i].item = item
	}
	g.records = append(g.records, r)
	g.loose = slices.DeleteFunc(g.loose, func(l *line) bool { return slices.Contains(r.lines, l) })
}

// groupList finds the sets of rows with one for each item: those that hold the items, and then those tied to them.
func (g *grouper) groupList(list string) {
	items := g.demo.Lists[list]
	held := func(item int, l *line) int {
		weight := 0
		for _, p := range items[item] {
			if found := g.in(l.Table, l.After, l.written, p, farthestLink); found != nil {
				weight += found[0].weight
			}
		}
		return weight
	}
	for len(items) > 0 && g.groupBest(list, held) {
	}
	for n := 0; n < len(g.records); n++ {
		r := g.records[n]
		tied := func(item int, l *line) int {
			if own := r.lines[item].Change; g.schema.refers(l.Change, own) || g.schema.refers(own, l.Change) ||
				g.sharedLink(l, r, item) != "" {
				return 1
			}
			return 0
		}
		for r.list == list && g.groupBest(list, tied) {
		}
	}
}

// sharedLink gives the column by which an old row refers to what a line does, where no other line refers to that.
func (g *grouper) sharedLink(l *line, r *record, item int) string {
	for _, column := range l.Before.Columns() {
		own := g.sameLink(l.Table, l.Before, column, r.lines[item])
		alike := func(other *line) bool { return other.Row()[own] == r.lines[item].Row()[own] }
		if own != "" && len(filter(r.lines, alike)) == 1 {
			return column
		}
	}
	return ""
}

// groupBest makes a record of the rows of one table and kind that suit the items best, if each item has one.
func (g *grouper) groupBest(list string, suits func(item int, l *line) int) bool {
	var best []*line
	most := 0
	tried := map[changeKind]bool{}
	for _, sample := range g.loose {
		kind := changeKind{sample.Table, sample.Inserted(), sample.Deleted()}
		if tried[kind] || kind.deleted {
			continue
		}
		tried[kind] = true
		pool := filter(g.loose, func(l *line) bool { return changeKind{l.Table, l.Inserted(), l.Deleted()} == kind })
		if lines, weight := assign(len(g.demo.Lists[list]), pool, suits); weight > most {
			best = lines
			most = weight
		}
	}
	if best != nil {
		g.add(list, best)
	}
	return best != nil
}

// assign gives each item the row that suits it, the best pairs first. The weight is zero if an item has none.
func assign(items int, pool []*line, suits func(item int, l *line) int) (lines []*line, weight int) {
	type pair struct {
		item, weight int
		line         *line
	}
	var pairs []pair
	for item := range items {
		for _, l := range pool {
			pairs = append(pairs, pair{item, suits(item, l), l})
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return b.weight - a.weight })
	lines = make([]*line, items)
	for _, p := range pairs {
		if p.weight > 0 && lines[p.item] == nil && !slices.Contains(lines, p.line) {
			lines[p.item] = p.line
			weight += p.weight
		}
	}
	if slices.Contains(lines, nil) {
		return nil, 0
	}
	return lines, weight
}

func (g *grouper) sort() {
	left := g.records
	slices.SortStableFunc(left, func(a, b *record) int { return slices.Compare(a.first().places, b.first().places) })
	isReady := func(r *record) bool {
		isParent := func(o *record) bool {
			return o != r && o.first().Inserted() && g.schema.refers(r.first().Change, o.first().Change)
		}
		return r.first().Inserted() && !slices.ContainsFunc(left, isParent)
	}
	g.records = nil
	for len(left) > 0 {
		next := slices.IndexFunc(left, isReady)
		if next < 0 { // Two new rows may refer to each other.
			next = max(slices.IndexFunc(left, func(r *record) bool { return r.first().Inserted() }), 0)
		}
		g.records = append(g.records, left[next])
		left = slices.Delete(left, next, next+1)
	}
}

// entryOf finds the column that says what kind of row a record is: a name beside a value, or one that sets it
// apart from the save's other rows of its table.
func (g *grouper) entryOf(r *record) string {
	row := r.first().Row()
	others := filter(g.records, func(o *record) bool { return o != r && o.table.Name == r.table.Name })
	hasValue := slices.ContainsFunc(row.Columns(), isValueColumn)
	best := ""
	most := 0
	for _, column := range r.inOrder(row.Columns()) {
		v := row[column]
		entered := func(p Param) bool { return g.forms(v, p) != nil }
		varies := func(l *line) bool { return l.Row()[column] != v || l.Updated() && l.Before[column] != v }
		if !isName(v) || isValueColumn(column) || g.schema.isLink(r.table.Name, column) || !contract.IsColumn(column) ||
			slices.ContainsFunc(g.demo.all(), entered) || slices.ContainsFunc(r.lines, varies) {
			continue
		}
		merit := len(filter(others, func(o *record) bool { return o.first().Row()[column] != v })) * sampleRows
		if hasValue && len(row) <= mostEntryColumns && !digitRun.MatchString(v.Text) {
			merit += 1 + len(distinctKeys(g.history(r.table.Name), column, sampleRows-2))
		}
		if merit > most && len(r.table.Columns) > 0 {
			best = column
			most = merit
		}
	}
	return best
}

// mostEntryColumns is the width of the widest key/value table, which has a column for each type of value.
const mostEntryColumns = 14

func (g *grouper) nameFor(r *record) string {
	taken := func(name string) bool {
		return slices.ContainsFunc(g.records, func(o *record) bool { return o.name == name })
	}
	name := r.table.Name
	several := len(filter(g.records, func(o *record) bool { return o.table.Name == name })) > 1
	if entry := r.first().Row()[r.entry].Text; several && entry != "" {
		name += "_" + strings.ReplaceAll(entry, ".", "_")
	}
	for n, base := 2, name; taken(name); n++ {
		name = fmt.Sprint(base, "_", n)
	}
	return name
}
