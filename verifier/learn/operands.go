package learn

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// origin is where an operand comes from.
type origin int

const (
	ownCell     origin = iota
	otherRecord        // a cell of another of the save's records
	linkedRow          // a cell of a row that was there before
	overLines          // a total or a count of another record's rows
	bareParam          // a parameter that no cell holds as it is
)

// mostOperands bounds what a rule may be made of. The nearest come first.
const mostOperands = 400

// operand is a value that a rule may use.
type operand struct {
	expr   contract.Expr
	origin origin
	// column is its cell's name, and value what it was in the record's first line.
	column string
	value  source.Value
	// number is the value as one, if isNumber. Keys and links are no numbers.
	number   float64
	isNumber bool
	// entered is set for what the person gave, and isKey for a key or a link, which leadsTo a table.
	entered, isKey, isTick bool
	leadsTo                string
	// of is the record that it is a cell of, or nil.
	of *record
}

// isTelling reports whether a cell that equals the operand is unlikely to do so by chance.
func (o operand) isTelling() bool {
	isTick := o.value.Text == "true" || o.value.Text == "false"
	return !isTick && len(strings.TrimPrefix(o.value.Text, "-")) > longestCommonValue
}

// isNewKey reports whether the operand is the key of a row that the save added.
func (o operand) isNewKey() bool {
	return o.of != nil && o.of.first().Inserted() && slices.Equal(o.of.table.Key, []string{o.column})
}

// operandsFor lists what a record's cells may be worked out from.
func operandsFor(s stage, r *record) []operand {
	all := cellsOf(s, r, ownCell, func(cell string) contract.Expr { return contract.Expr{Column: cell} })
	for _, p := range slices.Concat(r.first().item, s.demo.Params) {
		verbatim := func(o *record) bool {
			return slices.ContainsFunc(o.values.Columns(), func(cell string) bool {
				x := o.values[cell]
				return x.Param == p.Name && x.As == nil && x.Codes == nil && (o.list == "" || o.list == r.list)
			})
		}
		if !p.Fixed && p.Value.Kind != source.Bool && !slices.ContainsFunc(s.records, verbatim) {
			all = append(
				all,
				operand{
					expr:    contract.Expr{Param: p.Name},
					origin:  bareParam,
					column:  p.Name,
					value:   p.Value,
					entered: true,
				},
			)
		}
	}
	others := filter(s.records, func(o *record) bool { return o != r && !o.first().Deleted() })
	slices.SortStableFunc(others, func(a, b *record) int { return len(b.entered) - len(a.entered) })
	for _, other := range others {
		if other.list == "" || other.list == r.list {
			all = append(all, cellsOf(s, other, otherRecord, other.cellOf)...)
		}
		if column, _ := s.linkFrom(other, r); other.first().Inserted() && r.list == "" &&
			(other.list != "" || column != "") {
			all = append(all, totalsOf(s, other)...)
		}
	}
	for _, o := range all {
		if o.isKey && o.origin != linkedRow && (o.of == r || len(o.of.entered) > 0) {
			all = append(all, linkedCells(s, o)...)
		}
	}
	all = filter(all, func(o operand) bool {
		return o.value.Text != "" && o.value != hidden && o.value != hiddenAndChanged
	})
	for i, o := range all {
		_, isMoment := source.Moment(o.value)
		if n := contract.Quantity(o.value); n != nil && !o.isKey && !o.isTick && !isMoment {
			all[i].number, _ = n.Float64()
			all[i].isNumber = true
		}
	}
	return all[:min(len(all), mostOperands)]
}

// cellsOf lists a record's cells. To another record, those that were not written are as any linked row's.
func cellsOf(s stage, r *record, from origin, read func(cell string) contract.Expr) []operand {
	var all []operand
	row := r.first().After
	for _, cell := range r.inOrder(row.Columns()) {
		_, readable := contract.SplitColumn(r.name + "." + cell)
		packed := slices.ContainsFunc(r.first().written, func(inner string) bool {
			return strings.HasPrefix(inner, cell+contract.Inside)
		})
		if packed || from != ownCell && readable != cell || cell == r.entry {
			continue
		}
		o := operand{expr: read(cell), origin: from, column: cell, value: row[cell], entered: r.entered[cell], of: r}
		o.isTick = hasParam(s.demo.all(), r.values[cell].Param, func(p Param) bool {
			return p.Value.Kind == source.Bool
		})
		if from == otherRecord && !o.entered && !slices.Contains(r.first().written, cell) {
			o.origin = linkedRow
		}
		if fk, target := s.target(r.table.Name, row, cell); target != nil {
			o.leadsTo = fk.Table
		}
		o.isKey = s.schema.isLink(r.table.Name, cell) || slices.Equal(r.table.Key, []string{cell}) && !r.entered[cell]
		all = append(all, o)
	}
	return all
}

func totalsOf(s stage, lines *record) []operand {
	exprs := []contract.Expr{{Count: lines.name}}
	amounts := filter(cellsOf(s, lines, otherRecord, lines.cellOf), func(o operand) bool {
		return !o.isKey && contract.Quantity(o.value) != nil
	})
	for i, a := range amounts {
		exprs = append(exprs, contract.Expr{Total: a.expr.Effect})
		for _, b := range amounts[i+1:] {
			if a.entered || b.entered {
				exprs = append(exprs, contract.Expr{Total: a.expr.Effect, Times: b.column})
			}
		}
	}
	var all []operand
	for _, x := range exprs {
		if values, _ := s.shown(lines, 0).Values(x); len(values) > 0 {
			_, column := contract.SplitColumn(x.Total)
			all = append(all, operand{expr: x, origin: overLines, column: column, value: values[0], of: lines})
		}
	}
	return all
}

// linkedCells lists the cells of the row, which was there before, that a link leads to.
func linkedCells(s stage, link operand) []operand {
	fk, row := s.target(link.of.table.Name, link.of.first().After, link.column)
	isRecord := func(r *record) bool { return r.table.Name == fk.Table && r.table.SameRow(r.first().Row(), row) }
	if slices.ContainsFunc(s.records, isRecord) { // Its cells are operands already.
		return nil
	}
	var all []operand
	for _, column := range row.Columns() {
		if column == fk.References[0] || strings.Contains(column, ".") {
			continue
		}
		x := contract.Expr{Ref: fk.Table + "." + column, Where: contract.Match{fk.References[0]: link.expr}}
		o := operand{expr: x, origin: linkedRow, column: column, value: row[column]}
		if links := s.schema.linksOf(fk.Table, column); links != nil {
			o.isKey = true
			o.leadsTo = links[0].Table
		}
		all = append(all, o)
	}
	return all
}
