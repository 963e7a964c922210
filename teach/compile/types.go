package compile

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/verifier/source"
)

const isoFormat = "YYYY-MM-DD"

// dateFormats are tried in order, so a padded format wins when the text fits both.
var dateFormats = []string{
	isoFormat, "YYYY/MM/DD",
	"DD.MM.YYYY", "D.M.YYYY", "DD.MM.YY",
	"DD/MM/YYYY", "MM/DD/YYYY", "D/M/YYYY", "M/D/YYYY", "DD/MM/YY", "MM/DD/YY",
	"DD-MM-YYYY", "MM-DD-YYYY",
	"D MMM YYYY", "D MMMM YYYY", "DD-MMM-YYYY", "MMM D, YYYY", "MMMM D, YYYY",
}

var (
	// amount has one or two decimals. With three, the mark might separate thousands.
	amount      = regexp.MustCompile(`^-?(0|[1-9]\d*)[.,]\d\d?$`)
	zeroAmount  = regexp.MustCompile(`^0[.,]00?$`)
	wholeNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)$`)
)

// inferType types a value by its look. What could be read two ways is text, unless the database shows how
// the application read it. An amount that is stored as text is a number only in a field that started at zero.
func inferType(demo *demonstration, text string, field *backends.Node) bundles.Param {
	if field.Is(backends.Multiline) {
		return bundles.Param{Type: bundles.Text, Multiline: true}
	}
	if format := dateFormatOf(demo, text); format != "" {
		return dateParam(format)
	}
	storedAsText := func(v source.Value) bool { return v == source.Value{Kind: source.Text, Text: text} }
	storedAsNumber := func(v source.Value) bool {
		return v.Kind == source.Number && (v.Text == text || strings.HasPrefix(v.Text, text+"."))
	}
	switch {
	case demo.wrote(storedAsText) && !zeroAmount.MatchString(field.Value):
	case amount.MatchString(text) && strings.Contains(text, ","):
		return bundles.Param{Type: bundles.Number, Format: bundles.DecimalComma}
	case amount.MatchString(text), wholeNumber.MatchString(text) && demo.wrote(storedAsNumber):
		return bundles.Param{Type: bundles.Number}
	}
	return bundles.Param{Type: bundles.Text}
}

// dateFormatOf gives the format of a text that is one date and no other, or "".
func dateFormatOf(demo *demonstration, text string) string {
	var dates []string
	for _, format := range dateFormats {
		if date, ok := bundles.ReadDate(text, format); ok {
			dates = append(dates, date.Format(time.DateOnly))
		}
	}
	slices.Sort(dates)
	dates = slices.Compact(dates)
	if len(dates) > 1 {
		dates = slices.DeleteFunc(dates, func(iso string) bool {
			return !demo.wrote(func(v source.Value) bool { return strings.HasPrefix(v.Text, iso) })
		})
	}
	if len(dates) != 1 {
		return ""
	}
	return formatOf(text, dates[0])
}

// formatOf returns the format in which text is the given YYYY-MM-DD date, or "". A date such as
// 03/03/2027 does not tell which part comes first.
func formatOf(text, iso string) string {
	found := ""
	for _, format := range dateFormats {
		date, ok := bundles.ReadDate(text, format)
		switch {
		case !ok || date.Format(time.DateOnly) != iso:
		case found == "":
			found = format
		case found[0] != format[0]:
			return ""
		}
	}
	return found
}

// dateParam declares a date, and leaves out the format that is the default.
func dateParam(format string) bundles.Param {
	if format == isoFormat {
		format = ""
	}
	return bundles.Param{Type: bundles.Date, Format: format}
}
