package worklist

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/pattern"
)

var (
	// midnight is how programs write a date that they keep with a time.
	midnight  = pattern.Lazy(`[ T](0?0:00(:00(\.0+)?)?Z?|12:00(:00)? AM)$`)
	yearLast  = pattern.Lazy(`^(\d\d?)([./-])(\d\d?)[./-](\d{4})$`)
	shortYear = pattern.Lazy(`^\d\d?[./ -](\d\d?|\pL{3})[./ -]\d\d$`)
	ordinal   = pattern.Lazy(`(\d)(st|nd|rd|th)\b`)
	unpadded  = strings.NewReplacer("MMMM", "MMMM", "MMM", "MMM", "MM", "M", "DD", "D")
)

// numericDate reads a date with its year last, with the day first and with the month first. One written
// with points has its day first wherever that is the custom.
func numericDate(text string) (r readings) {
	parts := yearLast().FindStringSubmatch(withoutMidnight(text))
	if parts == nil {
		return r
	}
	iso := func(day, month string) string {
		date, ok := bundles.ReadDate(parts[4]+"-"+month+"-"+day, "YYYY-M-D")
		if !ok {
			return ""
		}
		return date.Format(time.DateOnly)
	}
	r = readings{iso(parts[1], parts[3]), iso(parts[3], parts[1])}
	if parts[2] == "." && r.primary != "" {
		r.alternate = r.primary
	}
	return r
}

// shortYearShowsOrder reports whether a date with a year of two digits has a day that is no month.
func shortYearShowsOrder(text string) bool {
	text = withoutMidnight(text)
	year := len(text) - len("YY")
	return year > 0 && strings.Contains("./-", text[year-1:year]) &&
		numericDate(text[:year]+"20"+text[year:]).only() != 0
}

func withoutMidnight(text string) string {
	if !strings.Contains(text, ":") {
		return text
	}
	return midnight().ReplaceAllString(text, "")
}

// notADate says why a cell is not a date. Shown is the cell's text, and text what was read of it.
func notADate(shown, text string) error {
	if shortYear().MatchString(text) {
		const advice = "write the year in full, or add a --date-format such as DD/MM/YY"
		return fmt.Errorf("%q does not say its century or its order; %s", shown, advice)
	}
	if strings.Contains(text, ":") {
		return fmt.Errorf("%q has a time of day, which would be lost; write the date alone", text)
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		const advice = "in a spreadsheet, format the column as dates and save it again"
		return fmt.Errorf("%q is a number, not a date; %s", shown, advice)
	}
	return fmt.Errorf("%q is not a date; write it as YYYY-MM-DD", shown)
}
