package worklist

import (
	"cmp"
	"fmt"
	"strings"

	"golang.org/x/text/width"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/pattern"
	"github.com/reprise/reprise/runner/worklist/table"
)

// habit is how a column writes what could be read two ways, as its other cells show.
type habit struct {
	// ways has a bit for each reading that some cell allows alone: first or second.
	ways way
	// spellsNo is set when a yes-or-no column says no in words, so that a blank is not a no.
	spellsNo bool
	currency string
}

// way is one of two readings: day or month first, a decimal point or a decimal comma.
type way uint8

const (
	first way = 1 << iota
	second
)

// readings is a cell's value under each way, or "" where it has none.
type readings struct{ first, second string }

// only gives the way that alone reads the cell, if there is one.
func (r readings) only() way {
	switch {
	case r.first != "" && r.second == "":
		return first
	case r.first == "" && r.second != "":
		return second
	}
	return 0
}

// under gives the value that the ways leave, or "" when they leave two.
func (r readings) under(ways way) string {
	switch {
	case r.first == r.second || r.only() != 0:
		return cmp.Or(r.first, r.second)
	case ways == first:
		return r.first
	case ways == second:
		return r.second
	}
	return ""
}

// spelling reads cells as the file writes them.
type spelling struct {
	habits              map[string]*habit
	dateFormat, decimal string
}

// survey learns each column's habit. A column of a delimited file that shows none follows the others
// of its type, since one program wrote them all.
func survey(b *binder) spelling {
	s := spelling{map[string]*habit{}, b.DateFormat, b.Decimal}
	shared := map[bundles.ParamType]way{}
	for _, name := range b.fed {
		h, kind := &habit{}, b.flow.Params[name].Type
		for r := range b.Table.Rows {
			switch c := b.cell(r, name); {
			case c.Exact != "":
			case kind == bundles.Date:
				h.ways |= numericDate(c.Text).only()
			case kind == bundles.Number:
				r, _ := readNumber(c.Text)
				h.ways |= r.only()
			case kind == bundles.Boolean:
				value, _ := bundles.ParseBoolean(c.Text)
				h.spellsNo = h.spellsNo || value == "false"
			}
		}
		s.habits[name] = h
		shared[kind] = shared[kind] | h.ways
	}
	for name, h := range s.habits {
		if h.ways == 0 && b.Table.Separator != 0 {
			h.ways = shared[b.flow.Params[name].Type]
		}
	}
	return s
}

// rounded is what a spreadsheet makes of a long identifier that it takes for a number.
var rounded = pattern.Lazy(`^\d([.,]\d+)?E\+\d\d$`)

// read gives a cell in the standard form of its type.
func (s spelling) read(name string, kind bundles.ParamType, c table.Cell) (string, error) {
	h := s.habits[name]
	switch {
	case kind == bundles.Boolean:
		return h.boolean(c.Text), nil
	case c.Text == "":
		return "", nil
	case kind == bundles.Date:
		c.Text = width.Narrow.String(c.Text)
		return h.date(c, s.dateFormat)
	case kind == bundles.Number:
		return h.number(c, s.decimal)
	case strings.Contains(c.Text, "E+") && rounded().MatchString(c.Text):
		return "", fmt.Errorf(
			"a spreadsheet has rounded this to %s; format the column as text and enter the value again",
			c.Text,
		)
	}
	return c.Text, nil
}

// boolean also takes a tick for yes, and in a column of ticks a blank for no.
func (h *habit) boolean(text string) string {
	switch strings.ToLower(text) {
	case "x", "✓", "✔", "t":
		return "true"
	case "f":
		return "false"
	case "":
		if !h.spellsNo {
			return "false"
		}
	}
	return text
}
