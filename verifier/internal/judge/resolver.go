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
	// lines holds the record that was found for each item of a list.
	lines map[listItem]source.Row
	// looked holds each look-up's record, by what was asked.
	looked map[string]source.Row

	// params and written are what an expression can refer to. A list's item has its own view of both.
	params  source.Row
	written map[string]source.Row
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
		codes:    &codeBook{contract: c, baseline: baseline, catalog: records.catalog},
		lines:    map[listItem]source.Row{},
		looked:   map[string]source.Row{},
		params:   params.Values,
		written:  records.written,
	}
}

// forItem gives the resolver as one item of a list sees it. Of an effect for each of that list, the item
// sees its own record, which ties a line's rows in other tables to the line.
func (r *resolver) forItem(list string, position int) *resolver {
	inner := *r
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

// pattern puts the write's values into one of an effect's matches.
func (r *resolver) pattern(ctx context.Context, e *contract.Effect, m contract.Match) (pattern, error) {
	p := pattern{wants: map[string]want{}, absentIsNull: e.AbsentIsNull}
	for column, x := range e.Checked(m) {
		var w want
		var err error
		if r.isCodedChoice(x) {
			w, err = r.codes.want(ctx, e, column, x, r.params[x.Param].Text)
		} else {
			w, err = r.want(ctx, x)
		}
		if err != nil {
			return p, err
		}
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
	switch table, column := contract.SplitColumn(x.Ref + x.Effect); {
	case x.Const != nil:
		return want{values: []source.Value{*x.Const}}, nil
	case x.Param != "":
		return want{values: x.Stored(r.params[x.Param]), fromParam: true}, nil
	case x.Effect != "":
		if row, ok := r.written[table]; ok {
			return linkTo(table, row, column)
		}
		return want{link: true}, nil
	case x.Empty != "" && r.allEmpty(x.Where):
		return want{values: []source.Value{{}}, link: true}, nil
	default:
		row, err := r.lookup(ctx, table, x.Where)
		if err != nil {
			return want{link: true}, err
		}
		return linkTo(table, row, column)
	}
}

// linkTo refuses a column that the record lacks, which would otherwise let a row with no link pass.
func linkTo(table string, row source.Row, column string) (want, error) {
	v, ok := row[column]
	if !ok {
		return want{}, fmt.Errorf("%s has no column %q", table, column)
	}
	return want{values: []source.Value{v}, link: true}, nil
}

// allEmpty reports whether a match has parameters, and all of them are empty.
func (r *resolver) allEmpty(m contract.Match) bool {
	params := m.Params()
	return len(params) > 0 && !slices.ContainsFunc(params, func(name string) bool { return r.params[name].Text != "" })
}

// lookup finds the one record of the baseline that a match names.
func (r *resolver) lookup(ctx context.Context, table string, where contract.Match) (source.Row, error) {
	e := &contract.Effect{Table: table}
	p, err := r.pattern(ctx, e, where)
	if err != nil {
		return nil, err
	}
	asked := table + string(digest.JSON(where)) + r.params.Only(where.Params()).Key(nil) + p.exact().Key(nil)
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
	if p.impossible() {
		return nil, nil
	}
	var rows []source.Row
	var err error
	if e.Query != "" {
		rows, err = s.Query(ctx, e.Query, r.params)
	} else {
		rows, err = s.Find(ctx, e.Table, p.exact(), 0)
	}
	return slices.DeleteFunc(rows, func(row source.Row) bool { return !p.fits(row) }), err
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
