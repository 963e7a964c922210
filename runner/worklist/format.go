package worklist

import (
	"cmp"
	"fmt"
	"strings"
	"time"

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
	// currency is the sign of the first number that has one.
	currency string
}

// observe learns what one cell shows of the format.
func (f *columnFormat) observe(c table.Cell) {
	if c.Exact != "" {
		return
	}
	switch f.kind {
	case bundles.Date:
		f.shown |= numericDate(c.Text).only()
	case bundles.Number:
		r, _ := readNumber(c.Text)
		f.shown |= r.only()
	case bundles.Boolean:
		value, _ := bundles.ParseBoolean(c.Text)
		f.saysNo = f.saysNo || value == "false"
	}
}

// rounded is what a spreadsheet makes of a long identifier that it takes for a number.
var rounded = pattern.Lazy(`^\d([.,]\d+)?E\+\d\d$`)

// read gives a cell in the standard form of its type.
func (f *columnFormat) read(c table.Cell) (string, error) {
	switch {
	case f.kind == bundles.Boolean:
		return f.boolean(c.Text), nil
	case c.Text == "":
		return "", nil
	case f.kind == bundles.Date:
		c.Text = width.Narrow.String(c.Text)
		return f.date(c)
	case f.kind == bundles.Number:
		return f.number(c)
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
	if _, err := time.Parse(time.DateOnly, text); err == nil {
		return text, nil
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
	case strings.ContainsAny(c.Exact, "eE"):
		return withoutExponent(c.Exact), nil
	case c.Exact != "":
		return strings.TrimSuffix(c.Exact, ".0"), nil
	}
	r, currency := readNumber(c.Text)
	switch f.decimal {
	case ".":
		r.alternate = ""
	case ",":
		r.primary = ""
	}
	f.currency = cmp.Or(f.currency, currency)
	if currency != "" && currency != f.currency {
		return "", fmt.Errorf("%q is in another currency than the %s above it", c.Text, f.currency)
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

func twoReadings(text string, r readings, remedy string) error {
	return fmt.Errorf("%q reads two ways, as %s and as %s; add %s", text, r.primary, r.alternate, remedy)
}
