package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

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

// HasName reports whether one of some columns' names folds as another does.
func HasName(names []string, name string) bool {
	folded := Fold(name)
	return slices.ContainsFunc(names, func(have string) bool { return Fold(have) == folded })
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
	if o.names == nil {
		return true
	}
	if len(h.missing) != len(o.missing) {
		return len(h.missing) < len(o.missing)
	}
	return len(h.named()) > len(o.named())
}

func (h header) named() []string {
	return slices.DeleteFunc(slices.Clone(h.names), func(name string) bool { return name == "" })
}

// bestHeader picks among a file's first rows, which are numbered as numbers says.
func bestHeader(rows [][]string, numbers []int, wanted []string) (best header) {
	if len(wanted) == 0 {
		return firstFullRow(rows, numbers)
	}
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

// firstFullRow is the header of a file whose columns are not known. A title above it has fewer cells than most rows, and
// it may itself leave one column unnamed.
func firstFullRow(rows [][]string, numbers []int) header {
	var headers []header
	var widths []int
	for i, row := range rows {
		if h := newHeader(numbers[i], row, nil); len(h.named()) > 0 {
			headers = append(headers, h)
			widths = append(widths, len(h.named()))
		}
	}
	if headers == nil {
		return header{}
	}
	usual := slices.Sorted(slices.Values(widths))[len(widths)/2]
	return headers[slices.IndexFunc(widths, func(width int) bool { return width >= usual-1 && 2*width > usual })]
}

// maxTypo is how many letters of a column's name a slip of the hand changes.
const maxTypo = 2

// misspelt reports whether the header has some of the wanted columns, and each other one nearly.
func (h header) misspelt(wanted []string) bool {
	for _, name := range h.missing {
		nearly := func(have string) bool {
			distance := levenshtein.ComputeDistance(Fold(have), Fold(name))
			return !HasName(wanted, have) && distance <= min(maxTypo, len(name)/2)
		}
		if !slices.ContainsFunc(h.named(), nearly) {
			return false
		}
	}
	return len(h.missing) > 0 && len(h.missing) < len(wanted)
}

// table starts a table under the header, or says which column it lacks.
func (h header) table(wanted []string) (*Table, error) {
	switch {
	case len(h.names) > MaxColumns:
		return nil, fmt.Errorf("it has more than %d columns", MaxColumns)
	case len(h.named()) == 0:
		return nil, errEmpty
	case slices.ContainsFunc(h.names, undecodable):
		return nil, fmt.Errorf("row %d holds bytes that are not text; %s", h.number, encodingAdvice)
	case len(h.missing) > 0:
		return nil, h.missingError(wanted)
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

func (h header) missingError(wanted []string) error {
	spare := slices.DeleteFunc(h.named(), func(name string) bool { return HasName(wanted, name) })
	first := h.missing[0]
	text := fmt.Sprintf("the header (row %d) has no column for %s", h.number, words.List(h.missing))
	if len(spare) > 0 {
		text += fmt.Sprintf("; the nearest to %s is %.60q", first, words.Nearest(first, spare))
	}
	const advice = "%s. Rename a column, name one with --column %s=HEADER, " +
		"or give every row one value with --param %[2]s=VALUE"
	return &MissingError{Columns: h.missing, text: fmt.Sprintf(advice, text, first)}
}

// MissingError says that the header lacks some of the columns that are wanted.
type MissingError struct {
	Columns []string
	text    string
}

func (e *MissingError) Error() string { return e.text }
