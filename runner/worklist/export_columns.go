package worklist

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/unicode/norm"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/runner/worklist/table"
	"github.com/reprise/reprise/verifier/source"
)

// spelling is one way in which an export may write a column's values.
type spelling int

const (
	asText spelling = iota
	asTick
	asNumber
	asNumberWithComma
	asDayFirst
	asMonthFirst
)

var spellingsOf = map[bundles.ParamType][]spelling{
	bundles.Boolean: {asTick},
	bundles.Number:  {asNumber, asNumberWithComma},
	bundles.Date:    {asDayFirst, asMonthFirst},
	bundles.Choice:  {asText},
	// A demonstration cannot always tell that a text is a number or a date.
	bundles.Text: {asText, asNumber, asNumberWithComma, asDayFirst, asMonthFirst},
}

// timeOfDay may follow a date in an export.
var timeOfDay = regexp.MustCompile(`[ T,]+\d{1,2}:\d\d.*$`)

// plain gives a cell so that equal values are equal texts. One that does not read so is taken as text.
func (s spelling) plain(c table.Cell) string {
	text := cmp.Or(c.Exact, c.Text)
	value := ""
	switch s {
	case asTick:
		value, _ = bundles.ParseBoolean((&columnFormat{}).boolean(c.Text))
	case asNumber, asNumberWithComma:
		r, _ := readNumber(text)
		if s == asNumber || c.Exact != "" {
			r.alternate = r.primary
		}
		if number := source.Decimal(r.alternate); number != nil {
			value = source.NumberOf(number).Text
		}
	case asDayFirst, asMonthFirst:
		value = s.date(text)
	}
	return cmp.Or(value, plainText(c.Text))
}

func (s spelling) date(text string) string {
	if len(text) < len("1.1.27") || len(text) > len("Wednesday, 27 September 2027 10:15:00 +0100") {
		return ""
	}
	text = timeOfDay.ReplaceAllString(text, "")
	if _, err := time.Parse(time.DateOnly, text); err == nil {
		return text
	}
	if r := numericDate(text); s == asMonthFirst && r != (readings{}) {
		return r.alternate
	} else if r != (readings{}) {
		return r.primary
	}
	if date, ok := bundles.ReadDate(text, lexicon.DateFormat.Entries()...); ok {
		return date.Format(time.DateOnly)
	}
	return ""
}

// plainText drops case, spacing, and the apostrophe with which an export keeps a spreadsheet from computing a cell.
func plainText(text string) string {
	if len(text) > 1 && text[0] == '\'' && strings.ContainsRune("=+-@", rune(text[1])) {
		text = text[1:]
	}
	return strings.Join(strings.Fields(strings.ToLower(norm.NFC.String(text))), " ")
}

// ofList is plain for one of a list's values, which is in standard form.
func (s spelling) ofList(value string) string {
	switch {
	case value == bundles.Clear:
		return s.plain(table.Cell{})
	case s == asNumberWithComma:
		return asNumber.plain(table.Cell{Text: value})
	}
	return s.plain(table.Cell{Text: value})
}

// Column says where an export has a parameter.
type Column struct {
	Param  string `json:"param"`
	Header string `json:"header"`

	index    int
	spelling spelling
}

// NoColumnError says that no one column of an export has the values of a parameter.
type NoColumnError struct {
	Param string
	// Rivals are the headers of two that both may.
	Rivals []string
}

func (e *NoColumnError) Error() string {
	if e.Rivals != nil {
		return fmt.Sprintf("the export's columns %q and %q may each be %s", e.Rivals[0], e.Rivals[1], e.Param)
	}
	return "no column of the export has the list's values for " + e.Param
}

// sampledRecords is how many of a list's records the columns are learned from.
const sampledRecords = 400

// columnFinder learns an export's columns from the values that it shares with a list.
type columnFinder struct {
	export *table.Table
	params map[string]bundles.Param
	// named has the headers that the user gave.
	named  map[string]string
	sample []wantedRecord
}

// find gives a column for each of some parameters. The first is the one that tells records apart best, and the rows
// that it pairs with the list's then speak for the others, of which many may hold the same few values.
func (f *columnFinder) find(names []string) ([]Column, error) {
	names = slices.Clone(names)
	slices.SortStableFunc(names, func(a, b string) int { return len(f.values(b, asText)) - len(f.values(a, asText)) })
	anchor, pairs, err := f.anchor(names[0])
	if err != nil {
		return nil, err
	}
	columns := []Column{anchor}
	for _, name := range names[1:] {
		candidates, err := f.candidates(name, columns)
		if err != nil {
			return nil, err
		}
		tried := f.score(candidates, pairs)
		best, err := f.choose(name, candidates, tried)
		if err != nil {
			return nil, err
		}
		columns = append(columns, best)
	}
	return columns, nil
}

// values gives the sample's records by their value for a parameter.
func (f *columnFinder) values(name string, s spelling) map[string][]int {
	records := map[string][]int{}
	for i, r := range f.sample {
		if value := r.values[name]; value != "" {
			records[s.ofList(value)] = append(records[s.ofList(value)], i)
		}
	}
	return records
}

// candidate is a column in one spelling, with how many of the sample's records agree with it.
type candidate struct {
	Column
	agreeing int
}

// candidates leaves out the columns that other parameters have taken, unless the user names one.
func (f *columnFinder) candidates(name string, taken []Column) (all []candidate, _ error) {
	named := f.named[name]
	for index, header := range f.export.Header {
		isTaken := slices.ContainsFunc(taken, func(c Column) bool { return c.index == index })
		if named == "" && isTaken || named != "" && table.Fold(header) != table.Fold(named) {
			continue
		}
		for _, s := range spellingsOf[f.params[name].Type] {
			if s == asText || f.params[name].Type != bundles.Text || f.readsAs(name, s) {
				all = append(all, candidate{Column: Column{name, header, index, s}})
			}
		}
	}
	if all == nil && named != "" {
		return nil, fmt.Errorf("the export has no column %q", named)
	}
	return all, nil
}

// choose takes the column with which most of some records agree. It does not take the best of several, since the right
// one has the faults that are looked for: their headers decide, or else the user.
func (f *columnFinder) choose(name string, candidates []candidate, tried int) (Column, error) {
	passes := func(c candidate) bool { return 2*c.agreeing > tried }
	var passing []candidate
	for _, c := range candidates {
		last := len(passing) - 1
		switch {
		case !passes(c) && f.named[name] == "" && (tried > 0 || table.Fold(c.Header) != table.Fold(name)):
		case last < 0 || passing[last].index != c.index:
			passing = append(passing, c)
		case c.agreeing > passing[last].agreeing && (passing[last].spelling != asText || !passes(passing[last])):
			passing[last] = c
		}
	}
	if passing == nil {
		return Column{}, &NoColumnError{Param: name}
	}
	for _, alike := range []func(header, name string) bool{strings.EqualFold, strings.Contains} {
		other := func(c candidate) bool { return !alike(table.Fold(c.Header), table.Fold(name)) }
		if named := slices.DeleteFunc(slices.Clone(passing), other); len(named) > 0 {
			passing = named
			break
		}
	}
	for _, rival := range passing[1:] {
		if f.differ(passing[0].Column, rival.Column) {
			return Column{}, &NoColumnError{Param: name, Rivals: []string{passing[0].Header, rival.Header}}
		}
	}
	return passing[0].Column, nil
}

func (f *columnFinder) differ(a, b Column) bool {
	readA := a.reader(f.export)
	readB := b.reader(f.export)
	for row := range f.export.Len() {
		if readA(row) != readB(row) {
			return true
		}
	}
	return false
}

// readsAs reports whether all of the sample's texts for a parameter are amounts, or all are dates.
func (f *columnFinder) readsAs(name string, s spelling) bool {
	return !slices.ContainsFunc(f.sample, func(r wantedRecord) bool {
		text := r.values[name]
		if s == asDayFirst || s == asMonthFirst {
			return text != "" && (s.date(text) == "" || timeOfDay.MatchString(text))
		}
		isCode := len(text) > 1 && text[0] == '0' && text[1] != '.'
		return text != "" && (source.Decimal(text) == nil || isCode)
	})
}

// pairing has, for each of the sample's records, the export's rows with the same value in one column.
type pairing map[int][]int

// mostPaired bounds the rows that are tried for one record.
const mostPaired = 8

// anchor finds the column that has a parameter's values, and pairs the sample's records with its rows.
func (f *columnFinder) anchor(name string) (Column, pairing, error) {
	candidates, err := f.candidates(name, nil)
	if err != nil {
		return Column{}, nil, err
	}
	var searching errgroup.Group
	searching.SetLimit(runtime.GOMAXPROCS(0))
	for i := range candidates {
		searching.Go(func() error {
			candidates[i].agreeing = len(f.pair(candidates[i].Column))
			return nil
		})
	}
	_ = searching.Wait() // None fails.
	most := 0
	for _, c := range candidates {
		most = max(most, c.agreeing)
	}
	best, err := f.choose(name, candidates, most)
	if err != nil {
		return best, nil, err
	}
	return best, f.pair(best), nil
}

func (f *columnFinder) pair(c Column) pairing {
	pairs := pairing{}
	records := f.values(c.Param, c.spelling)
	read := c.reader(f.export)
	for row := range f.export.Len() {
		for _, r := range records[read(row)] {
			if len(pairs[r]) < mostPaired {
				pairs[r] = append(pairs[r], row)
			}
		}
	}
	return pairs
}

// remembered is how many of a column's texts keep their plain form, since dates are slow to read and often repeat.
const remembered = 4096

// reader gives the plain form of each row's cell.
func (c Column) reader(export *table.Table) func(row int) string {
	known := map[table.Cell]string{}
	return func(row int) string {
		cell := export.Cell(row, c.index)
		plain, ok := known[cell]
		if !ok {
			plain = c.spelling.plain(cell)
		}
		if !ok && len(known) < remembered {
			known[cell] = plain
		}
		return plain
	}
}

// score counts for each candidate the records that agree with a row that they are paired with, and gives how many could.
func (f *columnFinder) score(candidates []candidate, pairs pairing) (tried int) {
	for i, c := range candidates {
		read := c.reader(f.export)
		tried = 0
		for r, rows := range pairs {
			value := f.sample[r].values[c.Param]
			if value == "" {
				continue
			}
			tried++
			value = c.spelling.ofList(value)
			if slices.ContainsFunc(rows, func(row int) bool { return read(row) == value }) {
				candidates[i].agreeing++
			}
		}
	}
	return tried
}
