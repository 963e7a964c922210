package table

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/internal/words"
)

// titleRows is how many rows may stand above the header.
const titleRows = 50

// Fold reduces a column's name to its letters and digits, so that "Unit Price" is unit_price.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKD.String(name))
}

// header is a row that may be the header.
type header struct {
	number  int
	names   []string
	missing []string
}

func newHeader(number int, names, wanted []string) header {
	h := header{number: number}
	var folded []string
	for _, name := range names[:min(len(names), MaxColumns+1)] { // One too many is enough to refuse it.
		h.names = append(h.names, strings.TrimSpace(name))
		folded = append(folded, Fold(name))
	}
	h.missing = slices.DeleteFunc(slices.Clone(wanted), func(w string) bool { return slices.Contains(folded, Fold(w)) })
	return h
}

// beats prefers the row with more of the wanted columns, and then the one with more names.
func (h header) beats(o header) bool {
	if o.names == nil || len(h.missing) != len(o.missing) {
		return o.names == nil || len(h.missing) < len(o.missing)
	}
	return len(h.named()) > len(o.named())
}

func (h header) named() []string {
	return slices.DeleteFunc(slices.Clone(h.names), func(name string) bool { return name == "" })
}

// bestHeader picks among a file's first rows, which are numbered as numbers says.
func bestHeader(rows [][]string, numbers []int, wanted []string) (best header) {
	for i, row := range rows {
		if h := newHeader(numbers[i], row, wanted); h.beats(best) {
			best = h
			if len(h.missing) == 0 {
				break
			}
		}
	}
	return best
}

// table starts a table under the header, or says which column it lacks.
func (h header) table(wanted []string) (*Table, error) {
	switch {
	case len(h.names) > MaxColumns:
		return nil, fmt.Errorf("it has more than %d columns", MaxColumns)
	case len(h.named()) == 0:
		return nil, errors.New("the file is empty")
	case slices.ContainsFunc(h.names, undecodable):
		return nil, fmt.Errorf("row %d holds bytes that are not text; %s", h.number, encodingAdvice)
	case len(h.missing) > 0:
		return nil, h.lack(wanted)
	}
	t := &Table{Header: h.names, Index: map[string]int{}}
	for _, name := range wanted {
		for i, have := range h.names {
			if Fold(have) != Fold(name) {
				continue
			}
			if first, twice := t.Index[name]; twice && first != i {
				return nil, fmt.Errorf("columns %d and %d are both called %q; rename one", first+1, i+1, have)
			}
			t.Index[name] = i
		}
	}
	return t, nil
}

func (h header) lack(wanted []string) error {
	spare := slices.DeleteFunc(h.named(), func(name string) bool {
		return slices.ContainsFunc(wanted, func(w string) bool { return Fold(w) == Fold(name) })
	})
	first := h.missing[0]
	text := fmt.Sprintf("the header (row %d) has no column for %s", h.number, words.List(h.missing))
	if len(spare) > 0 {
		text += fmt.Sprintf("; the nearest to %s is %.60q", first, words.Nearest(first, spare))
	}
	return fmt.Errorf(
		"%s. Rename a column, name one with --column %s=HEADER, or give every row one value with --param %[2]s=VALUE",
		text,
		first,
	)
}

var (
	totalLabel = lexicon.Pattern(`^{total}:?$`)
	ruler      = regexp.MustCompile(`^[-=_:+ ]{3,}$`)
	// formulaError is what a spreadsheet shows in place of a value that it could not compute or fit.
	formulaError = regexp.MustCompile(`^#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!|#{3,})$`)
)

// tidy drops the rows that are no records, and refuses cells that hold no value.
func (t *Table) tidy() error {
	t.Rows = slices.DeleteFunc(t.Rows, t.isFurniture)
	if n := len(t.Rows); n > 1 && t.isTotal(t.Rows[n-1]) {
		t.Notes = append(t.Notes, fmt.Sprintf("Row %d is a total, and is left out.", t.Rows[n-1].Number))
		t.Rows = t.Rows[:n-1]
	}
	if len(t.Rows) == 0 {
		return errors.New("it has no rows below its header")
	}
	wanted := make([]bool, len(t.Header))
	for _, i := range t.Index {
		wanted[i] = true
	}
	for _, row := range t.Rows {
		if t.isTotal(row) {
			return fmt.Errorf("row %d looks like a total, not a record; remove it", row.Number)
		}
		for i, c := range row.Cells {
			switch {
			case undecodable(c.Text):
				return t.Errorf(row, i, "it holds bytes that are not text; %s", encodingAdvice)
			case wanted[i] && len(c.Text) > MaxCell:
				return t.Errorf(row, i, "it holds more than %d KB", MaxCell>>10)
			case wanted[i] && strings.HasPrefix(c.Text, "#") && formulaError.MatchString(c.Text):
				return t.Errorf(row, i, "%s is a spreadsheet's error, not a value", c.Text)
			}
		}
	}
	return nil
}

// isFurniture reports whether a row is a ruled line, or the header again.
func (t *Table) isFurniture(row Row) bool {
	ruled, repeats := true, true
	for i, c := range row.Cells {
		ruled = ruled && (c.Text == "" || ruler.MatchString(c.Text))
		repeats = repeats && c.Text == t.Header[i]
	}
	return (ruled || repeats) && len(row.Cells) > 1
}

// isTotal reports whether a row says "Total" first, and has nothing after that but sums and gaps.
func (t *Table) isTotal(row Row) bool {
	first := slices.IndexFunc(row.Cells, func(c Cell) bool { return c.Text != "" })
	if first < 0 || len(row.Cells) < 2 || len(row.Cells[first].Text) > len("grand totals:") ||
		!totalLabel().MatchString(row.Cells[first].Text) {
		return false
	}
	gaps := first > 0
	for i, c := range row.Cells[first+1:] {
		if strings.ContainsFunc(c.Text, unicode.IsLetter) {
			return false
		}
		gaps = gaps || c.Text == "" && t.Header[first+1+i] != ""
	}
	return gaps
}
