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

// Options say how a file's rows become items.
type Options struct {
	// Batch names the list. The default is the file's name without its extension.
	Batch string
	// GroupBy names the columns whose values are the same in all rows of one item.
	GroupBy []string
	// Params are values for every row, and Columns the headers that are not their parameter's name.
	Params, Columns map[string]string
	// Encoding and Sheet are as in table.Want.
	Encoding, Sheet string
	// DateFormat, such as DD/MM/YYYY, and Decimal, a point or a comma, settle values that read two ways.
	DateFormat, Decimal string
}

// List is a file's rows as items for one flow.
type List struct {
	Name, Path string
	Table      *table.Table
	Items      []Item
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
	// Identity is the same for items that the ledger takes for the same write, Key apart.
	Identity [sha256.Size]byte
}

// Number is that of an item's first row in the file.
func (l *List) Number(item *Item) int { return l.Table.Rows[item.Rows[0]].Number }

// Load reads a file and checks every value in it. The error lists the first few faults.
func Load(path string, flow *bundles.Flow, o Options) (*List, error) {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if strings.HasSuffix(name, resultsMark) && o.Batch == "" {
		return nil, fmt.Errorf(
			"%s is a results file, and as a new list its rows would all be entered again; correct and run the list itself",
			path,
		)
	}
	b := &binder{
		flow:    flow,
		Options: o,
		lists:   flow.Lists(),
		List:    &List{Name: cmp.Or(o.Batch, strings.ToLower(name)), Path: path},
	}
	want, err := b.want()
	if err != nil {
		return nil, err
	}
	if b.Table, err = table.Read(path, want); err != nil {
		return nil, err
	}
	b.dropSecrets()
	if len(b.lists) > 0 && len(o.GroupBy) == 0 && !b.Table.Nested {
		return nil, fmt.Errorf(
			"the flow enters %s as a list; say which column is the same in all rows of one record, with --group-by COLUMN",
			words.List(slices.Sorted(maps.Keys(b.lists))),
		)
	}
	for name := range o.Params {
		if slices.ContainsFunc(b.Table.Header, func(h string) bool { return table.Fold(h) == table.Fold(name) }) &&
			!slices.ContainsFunc(want.Columns, func(c string) bool { return table.Fold(c) == table.Fold(name) }) {
			return nil, fmt.Errorf("%s is given twice, by --param and as a column of %s", name, path)
		}
	}
	b.picking, b.signIn = bundles.Picking(
		flow.Steps,
	), slices.DeleteFunc(
		slices.Clone(b.fed),
		func(name string) bool { return !flow.SetupOnly(name) },
	)
	b.spelling = survey(b)
	counts := map[[sha256.Size]byte]int{}
	for _, rows := range b.groups() {
		item := b.item(rows)
		item.Identity = b.identity(item.Params)
		counts[item.Identity]++
		item.Key = fmt.Sprintf("list %q #%d", b.Name, counts[item.Identity])
		b.Items = append(b.Items, item)
	}
	if err := b.failure(); err != nil {
		return nil, err
	}
	return b.List, nil
}

// binder is a list while it is being made.
type binder struct {
	*List
	Options
	flow *bundles.Flow
	// fed lists the parameters that columns fill, and lists the fields of each list parameter.
	fed []string
	// picking lists those that select a record, and signIn those that only sign in.
	picking, signIn []string
	lists           map[string][]string
	spelling        spelling
	// faults are the first few, and faulty counts them all.
	faults []string
	faulty int
}

// dropSecrets empties each unused column that is named like a secret, since the results file repeats the rows.
func (b *binder) dropSecrets() {
	used := slices.Collect(maps.Values(b.Table.Index))
	for name, p := range b.flow.Params {
		for i, header := range b.Table.Header {
			if p.Type != bundles.Secret || table.Fold(header) != table.Fold(name) || slices.Contains(used, i) {
				continue
			}
			for _, row := range b.Table.Rows {
				row.Cells[i] = table.Cell{}
			}
		}
	}
}

// shownFaults is how many faults one message lists.
const shownFaults = 15

func (b *binder) fault(err error) {
	b.faulty++
	if b.faulty <= shownFaults {
		b.faults = append(b.faults, err.Error())
	}
}

func (b *binder) failure() error {
	switch {
	case b.faulty == 0:
		return nil
	case b.faulty == 1:
		return fmt.Errorf("%s: %s", b.Path, b.faults[0])
	case b.faulty > shownFaults:
		b.faults = append(b.faults, fmt.Sprintf("and %d more", b.faulty-shownFaults))
	}
	return fmt.Errorf("%s has %d faults:\n  %s", b.Path, b.faulty, strings.Join(b.faults, "\n  "))
}

func (b *binder) header(param string) string { return cmp.Or(b.Columns[param], param) }
func (b *binder) column(param string) int    { return b.Table.Index[b.header(param)] }

// want checks the options, and says which columns the file needs.
func (b *binder) want() (table.Want, error) {
	want := table.Want{Encoding: b.Encoding, Sheet: b.Sheet, Lists: map[string][]string{}}
	for _, name := range slices.Sorted(maps.Keys(b.flow.Params)) {
		p := b.flow.Params[name]
		if _, fixed := b.Params[name]; p.Type == bundles.Secret || p.Type == bundles.List || fixed {
			continue
		}
		b.fed, want.Columns = append(b.fed, name), append(want.Columns, b.header(name))
		if p.List != "" {
			want.Lists[p.List] = append(want.Lists[p.List], b.header(name))
		}
	}
	want.Columns = append(want.Columns, b.GroupBy...)
	for _, name := range slices.Sorted(maps.Keys(b.Params)) {
		p, known := b.flow.Params[name]
		if !known || p.Type == bundles.Secret || p.Type == bundles.List {
			return want, fmt.Errorf("--param %s: with --rows it takes one of %v", name, b.fed)
		}
		if _, err := p.Parse(b.Params[name]); err != nil {
			return want, fmt.Errorf("--param %s: %w", name, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.Columns)) {
		if !slices.Contains(b.fed, name) {
			return want, fmt.Errorf(
				"--column %s: no such parameter is read from the file; did you mean %q?",
				name,
				words.Nearest(name, b.fed),
			)
		}
	}
	switch {
	case len(b.fed) == 0:
		return want, errors.New("no parameter of the flow is left for the rows to fill")
	case len(b.GroupBy) > 0 && len(b.lists) == 0:
		return want, errors.New(
			"--group-by needs a flow with a list; show the task with two lines, and they become one",
		)
	case b.Decimal != "" && b.Decimal != "." && b.Decimal != ",":
		return want, errors.New(`--decimal takes "." or ","`)
	case b.DateFormat != "" && !bundles.ValidDateFormat(b.DateFormat):
		return want, errors.New("--date-format is written like DD/MM/YYYY")
	}
	return want, nil
}

// identity is the same for items that the ledger takes for the same write.
func (b *binder) identity(params map[string]string) [sha256.Size]byte {
	stored := bundles.NewValues(b.flow.Params, params).Stored()
	for _, name := range b.signIn {
		delete(stored.Values, name)
	}
	return sha256.Sum256([]byte(stored.Identity()))
}
