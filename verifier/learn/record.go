package learn

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/source"
)

// mostInnerCells is the most values written inside one document that are explained one by one. With more, the
// document is taken as a text.
const mostInnerCells = 150

// line is one changed row, with the cells inside its documents beside its columns.
type line struct {
	source.Change
	// written are the cells that the change wrote, in order of name.
	written []string
	// places are those of the changes behind it, among its action's. An update in a table with no key has two,
	// and a look-up row that was found has none.
	places []int
	// item is the values of the list's item that the row is for.
	item []Param
}

// newLine unpacks a change's documents, unless one of some parameters is the whole of one.
func newLine(c source.Change, params []Param, places ...int) *line {
	packed := filter(c.Columns(), func(column string) bool {
		inner := source.Change{Before: document.Unpack(c.Before[column]), After: document.Unpack(c.After[column])}
		typed := func(p Param) bool { return p.Value.Text == c.After[column].Text }
		whole := inner.After == nil || c.Before[column].Text != "" && inner.Before == nil
		return !whole && len(inner.Columns()) <= mostInnerCells && !slices.ContainsFunc(params, typed)
	})
	l := &line{Change: c, places: places}
	if !c.Inserted() {
		l.Before = unpacked(c.Before, packed)
	}
	if !c.Deleted() {
		l.After = unpacked(c.After, packed)
		l.written = filter(l.Columns(), func(cell string) bool { return !slices.Contains(packed, cell) })
	}
	return l
}

// record is what will be one effect: a changed row, or one for each item of a list.
type record struct {
	name  string
	table *source.Table
	lines []*line
	list  string
	// entry is the column that says what kind of row it is, as the key of a key/value row does, or "".
	entry string
	// peers are the rows of its kind in the history.
	peers []source.Row

	// picks finds a row that was there before.
	picks contract.Match
	// values explains each cell. Those in entered are where parameters are stored, and those in derived are checked
	// once the row has been found.
	values           contract.Match
	entered, derived map[string]bool
	doubts           []doubt
}

// doubt is a cell whose explanation the evidence does not settle, with the others that it allows, best first.
type doubt struct {
	cell   string
	rivals []contract.Expr
	// elsewhere are other cells that may be where the cell's parameter is stored.
	elsewhere []placement
}

func (r *record) first() *line { return r.lines[0] }

// written lists the cells that any line wrote, in the order of the table's columns. The store's own stamps are not
// among them.
func (r *record) written() []string {
	var cells []string
	for _, l := range r.lines {
		cells = append(cells, l.written...)
	}
	return r.inOrder(filter(cells, func(cell string) bool {
		return !slices.ContainsFunc(r.table.Stamps, func(stamp string) bool { return source.PathCovers(stamp, cell) })
	}))
}

func (r *record) inOrder(cells []string) []string {
	place := func(cell string) int {
		column := contract.ColumnsOf(cell)[0]
		return slices.IndexFunc(r.table.Columns, func(c source.Column) bool { return c.Name == column })
	}
	cells = slices.Compact(slices.Sorted(slices.Values(cells)))
	slices.SortStableFunc(cells, func(a, b string) int { return place(a) - place(b) })
	return cells
}

// isFixed reports whether the record is the same old row in each write.
func (r *record) isFixed() bool {
	return r.picks != nil && !slices.ContainsFunc(r.picks.Columns(), func(cell string) bool {
		return r.picks[cell].Const == nil
	})
}

// isExplained reports whether a cell has a value, alone or as part of a text that is split.
func (r *record) isExplained(cell string) bool {
	for key := range r.values {
		if key == cell || !strings.Contains(key, contract.Inside) && slices.Contains(contract.ColumnsOf(key), cell) {
			return true
		}
	}
	return false
}

// open lists the written cells that have yet to be explained.
func (r *record) open() []string {
	return filter(r.written(), func(cell string) bool { return !r.isExplained(cell) })
}

// cellOf gives a cell of the record as another effect's expression reads it.
func (r *record) cellOf(cell string) contract.Expr { return contract.Expr{Effect: r.name + "." + cell} }

// nameOf is what a cell is called: its column, and in a key/value row its key too.
func (r *record) nameOf(cell string) string {
	return strings.TrimSpace(cell + " " + r.first().Row()[r.entry].Text)
}

// isValueColumn reports whether a column is named like the one that holds a key/value table's values.
func isValueColumn(column string) bool {
	words := nameWords(column)
	return len(words) > 0 && len(words[len(words)-1]) <= len("value") && lexicon.ValueColumn.Within(words[len(words)-1])
}
