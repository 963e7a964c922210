package learn

import (
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// effectBuilder turns the explained records of a save into effects.
type effectBuilder struct {
	stage
	effects []contract.Effect
	// effectOf gives each record's effect by its place, and recordAt each change's record.
	effectOf map[*record]int
	recordAt map[int]*record
	// sweeps has the columns of each table that the application filled in on rows with no tie to the task.
	sweeps map[string][]string
}

// buildEffects explains some changed rows.
func buildEffects(s *study, lines []*line) *effectBuilder {
	b := &effectBuilder{
		stage:    stage{s, groupRecords(s, lines)},
		effectOf: map[*record]int{},
		recordAt: map[int]*record{},
	}
	placer{b.stage}.run()
	if found := foundLookUps(b.stage); found != nil {
		b.records = groupRecords(s, append(found, lines...))
		placer{b.stage}.run()
	}
	for _, r := range b.records {
		if r.first().places == nil {
			imagineNew(b.stage, r)
		}
		if isTrail(b.stage, r) {
			repack(r)
		}
	}
	pickRows(b.stage)
	b.records = filter(b.records, func(r *record) bool { return r.first().Inserted() || r.picks != nil })
	explainCells(b.stage)
	b.setSweepsAside()
	for _, r := range b.records {
		keepWhole(r)
		b.add(r)
		for _, l := range r.lines {
			for _, place := range l.places {
				b.recordAt[place] = r
			}
		}
	}
	return b
}

// setSweepsAside finds where several rows with no tie to the task were all given constants, as when an application
// first brings its data into its own form. That will not happen again, so it is neither demanded nor allowed.
func (b *effectBuilder) setSweepsAside() {
	isSwept := func(r *record) bool {
		varies := func(cell string) bool {
			return r.values[cell].Const == nil && r.values[cell].Generated != contract.Unchanged
		}
		return r.first().Updated() && r.isFixed() && !slices.ContainsFunc(r.written(), varies) && !b.isRead(r)
	}
	swept := filter(b.records, isSwept)
	swept = filter(swept, func(r *record) bool {
		return len(filter(swept, func(other *record) bool { return other.table.Name == r.table.Name })) > 1
	})
	if len(swept) == len(b.records) { // It is the task itself.
		return
	}
	b.sweeps = map[string][]string{}
	for _, r := range swept {
		b.sweeps[r.table.Name] = r.inOrder(append(b.sweeps[r.table.Name], r.written()...))
		for _, place := range r.first().places {
			b.recordAt[place] = r
		}
	}
	b.records = filter(b.records, func(r *record) bool { return !slices.Contains(swept, r) })
	for _, r := range b.records {
		for _, cell := range b.sweeps[r.table.Name] {
			if r.first().Updated() && r.values[cell].Const != nil && len(r.values) > 1 {
				r.values[cell] = contract.Expr{Generated: contract.Unchanged}
				r.derived[cell] = true
				r.doubts = filter(r.doubts, func(d doubt) bool { return d.cell != cell })
			}
		}
	}
}

// accountsFor reports whether a change is an effect or part of a sweep, so that the frame has no need to allow it.
func (b *effectBuilder) accountsFor(change int) bool { return b.recordAt[change] != nil }

// effect gives the effect that a change is, or nil.
func (b *effectBuilder) effect(change int) *contract.Effect {
	if n, ok := b.effectOf[b.recordAt[change]]; ok {
		return &b.effects[n]
	}
	return nil
}

// isOwnEffect reports whether a record has an effect to itself, so that an answer can speak of its cells.
func (b *effectBuilder) isOwnEffect(r *record) bool {
	n, ok := b.effectOf[r]
	if !ok {
		return false
	}
	e := &b.effects[n]
	return e.RefName() == r.name && e.Count == 0 && (e.Records == nil || e.Each != "")
}

// effectChanges lists the changes that are effects.
func (b *effectBuilder) effectChanges() []source.Change {
	var changes []source.Change
	for _, i := range slices.Sorted(maps.Keys(b.recordAt)) {
		if b.effect(i) != nil {
			changes = append(changes, b.changes[i])
		}
	}
	return changes
}

func (b *effectBuilder) writes(table string) bool {
	return slices.ContainsFunc(b.effects, func(e contract.Effect) bool { return e.Table == table })
}

// repack takes the documents of a row that only notes a save as texts. They describe the save, and have another shape
// when it changes other fields or has more lines.
func repack(r *record) {
	maps.DeleteFunc(r.values, func(cell string, _ contract.Expr) bool {
		return strings.Contains(cell, contract.Inside)
	})
	for _, l := range r.lines {
		maps.DeleteFunc(l.After, func(cell string, _ source.Value) bool {
			return strings.Contains(cell, contract.Inside)
		})
		l.written = l.Columns()
	}
}

// keepWhole states a new document in which nothing varies as one constant.
func keepWhole(r *record) {
	for _, column := range r.table.Columns {
		inner := filter(r.values.Columns(), func(cell string) bool {
			return strings.HasPrefix(cell, column.Name+contract.Inside)
		})
		v := r.first().After[column.Name]
		varies := func(cell string) bool { return r.values[cell].Const == nil }
		if inner == nil || !r.first().Inserted() || slices.ContainsFunc(inner, varies) || v.Kind == source.Bytes {
			continue
		}
		maps.DeleteFunc(r.values, func(cell string, _ contract.Expr) bool { return slices.Contains(inner, cell) })
		r.doubts = filter(r.doubts, func(d doubt) bool { return !slices.Contains(inner, d.cell) })
		r.values[column.Name] = contract.Constant(v)
	}
}

// part gives the values of a record's cells that pass a test, or nil.
func part(r *record, keep func(cell string) bool) contract.Match {
	var m contract.Match
	for _, cell := range filter(r.values.Columns(), keep) {
		if m == nil {
			m = contract.Match{}
		}
		m[cell] = r.values[cell]
	}
	return m
}

func (b *effectBuilder) add(r *record) {
	e := b.effectFor(r)
	e.Table = r.table.Name
	e.Each = r.list
	if r.name != e.Table {
		e.Name = r.name
	}
	b.effectOf[r] = slices.IndexFunc(b.effects, func(earlier contract.Effect) bool { return b.mayJoin(r, e, earlier) })
	if b.effectOf[r] < 0 {
		b.effectOf[r] = len(b.effects)
		b.effects = append(b.effects, e)
		return
	}
	join(&b.effects[b.effectOf[r]], e)
}

func (b *effectBuilder) effectFor(r *record) contract.Effect {
	given := part(r, func(cell string) bool { return !r.derived[cell] })
	derived := part(r, func(cell string) bool { return r.derived[cell] })
	switch l := r.first(); {
	case l.Deleted():
		return contract.Effect{Kind: contract.RecordRemoved, Match: r.picks}
	case l.Updated():
		gone := func(cell string) bool { return contract.CellAt(l.After, cell) == nil }
		e := contract.Effect{Kind: contract.FieldEquals, Match: r.picks, Fields: given, Derived: derived}
		e.AbsentIsNull = slices.ContainsFunc(r.values.Columns(), gone)
		if len(e.Match) == 0 {
			e.Match = nil
		}
		return e
	}
	if identity := b.identityOf(r); identity != nil {
		identifies := func(cell string) bool { return slices.Contains(identity, cell) }
		demanded := func(cell string) bool { return r.entered[cell] || given[cell].Effect != "" }
		return contract.Effect{
			Kind:     contract.EnsureRecord,
			Match:    part(r, identifies),
			Fields:   part(r, func(cell string) bool { return demanded(cell) && !identifies(cell) }),
			Derived:  part(r, func(cell string) bool { return !demanded(cell) && !identifies(cell) }),
			Optional: b.mayBeLeftOut(r),
		}
	}
	if r.list != "" {
		e := contract.Effect{Kind: contract.NewRecords, Derived: derived, Records: []contract.Match{{}}}
		e.Match = part(r, func(cell string) bool { return !r.derived[cell] && b.isShared(r, given[cell]) })
		for cell, x := range given {
			if e.Match[cell].IsZero() {
				e.Records[0][cell] = x
			}
		}
		return e
	}
	return contract.Effect{
		Kind:     contract.RecordWritten,
		Match:    given,
		Derived:  derived,
		UniqueBy: businessKey(r.table, given),
		Optional: b.mayBeLeftOut(r),
	}
}

// isShared reports whether a cell ties all of a list's rows to one record.
func (b *effectBuilder) isShared(r *record, x contract.Expr) bool {
	return x.Effect != "" && b.record(x.Effects()[0]).list != r.list
}

// businessKey finds a unique constraint that the parameters fill.
func businessKey(t *source.Table, match contract.Match) []string {
	unfilled := func(column string) bool { return len(match[column].Params()) == 0 }
	for _, key := range append(slices.Clone(t.Unique), t.Key) {
		if len(key) > 0 && !slices.ContainsFunc(key, unfilled) {
			return key
		}
	}
	return nil
}

// main is the record that holds most of what was entered.
func (b *effectBuilder) main() *record {
	stored := func(r *record) int {
		return len(filter(r.values.Params(), func(name string) bool { return isNamed(b.demo.entered(), name) }))
	}
	return slices.MaxFunc(b.records, func(x, y *record) int { return stored(x) - stored(y) })
}

// mayBeLeftOut reports whether a record is there only for the sake of values that a run may leave empty, as an
// address is. The save's first record that is written never is.
func (b *effectBuilder) mayBeLeftOut(r *record) bool {
	follows := func(cell string) bool { return r.derived[cell] && r.values[cell].Effects() != nil }
	if r.list != "" || slices.ContainsFunc(r.values.Columns(), follows) || r == b.main() && !b.isLookUp(r) {
		return false
	}
	mayBeEmpty := false
	for cell, x := range r.values {
		if name, _ := contract.SplitColumn(x.Effect); name != "" && !r.derived[cell] && b.isLookUp(b.record(name)) {
			mayBeEmpty = mayBeEmpty || b.isLinkRow(r) && b.effects[b.effectOf[b.record(name)]].Optional
		}
		keptEmpty := slices.ContainsFunc(r.peers, func(row source.Row) bool { return valueAt(row, cell).Text == "" })
		mayBeEmpty = mayBeEmpty || x.Empty != "" && !keptEmpty
	}
	demanded := slices.ContainsFunc(b.effects, func(e contract.Effect) bool { return !e.Optional })
	referred := b.referrers(r) != nil && !b.isLookUp(r)
	return mayBeEmpty && !referred && (demanded || b.isLookUp(r) || b.isLinkRow(r) && len(b.records) > 1)
}

func (b *effectBuilder) referrers(r *record) []*record {
	return filter(b.records, func(other *record) bool {
		column, _ := b.linkFrom(other, r)
		return column != ""
	})
}

// labelOf gives the one cell that a look-up row is known by: the only one that was entered, or else a unique constant.
func labelOf(r *record) string {
	entered := filter(r.values.Columns(), func(cell string) bool { return r.entered[cell] })
	if len(entered) == 1 && r.values[entered[0]].Param != "" &&
		valueAt(r.first().After, entered[0]).Kind == source.Text {
		return entered[0]
	}
	for _, key := range r.table.Unique {
		if x := r.values[key[0]]; entered == nil && len(key) == 1 && x.Const != nil && x.Const.Text != "" {
			return key[0]
		}
	}
	return ""
}

// isLookUp reports whether a new row is one that the application makes only if none has its name, as it does a tag.
// The history tells by whether such rows are shared. With none, the row that refers to it must have a life of its own.
func (b *effectBuilder) isLookUp(r *record) bool {
	const enoughRows = 8
	referrers := b.referrers(r)
	label := labelOf(r)
	if !r.first().Inserted() || len(referrers) != 1 || label == "" || referrers[0].list != r.list ||
		repeats(r.peers, label) {
		return false
	}
	user := referrers[0]
	column, _ := b.linkFrom(user, r)
	for cell, x := range r.values {
		if b.schema.isLink(r.table.Name, cell) && x.Const == nil && !r.derived[cell] {
			return false
		}
	}
	others := filter(user.values.Columns(), func(cell string) bool {
		return cell != column && (user.entered[cell] || user.values[cell].Effect != "" && !user.derived[cell])
	})
	switch {
	case r.values[label].Const != nil, user.first().Updated():
		return true
	case repeats(user.peers, column):
		return others != nil && (user.entry == "" || b.isLinkRow(user))
	case len(user.peers) >= enoughRows && !b.isLinkRow(user):
		return false
	}
	return b.isLinkRow(user) && others != nil || len(others) > 1 && b.schema.isUnique(r.table.Name, label)
}

// identityOf gives the cells that a new row is known by, if a later write may find it there already. That is so of a
// look-up row, and of one that is kept for an old record or under a name: a link between two, or a setting.
func (b *effectBuilder) identityOf(r *record) []string {
	if b.isLookUp(r) {
		return []string{labelOf(r)}
	}
	known := func(cell string) bool {
		x := r.values[cell]
		if name, _ := contract.SplitColumn(x.Effect); name != "" && !r.derived[cell] {
			return b.effects[b.effectOf[b.record(name)]].Kind == contract.EnsureRecord
		}
		return x.Const != nil || r.entered[cell] && (x.Ref != "" || hasParam(b.demo.Params, x.Param, Param.selects))
	}
	isEntry := slices.ContainsFunc(r.written(), isValueColumn) && len(r.written()) <= mostEntryColumns
	if r.list != "" || len(b.records) == 1 && !isEntry || r == b.main() && !isEntry && !b.isLinkRow(r) {
		return nil
	}
	for _, key := range append(slices.Clone(r.table.Unique), r.table.Key) {
		if len(key) > 0 && !slices.ContainsFunc(key, func(cell string) bool { return !known(cell) }) {
			return key
		}
	}
	identity := filter(r.written(), func(cell string) bool {
		return b.schema.isLink(r.table.Name, cell) ||
			r.entry != "" && r.values[cell].Const != nil && isName(r.first().After[cell]) && !isValueColumn(cell)
	})
	history := b.history(r.table.Name)
	if identity == nil || !isEntry || len(history) < 2 || repeats(history, identity...) ||
		slices.ContainsFunc(identity, func(cell string) bool { return !known(cell) }) {
		return nil
	}
	return identity
}

// mayJoin reports whether a record's effect can be stated together with an earlier one: as one more of the same row,
// or as one more in a set of rows that hold only constants under one parent.
func (b *effectBuilder) mayJoin(r *record, e, earlier contract.Effect) bool {
	if e.Table != earlier.Table || e.Each+earlier.Each != "" || e.Derived.String() != earlier.Derived.String() ||
		b.isRead(r) || r.doubts != nil {
		return false
	}
	if e.Kind == earlier.Kind && !e.SetsFields() && e.Match.String() == earlier.Match.String() {
		return true
	}
	first := b.record(earlier.RefName())
	return e.Kind == contract.RecordWritten && e.Match.Params() == nil && earlier.Match.Params() == nil &&
		(earlier.Kind == contract.NewRecords || earlier.Kind == e.Kind && earlier.Count == 0) &&
		r.entry != "" && first.doubts == nil && !b.isRead(first) &&
		linksIn(e.Match).String() == linksIn(earlier.Match).String()
}

func linksIn(m contract.Match) contract.Match {
	links := maps.Clone(m)
	maps.DeleteFunc(links, func(_ string, x contract.Expr) bool { return x.Const != nil })
	return links
}

func constantsIn(m contract.Match) contract.Match {
	constants := maps.Clone(m)
	maps.DeleteFunc(constants, func(_ string, x contract.Expr) bool { return x.Const == nil })
	return constants
}

// isRead reports whether another record's explanation names a record.
func (b *effectBuilder) isRead(r *record) bool {
	return slices.ContainsFunc(b.records, func(other *record) bool {
		all := slices.AppendSeq(slices.Collect(maps.Values(other.values)), maps.Values(other.picks))
		for _, d := range other.doubts {
			all = append(all, d.rivals...)
		}
		return slices.ContainsFunc(all, func(x contract.Expr) bool { return slices.Contains(x.Effects(), r.name) })
	})
}

// join makes an effect demand another's rows too.
func join(into *contract.Effect, e contract.Effect) {
	if into.Kind == e.Kind && into.Match.String() == e.Match.String() {
		into.Count = into.RecordCount() + 1
		return
	}
	if into.Kind != contract.NewRecords {
		into.Kind = contract.NewRecords
		into.Records = []contract.Match{constantsIn(into.Match)}
		into.Match = linksIn(into.Match)
	}
	into.Records = append(into.Records, constantsIn(e.Match))
}
