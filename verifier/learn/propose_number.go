package learn

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// The bounds of the search for a calculation.
const (
	mostTerms        = 40
	mostTripleTerms  = 14
	mostCalculations = 300
)

func negated(x contract.Expr) contract.Expr {
	if x.Const != nil {
		return number(strings.TrimPrefix("-"+x.Const.Text, "--"))
	}
	x.As = append(slices.Clip(x.As), contract.Negate)
	return x
}

func sumOf(terms ...contract.Expr) contract.Expr     { return contract.Expr{Sum: terms} }
func productOf(terms ...contract.Expr) contract.Expr { return contract.Expr{Product: terms} }

// proposeCopies explains a cell that equals another, here or in a row that this one leads to.
func proposeCopies(at *site) []proposal {
	if at.value.Text == "" || at.isStamp(at.value) || at.isOwnKey() && at.value.Kind == source.Number {
		return nil
	}
	var all []proposal
	for _, o := range filter(at.operands, at.equals) {
		p, ok := weighCopy(at, o)
		if !ok {
			continue
		}
		if isSpeltNumber(at.value) {
			p.expr.As = []contract.Transform{contract.Numeric}
		}
		all = append(all, p)
	}
	return all
}

// weighCopy says how likely a cell is to be a copy of an operand that it equals, unless that is mere chance.
func weighCopy(at *site, o operand) (proposal, bool) {
	link, _ := at.target(at.record.table.Name, at.record.first().After, at.cell)
	p := proposal{expr: o.expr, prior: farFetched}
	sameName := strings.EqualFold(o.column, at.cell) && !namesAccount(at.cell)
	sameLink := link.Table != "" && link.Table == o.leadsTo && !namesAccount(at.cell)
	switch {
	case o.of != nil && o.of.table.Name == link.Table && o.column == link.References[0] && !o.of.isFixed():
		p.prior = certain
	case link.Table != "" && !sameLink && !o.isTelling() && o.origin != linkedRow && (!o.entered || isSmall(o.value)):
		return p, false
	case link.Table == "" && o.isKey && o.origin != ownCell && o.value.Kind == source.Number && !isValueColumn(at.cell):
		p.prior = farFetched + 2 // With no history, only a person can tell that it leads to a new row.
		return p, len(at.earlier) == 0 && o.isNewKey()
	case o.origin != linkedRow && (o.isTelling() || sameLink && o.entered):
		p.prior = telling - int(o.origin)
		p.sure = o.entered || o.isKey
	case o.isTelling():
		p.prior = plausible + 2
	case sameLink, sameName && o.value.Text != "0" && o.value.Text != "1",
		o.entered && len(o.value.Text) > 1 && !o.isKey:
		p.prior = plausible - int(o.origin)
	case o.entered && !o.isKey && o.number > 1: // Few codes are as high as a quantity that was typed.
		p.prior = asConstant
	case o.entered && !o.isKey:
		p.prior = conceivable - 2
	case o.isKey && o.origin == ownCell && len(o.value.Text) > 1 && o.value.Kind == at.value.Kind:
		p.prior = telling + 2
	}
	if o.entered && p.prior > farFetched {
		p.prior += 2
	}
	if sameName && p.prior > farFetched {
		p.prior++
	}
	return p, true
}

// isSpeltNumber reports whether text is a number with a fraction, which the next may spell with other zeros.
func isSpeltNumber(v source.Value) bool {
	return v.Kind == source.Text && strings.ContainsAny(v.Text, "./") && contract.Quantity(v) != nil
}

// calculation is a rule over numbers, with its result in the demonstration's first line.
type calculation struct {
	expr     contract.Expr
	result   float64
	operands []operand
	// constants counts the numbers in it that were made to fit.
	constants int
}

// calculator searches for the calculations that give a number.
type calculator struct {
	target float64
	// places are those that the result may have been rounded to.
	places int
	found  []calculation
}

func (c *calculator) try(result float64, build func() contract.Expr, operands ...operand) {
	near := 1e-9 * math.Abs(c.target)
	if !isDigit(c.target) {
		near += 0.5 * math.Pow10(-c.places)
	}
	for _, sign := range []float64{1, -1} {
		if math.Abs(sign*result-c.target) > near || len(c.found) == mostCalculations || sign < 0 && c.target == 0 {
			continue
		}
		x := build()
		if x.Product != nil || x.Times != "" {
			x.Round = new(c.places)
		}
		if sign < 0 {
			x = negated(x)
		}
		c.found = append(c.found, calculation{expr: x, result: sign * result, operands: operands})
	}
}

// isDigit reports whether a number is so small and round that nearly any calculation could be rounded to it.
func isDigit(n float64) bool { return n == math.Trunc(n) && math.Abs(n) < 10 }

// search tries single terms, then pairs, then the usual rules with three.
func (c *calculator) search(terms []operand) {
	perCent := number("0.01")
	for _, a := range terms {
		c.try(a.number, func() contract.Expr { return a.expr }, a)
	}
	terms = filter(terms, func(o operand) bool { return o.origin != overLines || o.of.list != "" })
	for i, a := range terms {
		for _, b := range terms[i+1:] {
			c.try(a.number*b.number, func() contract.Expr { return productOf(a.expr, b.expr) }, a, b)
			c.try(a.number+b.number, func() contract.Expr { return sumOf(a.expr, b.expr) }, a, b)
			if a.number-b.number == 0 || (a.number > b.number) == (c.target > 0) {
				c.try(a.number-b.number, func() contract.Expr { return sumOf(a.expr, negated(b.expr)) }, a, b)
			} else {
				c.try(b.number-a.number, func() contract.Expr { return sumOf(b.expr, negated(a.expr)) }, a, b)
			}
			c.try(a.number*b.number/100, func() contract.Expr { return productOf(a.expr, b.expr, perCent) }, a, b)
			c.try(a.number*b.number*100, func() contract.Expr { return productOf(a.expr, b.expr, number("100")) }, a, b)
		}
	}
	terms = terms[:min(len(terms), mostTripleTerms)]
	for i, a := range terms {
		for _, rate := range slices.Delete(slices.Clone(terms), i, i+1) {
			c.searchRates(a, rate)
			for _, b := range terms[i+1:] {
				if b.expr.String() != rate.expr.String() {
					c.searchTriple(a, b, rate)
				}
			}
		}
	}
}

// raised is one, raised or lowered by a rate in per cent.
func raised(rate operand, step string) contract.Expr {
	return sumOf(number("1"), productOf(rate.expr, number(step)))
}

func (c *calculator) searchRates(a, rate operand) {
	c.try(a.number*(1+rate.number/100), func() contract.Expr {
		return productOf(a.expr, raised(rate, "0.01"))
	}, a, rate)
	c.try(a.number*(1-rate.number/100), func() contract.Expr {
		return productOf(a.expr, raised(rate, "-0.01"))
	}, a, rate)
}

func (c *calculator) searchTriple(a, b, third operand) {
	ab := a.number * b.number
	all := []operand{a, b, third}
	c.try(ab*(1-third.number/100), func() contract.Expr {
		return productOf(a.expr, b.expr, raised(third, "-0.01"))
	}, all...)
	c.try(ab*(1+third.number/100), func() contract.Expr {
		return productOf(a.expr, b.expr, raised(third, "0.01"))
	}, all...)
	c.try(ab+third.number, func() contract.Expr { return sumOf(productOf(a.expr, b.expr), third.expr) }, all...)
	c.try(ab-third.number, func() contract.Expr {
		return sumOf(productOf(a.expr, b.expr), negated(third.expr))
	}, all...)
	isAlike := func(x, y operand) bool { return x.number != 0 && math.Abs(x.number) == math.Abs(y.number) }
	if isAlike(a, b) || isAlike(a, third) || isAlike(b, third) { // Copies of one amount cancel out.
		return
	}
	c.try(a.number+b.number+third.number, func() contract.Expr { return sumOf(a.expr, b.expr, third.expr) }, all...)
	c.try(a.number+b.number-third.number, func() contract.Expr {
		return sumOf(a.expr, b.expr, negated(third.expr))
	}, all...)
}

// searchConstants tries each term times a constant rate, and plus a constant fee.
func (c *calculator) searchConstants(terms []operand) {
	for _, a := range terms {
		if a.number == 0 || a.number == c.target || isDigit(c.target) && !a.entered || c.target == 0 {
			continue
		}
		found := len(c.found)
		for digits := 1; digits <= mostRateDigits && len(c.found) < found+2; digits++ {
			rate, _ := strconv.ParseFloat(strconv.FormatFloat(c.target/a.number, 'g', digits, 64), 64)
			text := strconv.FormatFloat(rate, 'f', -1, 64)
			if len(c.found) == found || c.found[found].expr.Product[1].Const.Text != text {
				c.try(a.number*rate, func() contract.Expr { return productOf(a.expr, number(text)) }, a)
			}
		}
		fee := strconv.FormatFloat(c.target-a.number, 'f', c.places, 64)
		c.try(c.target, func() contract.Expr { return sumOf(a.expr, number(fee)) }, a)
		for i := found; i < len(c.found); i++ {
			c.found[i].constants = 1
		}
	}
}

// mostRateDigits is how many digits a constant rate may have, as 1.175 has.
const mostRateDigits = 4

// prior says how surprising it would be for a calculation to come out right by chance.
func (c calculation) prior(target float64) int {
	digits := len(strings.Trim(strings.ReplaceAll(strconv.FormatFloat(math.Abs(target), 'f', 4, 64), ".", ""), "0"))
	prior := telling - 2*(len(c.expr.Parts())-len(c.operands))
	typed := 0
	trivial := 0
	for _, o := range c.operands {
		if o.entered || o.expr.Total != "" && !isDigit(target) {
			typed++
		}
		if o.number == 0 || math.Abs(o.number) == 1 {
			trivial++
		}
		if o.origin == linkedRow || o.origin == otherRecord && !o.entered {
			prior--
		}
	}
	if math.Abs(c.result-target) > 1e-6 && digits < 2*len(c.operands) { // Rounding lets many a product by.
		prior -= usualValue
		typed = 0
	}
	isUnitPrice := trivial == 1 && typed == 2 && len(c.expr.Product) == 2 && c.expr.Product[1].Sum == nil &&
		c.result != 0
	switch {
	case c.spareDigits(digits) > 1 && typed > 0:
		return plausible - 1
	case c.spareDigits(digits) > 0:
		return farFetched + 2
	case trivial == 1 && typed == 1 && c.constants == 0 && len(c.expr.Product) == 2 && c.timesOneTyped():
		return farFetched + 2 // It is a copy, or else what a quantity of one costs.
	case c.constants > 0, trivial > 0 && !isUnitPrice, digits < len(c.operands) && typed < len(c.operands):
		return farFetched - len(c.expr.Parts())
	case isUnitPrice: // A quantity of one hides a product behind a copy.
		return telling + 3
	case math.Abs(target) < 10 && digits < 2:
		return plausible - len(c.operands)
	}
	return prior + typed
}

func (c calculation) timesOneTyped() bool {
	return slices.ContainsFunc(c.operands, func(o operand) bool { return o.entered && o.number == 1 })
}

// spareDigits is how much shorter than its result a calculation's constant rate is. One such as 19 per cent does not
// give a long result by chance.
func (c calculation) spareDigits(digits int) int {
	if c.constants == 0 || c.expr.Product == nil || c.expr.As != nil {
		return 0
	}
	rate := strings.Trim(strings.ReplaceAll(c.expr.Product[1].Const.Text, ".", ""), "0")
	return digits - len(rate)
}

// placesOf is how many decimal places a cell's numbers are rounded to. Whole numbers may be sums of money too, so
// they count as rounded only in a column that can hold nothing else, or never has.
func placesOf(at *site) int {
	const cents, enoughRows = 2, 10
	most := 0
	for _, row := range append(slices.Clip(at.earlier[:min(len(at.earlier), mostTried)]), at.record.first().After) {
		if _, fraction, ok := strings.Cut(row[at.cell].Text, "."); ok {
			most = max(most, cents, min(len(fraction), 2*cents+2))
		}
	}
	if most == 0 && (at.value.Kind != source.Number || len(at.earlier) < enoughRows) {
		return cents
	}
	return most
}

func numbersAmong(operands []operand, keep func(operand) bool) []operand {
	terms := filter(operands, func(o operand) bool { return o.isNumber && keep(o) })
	weight := func(o operand) int {
		if o.entered {
			return -1
		}
		return min(int(o.origin), 1)
	}
	slices.SortStableFunc(terms, func(a, b operand) int { return weight(a) - weight(b) })
	return terms[:min(len(terms), mostTerms)]
}

// quantityAt gives the number in a cell that holds one which is no key, link or date.
func quantityAt(at *site, v source.Value) (float64, bool) {
	n := contract.Quantity(v)
	_, isDate := source.Day(v)
	column, _ := at.record.table.Column(at.cell)
	if n == nil || isDate || column.Generated || at.isOwnKey() || at.schema.isLink(at.record.table.Name, at.cell) {
		return 0, false
	}
	f, _ := n.Float64()
	return f, true
}

// proposeArithmetic explains a number as a total, a product or the like.
func proposeArithmetic(at *site) []proposal {
	target, ok := quantityAt(at, at.value)
	if !ok || len(at.earlier) == at.same && (target == 0 || at.same > earlyFailures) {
		return nil
	}
	terms := numbersAmong(at.operands, func(operand) bool { return true })
	c := &calculator{target: target, places: placesOf(at)}
	c.search(terms)
	if c.places > 0 && target == math.Trunc(target) && len(c.found) == 0 {
		c.places = 0
		c.search(terms)
	}
	c.searchConstants(terms)
	if c.places > 0 && at.value.Kind == source.Number && integer.MatchString(at.value.Text) { // It may be in cents.
		c.places = 0
		c.searchConstants(terms)
	}
	var all []proposal
	for _, found := range c.found {
		x := found.expr
		if len(found.operands) == 1 && found.constants == 0 && found.operands[0].origin != overLines {
			if x.As == nil && at.value.Holds(found.operands[0].value) { // It is a copy.
				continue
			}
			if at.value.Kind == source.Text {
				x.As = append(slices.Clip(x.As), contract.Numeric)
			}
		}
		prior := found.prior(target)
		if lines := found.operands[0]; lines.origin == overLines && lines.of.list == "" {
			prior -= usualValue // One row's total is no more than its copy, until the history shows several.
		}
		only := found.operands[0]
		all = append(
			all,
			proposal{expr: x, prior: prior, sure: len(found.operands) == 1 && only.entered && prior > plausible},
		)
	}
	return all
}

// proposeMoves explains a number in an old row by how far it moved: a balance by an amount, or a counter.
func proposeMoves(at *site) []proposal {
	now, ok := quantityAt(at, at.value)
	was, wasNumber := quantityAt(at, at.was)
	isNew := at.record.first().Inserted()
	if !ok || !wasNumber && at.was.Text != "" || isNew && !isSetting(at) {
		return nil
	}
	delta := now - was
	c := &calculator{target: delta, places: placesOf(at)}
	c.search(numbersAmong(at.operands, func(o operand) bool {
		return o.entered || o.origin == linkedRow || o.origin != ownCell && o.of.first().Inserted()
	}))
	var all []proposal
	for _, found := range c.found {
		prior := found.prior(delta) + 2
		one := found.operands[0]
		switch {
		case len(found.operands) == 1 && one.entered && math.Abs(delta) == 1:
			prior = plausible - 5 // A counter rises anyway, and stock falls by a quantity of one.
			if delta < 0 {
				prior = telling + onlyValue
			}
		case len(found.operands) == 1 && one.origin == otherRecord && one.isTelling() && !one.entered:
			prior = telling + 6 // It is the record's own total.
		case len(found.operands) == 1 && (one.entered || one.origin == overLines && one.of.list != "") &&
			prior > farFetched:
			prior = telling + 4
		case prior <= farFetched+2:
			continue
		}
		if one.origin == overLines && one.of.list == "" {
			continue
		}
		if one.origin == bareParam && len(at.records) > 1 {
			prior -= 2 // A cell says the same of other people's rows too.
		}
		p := proposal{expr: contract.Expr{MovedBy: &found.expr}, prior: prior, sure: was != 0 && prior > telling &&
			math.Abs(delta) != 1}
		if len(found.operands) == 1 && one.origin == otherRecord {
			p.probe = &contract.Expr{Total: one.expr.Effect, As: found.expr.As}
		}
		all = append(all, p)
	}
	if delta == math.Trunc(delta) && delta != 0 {
		all = append(all, proposeStep(at, int(delta)))
	}
	return append(all, proposeSharedMoves(at, delta)...)
}

// proposeSharedMoves explains a number that other people's new rows moved too, while the demonstration's did.
func proposeSharedMoves(at *site, delta float64) []proposal {
	var all []proposal
	for _, mover := range at.records {
		link, _ := at.linkFrom(mover, at.record)
		own := mover.first().After
		rows := filter(at.unsifted.Actions[at.action].Changes, func(c source.Change) bool {
			return c.Table == mover.table.Name && c.Inserted() && c.After[link] == own[link]
		})
		isOurs := func(c source.Change) bool {
			return slices.ContainsFunc(at.changes, func(own source.Change) bool {
				return maps.Equal(own.After, c.After)
			})
		}
		shared := delta != 0 && len(filter(rows, isOurs)) < len(rows)
		if link == "" && !at.record.isFixed() || !mover.first().Inserted() || len(mover.entered) == 0 || !shared {
			continue
		}
		p := proposeStep(at, 1)
		if delta == float64(len(rows)) {
			p.amongOthers = true
			all = append(all, p)
		}
		for _, o := range numbersAmong(at.operands, func(o operand) bool {
			return o.of == mover && o.origin == otherRecord
		}) {
			total := 0.0
			for _, c := range rows {
				n, _ := strconv.ParseFloat(c.After[o.column].Text, 64)
				total += n
			}
			by := o.expr
			if total*delta < 0 {
				by = negated(by)
			}
			if math.Abs(math.Abs(total)-math.Abs(delta)) < 1e-6 {
				all = append(all, proposal{expr: contract.Expr{MovedBy: &by}, prior: telling, amongOthers: true})
			}
		}
	}
	return all
}

// isSetting reports whether a new row's cell is a value that is kept by name, and may be counted on in later saves.
func isSetting(at *site) bool {
	return at.value.Text == "1" && isValueColumn(at.cell) && isNamedCounter(at)
}

func isNamedCounter(at *site) bool {
	name := at.record.nameOf(at.cell)
	for _, parent := range at.records {
		if column, _ := at.linkFrom(at.record, parent); column != "" && isValueColumn(at.cell) {
			name += " " + parent.first().Row()[parent.entry].Text
		}
	}
	return slices.ContainsFunc(nameWords(name), func(word string) bool {
		return slices.ContainsFunc(lexicon.CounterColumn.Entries(), func(entry string) bool {
			return singular(entry) == word
		})
	})
}

// proposeStep explains a counter. A state also goes from 1 to 2, but has few values, and belongs to the record that
// the task is about.
func proposeStep(at *site, step int) proposal {
	const fewestCounts = 6
	p := proposal{expr: contract.Expr{MovedBy: new(number(strconv.Itoa(step)))}, prior: farFetched}
	added := map[string]int{}
	for _, r := range at.records {
		if r.first().Inserted() && !at.capture.habits.isLog(r.table.Name) {
			added[r.table.Name] += len(r.lines)
		}
	}
	counts := step == 1 || step == -1
	for _, rows := range added {
		counts = counts || rows == step
	}
	values := distinctKeys(at.earlier, at.cell, fewestCounts)
	isFlag := len(at.earlier) > 1 && !slices.ContainsFunc(append(values, at.value), func(v source.Value) bool {
		return v.Text != "0" && v.Text != "1"
	})
	switch {
	case isNamedCounter(at) && counts, len(values) == fewestCounts && counts:
		p.prior = telling + onlyValue - usualValue
		p.sure = true
	case isFlag && counts && len(added) > 0: // It may also count rows, of which no record has had two yet.
		p.prior = plausible
	case isFlag:
	case !counts && step > 0 && at.was.Text != "0" && at.was.Text != "":
		p.prior = asConstant + 1
	case !counts:
	case len(at.value.Text) > 1:
		p.prior = telling + 7
	case len(added) > 0 && len(at.record.entered) == 0, step == 1 && at.was.Text != "0" && at.was.Text != "":
		p.prior = plausible + 8 // If it is a state after all, the next record moves from the same one.
	}
	for _, r := range at.records {
		if column, _ := at.linkFrom(r, at.record); column != "" && r.first().Inserted() && len(r.lines) == step {
			p.probe = &contract.Expr{Count: r.name}
		}
	}
	return p
}
