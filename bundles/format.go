package bundles

import (
	"cmp"
	"math/big"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/reprise/reprise/internal/pattern"
)

const (
	isoFormat = "YYYY-MM-DD"
	// DecimalComma is the format of a number that the application writes with a comma.
	DecimalComma = "0,0"
)

var (
	writeLayout = strings.NewReplacer(
		"YYYY",
		"2006",
		"YY",
		"06",
		"MMMM",
		"January",
		"MMM",
		"Jan",
		"MM",
		"01",
		"M",
		"1",
		"DD",
		"02",
		"D",
		"2",
	)
	dateFormat = pattern.Lazy(`^(YYYY|YY|M{1,4}|DD?)([ ./,-]*(YYYY|YY|M{1,4}|DD?)){2}$`)
)

// ValidDateFormat reports whether a format has a day, a month and a year, written like DD/MM/YYYY.
func ValidDateFormat(format string) bool {
	return dateFormat().MatchString(format) && strings.Contains(format, "YY") && strings.Contains(format, "M") &&
		strings.Contains(format, "D")
}

// ReadDate reads a date in the first of the formats that fits.
func ReadDate(text string, formats ...string) (time.Time, bool) {
	for _, format := range formats {
		if date, err := time.Parse(writeLayout.Replace(format), text); format != "" && err == nil {
			return date, true
		}
	}
	return time.Time{}, false
}

func (p Param) decimalMark() string {
	if p.Format == DecimalComma {
		return ","
	}
	return "."
}

// write turns a value in standard form into the application's spelling.
func (p Param) write(value string) string {
	switch p.Type {
	case Number:
		return strings.Replace(value, ".", p.decimalMark(), 1)
	case Date:
		if date, ok := ReadDate(value, isoFormat); ok {
			return date.Format(writeLayout.Replace(cmp.Or(p.Format, isoFormat)))
		}
	}
	return value
}

// Same reports whether text on screen is the value. Dates and numbers are compared by value, since
// fields reformat them. Text must be the same but for Unicode composition and space at either end.
func (p Param) Same(value, shown string) bool {
	shown = strings.TrimSpace(shown)
	if norm.NFC.String(shown) == norm.NFC.String(strings.TrimSpace(p.write(value))) {
		return true
	}
	switch p.Type {
	case Number:
		want, ok := new(big.Rat).SetString(value)
		got, readable := p.readNumber(shown)
		return ok && readable && want.Cmp(got) == 0
	case Date:
		unpadded := strings.NewReplacer("MMMM", "MMMM", "MMM", "MMM", "MM", "M", "DD", "D", "YYYY", "YY").
			Replace(p.Format)
		date, ok := ReadDate(shown, "YYYY-M-D", unpadded, strings.Replace(unpadded, "YY", "YYYY", 1),
			"D MMM YYYY", "D MMMM YYYY", "MMM D, YYYY", "MMMM D, YYYY")
		return ok && date.Format(time.DateOnly) == value
	}
	return false
}

var grouped = pattern.Lazy(`^-?\d{1,3}(,\d{2,3})*,\d{3}(\.\d+)?$`)

// readNumber reads a number as a field shows it, with a currency sign and separators of thousands.
func (p Param) readNumber(shown string) (*big.Rat, bool) {
	mark := rune(p.decimalMark()[0])
	plain := strings.Map(func(r rune) rune {
		switch {
		case r == mark:
			return '.'
		case r == ',' || r == '.' || r == '\'':
			return ','
		case r == '−':
			return '-'
		case unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) || r == '%':
			return -1
		}
		return r
	}, shown)
	if grouped().MatchString(plain) {
		plain = strings.ReplaceAll(plain, ",", "")
	}
	if !decimal().MatchString(plain) {
		return nil, false
	}
	return new(big.Rat).SetString(plain)
}
