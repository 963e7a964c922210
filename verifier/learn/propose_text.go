package learn

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// textForms are what may be done to one text to give another, likeliest first. A slug comes before lower case, since
// one word cannot tell them apart, and a slug passes both.
var textForms = [][]contract.Transform{
	{contract.Slug}, {contract.Lower}, {contract.Upper}, {contract.Trim}, {contract.Reordered}, {contract.Digits},
	{contract.FileName}, {contract.Stem}, {contract.Extension}, {contract.Extension, contract.Upper},
	{contract.LastPart}, {contract.Initial}, {contract.Initial, contract.Upper}, {contract.Hex}, {contract.Length},
	{contract.Underscored}, {contract.FileSize},
	{contract.FileContent}, {contract.FileMD5}, {contract.FileSHA1}, {contract.FileSHA256},
}

// proposeTexts explains text that is made from other values.
func proposeTexts(at *site) []proposal {
	v := at.value
	_, isDate := source.Day(v)
	if v.Text == "" || v == hidden || v == hiddenAndChanged || isDate ||
		at.schema.isLink(at.record.table.Name, at.cell) {
		return nil
	}
	var all []proposal
	for _, o := range at.operands {
		if o.value.Kind == source.Text && !o.isNumber && o.origin != linkedRow && !at.isStamp(o.value) {
			all = append(all, inOtherForms(at, o)...)
		}
	}
	if contract.Quantity(v) != nil {
		return all
	}
	return append(all, proposeJoins(at)...)
}

func inOtherForms(at *site, o operand) []proposal {
	var all []proposal
	for i, as := range textForms {
		p := proposal{expr: o.expr, prior: telling - 3 - min(i, 2) - int(o.origin), sure: o.entered}
		p.expr.As = as
		switch {
		case as[0] == contract.Lower && strings.ContainsFunc(at.value.Text, isPunctuation):
			p.prior += 2 // It kept what a slug would drop.
		case as[0] == contract.Initial && !strings.ContainsFunc(at.value.Text, unicode.IsLetter):
			continue
		case as[0].ReadsFile() && !o.entered:
			continue
		case as[0].ReadsFile():
			p.prior = telling + 3
		case len(at.value.Text) <= longestCommonValue || as[0] == contract.Length:
			p.prior = farFetched
		}
		if as[0] == contract.Slug && strings.ContainsAny(at.value.Text, " @") {
			continue
		}
		all = append(all, p)
	}
	return all
}

func isPunctuation(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// piece is a stretch of a text, with the operands that read so, likeliest first.
type piece struct {
	start, end int
	exprs      []contract.Expr
	telling    bool
}

// mostJoins bounds the readings of one text.
const mostJoins = 8

// volatile is what would not be the same in the next run: a long number, or a date.
var volatile = regexp.MustCompile(`\d{4,}|\d+[-/:.]\d+[-/:.]\d+`)

// proposeJoins explains a text as other values with fixed words between them, or else as holding those values.
func proposeJoins(at *site) []proposal {
	text := at.value.Text
	if at.value.Kind == source.Bytes {
		return proposeHolders(at, nil)
	}
	pieces := piecesOf(text, readings(at))
	if pieces == nil {
		return proposeHolders(at, nil)
	}
	joins := [][]contract.Expr{nil}
	from := 0
	fixed := ""
	for _, p := range pieces {
		var longer [][]contract.Expr
		for _, head := range joins {
			for _, x := range p.exprs {
				longer = append(
					longer,
					slices.Concat(head, glue(text[from:p.start], x, p.end-p.start), []contract.Expr{x}),
				)
			}
		}
		fixed += text[from:p.start] + " "
		joins = longer[:min(len(longer), mostJoins)]
		from = p.end
	}
	fixed += text[from:]
	prior := asConstant + 2
	if slices.ContainsFunc(pieces, func(p piece) bool { return p.telling }) {
		prior = telling - 6
	}
	rewritten := at.was.Text != "" && len(fixed) > longestKey
	if volatile.MatchString(fixed) || rewritten || len(text) > longestConstant || len(pieces) > mostPieces {
		prior = farFetched
	}
	var all []proposal
	for i, parts := range joins {
		if x := joinOf(append(parts, literal(text[from:]))...); len(x.Join) > 1 && len(pieces) <= mostPieces {
			all = append(all, proposal{expr: x, prior: prior - min(i, 1), sure: prior > plausible})
		}
	}
	return append(all, proposeHolders(at, pieces)...)
}

// mostPieces keeps a join within the size of an expression.
const mostPieces = 12

// countedGlue ends in the length of the text that follows, as PHP's serialised strings do.
var countedGlue = regexp.MustCompile(`(?s)^(.*\D)(\d+)(:"?)$`)

// glue gives the fixed text before a piece.
func glue(text string, next contract.Expr, length int) []contract.Expr {
	parts := countedGlue.FindStringSubmatch(text)
	if parts == nil || parts[2] != strconv.Itoa(length) {
		return []contract.Expr{literal(text)}
	}
	next.As = append(slices.Clip(next.As), contract.Length)
	return []contract.Expr{literal(parts[1]), next, literal(parts[3])}
}

// reading is how an operand may appear inside a text.
type reading struct {
	expr contract.Expr
	text string
	// of words the operand.
	of string
	// merit orders those that read alike.
	merit   int
	telling bool
}

// readings lists what may be a piece of a text. A short number counts only if it is one that records are known by.
func readings(at *site) []reading {
	scene := at.shown(at.record, 0)
	var all []reading
	add := func(o operand, merit int, as ...contract.Transform) {
		x := o.expr
		x.As = as
		spellings, _ := scene.Spellings(x) // An operand is there, so it has been looked up before.
		for _, text := range spellings {
			known := func(r reading) bool { return r.text == text && r.of == o.expr.String() }
			if (len(text) > longestCommonValue || len(as) == 0) && !slices.ContainsFunc(all, known) {
				all = append(all, reading{x, text, o.expr.String(), merit - len(as), len(text) > longestCommonValue})
			}
		}
	}
	for _, o := range append(slices.Clip(at.operands), datesFor(at)[len(datesFor(at))-1]) {
		merit := readingMerit(at, o)
		_, isDate := source.Day(o.value)
		switch {
		case merit == 0:
		case isDate:
			add(o, merit, contract.DayOf)
			add(o, merit, contract.DayOf, contract.Digits)
			add(o, merit, contract.Year)
		case o.isNumber && !o.isTelling(), o.isKey:
			add(o, merit)
		case o.isNumber:
			add(o, merit)
			add(o, merit, contract.Numeric)
		default:
			add(o, merit)
			add(o, merit, contract.Code)
			add(o, merit, contract.Slug)
			add(o, merit, contract.FileName)
		}
	}
	return all
}

// readingMerit says how likely an operand is to be part of a text, or gives zero.
func readingMerit(at *site, o operand) int {
	const near, far = 8, 4
	counted := o.of != nil && o.of.first().Updated() && o.of.first().Before[o.column] != o.value && o.isNumber
	ownKey := o.of != nil && o.isKey && slices.Equal(o.of.table.Key, []string{o.column})
	switch {
	case at.isStamp(o.value) || o.origin == overLines && !o.isTelling() || len(o.value.Text) > longestConstant:
		return 0
	case counted:
		return 2 * near
	case o.entered && o.isTelling():
		return near + far - int(o.origin)
	case ownKey && (o.origin == ownCell || len(o.of.entered) > 0):
		return near - int(o.origin)
	case o.isTelling(), o.entered && !o.isKey:
		return near - 1 - int(o.origin)
	}
	return 0
}

// piecesOf finds the longest readings in a text that do not overlap, in the text's order.
func piecesOf(text string, all []reading) []piece {
	slices.SortStableFunc(all, func(a, b reading) int { return cmp.Or(len(b.text)-len(a.text), b.merit-a.merit) })
	var pieces []piece
	for _, r := range all {
		for from := 0; r.text != text; {
			i := contract.IndexWords(text[from:], r.text)
			if i < 0 {
				break
			}
			found := piece{from + i, from + i + len(r.text), []contract.Expr{r.expr}, r.telling}
			from = found.end
			other := slices.IndexFunc(pieces, func(p piece) bool { return p.start < found.end && found.start < p.end })
			switch {
			case !r.telling && packedText.MatchString(text): // Its own syntax is full of small numbers.
			case other < 0:
				pieces = append(pieces, found)
			case pieces[other].start == found.start && pieces[other].end == found.end &&
				len(pieces[other].exprs) < mostRivals:
				pieces[other].exprs = append(pieces[other].exprs, r.expr)
			}
		}
	}
	slices.SortFunc(pieces, func(a, b piece) int { return a.start - b.start })
	return pieces
}

// proposeHolders explains a text or a blob as holding what was entered, among other things that vary.
func proposeHolders(at *site, pieces []piece) []proposal {
	var parts []contract.Expr
	for _, o := range at.operands {
		for _, as := range [][]contract.Transform{nil, {contract.Code}} {
			part := o.expr
			part.As = as
			holder := contract.Expr{Contains: []contract.Expr{part}}
			if o.entered && o.isTelling() && at.fits(at.record, at.cell, holder) && !at.fits(at.record, at.cell, part) {
				parts = append(parts, part)
				break
			}
		}
	}
	if parts == nil || len(parts) > mostPieces*2 {
		return nil
	}
	prior := plausible + 2
	if pieces == nil {
		prior = telling + 1
	}
	return []proposal{{expr: contract.Expr{Contains: parts}, prior: prior, sure: true}}
}
