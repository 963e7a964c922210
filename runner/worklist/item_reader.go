package worklist

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/runner/worklist/table"
)

// itemReader makes items of a table's rows, and notes what is wrong with them.
type itemReader struct {
	*layout
	table *table.Table
	// formats has the format of each parameter's column.
	formats map[string]*columnFormat
	// dates has the values of the first cells that were read as dates, which are slow to read and often repeat. It
	// no longer changes once every item has been made.
	dates  map[paramCell]string
	faults faults
}

type paramCell struct {
	param string
	cell  table.Cell
}

// maxDates is more than a list has different days.
const maxDates = 20_000

// newItemReader learns each column's format from its cells. A column of a delimited file that shows none follows
// the others of its type, since one program wrote them all.
func newItemReader(l *layout, t *table.Table) *itemReader {
	r := &itemReader{layout: l, table: t, formats: map[string]*columnFormat{}, dates: map[paramCell]string{}}
	byType := map[bundles.ParamType]convention{}
	for _, name := range l.fromFile {
		f := &columnFormat{
			kind:       l.flow.Params[name].Type,
			dateFormat: l.options.DateFormat,
			decimal:    l.options.Decimal,
			observed:   map[string]bool{},
		}
		if f.kind != bundles.Text {
			for row := range t.Len() {
				f.observe(r.cell(row, name))
			}
		}
		r.formats[name] = f
		byType[f.kind] |= f.shown
	}
	for _, f := range r.formats {
		if f.shown == 0 && t.Separator != 0 {
			f.shown = byType[f.kind]
		}
	}
	return r
}

func (r *itemReader) column(param string) int { return r.table.Index[r.header(param)] }

func (r *itemReader) cell(row int, param string) table.Cell {
	return r.table.Cell(row, r.column(param))
}

// onlyLineIsFilled reports whether a row has none of a record's own values.
func (r *itemReader) onlyLineIsFilled(row int) bool {
	fillsRecord := func(name string) bool { return !r.inLine(name) && r.cell(row, name).Text != "" }
	return !slices.ContainsFunc(r.fromFile, fillsRecord)
}

// item makes one item of its rows, all but its key.
func (r *itemReader) item(rows []int) Item {
	params := make(map[string]string, len(r.flow.Params))
	for name, p := range r.flow.Params {
		if takesOneValue(p) && !r.inLine(name) && r.formats[name] == nil {
			params[name] = r.value(rows[0], name)
		}
	}
	for _, name := range r.fromFile {
		if !r.inLine(name) {
			params[name] = r.recordValue(rows, name)
		}
	}
	for _, list := range slices.Sorted(maps.Keys(r.lists)) {
		params[list] = bundles.ListValue(r.lines(rows, r.lists[list]))
	}
	return Item{Rows: rows, Params: params}
}

// recordValue gives the value of one of a record's own columns, which is filled once or the same in each row.
func (r *itemReader) recordValue(rows []int, name string) string {
	at := max(slices.IndexFunc(rows, func(row int) bool { return r.cell(row, name) != table.Cell{} }), 0)
	first := r.cell(rows[at], name)
	value := r.value(rows[at], name)
	for _, row := range rows[at+1:] {
		c := r.cell(row, name)
		mergedWithFirst := c.Continued && c.Text == first.Text
		if c == (table.Cell{}) || c == first || mergedWithFirst || r.value(row, name) == value {
			continue
		}
		const text = "it has %q, and row %d of the same record has %q; " +
			"if they are two records, add the column to --group-by"
		firstRow := r.table.Number(rows[at])
		r.faults.add(r.table.Errorf(row, r.column(name), text, c.Text, firstRow, first.Text))
	}
	return value
}

// lines gives a line of a list parameter for each row that fills any of its fields.
func (r *itemReader) lines(rows []int, fields []string) []bundles.Item {
	var lines []bundles.Item
	for _, row := range rows {
		filled := func(name string) bool {
			return slices.Contains(r.fromFile, name) && r.cell(row, name) != table.Cell{}
		}
		if !slices.ContainsFunc(fields, filled) {
			continue
		}
		line := bundles.Item{}
		for _, name := range fields {
			line[name] = r.value(row, name)
		}
		lines = append(lines, line)
	}
	if len(lines) > bundles.MaxItems {
		first := r.table.Number(rows[0])
		r.faults.add(fmt.Errorf("row %d starts a record with more than %d lines", first, bundles.MaxItems))
	}
	return lines
}

// value gives a parameter's value in a row, in standard form, and notes any fault in it.
func (r *itemReader) value(row int, name string) string {
	if r.formats[name] == nil {
		value, _ := r.flow.Params[name].Parse(r.options.Params[name]) // The options and the defaults are checked.
		return value
	}
	key := paramCell{name, r.cell(row, name)}
	isDate := r.formats[name].kind == bundles.Date
	if isDate && r.dates[key] != "" {
		return r.dates[key]
	}
	value, err := r.parse(key.cell, name)
	switch {
	case err != nil:
		r.faults.add(r.table.Errorf(row, r.column(name), "%w", err))
	case isDate && value != "" && len(r.dates) < maxDates:
		r.dates[key] = value
	}
	return value
}

func (r *itemReader) parse(c table.Cell, name string) (string, error) {
	text, err := r.formats[name].read(c)
	if err != nil {
		return "", err
	}
	p := r.flow.Params[name]
	if p.Type == bundles.File && text != "" && !filepath.IsAbs(text) && !bundles.IsClear(text) {
		text = filepath.Join(r.folder, text)
	}
	value, err := p.Parse(text)
	if err == nil && (value == "" || value == bundles.Clear) && slices.Contains(r.picking, name) {
		return "", errors.New("it is empty, and it selects the record")
	}
	return value, cmp.Or(err, p.CheckFile(value))
}

// identity is the same for items that the ledger takes for the same write.
func (r *itemReader) identity(params map[string]string) [sha256.Size]byte {
	stored := bundles.NewValues(r.flow.Params, params).Identifying()
	for _, name := range r.signIn {
		delete(stored.Values, name)
	}
	return sha256.Sum256([]byte(stored.Identity()))
}
