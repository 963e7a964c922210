package worklist

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/runner/worklist/table"
	"github.com/reprise/reprise/verifier"
)

// Options say how a file's rows become items.
type Options struct {
	// Batch names the list. Without it, the list is known by its place and its rows; see [Placing].
	Batch string
	// GroupBy names the columns whose values are the same in all rows of one item.
	GroupBy []string
	// Params are values for every row, and Columns the headers that are not their parameter's name.
	Params, Columns map[string]string
	// Encoding and Sheet are as in table.Want.
	Encoding, Sheet string
	// DateFormat, such as DD/MM/YYYY, and Decimal, a point or a comma, settle values that read two ways.
	DateFormat, Decimal string
	// HiddenRows says what becomes of the rows that a workbook hides. With no answer they are a fault.
	HiddenRows HiddenRows
	// KeepRows are the numbers of rows that are records, although they look like totals or notes.
	KeepRows []int
}

// HiddenRows is what to do with the rows that a workbook hides or filters out.
type HiddenRows string

// The choices.
const (
	EnterHidden HiddenRows = "enter"
	SkipHidden  HiddenRows = "skip"
)

// List is a file's rows as items for one flow.
type List struct {
	Name, Path string
	Table      *table.Table
	// Notes tell of what was left out.
	Notes []string

	// Items are made when they are asked for, since a million of them would take a gigabyte.
	reader *itemReader
	groups groups
	// nth is each item's place among those that equal it.
	nth []int32
	// named is set when the user gave the name.
	named bool
	// earlier has the items that were begun when the flow had fewer parameters.
	earlier map[int]earlierKey
}

// earlierKey is an item's key, and the parameters that go with it.
type earlierKey struct {
	key     string
	knownBy []string
}

// Len is how many items the list has.
func (l *List) Len() int { return l.groups.len() }

// Item gives the item at a position.
func (l *List) Item(i int) *Item {
	item := l.reader.item(l.groups.rows(i))
	item.Key = verifier.RowKey(l.Name, int(l.nth[i]))
	if earlier, begun := l.earlier[i]; begun {
		item.Key = earlier.key
		item.KnownBy = earlier.knownBy
	}
	return &item
}

// Item is one run's worth of a list.
type Item struct {
	// Rows are positions in the table's rows.
	Rows []int
	// Params are in standard form.
	Params map[string]string
	// Key is the caller's key for the ledger, which adds the values to it. It tells equal items apart by
	// their count, and holds no row number, so that sorting or correcting the file changes no other key.
	Key string
	// KnownBy is set for an item that was begun when the flow had only these parameters.
	KnownBy []string
}

// Identity is the same for items that the ledger takes for the same write, their keys apart.
func (l *List) Identity(item *Item) string {
	identity := l.reader.identity(item.Params)
	return string(identity[:])
}

// Number is that of an item's first row in the file.
func (l *List) Number(item *Item) int { return l.Table.Number(item.Rows[0]) }

// resultsMark ends the name of a results file, before its extension.
const resultsMark = ".results"

// ResultsPath is where a list's results go by default: beside it, as a workbook if it is one, else as CSV.
func (l *List) ResultsPath() string {
	extension := filepath.Ext(l.Path)
	stem := strings.TrimSuffix(l.Path, extension) + resultsMark
	switch strings.ToLower(extension) {
	case ".xlsx", ".tsv":
		return stem + extension
	case ".ods":
		return stem + ".xlsx"
	}
	return stem + ".csv"
}

// Typed is an item with its values as the application is to get them.
type Typed struct {
	Row    int                       `json:"row"`
	Params map[string]string         `json:"params"`
	Lists  map[string][]bundles.Item `json:"lists,omitempty"`
}

// Typed spells an item's values as they will be typed.
func (l *List) Typed(flow *bundles.Flow, item *Item) Typed {
	typed := Typed{Row: l.Number(item), Params: map[string]string{}, Lists: map[string][]bundles.Item{}}
	values := bundles.NewValues(flow.Params, item.Params)
	for name := range item.Params {
		if flow.Params[name].Type != bundles.List {
			typed.Params[name] = values.Text(bundles.Value{Param: name})
			if item.Params[name] == bundles.Clear {
				typed.Params[name] = bundles.Clear
			}
			continue
		}
		typed.Lists[name] = values.Items(name)
		for _, line := range typed.Lists[name] {
			for field := range line {
				line[field] = bundles.NewValues(flow.Params, line).Text(bundles.Value{Param: field})
			}
		}
	}
	return typed
}

// label gives the start of each value in an item's first row, by which a person knows it.
func (l *List) label(item *Item) string {
	cells := l.Table.Row(item.Rows[0])
	var values []string
	for _, column := range slices.Compact(slices.Sorted(maps.Values(l.Table.Index))) {
		if text := cells[column].Text; text != "" {
			values = append(values, fmt.Sprintf("%.40s", text))
		}
	}
	return strings.Join(values, " · ")
}
