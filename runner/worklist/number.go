package worklist

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/cockroachdb/apd/v3"
	"golang.org/x/text/width"

	"github.com/reprise/reprise/internal/pattern"
	"github.com/reprise/reprise/runner/worklist/table"
)

var (
	// withPoint and withComma allow separators of thousands, in threes or in the Indian way.
	withPoint = pattern.Lazy(`^(\d*|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3}|[1-9]\d{0,2}( \d{3})+)(\.\d+)?$`)
	withComma = pattern.Lazy(`^(\d*|[1-9]\d{0,2}(\.\d{3})+|[1-9]\d{0,2}( \d{3})+)(,\d+)?$`)
	// scientific has a short exponent, since a longer one is how a spreadsheet shows a value that it has rounded.
	scientific = pattern.Lazy(`^-?\d+(\.\d+)?[eE][-+]?0?\d$`)
)

// readNumber reads a number with a decimal point and with a decimal comma, and gives its currency sign.
func readNumber(text string) (r readings, currency string) {
	if text != "" && strings.Trim(text, "0123456789") == "" {
		return readings{text, text}, ""
	}
	if scientific().MatchString(text) {
		return readings{first: plainest(text)}, ""
	}
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Sc, r):
			currency += string(r)
			return -1
		case unicode.IsSpace(r) || r == '\'' || r == '’':
			return ' '
		case r == '−':
			return '-'
		}
		return r
	}, width.Narrow.String(text)))
	sign := ""
	for _, marks := range [][2]string{{"-", ""}, {"", "-"}, {"(", ")"}, {"+", ""}} {
		if len(text) > 1 && strings.HasPrefix(text, marks[0]) && strings.HasSuffix(text, marks[1]) {
			text = strings.TrimSpace(text[len(marks[0]) : len(text)-len(marks[1])])
			if marks[0] != "+" {
				sign = "-"
			}
			break
		}
	}
	under := func(pattern *regexp.Regexp, mark string) string {
		if text == "" || !pattern.MatchString(text) {
			return ""
		}
		whole, fraction, _ := strings.Cut(text, mark)
		whole = strings.Join(strings.FieldsFunc(whole, func(r rune) bool { return r < '0' }), "")
		return strings.TrimSuffix(sign+cmp.Or(whole, "0")+"."+fraction, ".")
	}
	return readings{under(withPoint(), "."), under(withComma(), ",")}, currency
}

// plainest spells a number with no exponent and no needless zero. Other text stays as it is.
func plainest(number string) string {
	d, _, err := apd.NewFromString(number)
	if err != nil || max(d.Exponent, -d.Exponent) > 30 {
		return number
	}
	d.Reduce(d)
	return d.Text('f')
}

func (h *habit) number(c table.Cell, decimal string) (string, error) {
	switch {
	case strings.Contains(c.Text, "%"):
		return "", fmt.Errorf(
			"%q reads two ways, as a percentage and as a fraction; write the number that is to be typed",
			c.Text,
		)
	case strings.ContainsAny(c.Exact, "eE"):
		return plainest(c.Exact), nil
	case c.Exact != "":
		return strings.TrimSuffix(c.Exact, ".0"), nil
	}
	r, currency := readNumber(c.Text)
	switch decimal {
	case ".":
		r.second = ""
	case ",":
		r.first = ""
	}
	h.currency = cmp.Or(h.currency, currency)
	if currency != "" && currency != h.currency {
		return "", fmt.Errorf("%q is in another currency than the %s above it", c.Text, h.currency)
	}
	switch value := r.under(h.ways); {
	case r == readings{}:
		return "", fmt.Errorf("%q is not a number", c.Text)
	case value == "":
		return "", fmt.Errorf(
			`%q reads two ways, as %s and as %s; add --decimal . or --decimal ,`,
			c.Text,
			r.first,
			r.second,
		)
	default:
		// Programs write a whole number as 3.0, which a field for whole numbers may refuse.
		return strings.TrimSuffix(value, ".0"), nil
	}
}
