package worklist

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/runner/worklist/table"
)

// manyTerms is how many amounts a record is unlikely to equal the sum of by chance. With two or three, as in
// 10, 20 and 30, it often does.
const manyTerms = 4

// rowKind is what a row is, as far as the file shows.
type rowKind int

const (
	recordRow rowKind = iota
	totalRow
	// sumOrRecord adds up like a total and may still be a record.
	sumOrRecord
	// wrongTotal is laid out like a total and does not add up.
	wrongTotal
	// underTotal is laid out like the total above it, as a tax or an average is.
	underTotal
)

// findTotals gives the positions of the rows that sum others. A row that may or may not is a fault, unless its
// number is among those to keep.
func findTotals(ctx context.Context, t *table.Table, keep []int, faults *faults) (totals []int) {
	if len(t.Header) < 2 || t.Nested {
		return nil
	}
	f := totalFinder{table: t, section: newSums(t), all: newSums(t), visible: newSums(t)}
	for row := 0; row < t.Len() && ctx.Err() == nil; row++ {
		cells := t.Row(row)
		amounts := amountsOf(cells)
		kind := recordRow
		if !slices.Contains(keep, t.Number(row)) {
			kind = f.kindOf(row, cells, amounts)
		}
		switch kind {
		case recordRow:
			f.add(row, cells, amounts)
			continue
		case sumOrRecord:
			faults.add(doubt(t, row, "since it is the sum of the rows above"))
		case wrongTotal:
			faults.add(doubt(t, row, "but is not the sum of the rows above"))
		case underTotal:
			faults.add(doubt(t, row, "since it follows one and lacks what the records have"))
		}
		totals = append(totals, row)
		f.section = newSums(t)
	}
	if len(totals) == 0 && f.firstSumsTheRest() && !slices.Contains(keep, t.Number(0)) {
		faults.add(doubt(t, 0, "since it is the sum of the rows below"))
		return []int{0}
	}
	return totals
}

func doubt(t *table.Table, row int, why string) error {
	const text = "row %d looks like a total, %s; delete it, or add --keep-row %[1]d if it is a record"
	return fmt.Errorf(text, t.Number(row), why)
}

// totalFinder adds up the records so far: those since the last total, all of them, and those that are not hidden.
type totalFinder struct {
	table                 *table.Table
	section, all, visible *sums
}

func (f *totalFinder) add(row int, cells []table.Cell, amounts []amount) {
	f.section.add(cells, amounts)
	f.all.add(cells, amounts)
	if !f.table.Hidden(row) {
		f.visible.add(cells, amounts)
	}
}

// firstSumsTheRest reports whether the list has its total on top. All its rows have been added.
func (f *totalFinder) firstSumsTheRest() bool {
	if f.all.rows < 2 {
		return false
	}
	cells := f.table.Row(0)
	gap := false
	sums := false
	for i, a := range amountsOf(cells) {
		column := f.all.columns[i]
		rest := [2]float64{column.sum[0] - a.value[0], column.sum[1] - a.value[1]}
		gap = gap || cells[i].Text == "" && column.filled == f.all.rows-1
		sums = sums || column.terms > 2 && a.equals(rest)
	}
	return gap && sums
}

// kindOf lets arithmetic decide. A row is left out only when it also lacks what every record has, and a label
// or the number of terms rules out chance.
func (f *totalFinder) kindOf(row int, cells []table.Cell, amounts []amount) rowKind {
	terms := 0
	everyColumn := true
	large := false
	for column, a := range amounts {
		if !a.valid() {
			continue
		}
		n := max(f.section.terms(column, a), f.all.terms(column, a), f.visible.terms(column, a))
		terms = max(terms, n)
		everyColumn = everyColumn && n > 0
		large = large || n > 0 && !a.small()
	}
	last := row == f.table.Len()-1
	labels := labelsOf(cells, amounts)
	gap := f.hasGap(row, cells)
	if terms < 2 && !gap && !last {
		return recordRow
	}
	worded := slices.ContainsFunc(labels, totalWord().MatchString)
	labelled := worded && len(labels) == 1
	// A list of names and amounts leaves a total no cell to skip.
	bare := gap || labelled && f.all.textColumns() == 1
	switch {
	case labelled && bare && (terms > 0 || f.counts(amounts)):
		return totalRow
	case terms >= 2 && everyColumn && gap && last && (len(labels) == 0 || terms >= manyTerms):
		return totalRow
	case terms == 1 && everyColumn && gap && last && len(labels) == 0,
		terms >= 2 && (worded || gap && (everyColumn || last)),
		last && terms >= manyTerms && everyColumn && large:
		return sumOrRecord
	case labelled && gap:
		return wrongTotal
	case gap && f.section.rows == 0 && f.all.rows > 0 && len(labels) <= 1 && slices.ContainsFunc(amounts, amount.valid):
		return underTotal
	}
	return recordRow
}

var totalWord = lexicon.Pattern(`\b{total}\b`)

// labelsOf gives the texts of a row's cells that are no amounts.
func labelsOf(cells []table.Cell, amounts []amount) (labels []string) {
	for column, c := range cells {
		if c.Text != "" && !amounts[column].valid() {
			labels = append(labels, c.Text)
		}
	}
	return labels
}

// hasGap reports whether a row leaves a cell empty that the records above it fill. The first row goes by the next.
func (f *totalFinder) hasGap(row int, cells []table.Cell) bool {
	records := f.section
	if records.rows == 0 {
		records = f.all
	}
	for column, c := range cells {
		switch {
		case c.Text != "":
		case records.rows > 0 && records.columns[column].filled == records.rows:
			return true
		case records.rows == 0 && row+1 < f.table.Len() && f.table.Cell(row+1, column).Text != "":
			return true
		}
	}
	return false
}

// counts reports whether a row's only amount is the number of records.
func (f *totalFinder) counts(amounts []amount) bool {
	valid := slices.DeleteFunc(slices.Clone(amounts), func(a amount) bool { return !a.valid() })
	return len(valid) == 1 && valid[0].equals([2]float64{float64(f.all.rows), float64(f.all.rows)})
}

// sums is what some records add up to.
type sums struct {
	rows    int
	columns []columnSum
}

type columnSum struct {
	// sum is under each of the two ways to read a number.
	sum [2]float64
	// filled counts the cells with anything in them, amounts those with a number, and terms those with one but zero.
	filled, amounts, terms int
}

func newSums(t *table.Table) *sums { return &sums{columns: make([]columnSum, len(t.Header))} }

func (s *sums) add(cells []table.Cell, amounts []amount) {
	s.rows++
	for i, a := range amounts {
		column := &s.columns[i]
		if cells[i].Text != "" {
			column.filled++
		}
		if !a.valid() || cells[i].Continued {
			continue
		}
		column.amounts++
		column.sum[0] += a.value[0]
		column.sum[1] += a.value[1]
		if a.value[0] != 0 && a.value[1] != 0 {
			column.terms++
		}
	}
}

// terms is how many amounts of a column add up to the given one, or zero when they do not.
func (s *sums) terms(column int, a amount) int {
	if !a.equals(s.columns[column].sum) {
		return 0
	}
	return s.columns[column].terms
}

// textColumns counts those that hold anything but amounts.
func (s *sums) textColumns() (count int) {
	for _, column := range s.columns {
		if column.filled > column.amounts {
			count++
		}
	}
	return count
}

// amount is a cell's number with a decimal point and with a decimal comma. Each is NaN where it has none.
type amount struct {
	value [2]float64
	// slack is how far the sum of the figures that are shown may be from it.
	slack float64
}

// roundingSlack allows for a file that has each amount rounded to cents, and the total of the exact ones.
const roundingSlack = 0.025

func amountsOf(cells []table.Cell) []amount {
	amounts := make([]amount, len(cells))
	for i, c := range cells {
		r := readings{c.Exact, c.Exact}
		if c.Exact == "" && !strings.ContainsFunc(c.Text, unicode.IsLetter) {
			r, _ = readNumber(c.Text)
		}
		amounts[i].value = [2]float64{toFloat(r.primary), toFloat(r.alternate)}
		if hasCents(r.primary) || hasCents(r.alternate) {
			amounts[i].slack = roundingSlack
		}
	}
	return amounts
}

func hasCents(number string) bool {
	_, fraction, _ := strings.Cut(number, ".")
	return len(fraction) == 2
}

func toFloat(number string) float64 {
	if number == "" {
		return math.NaN()
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

func (a amount) valid() bool { return !math.IsNaN(a.value[0]) || !math.IsNaN(a.value[1]) }

// small reports whether the amount is a count such as quantities add up to by chance.
func (a amount) small() bool { return a.slack == 0 && math.Abs(a.value[0]) < 100 }

func (a amount) equals(sum [2]float64) bool {
	const noise = 1e-9
	near := func(i int) bool { return math.Abs(a.value[i]-sum[i]) <= a.slack+noise*max(math.Abs(sum[i]), 1) }
	return near(0) || near(1)
}
