package judge

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// effectCheck gives each effect the rows that it asks for, and reports those that are missing or wrong.
type effectCheck struct {
	contract *contract.Contract
	window   Window
	resolver *resolver
	found    *findings
	records  *records
	accounts *accounts
	// accepted are the records whose derived values have yet to be checked.
	accepted []acceptedRecord
}

// candidate is a row that an effect may take.
type candidate struct {
	row source.Row
	// change is its place among the changes, or noChange for a row that no change stands behind.
	change int
}

const noChange = -1

// copyFinder is an effect that has taken its own rows, and can tell copies of them among the rest.
type copyFinder interface {
	findCopies(ctx context.Context)
}

// run checks the effects in two passes. No effect looks for copies until every one has taken its own rows,
// or one effect's record would pass for a copy of another's.
func (c *effectCheck) run(ctx context.Context, sent bool) ([]verdict.EffectEvidence, error) {
	var all []verdict.EffectEvidence
	var secondPass []copyFinder
	c.resolver.latest = c.window.After
	for i := range c.contract.Effects {
		e := &c.contract.Effects[i]
		evidence := verdict.EffectEvidence{Kind: e.Kind, Table: e.Table, Expected: e.RecordCount()}
		finders, err := c.check(ctx, e, sent, &evidence)
		all = append(all, evidence)
		lookup, ambiguous := errors.AsType[*lookupError](err)
		switch {
		case ambiguous && sent:
			c.found.about(lookup.table, nil).report(verdict.Ambiguous, "The record cannot be told: %v.", err)
		case err != nil && !ambiguous:
			return nil, err
		}
		secondPass = append(secondPass, finders...)
	}
	for _, record := range c.accepted {
		if err := (derivation{c, record}).run(ctx); err != nil {
			return nil, err
		}
	}
	for _, finder := range secondPass {
		finder.findCopies(ctx)
	}
	return all, nil
}

// check is the first pass for one effect. It gives what there is for the second.
func (c *effectCheck) check(
	ctx context.Context,
	e *contract.Effect,
	sent bool,
	evidence *verdict.EffectEvidence,
) ([]copyFinder, error) {
	if e.SetsFields() {
		return c.checkUpdates(ctx, e, sent, evidence)
	}
	match, err := c.resolver.pattern(ctx, e, e.Match)
	switch {
	case err != nil:
		return nil, err
	case !sent:
		return nil, c.findPremature(ctx, e, match)
	case e.Kind == contract.RecordRemoved:
		return nil, c.checkRemoval(ctx, e, match, evidence)
	}
	a := &addition{check: c, effect: e, match: match, evidence: evidence}
	if err := a.run(ctx); err != nil {
		return nil, err
	}
	return []copyFinder{a}, nil
}

// checkUpdates checks an effect on the values of one record, or of one for each item of a list.
func (c *effectCheck) checkUpdates(
	ctx context.Context,
	e *contract.Effect,
	sent bool,
	evidence *verdict.EffectEvidence,
) ([]copyFinder, error) {
	items := []int{noItem}
	if e.Each != "" {
		items = nil
		for item := range c.resolver.lists[e.Each] {
			items = append(items, item)
		}
	}
	evidence.Expected = len(items)
	var all []copyFinder
	for _, item := range items {
		u := &update{check: c, effect: e, item: item, resolver: c.resolverFor(e, item), evidence: evidence}
		if err := u.run(ctx, sent); err != nil {
			return all, err
		}
		all = append(all, u)
	}
	return all, nil
}

// noItem stands for the item of an effect that is about no list.
const noItem = -1

func (c *effectCheck) resolverFor(e *contract.Effect, item int) *resolver {
	if item == noItem {
		return c.resolver
	}
	return c.resolver.forItem(e.Each, item)
}

// accept takes a row as what an effect asked for. The change is how it came to be so.
func (c *effectCheck) accept(e *contract.Effect, item int, can candidate, change source.Change) {
	c.take(e, can, verdict.RoleEffect)
	c.resolver.found[e.RefName()] = append(c.resolver.found[e.RefName()], can.row)
	if item != noItem {
		c.resolver.lines[listItem{e.Each, e.RefName(), item}] = can.row
	}
	c.accepted = append(c.accepted, acceptedRecord{effect: e, item: item, candidate: can, change: change})
}

// findPremature finds an effect that came about although no save was made, which no frame may overlook.
func (c *effectCheck) findPremature(ctx context.Context, e *contract.Effect, match pattern) error {
	candidates, err := c.candidates(ctx, e)
	if err != nil {
		return err
	}
	for _, can := range candidates {
		if len(match.wants) > 0 && match.fits(can.row) && !c.isDeclared(can) {
			c.reject(e, can, verdict.OtherRow, "The write has reached %s ({row}) all the same.")
		}
	}
	return nil
}

func (c *effectCheck) checkRemoval(
	ctx context.Context,
	e *contract.Effect,
	match pattern,
	evidence *verdict.EffectEvidence,
) error {
	candidates, err := c.candidates(ctx, e)
	if err != nil {
		return err
	}
	for _, can := range candidates {
		if !match.fits(can.row) {
			continue
		}
		evidence.Found++
		if evidence.Found > e.RecordCount() {
			c.reject(e, can, verdict.OtherRow, "One row too many was removed from %s ({row}).")
			continue
		}
		c.take(e, can, verdict.RoleEffect)
		c.findUnprovenCodes(e, match, can.row)
	}
	if evidence.Found < e.RecordCount() {
		c.found.about(e.Table, nil).await(verdict.NotRemoved, "The row in %s was not removed.", e.DisplayName())
	}
	return nil
}

// candidates lists the rows that came to an effect's table or query, or for a removal those that went.
func (c *effectCheck) candidates(ctx context.Context, e *contract.Effect) ([]candidate, error) {
	if e.Query != "" {
		return c.queryCandidates(ctx, e)
	}
	moved := source.Change.Inserted
	if e.Kind == contract.RecordRemoved {
		moved = source.Change.Deleted
	}
	var all []candidate
	for i, change := range c.found.changes {
		if change.Table == e.Table && moved(change) && c.found.effects[i] == nil {
			all = append(all, candidate{change.Row(), i})
		}
	}
	return all, nil
}

func (c *effectCheck) queryCandidates(ctx context.Context, e *contract.Effect) ([]candidate, error) {
	before, err := c.window.Before.Query(ctx, e.Query, c.resolver.params)
	if err != nil {
		return nil, err
	}
	after, err := c.window.After.Query(ctx, e.Query, c.resolver.params)
	if err != nil {
		return nil, err
	}
	// An update of a table may bring a row into the query's result, so only removals are told apart.
	removal := e.Kind == contract.RecordRemoved
	sameWay := func(change source.Change) bool { return change.Deleted() == removal }
	var all []candidate
	for _, change := range source.Pair(&source.Table{}, before, after) {
		if sameWay(change) {
			all = append(all, candidate{change.Row(), c.changeBehind(e, change.Row(), sameWay)})
		}
	}
	return all, nil
}

// changeBehind finds the change that a query's row shows: of those that agree in every column that they
// share, the one that shares most. It may be noChange.
func (c *effectCheck) changeBehind(e *contract.Effect, row source.Row, possible func(source.Change) bool) int {
	best := noChange
	most := 0
	for i, change := range c.found.changes {
		if c.found.effects[i] != nil || !possible(change) || e.Table != "" && e.Table != change.Table {
			continue
		}
		shared := source.Row{}
		for column, v := range row {
			if _, ok := change.Row()[column]; ok {
				shared[column] = v
			}
		}
		if len(shared) > most && change.Row().Holds(shared) {
			best = i
			most = len(shared)
		}
	}
	return best
}

// isDeclared reports whether another write has claimed a row.
func (c *effectCheck) isDeclared(can candidate) bool {
	return can.change != noChange && c.found.roles[can.change] == verdict.RoleDeclared
}

// isAnothers reports whether the store says that another account wrote a row.
func (c *effectCheck) isAnothers(can candidate) bool {
	return can.change != noChange && c.accounts.byAnother(c.found.changes[can.change])
}

// take gives a row to an effect, as what it asked for or as that gone wrong.
func (c *effectCheck) take(e *contract.Effect, can candidate, role verdict.Role) {
	table := e.Table
	if can.change != noChange {
		c.found.roles[can.change] = role
		c.found.effects[can.change] = e
		table = c.found.changes[can.change].Table
	}
	if _, known := c.records.written[e.RefName()]; !known {
		c.records.written[e.RefName()] = can.row
	}
	c.records.addTargets(table, can.row)
}

// reject takes a row that should not be there, and reports it. The format is given the effect's name.
func (c *effectCheck) reject(e *contract.Effect, can candidate, cause verdict.Cause, format string) {
	c.take(e, can, verdict.RoleUnexplained)
	c.found.about(e.Table, can.row).report(cause, format, e.DisplayName())
}

// reportMismatch says how a row differs from what was asked. The subject begins the sentence.
func (c *effectCheck) reportMismatch(e *contract.Effect, p pattern, row source.Row, subject string) {
	misses := p.misses(row)
	finding := c.found.about(e.Table, row, misses...).comparing(p, row, misses)
	if links := p.links(misses); len(links) > 0 {
		const format = "It was saved to another record: in %s ({row}), %s is not the one asked for."
		finding.report(verdict.WrongRecord, format, e.DisplayName(), words.List(links))
		return
	}
	const format = "%s in %s ({row}) has the wrong value in %s."
	finding.report(verdict.WrongValue, format, subject, e.DisplayName(), words.List(misses))
}

// isMisplaced reports whether another record got all that was entered. Where nothing says whose a change
// is, a colleague may have entered the same, so the values must be ones that no record had before.
func (c *effectCheck) isMisplaced(ctx context.Context, e *contract.Effect, can candidate, p pattern) bool {
	entered := p.entered()
	if len(entered) == 0 || c.isAnothers(can) || c.isDeclared(can) {
		return false
	}
	if slices.ContainsFunc(p.misses(can.row), func(column string) bool { return slices.Contains(entered, column) }) {
		return false
	}
	if !c.contract.Frame.ExpectsOthers(e.Table) || e.Query != "" {
		return true
	}
	entered = realColumns(entered)
	earlier, err := c.window.Before.Find(ctx, e.Table, can.row.Only(entered), 1)
	if err != nil {
		return true
	}
	hasText := slices.ContainsFunc(entered, func(column string) bool { return can.row[column].Kind == source.Text })
	return len(earlier) == 0 && hasText
}

// realColumns lists the columns that some cells are read from.
func realColumns(cells []string) []string {
	var columns []string
	for _, cell := range cells {
		columns = append(columns, contract.ColumnsOf(cell)...)
	}
	return columns
}

// findUnprovenCodes finds the codes that only a guess lets pass in a row that fits an effect.
func (c *effectCheck) findUnprovenCodes(e *contract.Effect, p pattern, row source.Row) {
	for _, column := range p.certain().misses(row) {
		if g := p.wants[column].guess; g != nil {
			c.reportUnprovenCode(e, g, row, column)
		}
	}
}

func (c *effectCheck) reportUnprovenCode(e *contract.Effect, g *guess, row source.Row, column string) {
	stored := slices.DeleteFunc(contract.CellAt(row, column), func(v source.Value) bool { return !g.allows(v) })
	if len(stored) == 1 {
		coding := contract.Coding{Column: g.Column, Choice: g.Text, Code: contract.Constant(stored[0])}
		if slices.ContainsFunc(c.found.unproven, coding.Contradicts) {
			const format = "In %s, the codes in %s do not tell the choices apart."
			c.found.about(e.Table, row, column).report(verdict.WrongValue, format, e.DisplayName(), column)
			return
		}
		sameChoice := func(o contract.Coding) bool { return o.Column == g.Column && o.Choice == g.Text }
		if slices.ContainsFunc(c.found.unproven, sameChoice) {
			return
		}
		c.found.unproven = append(c.found.unproven, coding)
	}
	// The row goes unnamed, since the ledger keeps the choice beside this.
	const format = "It was saved, but nothing proves that the code in %s of %s stands for what was chosen."
	c.found.about(e.Table, nil, column).report(verdict.UnprovenCode, format, column, e.DisplayName())
}
