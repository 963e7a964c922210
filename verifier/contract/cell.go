package contract

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/source"
)

// A key of a Match names a cell. Besides a column or a document's path, that may be a path inside a column, as in
// settings->address.city, or several columns read as one text, as in "{first} {last}".

// Inside parts a column from a path within its value.
const Inside = "->"

var columnMark = regexp.MustCompile(`\{([^{}]+)\}`)

// ColumnsOf lists the columns that a cell is read from.
func ColumnsOf(cell string) []string {
	if column, _, inside := strings.Cut(cell, Inside); inside || !strings.Contains(cell, "{") {
		return []string{column}
	}
	var columns []string
	for _, m := range columnMark.FindAllStringSubmatch(cell, -1) {
		columns = append(columns, m[1])
	}
	if columns == nil {
		return []string{cell}
	}
	return columns
}

// IsColumn reports whether a cell is a whole column or a document's path, which a reader can look up.
func IsColumn(cell string) bool { return ColumnsOf(cell)[0] == cell }

// CellAt gives what a row holds in a cell: nothing if it has no such cell, and several values for a path with a *.
func CellAt(row source.Row, cell string) []source.Value {
	if values := row.At(cell); values != nil || IsColumn(cell) {
		return values
	}
	if column, path, inside := strings.Cut(cell, Inside); inside {
		return document.Unpack(row[column]).At(path)
	}
	text := columnMark.ReplaceAllStringFunc(cell, func(mark string) string { return row[mark[1:len(mark)-1]].Text })
	return texts(strings.TrimSpace(text))
}

// longestSplit bounds the look-ups for one text.
const longestSplit = 256

// Splits lists the ways in which a text may be spread over the two columns of a cell such as "{first} {last}".
func Splits(cell, text string) []source.Row {
	columns := ColumnsOf(cell)
	if len(columns) != 2 || len(text) > longestSplit {
		return nil
	}
	around := columnMark.Split(cell, -1)
	text = strings.TrimSuffix(strings.TrimPrefix(text, around[0]), around[2])
	both := texts(text)[0]
	splits := []source.Row{{columns[0]: both}, {columns[1]: both}}
	for i := range text {
		if rest, ok := strings.CutPrefix(text[i:], around[1]); ok {
			parts := texts(text[:i], rest)
			splits = append(splits, source.Row{columns[0]: parts[0], columns[1]: parts[1]})
		}
	}
	return splits
}

// Strays lists the cells that a change wrote inside a column, where some paths are listed and they are not.
func Strays(c source.Change, listed []string) []string {
	var columns, strays []string
	for _, cell := range listed {
		if column, _, inside := strings.Cut(cell, Inside); inside && !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	for _, column := range columns {
		inner := source.Change{Before: document.Unpack(c.Before[column]), After: document.Unpack(c.After[column])}
		for _, path := range inner.Columns() {
			covers := func(cell string) bool { return source.PathCovers(cell, column+Inside+path) }
			if !slices.ContainsFunc(listed, covers) && !slices.Contains(listed, column) {
				strays = append(strays, column+Inside+path)
			}
		}
	}
	return strays
}
