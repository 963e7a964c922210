package worklist

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/internal/pattern"
	"github.com/reprise/reprise/runner/worklist/table"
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
	if parts[2] == "." && r.first != "" {
		r.second = r.first
	}
	return r
}

func withoutMidnight(text string) string {
	if !strings.Contains(text, ":") {
		return text
	}
	return midnight().ReplaceAllString(text, "")
}

func (h *habit) date(c table.Cell, format string) (string, error) {
	text := withoutMidnight(c.Text)
	if c.Exact != "" {
		text = c.Exact
	}
	if _, err := time.Parse(time.DateOnly, text); err == nil {
		return text, nil
	}
	if date, ok := bundles.ReadDate(text, format, unpadded.Replace(format)); ok {
		return date.Format(time.DateOnly), nil
	}
	if r := numericDate(text); r != (readings{}) {
		value := r.under(h.ways)
		switch {
		case format != "":
			return "", fmt.Errorf("%q is not a date in the format %s", c.Text, format)
		case h.ways == first|second && r.only() == second, h.ways&second != 0 && strings.Contains(text, "."):
			return "", fmt.Errorf(
				"the column has dates with the month first, and %q may or may not be one; write them all one way, or add --date-format",
				c.Text,
			)
		case value == "":
			return "", fmt.Errorf(
				"%q reads two ways, as %s and as %s; add --date-format DD/MM/YYYY or MM/DD/YYYY",
				c.Text,
				r.first,
				r.second,
			)
		}
		return value, nil
	}
	if date, ok := bundles.ReadDate(ordinal().ReplaceAllString(text, "$1"), lexicon.DateFormat.Entries()...); ok {
		return date.Format(time.DateOnly), nil
	}
	switch _, notNumber := strconv.ParseFloat(text, 64); {
	case shortYear().MatchString(text):
		return "", fmt.Errorf(
			"%q does not say its century or its order; write the year in full, or add a --date-format such as DD/MM/YY",
			c.Text,
		)
	case strings.Contains(text, ":"):
		return "", fmt.Errorf("%q has a time of day, which would be lost; write the date alone", text)
	case notNumber == nil:
		return "", fmt.Errorf(
			"%q is a number, not a date; in a spreadsheet, format the column as dates and save it again",
			c.Text,
		)
	}
	return "", fmt.Errorf("%q is not a date; write it as YYYY-MM-DD", c.Text)
}
