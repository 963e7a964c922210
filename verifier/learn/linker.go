package learn

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/bookkeeping"
	"github.com/reprise/reprise/verifier/source"
)

// How much speaks for a link. The kinds of affinity count for their own numbers.
const (
	// byPosition is a column that is named as a key, and holds that of a row which was written with it.
	byPosition = int(similarNames)
	byName     = int(sameNames)
	// byValue is a value that chance would not give, or a row that names the other table beside it.
	byValue = int(declaredKey)
)

// tellingKey is the length from which a key, such as P000011, is held by no other column by chance.
const tellingKey = 5

// linker finds the foreign keys that a database does not declare.
type linker struct {
	capture *Capture
	schema  schema
	// entered are the demonstration's values, and changes those that are searched.
	entered []Param
	changes []source.Change
}

// withLinks copies a capture, with the links that its rows bear out among the foreign keys of its tables.
func withLinks(capture *Capture, d Demonstration) *Capture {
	linked := *capture
	linked.Tables = maps.Clone(capture.Tables)
	if linked.Tables == nil {
		linked.Tables = schema{}
	}
	changes := capture.changes()
	l := &linker{capture: capture, schema: linked.schema(), entered: slices.Concat(d.entered(), d.selectors())}
	for _, diff := range capture.Actions {
		l.changes = append(l.changes, diff.Changes[:min(len(diff.Changes), mostGathered)]...)
	}
	changes = changes[:min(len(changes), mostGathered)]
	for _, link := range capture.Links {
		if l.strength(link, changes) >= byName && !l.hasBetter(link, changes) {
			l.schema.addLink(link.Table, link.Column, link.To, link.Key)
		}
	}
	l.linkWrittenRows()
	return &linked
}

// strength weighs a link that the capture tried.
func (l *linker) strength(link Link, changes []source.Change) int {
	tables := l.capture.schema()
	a := int(affinityOf(tables.table(link.Table), link.Column, tables.table(link.To), link.Key))
	for _, c := range changes {
		if c.Table == link.Table && l.isTelling(c.Row(), link.Column, tables.table(link.To), link.Key) &&
			holding(l.capture.knownRows(link.To), link.Key, []source.Value{c.Row()[link.Column]}) != nil {
			return byValue
		}
	}
	if link.Misses > link.Hits || a < byValue && countsRows(link, changes) {
		return 0
	}
	if _, isKey := subjectOf(link.Column); isKey && a == int(similarNames) && link.Misses == 0 {
		return byName
	}
	return a
}

// countsRows reports whether a column that is named like a table rose as that table got a row, and not to its key.
func countsRows(link Link, changes []source.Change) bool {
	return slices.ContainsFunc(changes, func(c source.Change) bool {
		added := func(o source.Change) bool {
			return o.Table == link.To && o.Inserted() && o.After[link.Key] != c.After[link.Column]
		}
		return c.Table == link.Table && c.Updated() && bookkeeping.Rise(c, link.Column) == 1 &&
			slices.ContainsFunc(changes, added)
	})
}

func (l *linker) isTelling(row source.Row, column string, to *source.Table, key string) bool {
	v := row[column]
	_, isKey := subjectOf(column)
	if !slices.Equal(to.Key, []string{key}) && !uuid.MatchString(v.Text) {
		return false
	}
	_, isDate := source.Day(v)
	if v.Kind != source.Number && len(v.Text) >= tellingKey && digitRun.MatchString(v.Text) && !isDate {
		return true
	}
	return isKey && slices.ContainsFunc(row.Columns(), func(other string) bool {
		return namesTable(row[other], to.Name)
	})
}

// hasBetter reports whether another link of the same column has more to it.
func (l *linker) hasBetter(link Link, changes []source.Change) bool {
	tables := l.capture.schema()
	merit := func(k Link) []int {
		a := affinityOf(tables.table(k.Table), k.Column, tables.table(k.To), k.Key)
		isPrimary := 0
		if slices.Equal(tables.table(k.To).Key, []string{k.Key}) {
			isPrimary = 1
		}
		return []int{l.strength(k, changes), int(a), -k.Misses, isPrimary, -len(nameWords(k.To))}
	}
	return slices.ContainsFunc(l.capture.Links, func(other Link) bool {
		rival := other.Table == link.Table && other.Column == link.Column
		return rival && slices.Compare(merit(other), merit(link)) > 0
	})
}

// linkWrittenRows finds the columns that hold the key of another row that the demonstration wrote.
func (l *linker) linkWrittenRows() {
	owners := map[string][]source.Change{}
	for _, c := range l.changes {
		if key := l.schema.table(c.Table).Key; len(key) == 1 && c.Row()[key[0]].Text != "" {
			owners[c.Row()[key[0]].Text] = append(owners[c.Row()[key[0]].Text], c)
		}
	}
	declared := l.capture.schema()
	for _, c := range l.changes {
		for _, column := range c.Row().Columns() {
			if described, _ := declared.table(c.Table).Column(column); described.Generated ||
				inForeignKey(declared.table(c.Table), column) {
				continue
			}
			if to, ok := l.bestOwner(c, column, owners[c.Row()[column].Text]); ok {
				l.schema.addLink(c.Table, column, to, l.schema.table(to).Key[0])
			}
		}
	}
}

// bestOwner picks, of the written rows whose key a cell equals, the table of the one that it refers to.
func (l *linker) bestOwner(c source.Change, column string, owners []source.Change) (string, bool) {
	table := l.capture.schema().table(c.Table)
	best := ""
	var most []int
	for _, owner := range owners {
		to := l.schema.table(owner.Table)
		if owner.Table == c.Table {
			continue
		}
		strength := int(affinityOf(table, column, to, to.Key[0]))
		switch {
		case slices.Equal(table.Key, []string{column}) && l.held(owner) <= l.held(c): // Of two with one key, one leads.
			continue
		case l.isTelling(c.Row(), column, to, to.Key[0]):
			strength = byValue
		case strength < byName && l.schema.isLink(c.Table, column):
			continue
		case strength < byName:
			strength = l.weakStrength(c, column, owner, strength)
		}
		if merit := []int{strength, l.held(owner)}; strength > 0 && slices.Compare(merit, most) > 0 {
			best = owner.Table
			most = merit
		}
	}
	return best, best != ""
}

// weakStrength weighs a link that no name gives away. In the history, such a column holds many values.
func (l *linker) weakStrength(c source.Change, column string, owner source.Change, byNames int) int {
	v := c.Row()[column]
	_, isKey := subjectOf(column)
	history := l.capture.history(c.Table)
	seenBefore := len(holding(history, column, []source.Value{v})) > 0
	entered := slices.ContainsFunc(l.entered, func(p Param) bool { return !p.Selects && v.Holds(p.Value) })
	switch {
	case entered, owner.Inserted() && seenBefore && !isKey, slices.Equal(l.schema.table(c.Table).Key, []string{column}):
		return 0
	case namesAccount(column), len(history) > 1 && len(distinctKeys(history, column, 2)) == 1 && seenBefore:
		return 0
	case l.schema.refers(owner, c), l.schema.isUnique(c.Table, column) && byNames == 0 &&
		c.Row()[column].Kind == source.Text:
		return 0 // Numbers that rise in step are no link.
	case owner.Inserted() && l.leadsElsewhere(c.Table, column, owner):
		return 0
	case owner.Inserted() && l.followsKeys(c.Table, column, owner):
		return byName
	case owner.Inserted() && !seenBefore && l.staysAmongKeys(c.Table, column, owner):
		return byPosition + byNames
	case l.held(owner) == 0 && len(v.Text) <= longestCommonValue:
		return 0
	case isKey && (owner.Inserted() || c.Inserted() && len(history) == 0),
		owner.Inserted() && len(v.Text) >= tellingKey:
		return byPosition + byNames
	}
	return 0
}

// leadsElsewhere reports whether a column has held keys that an owner's table has yet to reach, and that another has.
func (l *linker) leadsElsewhere(table, column string, owner source.Change) bool {
	newest := contract.Quantity(owner.After[l.schema.table(owner.Table).Key[0]])
	isAhead := func(old source.Row) bool {
		n := contract.Quantity(old[column])
		return n != nil && newest != nil && n.Cmp(newest) > 0
	}
	isBorneOut := func(link Link) bool {
		return link.Table == table && link.Column == column && link.To != owner.Table && link.Hits > 0 &&
			link.Misses == 0
	}
	return slices.ContainsFunc(l.capture.history(table), isAhead) && slices.ContainsFunc(l.capture.Links, isBorneOut)
}

// followsKeys reports whether the newest values of a column are all keys of an owner's table, up to its last.
func (l *linker) followsKeys(table, column string, owner source.Change) bool {
	const tried, fewest = 8, 2
	key := l.schema.table(owner.Table).Key[0]
	values := distinctKeys(l.capture.history(table), column, tried)
	rows := l.capture.history(owner.Table)
	newest := holding(rows[:min(len(rows), 2*tried)], key, values)
	return len(values) >= fewest && len(newest) == len(values) &&
		len(holding(rows[:min(len(rows), fewest)], key, values)) > 0
}

// staysAmongKeys reports whether a column has held several values, all of them keys of an owner's table.
func (l *linker) staysAmongKeys(table, column string, owner source.Change) bool {
	const fewest = 3
	values := distinctKeys(l.capture.history(table), column, testedValues)
	found := holding(l.capture.knownRows(owner.Table), l.schema.table(owner.Table).Key[0], values)
	return len(values) >= fewest && len(found) == len(values)
}

// held counts the demonstration's telling values that a row holds as they are.
func (l *linker) held(c source.Change) int {
	return len(filter(l.entered, func(p Param) bool {
		return p.distinctive() && slices.ContainsFunc(slices.Collect(maps.Values(c.Row())), func(v source.Value) bool {
			return v.Holds(p.Value)
		})
	}))
}
