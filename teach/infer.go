package teach

import (
	"maps"
	"regexp"
	"strings"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/verifier"
)

const isoFormat = "YYYY-MM-DD"

// dateFormats are tried in order, so a padded format wins when the text fits both.
var dateFormats = []string{
	isoFormat,
	"YYYY/MM/DD",
	"DD.MM.YYYY",
	"D.M.YYYY",
	"DD.MM.YY",
	"DD/MM/YYYY",
	"MM/DD/YYYY",
	"D/M/YYYY",
	"M/D/YYYY",
	"DD/MM/YY",
	"MM/DD/YY",
	"DD-MM-YYYY",
	"MM-DD-YYYY",
	"D MMM YYYY",
	"D MMMM YYYY",
	"DD-MMM-YYYY",
	"MMM D, YYYY",
	"MMMM D, YYYY",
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

var (
	// amount has one or two decimals. With three, the mark might separate thousands.
	amount = regexp.MustCompile(`^-?(0|[1-9]\d*)([.,])\d\d?$`)
	whole  = regexp.MustCompile(`^-?(0|[1-9]\d*)$`)
)

// infer types a value by its look. What could be read two ways is text, unless the database shows how
// the application read it.
func (c *compiler) infer(text string, multiline bool) bundles.Param {
	readings := map[string]bool{}
	for _, format := range dateFormats {
		if date, ok := bundles.ReadDate(text, format); ok {
			readings[date.Format(time.DateOnly)] = true
		}
	}
	if len(readings) > 1 {
		maps.DeleteFunc(readings, func(iso string, _ bool) bool {
			return !c.stored(func(v verifier.Value) bool { return strings.HasPrefix(v.Text, iso) })
		})
	}
	for iso := range readings {
		if format := formatOf(text, iso); format != "" && len(readings) == 1 && !multiline {
			return bundles.Param{Type: bundles.Date, Format: strings.TrimPrefix(format, isoFormat)}
		}
	}
	asText := c.stored(func(v verifier.Value) bool { return v == verifier.Value{Kind: verifier.Text, Text: text} })
	asNumber := c.stored(func(v verifier.Value) bool {
		return v.Kind == verifier.Number && (v.Text == text || strings.HasPrefix(v.Text, text+"."))
	})
	switch parts := amount.FindStringSubmatch(text); {
	case multiline || asText:
	case parts != nil && parts[2] == ",":
		return bundles.Param{Type: bundles.Number, Format: bundles.DecimalComma}
	case parts != nil || whole.MatchString(text) && asNumber:
		return bundles.Param{Type: bundles.Number}
	}
	return bundles.Param{Type: bundles.Text, Multiline: multiline}
}

// stored reports whether the demonstration wrote a value that passes a test.
func (c *compiler) stored(test func(verifier.Value) bool) bool {
	if c.Evidence == nil {
		return false
	}
	for _, diff := range c.Evidence.Actions {
		for _, change := range diff.Changes {
			for column, value := range change.After {
				if value != change.Before[column] && test(value) {
					return true
				}
			}
		}
	}
	return false
}
