package verifier

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/digest"
)

// resolver works out what one write expects. It looks records up in the baseline.
type resolver struct {
	contract *Contract
	baseline Snapshot
	catalog  *Catalog
	params   Row
	// guesses are the choices whose codes nothing gave.
	guesses *[]*guess
	// written holds each effect's record, by the effect's name, once it has been found.
	written map[string]Row
	// referred are the records that were looked up, by table.
	referred map[string][]Row
	// looked holds each look-up's record, by what was asked.
	looked map[string]Row
}

// lookupError says that the record which a parameter names is missing or doubled.
type lookupError struct {
	table string
	where Match
	count int
}

func (e *lookupError) Error() string {
	how := "no row"
	if e.count > 1 {
		how = "more than one row"
	}
	return fmt.Sprintf("%s of %s has %s", how, e.table, e.where)
}

func (r *resolver) with(item Row) *resolver {
	inner := *r
	inner.params = maps.Clone(r.params)
	maps.Copy(inner.params, item)
	return &inner
}

func (r *resolver) pattern(ctx context.Context, e *Effect, m Match) (pattern, error) {
	p := pattern{wants: map[string]want{}, absentIsNull: e.AbsentIsNull}
	for column, x := range e.Checked(m) {
		w, err := r.want(ctx, x)
		if param := r.params[x.Param]; x.Codes != nil && !param.IsNull() && (param.Text != "" || x.Empty == "") {
			w, err = r.coded(ctx, e, column, x)
		}
		if err != nil {
			return p, err
		}
		p.wants[column] = w
	}
	return p, nil
}

func (r *resolver) want(ctx context.Context, x Expr) (want, error) {
	switch table, column := contract.SplitColumn(x.Ref + x.Effect); {
	case x.Const != nil:
		return want{values: []Value{*x.Const}}, nil
	case x.Param != "":
		return want{own: true, values: x.Stored(r.params[x.Param])}, nil
	case x.Effect != "":
		if row, ok := r.written[table]; ok {
			return linkTo(table, row, column)
		}
		return want{link: true}, nil
	case x.Empty != "" && r.empty(x.Where):
		return want{values: []Value{{}}, link: true}, nil
	default:
		row, err := r.lookup(ctx, table, x.Where)
		if err != nil {
			return want{link: true}, err
		}
		return linkTo(table, row, column)
	}
}

// linkTo refuses a column that the record lacks, which would otherwise let a row with no link pass.
func linkTo(table string, row Row, column string) (want, error) {
	v, ok := row[column]
	if !ok {
		return want{}, fmt.Errorf("%s has no column %q", table, column)
	}
	return want{values: []Value{v}, link: true}, nil
}

// empty reports whether a match has parameters, and all of them are empty.
func (r *resolver) empty(matches ...Match) bool {
	var params []string
	for _, m := range matches {
		params = append(params, m.Params()...)
	}
	return len(params) > 0 && !slices.ContainsFunc(params, func(name string) bool { return r.params[name].Text != "" })
}

func (r *resolver) lookup(ctx context.Context, table string, where Match) (Row, error) {
	e := &Effect{Table: table}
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
	r.referred[table] = append(r.referred[table], rows[0])
	r.looked[asked] = rows[0]
	return rows[0], nil
}

// find returns the rows of an effect's table or query that fit a pattern.
func (r *resolver) find(ctx context.Context, s Snapshot, e *Effect, p pattern) (rows []Row, err error) {
	for _, w := range p.wants {
		if len(w.values) == 0 && w.guess == nil {
			return nil, nil
		}
	}
	if e.Query != "" {
		rows, err = s.Query(ctx, e.Query, r.params)
	} else {
		rows, err = s.Find(ctx, e.Table, p.exact(), 0)
	}
	return slices.DeleteFunc(rows, func(row Row) bool { return !p.fits(row) }), err
}
