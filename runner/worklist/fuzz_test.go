package worklist

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/width"

	"github.com/reprise/reprise/runner/worklist/table"
)

var (
	plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
	notFigure   = regexp.MustCompile(`[^1-9]`)
)

// FuzzNumber checks that a reading is a plain number, and that it neither gains nor loses a figure.
func FuzzNumber(f *testing.F) {
	for _, text := range []string{"1,234.5", "1.234,5", "(€ 12)", "3-", "12,34,567", "1’000", "1.5e3", "−.5"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := new(columnFormat).number(table.Cell{Text: text})
		if err != nil {
			return
		}
		figures, _, _ := strings.Cut(strings.ToLower(width.Narrow.String(text)), "e")
		if notFigure.ReplaceAllString(got, "") != notFigure.ReplaceAllString(figures, "") ||
			!plainNumber.MatchString(got) && got != text {
			t.Fatalf("%q reads as %q", text, got)
		}
	})
}

func FuzzDate(f *testing.F) {
	for _, text := range []string{"2027-03-04 00:00", "4.3.2027", "25/03/2027", "Mar 4th, 2027", "2027年3月4日"} {
		f.Add(text, "")
	}
	f.Add("04/03/27", "DD/MM/YY")
	f.Fuzz(func(t *testing.T, text, format string) {
		column := &columnFormat{dateFormat: format}
		if got, err := column.date(table.Cell{Text: text}); err == nil {
			if _, err := time.Parse(time.DateOnly, got); err != nil {
				t.Fatalf("%q in the format %q reads as %q", text, format, got)
			}
		}
	})
}
