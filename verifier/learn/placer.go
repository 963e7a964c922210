package learn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// closeCall is the difference in weight within which a rival is worth a question.
const closeCall = 4

// placer says where a save stored each parameter, and how its new rows are linked.
type placer struct {
	stage
}

// placement is a find in one record.
type placement struct {
	find
	record *record
}

func (p placer) run() {
	p.linkNewRows()
	all := p.placements()
	for i, found := range all {
		if p.isOpen(found) && !p.isPlaced(found.param, found.record) {
			p.place(found, all[i+1:])
		}
	}
	for _, found := range all {
		again := found.known && found.weight >= tellingValue ||
			!contract.IsColumn(found.cell) && found.expr.As == nil &&
				!strings.Contains(found.cell, contract.Inside)
		twice := slices.ContainsFunc(found.record.values.Columns(), func(cell string) bool {
			return found.link != nil && found.record.values[cell].Ref == found.expr.Ref &&
				slices.Contains(found.record.values[cell].Params(), found.param.Name)
		})
		if again && !twice && !found.unchanged && p.isOpen(found) {
			p.place(found, nil)
		}
	}
	for _, r := range p.records {
		for _, param := range p.paramsFor(r) {
			p.placeEmpty(r, param)
		}
		p.placeAccount(r)
	}
	for _, param := range p.demo.all() {
		p.placeCode(param)
	}
}

// linkNewRows explains the cells that refer to a row which the save added.
func (p placer) linkNewRows() {
	for n, r := range p.records {
		for m, parent := range p.records {
			column, key := p.linkFrom(r, parent)
			if !parent.first().Inserted() || !slices.Contains(r.open(), column) ||
				!p.fits(r, column, parent.cellOf(key)) {
				continue
			}
			if p.restsOn(r, parent.cellOf(key), cellRef{r, column}) { // Two keys that are equal by chance.
				continue
			}
			r.values[column] = parent.cellOf(key)
			r.derived[column] = m > n
		}
	}
}

// paramsFor lists the parameters that a record may hold. Those of a list have the first item's values.
func (p placer) paramsFor(r *record) []Param {
	return filter(slices.Concat(r.first().item, p.demo.Params), func(param Param) bool {
		return !param.Account && !param.Fixed
	})
}

// placements lists every cell that may hold a parameter, best first.
func (p placer) placements() []placement {
	var all []placement
	for _, r := range p.records {
		found := p.placementsIn(r)
		telling := map[string]bool{}
		for _, f := range found {
			if f.weight >= tellingValue-hint {
				telling[f.param.Name] = true
			}
		}
		isEdited := slices.ContainsFunc(found, func(f find) bool {
			return !f.unchanged && f.weight >= tellingValue-hint
		})
		if !isEdited && slices.ContainsFunc(p.records, func(other *record) bool { return other.first().Inserted() }) {
			found = filter(found, func(f find) bool { return !f.unchanged }) // The save only moves this row.
		}
		for _, f := range found { // A value is likelier at home beside the others than in a row that notes it.
			f.weight += min(len(telling), hint)
			all = append(all, placement{f, r})
		}
	}
	all = filter(all, func(kept placement) bool { // What was written says more than what was there.
		return !kept.unchanged || !slices.ContainsFunc(all, func(other placement) bool {
			return other.param.Name == kept.param.Name && other.record.first().Inserted() &&
				other.weight >= tellingValue-hint
		})
	})
	slices.SortStableFunc(all, func(a, b placement) int { return cmp.Compare(b.weight, a.weight) })
	return all
}

func (p placer) placementsIn(r *record) []find {
	if r.first().Deleted() {
		return nil
	}
	var all []find
	written := r.written()
	for n, l := range r.lines {
		params := l.item
		if n == 0 {
			params = p.paramsFor(r)
		}
		cells := r.inOrder(filter(l.After.Columns(), func(cell string) bool {
			return slices.Contains(written, cell) ||
				l.Updated() && contract.IsColumn(cell) && l.Before[cell] == l.After[cell]
		}))
		for _, param := range params {
			for _, found := range p.in(r.table.Name, l.After, cells, param, farthestLink) {
				if found, ok := p.weigh(r, found, written); ok {
					all = append(all, found)
				}
			}
		}
	}
	return all
}

// weigh checks a find against the whole of a record.
func (p placer) weigh(r *record, found find, written []string) (find, bool) {
	changed := slices.ContainsFunc(written, func(cell string) bool {
		return cell == found.cell || slices.Contains(contract.ColumnsOf(found.cell), cell)
	})
	column, _ := r.table.Column(found.cell)
	if !changed { // A field that was given the value it had.
		found.weight -= against + hint
		found.unchanged = true
		if found.param.Selects || found.weight < leastWeight ||
			!namedLike(found.cell, found.param) && !found.param.distinctive() {
			return found, false
		}
	}
	author := p.schema.author(r.table.Name)
	signs := found.cell == author.CreatedBy || found.cell == author.ChangedBy
	if signs && found.link != nil && !found.known && p.capture.habits.authors.isOurs(r.first().After[found.cell]) {
		return found, false // Our account's key equals the record's by chance.
	}
	if p.isStamp(valueAt(r.first().After, found.cell)) {
		found.weight -= 2 * against
	}
	if slices.Contains(found.expr.As, contract.AnyTime) {
		found.expr = p.withTime(r, found)
	}
	return found, !column.Generated && p.fits(r, found.cell, found.expr)
}

// withTime is for a date that is stored with a time of day. That time is another parameter, or the same in each row,
// or else anything.
func (p placer) withTime(r *record, found find) contract.Expr {
	const dateLength = len("2027-01-31")
	stored := r.first().After[found.cell]
	date := contract.Expr{Param: found.param.Name, As: found.expr.As[:len(found.expr.As)-1]}
	if len(date.As) == 0 {
		date.As = nil
	}
	if len(stored.Text) <= dateLength || stored.Kind == source.Number {
		return found.expr
	}
	rest := stored.Text[dateLength:]
	for _, other := range p.paramsFor(r) {
		if head, tail, ok := strings.Cut(rest, other.Value.Text); ok && len(head) == 1 &&
			strings.Contains(other.Value.Text, ":") {
			return joinOf(date, literal(head), contract.Expr{Param: other.Name}, literal(tail))
		}
	}
	differs := func(row source.Row) bool {
		return len(row[found.cell].Text) > dateLength && row[found.cell].Text[dateLength:] != rest
	}
	moment, _ := source.Moment(stored)
	fixed := joinOf(date, literal(rest))
	if moment.Second() != 0 && moment.Second() != 59 || len(filter(r.peers, differs))*2 > len(r.peers) ||
		!p.fits(r, found.cell, fixed) {
		return found.expr
	}
	return fixed
}

// joinOf joins some parts, apart from those that are empty text.
func joinOf(parts ...contract.Expr) contract.Expr {
	return contract.Expr{Join: filter(parts, func(x contract.Expr) bool {
		return x.Const == nil || x.Const.Text != ""
	})}
}

func (p placer) isOpen(found placement) bool {
	if strings.Contains(found.cell, contract.Inside) {
		return !found.record.isExplained(found.cell)
	}
	return !slices.ContainsFunc(contract.ColumnsOf(found.cell), found.record.isExplained)
}

// isPlaced reports whether a parameter has a cell. A list's field has one only among the records of that list.
func (p placer) isPlaced(param Param, in *record) bool {
	isField := in != nil && isNamed(in.first().item, param.Name)
	return slices.ContainsFunc(p.records, func(r *record) bool {
		return (!isField || r.list == in.list) && slices.Contains(r.values.Params(), param.Name)
	})
}

// place gives a parameter its cell. Those that come later in the ranking may be its rivals.
func (p placer) place(found placement, later []placement) {
	r := found.record
	r.values[found.cell] = orEmpty(found.expr, found.param)
	r.entered[found.cell] = true
	if found.link != nil {
		p.schema.addLink(r.table.Name, found.cell, found.link.Table, found.link.References[0])
	}
	d := doubt{cell: found.cell}
	byChance := !found.param.distinctive() || found.link != nil && !found.known
	for _, other := range filter(later, func(other placement) bool { return other.weight >= found.weight-rivalry(found) }) {
		sameParam := func(x contract.Expr) bool { return slices.Contains(x.Params(), other.param.Name) }
		sameCell := func(known placement) bool { return known.record == other.record && known.cell == other.cell }
		switch {
		case other.param.Name == found.param.Name:
			if byChance && p.isOpen(other) && !slices.ContainsFunc(d.elsewhere, sameCell) {
				d.elsewhere = append(d.elsewhere, other)
			}
		case sameCell(found) && !p.isPlaced(other.param, r) && !slices.ContainsFunc(d.rivals, sameParam):
			d.rivals = append(d.rivals, orEmpty(other.expr, other.param))
		}
	}
	if d.rivals != nil || d.elsewhere != nil {
		r.doubts = append(r.doubts, d)
	}
}

// rivalry is how far below a placement another may weigh, and be worth a question. For a value such as 1, it
// covers the head start of the record that holds the other values.
func rivalry(found placement) int {
	if found.param.distinctive() || found.param.Value.Kind == source.Bool {
		return closeCall
	}
	return hint
}

// orEmpty lets a parameter that a run may leave empty be stored as nothing.
func orEmpty(x contract.Expr, p Param) contract.Expr {
	switch {
	case p.Selects || p.Value.Kind == source.Bool:
	case x.Ref != "":
		x.Empty = contract.EmptyAsNull
	case x.Param != "":
		x.Empty = contract.EmptyEither
	}
	return x
}

// placeEmpty places a parameter that was empty or unticked, in the empty column that is named like it.
func (p placer) placeEmpty(r *record, param Param) {
	if param.Selects || r.first().Deleted() || p.isPlaced(param, r) {
		return
	}
	found := contract.Match{}
	for cell, v := range r.first().After {
		if x, ok := inEmpty(v, param); ok && namedLike(r.nameOf(cell), param) && !r.isExplained(cell) &&
			p.fits(r, cell, x) {
			found[cell] = x
		}
	}
	cells := found.Columns()
	if _, exact := found[param.Name]; exact {
		cells = []string{param.Name}
	}
	if len(cells) == 1 && !p.schema.isLink(r.table.Name, cells[0]) {
		r.values[cells[0]] = found[cells[0]]
		r.entered[cells[0]] = true
	}
}

// placeAccount explains the cells that say who is signed in. An editor's is checked even if it did not change,
// since the next record's last editor may be someone else.
func (p placer) placeAccount(r *record) {
	if r.first().Deleted() {
		return
	}
	cells := r.open()
	editor := p.schema.author(r.table.Name).ChangedBy
	_, signed := r.first().After[editor]
	signed = signed && r.first().Updated() && !r.isExplained(editor)
	if signed {
		cells = append(cells, editor)
	}
	for _, account := range filter(p.demo.Params, func(param Param) bool { return param.Account }) {
		for _, found := range p.in(r.table.Name, r.first().After, cells, account, farthestLink) {
			plausible := found.known || namesAccount(found.cell) || found.link == nil && account.distinctive()
			if plausible && !r.isExplained(found.cell) && p.fits(r, found.cell, found.expr) {
				r.values[found.cell] = found.expr
				r.derived[found.cell] = true
			}
		}
	}
	if v := r.first().After[editor]; signed && !r.isExplained(editor) && p.capture.habits.authors.isOurs(v) {
		r.values[editor] = contract.Constant(v)
		r.derived[editor] = true
	}
}

// placeCode places a choice that no cell holds, or leads to, as text.
func (p placer) placeCode(param Param) {
	mentioned := slices.ContainsFunc(p.records, func(r *record) bool {
		return slices.ContainsFunc(r.open(), func(cell string) bool { return mentions(r.first().After[cell], param) })
	})
	if !param.Choice || mentioned || p.isPlaced(param, nil) {
		return
	}
	all := codePlacements(p.stage, param)
	if len(all) == 0 || all[0].weight < against ||
		len(all) > 1 && all[1].weight == all[0].weight && all[0].weight < likeName {
		return
	}
	p.place(all[0], all[1:])
}

// codePlacements ranks the cells that may hold a choice as a code.
func codePlacements(s stage, param Param) []placement {
	var all []placement
	for _, r := range s.records {
		if r.first().Deleted() || !isNamed(slices.Concat(r.first().item, s.demo.Params), param.Name) {
			continue
		}
		for _, cell := range r.inOrder(r.first().After.Columns()) {
			v := r.first().After[cell]
			fixed := r.values[cell].Const != nil || !r.isExplained(cell)
			unchanged := !slices.Contains(r.written(), cell)
			if !fixed || cell == r.entry || !mayBeCode(v) || s.schema.isAutomatic(r.table.Name, cell) ||
				slices.Equal(r.table.Key, []string{cell}) || unchanged && !namedLike(cell, param) {
				continue
			}
			if found, ok := asCode(r, cell, param); ok {
				all = append(all, placement{found, r})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b placement) int { return cmp.Compare(b.weight, a.weight) })
	return all
}

// asCode weighs a cell as a choice's code. The other choices' codes follow a pattern only if the history's do.
func asCode(r *record, cell string, param Param) (find, bool) {
	found := find{param: param, cell: cell, expr: contract.Expr{Param: param.Name, Codes: contract.Match{}}}
	var known []contract.Coding
	for _, l := range r.lines {
		choice := param.Value.Text
		if i := slices.IndexFunc(l.item, func(field Param) bool { return field.Name == param.Name }); i >= 0 {
			choice = l.item[i].Value.Text
		}
		coding := contract.Coding{Choice: choice, Code: contract.Constant(l.After[cell])}
		if slices.ContainsFunc(known, coding.Contradicts) {
			return found, false
		}
		known = append(known, coding)
		found.expr.Codes[choice] = coding.Code
	}
	pattern := contract.CodePatternOf(param.Options, known)
	earlier := distinctKeys(r.peers, cell, len(param.Options)+1)
	outside := func(v source.Value) bool { return pattern.Choice(v) == "" }
	if !outside(r.first().After[cell]) && (!pattern.ByPosition() || !slices.ContainsFunc(earlier, outside)) {
		found.expr.Choices = param.Options
		found.weight += hint
	}
	if len(earlier) > 1 && len(earlier) <= len(param.Options) {
		found.weight += against - hint
	}
	if namedLike(r.nameOf(cell), param) {
		found.weight += likeName
	}
	if v := r.first().After[cell]; v.Kind == source.Text && contract.Abbreviates(v.Text, param.Value.Text) {
		found.weight += against
	}
	if contract.IsColumn(cell) {
		found.weight++
	}
	return found, true
}
