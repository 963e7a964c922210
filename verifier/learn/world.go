package learn

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/source"
)

// How many links lie between a row and a parameter. A visit's patient is one away, and the patient's party two.
const (
	nearestLink  = 1
	farthestLink = 2
)

// world is what a capture shows of the database just before one action.
type world struct {
	capture *Capture
	schema  schema
	action  int

	known   map[string][]source.Row
	past    map[string][]source.Row
	indexes map[tableColumn]map[string][]source.Row
}

type tableColumn struct{ table, column string }

func newWorld(capture *Capture, action int) *world {
	return &world{
		capture: capture,
		schema:  capture.schema(),
		action:  action,
		known:   map[string][]source.Row{},
		past:    map[string][]source.Row{},
		indexes: map[tableColumn]map[string][]source.Row{},
	}
}

// rows lists the rows of a table that are known to have been there, those of its sample first.
func (w *world) rows(table string) []source.Row {
	if rows, done := w.known[table]; done {
		return rows
	}
	key := w.schema.table(table).Key
	var order []string
	byKey := map[string]source.Row{}
	replace := func(gone, came source.Row) {
		if gone != nil {
			byKey[gone.Key(key)] = nil
		}
		if came == nil {
			return
		}
		if _, listed := byKey[came.Key(key)]; !listed {
			order = append(order, came.Key(key))
		}
		byKey[came.Key(key)] = came
	}
	for _, row := range slices.Concat(w.capture.knownRows(table), w.capture.Referred[table]) {
		if byKey[row.Key(key)] == nil {
			replace(nil, row)
		}
	}
	inTable := func(c source.Change) bool { return c.Table == table }
	for _, diff := range w.capture.Actions[:w.action] {
		for _, c := range filter(diff.Changes, inTable) {
			replace(c.Before, c.After)
		}
	}
	for _, diff := range slices.Backward(w.capture.Actions[w.action:]) {
		for _, c := range filter(diff.Changes, inTable) {
			replace(c.After, c.Before)
		}
	}
	var rows []source.Row
	for _, k := range order {
		if byKey[k] != nil {
			rows = append(rows, byKey[k])
			byKey[k] = nil
		}
	}
	w.known[table] = rows
	return rows
}

// find lists the known rows that hold a value in a column.
func (w *world) find(table, column string, v source.Value) []source.Row {
	at := tableColumn{table, column}
	if w.indexes[at] == nil {
		w.indexes[at] = map[string][]source.Row{}
		for _, row := range w.rows(table) {
			if held := row[column]; !held.IsNull() {
				w.indexes[at][held.Text] = append(w.indexes[at][held.Text], row)
			}
		}
	}
	if v.IsNull() {
		return nil
	}
	return w.indexes[at][v.Text]
}

// target gives the known row that a cell refers to, with the link that leads there. The row is nil if there is none.
func (w *world) target(table string, row source.Row, column string) (source.ForeignKey, source.Row) {
	for _, fk := range w.schema.linksOf(table, column) {
		if rows := w.find(fk.Table, fk.References[0], row[column]); len(rows) > 0 {
			return fk, rows[0]
		}
	}
	return source.ForeignKey{}, nil
}

// history gives a table's sample, with the cells inside its documents beside its columns.
func (w *world) history(table string) []source.Row {
	if _, done := w.past[table]; !done {
		w.past[table] = nil
		for _, row := range w.capture.history(table) {
			w.past[table] = append(w.past[table], unpacked(row, row.Columns()))
		}
	}
	return w.past[table]
}

// unpacked adds to a row the cells inside some of its columns.
func unpacked(row source.Row, columns []string) source.Row {
	whole := maps.Clone(row)
	for _, column := range columns {
		for path, v := range document.Unpack(row[column]) {
			whole[column+contract.Inside+path] = v
		}
	}
	return whole
}

// matching lists the known rows of a table that a match picks in a scene.
func (w *world) matching(table string, where contract.Match, scene *contract.Scene) ([]source.Row, error) {
	rows := w.rows(table)
	wanted := map[string]contract.Expected{}
	for cell, x := range where {
		expected, err := scene.Expect(cell, x)
		if err != nil {
			return nil, err
		}
		wanted[cell] = expected
		if x.Column+x.Effect != "" && len(expected.Values) == 1 {
			rows = w.find(table, cell, expected.Values[0])
		}
	}
	return filter(rows, func(row source.Row) bool {
		for cell, expected := range wanted {
			if !slices.ContainsFunc(contract.CellAt(row, cell), expected.Passes) {
				return false
			}
		}
		return true
	}), nil
}

// sameLink gives the column by which a line refers to the same row as a cell of another row does, or "".
func (w *world) sameLink(table string, row source.Row, column string, l *line) string {
	for _, fk := range w.schema.linksOf(table, column) {
		for _, own := range w.schema.table(l.Table).ForeignKeys {
			v := l.Row()[own.Columns[0]]
			if own.Table == fk.Table && len(own.Columns) == 1 && v.Text != "" && v == row[column] &&
				!namesAccount(column) {
				return own.Columns[0]
			}
		}
	}
	return ""
}
