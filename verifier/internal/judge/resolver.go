package judge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/source"
)

// resolver works out what one write expects. It looks records up in the baseline.
type resolver struct {
	contract *contract.Contract
	baseline source.Snapshot
	records  *records
	lists    map[string][]source.Row
	codes    *codeBook
	kept     kept
	// lines holds the record that was found for each item of a list.
	lines map[listItem]source.Row
	// looked holds each look-up's record, by what was asked.
	looked map[string]source.Row
	// found holds all of each effect's records, by its name, and latest is the snapshot that they are in.
	found  map[string][]source.Row
	latest source.Snapshot

	// params and written are what an expression can refer to. A list's item has its own view of both.
	params  source.Row
	written map[string]source.Row
	// position is the item's place in its list, from 1.
	position int
}

// listItem is one item of a list parameter, as one effect wrote it.
type listItem struct {
	list, effect string
	position     int
}

func newResolver(c *contract.Contract, params contract.Params, baseline source.Snapshot, records *records) *resolver {
	return &resolver{
		contract: c,
		baseline: baseline,
		records:  records,
		lists:    params.Lists,
		kept:     params.Kept,
		codes:    &codeBook{contract: c, baseline: baseline, catalog: records.catalog},
		lines:    map[listItem]source.Row{},
		looked:   map[string]source.Row{},
		found:    map[string][]source.Row{},
		latest:   baseline,
		params:   params.Values,
		written:  records.written,
	}
}

// forItem gives the resolver as one item of a list sees it. Of an effect for each of that list, the item
// sees its own record, which ties a line's rows in other tables to the line.
func (r *resolver) forItem(list string, position int) *resolver {
	inner := *r
	inner.position = position + 1
	inner.params = source.Row{}
	maps.Copy(inner.params, r.params)
	maps.Copy(inner.params, r.lists[list][position])
	inner.written = maps.Clone(r.written)
	for _, e := range r.contract.Effects {
		if row, found := r.lines[listItem{list, e.RefName(), position}]; found {
			inner.written[e.RefName()] = row
		} else if e.Each == list {
			delete(inner.written, e.RefName())
		}
	}
	return &inner
}

// newRows gives a pattern for each row that a new_records effect must add.
func (r *resolver) newRows(ctx context.Context, e *contract.Effect) ([]pattern, error) {
	if e.Each == "" {
		return r.recordPatterns(ctx, e)
	}
	var all []pattern
	for position := range r.lists[e.Each] {
		patterns, err := r.forItem(e.Each, position).recordPatterns(ctx, e)
		if err != nil {
			return nil, err
		}
		all = append(all, patterns...)
	}
	return all, nil
}

func (r *resolver) recordPatterns(ctx context.Context, e *contract.Effect) ([]pattern, error) {
	var all []pattern
	for _, record := range e.Records {
		whole := contract.Match{}
		maps.Copy(whole, record)
		maps.Copy(whole, e.Match)
		p, err := r.pattern(ctx, e, whole)
		if err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	return all, nil
}

// scene is what an expression can refer to, before any record has been found for it.
func (r *resolver) scene(ctx context.Context) *contract.Scene {
	return &contract.Scene{
		Surroundings: newSurroundings(ctx, r),
		Params:       r.params,
		Position:     r.position,
		Period:       r.records.period,
	}
}

// pattern puts the write's values into one of an effect's matches.
func (r *resolver) pattern(ctx context.Context, e *contract.Effect, m contract.Match) (pattern, error) {
	if e.Kind == contract.RecordWritten || e.Kind == contract.NewRecords {
		return r.kept.patternFor(ctx, r, r.scene(ctx), e, m, nil)
	}
	return r.patternIn(ctx, r.scene(ctx), e, m)
}

// fields is the pattern of the values that an effect sets, given the rows that it picks out before the write.
func (r *resolver) fields(ctx context.Context, e *contract.Effect, before []source.Row) (pattern, error) {
	var record source.Row
	if len(before) == 1 {
		record = before[0]
		r.params = r.kept.valuesIn(r.params, e.AllFields(), record)
	}
	return r.kept.patternFor(ctx, r, r.scene(ctx), e, e.AllFields(), record)
}

func (r *resolver) patternIn(
	ctx context.Context,
	scene *contract.Scene,
	e *contract.Effect,
	m contract.Match,
) (pattern, error) {
	p := pattern{wants: map[string]want{}, absentIsNull: e.AbsentIsNull}
	for column, x := range e.Checked(m) {
		var w want
		var err error
		if r.isCodedChoice(x) {
			w, err = r.codes.want(ctx, e, column, x, r.params[x.Param].Text)
		} else {
			w, err = wantIn(scene, column, x)
		}
		if err != nil {
			return p, err
		}
		w.expr = x
		p.wants[column] = w
	}
	return p, nil
}

// isCodedChoice reports whether something was chosen for an expression that stores its choice as a code.
func (r *resolver) isCodedChoice(x contract.Expr) bool {
	choice := r.params[x.Param]
	return x.Codes != nil && !choice.IsNull() && (choice.Text != "" || x.Empty == "")
}

func (r *resolver) want(ctx context.Context, x contract.Expr) (want, error) {
	return wantIn(r.scene(ctx), "", x)
}

func wantIn(scene *contract.Scene, cell string, x contract.Expr) (want, error) {
	expected, err := scene.Expect(cell, x)
	link := x.Ref != "" || x.Effect != ""
	return want{values: expected.Values, test: expected.Test, link: link, fromParam: !link && x.Params() != nil}, err
}

// isLeftOut reports whether an optional record has nothing to hold: its parameters are all empty, and each record
// that an optional effect would have given it is missing.
func (r *resolver) isLeftOut(e *contract.Effect) bool {
	params := slices.Concat(e.Match.Params(), e.AllFields().Params())
	if !e.Optional {
		return false
	}
	for _, x := range e.Match {
		if name, _ := contract.SplitColumn(x.Effect); r.written[name] != nil && len(r.written[name]) == 0 {
			return true
		}
	}
	if held := heldParams(e); held != nil { // Those that only pick another record out are never empty.
		params = held
	}
	entered := func(name string) bool { return r.params[name].Text != "" && !r.kept.has(name) }
	return len(params) > 0 && !slices.ContainsFunc(params, entered)
}

// heldParams lists the parameters that an effect's record holds, or that may name no record.
func heldParams(e *contract.Effect) []string {
	var params []string
	for _, m := range []contract.Match{e.Match, e.AllFields()} {
		for _, x := range m {
			if x.Ref == "" || x.Empty != "" {
				params = append(params, x.Params()...)
			}
		}
	}
	return params
}

// leaveOut notes that an optional record is rightly missing, so that a link to it is null.
func (r *resolver) leaveOut(e *contract.Effect) { r.written[e.RefName()] = source.Row{} }

// lookup finds the one record of the baseline that a match names.
func (r *resolver) lookup(
	ctx context.Context,
	scene *contract.Scene,
	table string,
	where contract.Match,
) (source.Row, error) {
	e := &contract.Effect{Table: table}
	p, err := r.patternIn(ctx, scene, e, where)
	if err != nil {
		return nil, err
	}
	asked := table + string(digest.JSON(where)) + r.params.Only(where.Params()).Key(nil)
	for _, column := range p.columns() {
		asked += string(digest.JSON(p.wants[column].values))
	}
	if row := r.looked[asked]; row != nil {
		return row, nil
	}
	rows, err := r.find(ctx, r.baseline, e, p.certain())
	if err != nil {
		return nil, err
	}
	if len(rows) != 1 {
		return nil, &lookupError{table, where, len(rows)}
	}
	r.records.referred[table] = append(r.records.referred[table], rows[0])
	r.looked[asked] = rows[0]
	return rows[0], nil
}

// find returns the rows of an effect's table or query that fit a pattern.
func (r *resolver) find(ctx context.Context, s source.Snapshot, e *contract.Effect, p pattern) ([]source.Row, error) {
	misfit := func(row source.Row) bool { return !p.fits(row) }
	if p.impossible() {
		return nil, nil
	}
	if e.Query != "" {
		rows, err := s.Query(ctx, e.Query, r.params)
		return slices.DeleteFunc(rows, misfit), err
	}
	var all []source.Row
	for _, where := range p.searches() {
		rows, err := s.Find(ctx, e.Table, where, 0)
		if err != nil {
			return nil, err
		}
		found := all
		for _, row := range slices.DeleteFunc(rows, misfit) {
			if !slices.ContainsFunc(found, func(other source.Row) bool { return maps.Equal(row, other) }) {
				all = append(all, row)
			}
		}
	}
	return all, nil
}

// lookupError says that the record which a parameter names is missing or doubled.
type lookupError struct {
	table string
	where contract.Match
	count int
}

func (e *lookupError) Error() string {
	how := "no row"
	if e.count > 1 {
		how = "more than one row"
	}
	return fmt.Sprintf("%s of %s has %s", how, e.table, e.where)
}

func isLookupError(err error) bool { return errors.As(err, new(*lookupError)) }
