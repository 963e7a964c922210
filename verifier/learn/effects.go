package learn

import (
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// effectBuilder turns the changes that are an action's purpose into effects.
type effectBuilder struct {
	study   *study
	schema  schema
	tracer  tracer
	changes []source.Change
	params  []Param

	effects []contract.Effect
	// effectOf gives, for a change that is an effect, that effect's position.
	effectOf map[int]int
}

func buildEffects(s *study, chosen []int) *effectBuilder {
	b := &effectBuilder{
		study:    s,
		schema:   s.schema,
		tracer:   s.tracer,
		changes:  s.changes,
		params:   s.demo.Params,
		effectOf: map[int]int{},
	}
	for _, i := range b.parentsFirst(chosen) {
		if b.effect(i) == nil {
			b.addEffectFor(i)
		}
	}
	b.eachUntraced(b.traceCode)
	b.eachUntraced(b.traceUnchanged)
	return b
}

// effect gives the effect that a change is, or nil.
func (b *effectBuilder) effect(change int) *contract.Effect {
	if n, ok := b.effectOf[change]; ok {
		return &b.effects[n]
	}
	return nil
}

// effectChanges lists the changes that are effects.
func (b *effectBuilder) effectChanges() []source.Change {
	var changes []source.Change
	for _, i := range slices.Sorted(maps.Keys(b.effectOf)) {
		changes = append(changes, b.changes[i])
	}
	return changes
}

func (b *effectBuilder) writes(table string) bool {
	return slices.ContainsFunc(b.effects, func(e contract.Effect) bool { return e.Table == table })
}

// parentsFirst orders some changes: a new row after the new rows that it refers to, and changes to old rows last.
func (b *effectBuilder) parentsFirst(chosen []int) []int {
	left := slices.Sorted(slices.Values(chosen))
	isReady := func(i int) bool {
		isParent := func(o int) bool {
			return o != i && b.changes[o].Inserted() && b.schema.refers(b.changes[i], b.changes[o])
		}
		return b.changes[i].Inserted() && !slices.ContainsFunc(left, isParent)
	}
	var ordered []int
	for len(left) > 0 {
		next := max(slices.IndexFunc(left, isReady), 0)
		ordered = append(ordered, left[next])
		left = slices.Delete(left, next, next+1)
	}
	return ordered
}

// add adds the effect that some changes are.
func (b *effectBuilder) add(e contract.Effect, changes ...int) {
	if b.writes(e.Table) {
		e.Name = fmt.Sprint(e.Table, "_", len(b.effects)+1)
	}
	for _, i := range changes {
		b.effectOf[i] = len(b.effects)
	}
	b.effects = append(b.effects, e)
}

func (b *effectBuilder) addEffectFor(i int) {
	c := b.changes[i]
	if c.Deleted() {
		match := b.tracer.identify(c.Table, c.Before, b.params, nearestLink)
		b.add(contract.Effect{Kind: contract.RecordRemoved, Table: c.Table, Match: match}, i)
		return
	}
	if c.Updated() {
		b.add(b.updateEffect(c), i)
		return
	}
	if list, ok := findList(b, i); ok {
		b.add(list.effect(), list.rows...)
		return
	}
	if old := b.replacedRow(c); old >= 0 {
		c.Before = b.changes[old].Before
		b.add(b.updateEffect(c), i, old)
		return
	}
	b.addNewRecord(i)
}

func (b *effectBuilder) addNewRecord(i int) {
	c := b.changes[i]
	e := contract.Effect{Kind: contract.RecordWritten, Table: c.Table}
	e.Match, e.Free = b.describe(c, c.After.Columns(), b.params)
	for n, earlier := range b.effects {
		if earlier.Table == e.Table && earlier.Match.String() == e.Match.String() {
			b.effects[n].Count = earlier.RecordCount() + 1
			b.effectOf[i] = n
			return
		}
	}
	e.UniqueBy = b.businessKey(c.Table, e.Match)
	// A further record that holds a parameter, such as an address, may not be written when that is empty.
	for _, x := range e.Match {
		if len(b.effects) > 0 && x.Param != "" {
			e.Optional = true
		}
	}
	b.add(e, i)
}

func (b *effectBuilder) updateEffect(c source.Change) contract.Effect {
	e := contract.Effect{Kind: contract.FieldEquals, Table: c.Table, Match: b.subject(c)}
	e.Fields, e.Free = b.describe(c, c.Columns(), filter(b.params, func(p Param) bool { return !p.Selects }))
	return e
}

// subject picks out the row that an update is about.
func (b *effectBuilder) subject(c source.Change) contract.Match {
	params := b.study.demo.selectors()
	if len(params) == 0 {
		params = b.params
	}
	if match := b.tracer.identify(c.Table, c.Before, params, farthestLink); len(match) > 0 {
		return match
	}
	match := contract.Match{} // No parameter names it, so it is always this row.
	for _, column := range b.schema.table(c.Table).Key {
		match[column] = contract.Constant(c.Before[column])
	}
	return match
}

// replacedRow finds, in a table with no key, the removed row that a new one is an update of, or gives -1.
func (b *effectBuilder) replacedRow(c source.Change) int {
	if len(b.schema.table(c.Table).Key) > 0 {
		return -1
	}
	return slices.IndexFunc(b.changes, func(old source.Change) bool {
		return old.Table == c.Table && old.Deleted() && b.tracer.names(old, b.params)
	})
}

// describe says what each of some columns must hold, and lists those that are left free.
func (b *effectBuilder) describe(
	c source.Change,
	columns []string,
	params []Param,
) (match contract.Match, free []string) {
	match = b.tracer.trace(c.Table, c.After, columns, params, farthestLink)
	neverEmpty := func(p Param) bool { return p.Selects || p.Value.Kind == source.Bool }
	for column, x := range match {
		switch {
		case hasParam(params, x.Param, func(p Param) bool { return p.Fixed }):
			match[column] = contract.Constant(c.After[column])
		case x.Param != "" && !hasParam(params, x.Param, neverEmpty):
			x.Empty = contract.EmptyEither
			match[column] = x
		}
	}
	maps.Copy(match, b.linksToEffects(c, columns))
	for _, column := range columns {
		switch {
		case !match[column].IsZero():
		case b.study.isConstant(c.Table, column, c.After[column]):
			match[column] = contract.Constant(c.After[column])
		default:
			free = append(free, column)
		}
	}
	return match, free
}

// linksToEffects finds those of some columns that refer to an earlier effect's new record.
func (b *effectBuilder) linksToEffects(c source.Change, columns []string) contract.Match {
	links := contract.Match{}
	for i, other := range b.changes {
		parent := b.effect(i)
		if parent == nil || !other.Inserted() {
			continue
		}
		if column := b.schema.linkColumn(c, other); slices.Contains(columns, column) {
			fk, _ := b.schema.foreignKey(c.Table, column)
			links[column] = contract.Expr{Effect: parent.RefName() + "." + fk.References[0]}
		}
	}
	return links
}

// businessKey finds a unique constraint that the parameters fill.
func (b *effectBuilder) businessKey(table string, match contract.Match) []string {
	t := b.schema.table(table)
	unfilled := func(column string) bool { return len(match[column].Params()) == 0 }
	for _, key := range append(slices.Clone(t.Unique), t.Key) {
		if len(key) > 0 && !slices.ContainsFunc(key, unfilled) {
			return key
		}
	}
	return nil
}

// writtenRecord is a single record that was written, with its effect and the values that the effect expects.
type writtenRecord struct {
	change source.Change
	effect *contract.Effect
	values contract.Match
}

// eachUntraced offers each parameter that no effect uses yet to each single record that was written.
func (b *effectBuilder) eachUntraced(try func(Param, writtenRecord)) {
	for _, p := range b.params {
		uses := func(e contract.Effect) bool { return slices.Contains(e.Params(), p.Name) }
		for i, c := range b.changes {
			switch e := b.effect(i); {
			case e == nil || c.Deleted() || slices.ContainsFunc(b.effects, uses):
			case e.Kind == contract.FieldEquals:
				try(p, writtenRecord{c, e, e.Fields})
			case e.Each == "":
				try(p, writtenRecord{c, e, e.Match})
			}
		}
	}
}

// expect has the effect expect a value in a column, which is then no longer free.
func (r writtenRecord) expect(column string, x contract.Expr) {
	r.values[column] = x
	r.effect.Free = slices.DeleteFunc(r.effect.Free, func(free string) bool { return free == column })
}

// traceCode traces a choice that no column holds as text.
func (b *effectBuilder) traceCode(p Param, r writtenRecord) {
	constants := only(r.values, func(column string) bool { return r.values[column].Const != nil })
	if column, ok := b.tracer.codeColumn(r.change, slices.Concat(r.effect.Free, constants.Columns()), p); ok {
		codes := contract.Match{p.Value.Text: contract.Constant(r.change.After[column])}
		r.expect(column, contract.Expr{Param: p.Name, Codes: codes, Empty: contract.EmptyEither})
	}
}

// traceUnchanged traces a parameter that left no mark: one that was empty, a box left unticked, or a
// field that was given the value it had. With no change to go by, a column must also be named like the
// parameter, unless it holds a value that chance would not give.
func (b *effectBuilder) traceUnchanged(p Param, r writtenRecord) {
	if p.Selects || p.Account || p.Fixed {
		return
	}
	c := r.change
	found := contract.Match{}
	for column, v := range c.After {
		traced := !r.values[column].IsZero() && r.values[column].Const == nil
		if traced || b.schema.isLink(c.Table, column) || b.schema.isAutomatic(c.Table, column) {
			continue
		}
		if x, ok := holdsUnchanged(v, p); ok && (namedLike(column, p) || p.distinctive()) {
			found[column] = x
		}
	}
	if x, exact := found[p.Name]; exact {
		r.expect(p.Name, x)
	} else if columns := found.Columns(); len(columns) == 1 {
		r.expect(columns[0], found[columns[0]])
	}
}
