package worklist

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/runner/worklist/table"
)

// Load reads a file and checks every value in it. The error lists the first few faults.
func Load(path string, flow *bundles.Flow, o Options) (*List, error) {
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if strings.HasSuffix(stem, resultsMark) && o.Batch == "" {
		const advice = "correct and run the list itself"
		return nil, fmt.Errorf("%s is a results file, and as a new list its rows would all be entered again; %s",
			path, advice)
	}
	l := newLoader(flow, o)
	if err := l.checkOptions(); err != nil {
		return nil, err
	}
	if err := l.read(path); err != nil {
		return nil, err
	}
	list := &List{Name: cmp.Or(o.Batch, strings.ToLower(stem)), Path: path, Table: l.table}
	counts := map[[sha256.Size]byte]int{}
	for _, rows := range l.groups() {
		item := l.item(rows)
		counts[item.Identity]++
		// The ledger keeps this text, so a change to it would enter every finished row again.
		item.Key = fmt.Sprintf("list %q #%d", list.Name, counts[item.Identity])
		list.Items = append(list.Items, item)
	}
	if err := l.faults.err(path); err != nil {
		return nil, err
	}
	return list, nil
}

// loader makes a flow's items of a table's rows.
type loader struct {
	flow    *bundles.Flow
	options Options
	// fromFile lists the parameters that columns fill, and signIn those of them that only sign in.
	fromFile, signIn []string
	// picking lists the parameters that select a record.
	picking []string
	// lists has the fields of each list parameter.
	lists map[string][]string

	table *table.Table
	// formats has the format of each parameter's column.
	formats map[string]*columnFormat
	faults  faults
}

func newLoader(flow *bundles.Flow, o Options) *loader {
	l := &loader{flow: flow, options: o, picking: bundles.Picking(flow.Steps), lists: flow.Lists()}
	for _, name := range slices.Sorted(maps.Keys(flow.Params)) {
		if _, fixed := o.Params[name]; fixed || !takesOneValue(flow.Params[name]) {
			continue
		}
		l.fromFile = append(l.fromFile, name)
		if flow.SetupOnly(name) {
			l.signIn = append(l.signIn, name)
		}
	}
	return l
}

// takesOneValue reports whether a cell or a fixed value can fill a parameter.
func takesOneValue(p bundles.Param) bool { return p.Type != bundles.Secret && p.Type != bundles.List }

func (l *loader) header(param string) string { return cmp.Or(l.options.Columns[param], param) }
func (l *loader) column(param string) int    { return l.table.Index[l.header(param)] }

func (l *loader) cell(row int, param string) table.Cell {
	return l.table.Rows[row].Cells[l.column(param)]
}

// inLine reports whether a parameter is a field of a list, and so has a value for each line of a record.
func (l *loader) inLine(param string) bool { return l.flow.Params[param].List != "" }

func (l *loader) checkOptions() error {
	o := l.options
	for _, name := range slices.Sorted(maps.Keys(o.Params)) {
		p, known := l.flow.Params[name]
		if !known || !takesOneValue(p) {
			return fmt.Errorf("--param %s: with --rows it takes one of %v", name, l.fromFile)
		}
		if _, err := p.Parse(o.Params[name]); err != nil {
			return fmt.Errorf("--param %s: %w", name, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.Columns)) {
		if !slices.Contains(l.fromFile, name) {
			nearest := words.Nearest(name, l.fromFile)
			return fmt.Errorf("--column %s: no such parameter is read from the file; did you mean %q?", name, nearest)
		}
	}
	switch {
	case len(l.fromFile) == 0:
		return errors.New("no parameter of the flow is left for the rows to fill")
	case len(o.GroupBy) > 0 && len(l.lists) == 0:
		return errors.New("--group-by needs a flow with a list; show the task with two lines, and they become one")
	case o.Decimal != "" && o.Decimal != "." && o.Decimal != ",":
		return errors.New(`--decimal takes "." or ","`)
	case o.DateFormat != "" && !bundles.ValidDateFormat(o.DateFormat):
		return errors.New("--date-format is written like DD/MM/YYYY")
	}
	return nil
}

// want says which columns the file needs.
func (l *loader) want() table.Want {
	want := table.Want{Encoding: l.options.Encoding, Sheet: l.options.Sheet, Lists: map[string][]string{}}
	for _, name := range l.fromFile {
		want.Columns = append(want.Columns, l.header(name))
		if list := l.flow.Params[name].List; list != "" {
			want.Lists[list] = append(want.Lists[list], l.header(name))
		}
	}
	want.Columns = append(want.Columns, l.options.GroupBy...)
	return want
}

// read reads the table, checks it against the options, and finds its columns' formats.
func (l *loader) read(path string) error {
	want := l.want()
	var err error
	if l.table, err = table.Read(path, want); err != nil {
		return err
	}
	l.dropSecrets()
	if len(l.lists) > 0 && len(l.options.GroupBy) == 0 && !l.table.Nested {
		const advice = "say which column is the same in all rows of one record, with --group-by COLUMN"
		return fmt.Errorf("the flow enters %s as a list; %s", words.List(slices.Sorted(maps.Keys(l.lists))), advice)
	}
	for name := range l.options.Params {
		if table.HasName(l.table.Header, name) && !table.HasName(want.Columns, name) {
			return fmt.Errorf("%s is given twice, by --param and as a column of %s", name, path)
		}
	}
	l.findFormats()
	return nil
}

// dropSecrets empties each unused column that is named like a secret, since the results file repeats the rows.
func (l *loader) dropSecrets() {
	var secrets []string
	for name, p := range l.flow.Params {
		if p.Type == bundles.Secret {
			secrets = append(secrets, name)
		}
	}
	used := slices.Collect(maps.Values(l.table.Index))
	for i, header := range l.table.Header {
		if !table.HasName(secrets, header) || slices.Contains(used, i) {
			continue
		}
		for _, row := range l.table.Rows {
			row.Cells[i] = table.Cell{}
		}
	}
}

// findFormats learns each column's format from its cells. A column of a delimited file that shows none follows
// the others of its type, since one program wrote them all.
func (l *loader) findFormats() {
	l.formats = map[string]*columnFormat{}
	byType := map[bundles.ParamType]convention{}
	for _, name := range l.fromFile {
		f := &columnFormat{kind: l.flow.Params[name].Type, dateFormat: l.options.DateFormat, decimal: l.options.Decimal}
		for row := range l.table.Rows {
			f.observe(l.cell(row, name))
		}
		l.formats[name] = f
		byType[f.kind] |= f.shown
	}
	for _, f := range l.formats {
		if f.shown == 0 && l.table.Separator != 0 {
			f.shown = byType[f.kind]
		}
	}
}

// groups gives the rows of each item, in the order of their first rows.
func (l *loader) groups() [][]int {
	if len(l.options.GroupBy) > 0 {
		return l.groupsByKey()
	}
	var groups [][]int
	for r, row := range l.table.Rows {
		sameRecord := l.table.Nested && r > 0 && l.table.Rows[r-1].Number == row.Number
		if !sameRecord {
			groups = append(groups, nil)
		}
		last := len(groups) - 1
		groups[last] = append(groups[last], r)
	}
	return groups
}

// groupsByKey groups the rows that agree in the columns of Options.GroupBy.
func (l *loader) groupsByKey() [][]int {
	var groups [][]int
	positions := map[string]int{}
	at := -1
	for r, row := range l.table.Rows {
		key := ""
		for _, name := range l.options.GroupBy {
			key += row.Cells[l.table.Index[name]].Text + "\x00"
		}
		switch {
		case strings.Trim(key, "\x00") != "":
			if _, seen := positions[key]; !seen {
				positions[key] = len(groups)
				groups = append(groups, nil)
			}
			at = positions[key]
		case at >= 0 && l.onlyLineIsFilled(r): // It goes on with the record above.
		default:
			column := l.table.Index[l.options.GroupBy[0]]
			l.faults.add(l.table.Errorf(row, column, "it is empty, so the row belongs to no record"))
			continue
		}
		groups[at] = append(groups[at], r)
	}
	return groups
}

func (l *loader) onlyLineIsFilled(row int) bool {
	fillsRecord := func(name string) bool { return !l.inLine(name) && l.cell(row, name).Text != "" }
	return !slices.ContainsFunc(l.fromFile, fillsRecord)
}

// item makes one item of its rows, all but its key.
func (l *loader) item(rows []int) Item {
	params := make(map[string]string, len(l.flow.Params))
	for name := range l.options.Params {
		if !l.inLine(name) {
			params[name] = l.value(rows[0], name)
		}
	}
	for _, name := range l.fromFile {
		if !l.inLine(name) {
			params[name] = l.recordValue(rows, name)
		}
	}
	for _, list := range slices.Sorted(maps.Keys(l.lists)) {
		params[list] = bundles.ListValue(l.lines(rows, l.lists[list]))
	}
	return Item{Rows: rows, Params: params, Identity: l.identity(params)}
}

// recordValue gives the value of one of a record's own columns, which is filled once or the same in each row.
func (l *loader) recordValue(rows []int, name string) string {
	at := max(slices.IndexFunc(rows, func(r int) bool { return l.cell(r, name).Text != "" }), 0)
	first := l.cell(rows[at], name)
	value := l.value(rows[at], name)
	for _, r := range rows[at+1:] {
		c := l.cell(r, name)
		if c.Text == "" || c == first || l.value(r, name) == value {
			continue
		}
		const text = "it has %q, and row %d of the same record has %q; " +
			"if they are two records, add the column to --group-by"
		firstRow := l.table.Rows[rows[at]].Number
		l.faults.add(l.table.Errorf(l.table.Rows[r], l.column(name), text, c.Text, firstRow, first.Text))
	}
	return value
}

// lines gives a line of a list parameter for each row that fills any of its fields.
func (l *loader) lines(rows []int, fields []string) []bundles.Item {
	var lines []bundles.Item
	for _, r := range rows {
		filled := func(name string) bool { return slices.Contains(l.fromFile, name) && l.cell(r, name).Text != "" }
		if !slices.ContainsFunc(fields, filled) {
			continue
		}
		line := bundles.Item{}
		for _, name := range fields {
			line[name] = l.value(r, name)
		}
		lines = append(lines, line)
	}
	if len(lines) > bundles.MaxItems {
		first := l.table.Rows[rows[0]].Number
		l.faults.add(fmt.Errorf("row %d starts a record with more than %d lines", first, bundles.MaxItems))
	}
	return lines
}

// value gives a parameter's value in a row, in standard form, and notes any fault in it.
func (l *loader) value(row int, name string) string {
	if fixed, ok := l.options.Params[name]; ok {
		value, _ := l.flow.Params[name].Parse(fixed) // The options are checked.
		return value
	}
	value, err := l.parse(row, name)
	if err != nil {
		l.faults.add(l.table.Errorf(l.table.Rows[row], l.column(name), "%w", err))
	}
	return value
}

func (l *loader) parse(row int, name string) (string, error) {
	text, err := l.formats[name].read(l.cell(row, name))
	if err != nil {
		return "", err
	}
	value, err := l.flow.Params[name].Parse(text)
	if err == nil && value == "" && slices.Contains(l.picking, name) {
		return "", errors.New("it is empty, and it selects the record")
	}
	return value, err
}

// identity is the same for items that the ledger takes for the same write.
func (l *loader) identity(params map[string]string) [sha256.Size]byte {
	stored := bundles.NewValues(l.flow.Params, params).Stored()
	for _, name := range l.signIn {
		delete(stored.Values, name)
	}
	return sha256.Sum256([]byte(stored.Identity()))
}

// shownFaults is how many faults one message lists.
const shownFaults = 15

// faults counts what is wrong with a file, and keeps the first few.
type faults struct {
	shown []string
	count int
}

func (f *faults) add(err error) {
	f.count++
	if f.count <= shownFaults {
		f.shown = append(f.shown, err.Error())
	}
}

func (f *faults) err(path string) error {
	text := strings.Join(f.shown, "\n  ")
	switch {
	case f.count == 0:
		return nil
	case f.count == 1:
		return fmt.Errorf("%s: %s", path, text)
	case f.count > shownFaults:
		text += fmt.Sprintf("\n  and %d more", f.count-shownFaults)
	}
	return fmt.Errorf("%s has %d faults:\n  %s", path, f.count, text)
}
