package learn

import (
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// picker says how a later write finds a row that it changes or removes.
type picker struct {
	stage
	record *record
	row    source.Row
	// earlier are the records whose effects come before this one's.
	earlier []*record
}

// pickRows gives each record of a row that was there before its picks. It gives none where nothing finds the row.
func pickRows(s stage) {
	for n, r := range s.records {
		if r.first().Inserted() {
			continue
		}
		p := picker{stage: s, record: r, row: r.first().Before, earlier: s.records[:n]}
		ways := []func() contract.Match{p.bySelectors, p.byReferrer, p.bySharedLinks, p.byOtherValues, p.asFixedRow}
		onlyLogged := !slices.ContainsFunc(
			p.earlier,
			func(o *record) bool { return !s.capture.habits.isLog(o.table.Name) },
		)
		if len(r.entered) == 0 && r.first().Updated() && !onlyLogged { // A new row moves it, as other people's do.
			ways[0], ways[1] = ways[1], ways[0]
		}
		for _, way := range ways {
			r.picks = way()
			if r.picks != nil {
				break
			}
		}
	}
}

func (p picker) columns() []string {
	return p.record.inOrder(filter(p.row.Columns(), contract.IsColumn))
}

// holds reports whether an expression is true of a cell of each line, as the line was before.
func (p picker) holds(cell string, x contract.Expr) bool {
	for item, l := range p.record.lines {
		if expected, err := p.shown(p.record, item).Expect(cell, x); err != nil ||
			!expected.Passes(valueAt(l.Before, cell)) {
			return false
		}
	}
	return true
}

func (p picker) by(params []Param, columns []string) contract.Match {
	found := filter(p.naming(p.record.table.Name, p.row, columns, params), func(f find) bool {
		return p.holds(f.cell, f.expr)
	})
	if own := filter(found, func(f find) bool { return f.link == nil }); own != nil && len(own) < len(found) {
		unique := func(f find) bool {
			return p.schema.isUnique(p.record.table.Name, f.cell) && !p.schema.isLink(p.record.table.Name, f.cell)
		}
		if slices.ContainsFunc(own, unique) { // The others only led the way to it.
			found = append(own, filter(found, func(f find) bool { return f.link != nil && !p.isUsed(f.param) })...)
		}
	}
	if found == nil {
		return nil
	}
	picks := contract.Match{}
	for _, f := range found {
		picks[f.cell] = f.expr
	}
	if len(p.record.table.Columns) == 0 {
		return anyElement(p.row, picks)
	}
	return p.narrowed(picks)
}

func (p picker) isUsed(param Param) bool {
	return slices.ContainsFunc(p.records, func(r *record) bool {
		return slices.Contains(r.values.Params(), param.Name)
	})
}

func (p picker) bySelectors() contract.Match {
	return p.by(filter(slices.Concat(p.record.first().item, p.demo.Params), Param.selects), p.columns())
}

// byOtherValues is for a record that was called up by typing, or made by an earlier save.
func (p picker) byOtherValues() contract.Match {
	kept := filter(p.columns(), func(column string) bool {
		return !p.record.entered[column] &&
			(p.record.first().Deleted() || p.record.first().After[column] == p.row[column])
	})
	params := filter(slices.Concat(p.record.first().item, p.demo.Params), func(param Param) bool {
		return param.distinctive() && !param.Account && !param.Fixed
	})
	if picks := p.by(filter(params, func(param Param) bool { return !param.Choice }), kept); picks != nil {
		return picks
	}
	if picks := p.by(params, kept); picks != nil || len(p.record.entered) == 0 {
		return picks
	}
	// All that names the row may be fields that were given the values they had.
	return p.by(params, filter(p.columns(), func(column string) bool {
		return p.record.first().After[column] == p.row[column]
	}))
}

// byReferrer picks the row that one of the save's other records refers to.
func (p picker) byReferrer() contract.Match {
	for _, other := range p.earlier {
		column, key := p.linkFrom(other, p.record)
		if _, readable := contract.SplitColumn(other.name + "." + column); column == "" || readable != column {
			continue
		}
		if (other.list == "" || other.list == p.record.list) && !other.isFixed() && p.holds(key, other.cellOf(column)) {
			return contract.Match{key: other.cellOf(column)}
		}
	}
	return nil
}

// bySharedLinks picks a row that refers to one of the save's records, or to what one of those refers to, as a
// product's stock does.
func (p picker) bySharedLinks() contract.Match {
	picks := contract.Match{}
	for _, other := range p.earlier {
		if other.list != "" && other.list != p.record.list || other.isFixed() {
			continue
		}
		if column, key := p.linkFrom(p.record, other); column != "" && p.holds(column, other.cellOf(key)) {
			picks[column] = other.cellOf(key)
		}
		for _, column := range p.columns() {
			own := p.sameLink(p.record.table.Name, p.row, column, other.first())
			if own != "" && picks[column].IsZero() && len(other.entered) > 0 && p.holds(column, other.cellOf(own)) {
				picks[column] = other.cellOf(own)
			}
		}
	}
	if len(picks) == 0 {
		return nil
	}
	return p.narrowed(picks)
}

// narrowed adds the constants that it takes to pick the row alone: its kind, the rest of a unique key, or else what
// sets it apart from the others that are known.
func (p picker) narrowed(picks contract.Match) contract.Match {
	table := p.record.table
	fix := func(column string) {
		if picks[column].IsZero() {
			picks[column] = contract.Constant(p.row[column])
		}
	}
	keys := filter(append([][]string{table.Key}, table.Unique...), func(key []string) bool {
		return slices.ContainsFunc(key, func(column string) bool { return !picks[column].IsZero() })
	})
	if keys != nil {
		for _, column := range slices.MinFunc(keys, func(a, b []string) int { return len(a) - len(b) }) {
			fix(column)
		}
		return picks
	}
	if p.record.entry != "" && slices.ContainsFunc(p.columns(), isValueColumn) {
		fix(p.record.entry)
	}
	byLinksAlone := !slices.ContainsFunc(picks.Columns(), func(cell string) bool {
		return picks[cell].Param != "" && !p.schema.isLink(table.Name, cell)
	})
	for _, column := range p.columns() {
		rows, _ := p.matching(table.Name, picks, p.shown(p.record, 0))
		differs := func(other source.Row) bool { return other[column] != p.row[column] }
		isKind := mayBeCode(p.row[column]) && !slices.Contains(p.record.written(), column) &&
			!slices.Contains(table.Key, column)
		if byLinksAlone && isKind && slices.ContainsFunc(rows, differs) {
			fix(column)
		}
	}
	return picks
}

// asFixedRow is for a row that nothing entered leads to, which is then the same row in each write.
func (p picker) asFixedRow() contract.Match {
	table := p.record.table
	if p.record.list != "" || p.record.first().Deleted() {
		return nil
	}
	if len(table.Key) == 0 && len(p.rows(table.Name)) == 1 {
		return contract.Match{}
	}
	named := func(key []string) bool { return len(key) == 1 && isName(p.row[key[0]]) }
	key := table.Key
	if i := slices.IndexFunc(table.Unique, named); i >= 0 {
		key = table.Unique[i]
	} else if len(key) == 0 && p.record.entry != "" {
		key = []string{p.record.entry}
	}
	picks := contract.Match{}
	for _, column := range key {
		picks[column] = contract.Constant(p.row[column])
	}
	if len(picks) == 0 {
		return p.narrowed(picks)
	}
	return picks
}
