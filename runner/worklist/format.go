package worklist

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/internal/pattern"
	"github.com/reprise/reprise/runner/worklist/table"
)

// convention is one of the two ways to read a date or a number. Several are a set of bits.
type convention uint8

const (
	// primary has the day before the month, and a decimal point.
	primary convention = 1 << iota
	// alternate has the month before the day, and a decimal comma.
	alternate
)

// readings is a cell's value under each convention, or "" where it has none.
type readings struct{ primary, alternate string }

// only gives the convention that alone reads the cell, if there is one.
func (r readings) only() convention {
	switch {
	case r.primary != "" && r.alternate == "":
		return primary
	case r.primary == "" && r.alternate != "":
		return alternate
	}
	return 0
}

// under gives the value that a column's conventions leave, or "" when they leave two.
func (r readings) under(shown convention) string {
	switch {
	case r.primary == r.alternate || r.only() != 0:
		return cmp.Or(r.primary, r.alternate)
	case shown == primary:
		return r.primary
	case shown == alternate:
		return r.alternate
	}
	return ""
}

// columnFormat is how a column writes what could be read two ways, as its cells and the options show.
type columnFormat struct {
	kind bundles.ParamType
	// dateFormat and decimal are as in Options.
	dateFormat, decimal string
	// shown has each convention that alone reads some cell.
	shown convention
	// saysNo is set when a yes-or-no column says no in words, so that a blank is not a no.
	saysNo bool
	// currency is that of the first number that has one.
	currency string
	// leftAsText is a date or a number that a spreadsheet with other customs would not have converted.
	leftAsText string
	// lateDay is set when a date that is written with its year first has a day that is no month.
	lateDay bool
	// observed has some of the dates that were learned from.
	observed map[string]bool
}

// observe learns what one cell shows of the format.
func (f *columnFormat) observe(c table.Cell) {
	switch f.kind {
	case bundles.Date:
		f.observeDate(c)
	case bundles.Number:
		f.observeNumber(c)
	case bundles.Boolean:
		value, _ := bundles.ParseBoolean(c.Text)
		f.saysNo = f.saysNo || value == "false"
	}
}

func (f *columnFormat) observeDate(c table.Cell) {
	if c.Exact != "" || f.observed[c.Text] {
		return
	}
	if len(f.observed) < maxDates {
		f.observed[c.Text] = true
	}
	if date, err := time.Parse(time.DateOnly, c.Text); err == nil {
		f.lateDay = f.lateDay || date.Day() > int(time.December)
		return
	}
	only := numericDate(c.Text).only()
	f.shown |= only
	if only != 0 || shortYearShowsOrder(c.Text) {
		f.leftAsText = cmp.Or(f.leftAsText, c.Text)
	}
}

func (f *columnFormat) observeNumber(c table.Cell) {
	if c.Exact != "" {
		f.currency = cmp.Or(f.currency, shownCurrency(c))
		return
	}
	r, currency := readNumber(c.Text)
	f.currency = cmp.Or(f.currency, currency)
	f.shown |= r.only()
	if r.only() != 0 && strings.Contains(c.Text, ",") {
		f.leftAsText = cmp.Or(f.leftAsText, c.Text)
	}
}

// rounded is what a spreadsheet makes of a long identifier that it takes for a number.
var rounded = pattern.Lazy(`^\d([.,]\d+)?E\+\d\d$`)

// read gives a cell in the standard form of its type.
func (f *columnFormat) read(c table.Cell) (string, error) {
	if err := c.Err(); err != nil {
		return "", err
	}
	switch {
	case bundles.IsClear(c.Text):
		return c.Text, nil
	case f.kind == bundles.Boolean:
		return f.boolean(c.Text), nil
	case c.Text == "":
		return "", nil
	case f.kind == bundles.Date:
		c.Text = width.Narrow.String(c.Text)
		return f.date(c)
	case f.kind == bundles.Number:
		return f.number(c)
	case c.Continued && strings.Contains(c.Exact, "."): // It is an amount, although it is typed as text.
		return "", mergedAmount(c)
	case strings.Contains(c.Text, "E+") && rounded().MatchString(c.Text):
		const advice = "format the column as text and enter the value again"
		return "", fmt.Errorf("a spreadsheet has rounded this to %s; %s", c.Text, advice)
	}
	return c.Text, nil
}

// boolean also takes a tick for yes, and in a column of ticks a blank for no.
func (f *columnFormat) boolean(text string) string {
	switch strings.ToLower(text) {
	case "x", "✓", "✔", "t":
		return "true"
	case "f":
		return "false"
	case "":
		if !f.saysNo {
			return "false"
		}
	}
	return text
}

func (f *columnFormat) date(c table.Cell) (string, error) {
	text := cmp.Or(c.Exact, withoutMidnight(c.Text))
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return text, f.checkConverted(c, date)
	}
	if date, ok := bundles.ReadDate(text, f.dateFormat, unpadded.Replace(f.dateFormat)); ok {
		return date.Format(time.DateOnly), nil
	}
	if r := numericDate(text); r != (readings{}) {
		return f.chooseDate(c, text, r)
	}
	if date, ok := bundles.ReadDate(ordinal().ReplaceAllString(text, "$1"), lexicon.DateFormat.Entries()...); ok {
		return date.Format(time.DateOnly), nil
	}
	return "", notADate(c.Text, text)
}

// checkConverted refuses a date whose day and month a spreadsheet may have swapped. One that opens a file with
// other customs converts the dates that it can misread, and leaves the rest as text.
func (f *columnFormat) checkConverted(c table.Cell, date time.Time) error {
	swappable := date.Day() <= int(time.December) && date.Day() != int(date.Month())
	if f.leftAsText == "" || !swappable || c.Exact == "" && f.lateDay {
		return nil
	}
	const text = "a spreadsheet has made a date of %q and left %q as text, so it may have swapped day and month; " +
		"write the column's dates all one way"
	return fmt.Errorf(text, c.Text, f.leftAsText)
}

// chooseDate picks one reading of a date with its year last.
func (f *columnFormat) chooseDate(c table.Cell, text string, r readings) (string, error) {
	if f.dateFormat != "" {
		return "", fmt.Errorf("%q is not a date in the format %s", c.Text, f.dateFormat)
	}
	mixed := f.shown == primary|alternate && r.only() == alternate
	dottedAmongMonthFirst := f.shown&alternate != 0 && strings.Contains(text, ".")
	if mixed || dottedAmongMonthFirst {
		const advice = "write them all one way, or add --date-format"
		return "", fmt.Errorf("the column has dates with the month first, and %q may or may not be one; %s",
			c.Text, advice)
	}
	value := r.under(f.shown)
	if value == "" {
		return "", twoReadings(c.Text, r, "--date-format DD/MM/YYYY or MM/DD/YYYY")
	}
	return value, nil
}

func (f *columnFormat) number(c table.Cell) (string, error) {
	switch {
	case strings.Contains(c.Text, "%"):
		const advice = "write the number that is to be typed"
		return "", fmt.Errorf("%q reads two ways, as a percentage and as a fraction; %s", c.Text, advice)
	case strings.Contains(c.Text+c.Exact, ":"):
		return "", fmt.Errorf("%q is a time, not a number; write the number that is to be typed", c.Text)
	case c.Continued:
		return "", mergedAmount(c)
	case c.Exact != "":
		return f.storedNumber(c)
	}
	r, currency := readNumber(c.Text)
	switch f.decimal {
	case ".":
		r.alternate = ""
	case ",":
		r.primary = ""
	}
	if err := f.checkCurrency(c, currency); err != nil {
		return "", err
	}
	if r == (readings{}) {
		return "", fmt.Errorf("%q is not a number", c.Text)
	}
	value := r.under(f.shown)
	if value == "" {
		return "", twoReadings(c.Text, r, "--decimal . or --decimal ,")
	}
	// Programs write a whole number as 3.0, which a field for whole numbers may refuse.
	return strings.TrimSuffix(value, ".0"), nil
}

// storedNumber reads a cell that the file stores as a number or a date.
func (f *columnFormat) storedNumber(c table.Cell) (string, error) {
	if _, err := time.Parse(time.DateOnly, c.Exact); err == nil {
		return "", fmt.Errorf("a spreadsheet has made a date of this number, %q; enter it again", c.Text)
	}
	// A spreadsheet with other customs makes 1.2 of 1.200, 2 of 2.000 and 1234 of 1,234.
	if f.leftAsText != "" && c.Exact != "0" {
		const text = "a spreadsheet has made a number of %q and left %q as text, so it may have taken thousands " +
			"for a fraction or the reverse; write the column's numbers all one way"
		return "", fmt.Errorf(text, c.Text, f.leftAsText)
	}
	if hidesDecimals(c) {
		const text = "%q reads two ways, as it shows and as the %s that it holds; round it with ROUND, or show all of it"
		return "", fmt.Errorf(text, c.Text, c.Exact)
	}
	if strings.ContainsAny(c.Exact, "eE") {
		return withoutExponent(c.Exact), nil
	}
	return strings.TrimSuffix(c.Exact, ".0"), f.checkCurrency(c, shownCurrency(c))
}

// hidesDecimals reports whether a cell shows a rounded form of a number that is finer than cents, as the result of
// 19.99 * 1.19 is.
func hidesDecimals(c table.Cell) bool {
	_, fraction, _ := strings.Cut(c.Exact, ".")
	if len(fraction) <= len("00") || c.Text == c.Exact {
		return false
	}
	digits := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }), "")
	}
	return !strings.Contains(digits(width.Narrow.String(c.Text)), strings.TrimLeft(digits(c.Exact), "0"))
}

func (f *columnFormat) checkCurrency(c table.Cell, currency string) error {
	if currency != "" && f.currency != "" && currency != f.currency {
		return fmt.Errorf("%q is in another currency than the %s above it", c.Text, f.currency)
	}
	return nil
}

// shownCurrency gives the signs and letters that a cell's format puts round its number, such as € or CHF.
func shownCurrency(c table.Cell) string {
	if c.Text == c.Exact {
		return ""
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.Is(unicode.Sc, r) {
			return r
		}
		return -1
	}, width.Narrow.String(c.Text))
}

func mergedAmount(c table.Cell) error {
	const advice = "split the cell, and give each row its own number"
	return fmt.Errorf("%q is merged over several rows, and would be entered for each; %s", c.Text, advice)
}

func twoReadings(text string, r readings, remedy string) error {
	return fmt.Errorf("%q reads two ways, as %s and as %s; add %s", text, r.primary, r.alternate, remedy)
}
