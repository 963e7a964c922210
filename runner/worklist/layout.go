package worklist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/runner/worklist/table"
)

// layout says where a flow's parameters come from.
type layout struct {
	flow    *bundles.Flow
	options Options
	// fromFile lists the parameters that columns fill, and signIn those of them that only sign in.
	fromFile, signIn []string
	// picking lists the parameters that select a record.
	picking []string
	// lists has the fields of each list parameter.
	lists map[string][]string
	// folder is the list's own, in which the files that it names lie unless it gives their full paths.
	folder string
}

func newLayout(flow *bundles.Flow, o Options) *layout {
	l := &layout{flow: flow, options: o, picking: flow.AlwaysPicking(bundles.Picking), lists: flow.Lists()}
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
func takesOneValue(p bundles.Param) bool { return p.Given() && p.Type != bundles.List }

func (l *layout) header(param string) string { return cmp.Or(l.options.Columns[param], param) }

// inLine reports whether a parameter is a field of a list, and so has a value for each line of a record.
func (l *layout) inLine(param string) bool { return l.flow.Params[param].List != "" }

func (l *layout) checkOptions() error {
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
	case o.HiddenRows != "" && o.HiddenRows != EnterHidden && o.HiddenRows != SkipHidden:
		return fmt.Errorf("--hidden-rows takes %s or %s", EnterHidden, SkipHidden)
	case o.DateFormat != "" && !bundles.ValidDateFormat(o.DateFormat):
		return errors.New("--date-format is written like DD/MM/YYYY")
	}
	return nil
}

// want says which columns the file needs.
func (l *layout) want() table.Want {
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

// read reads a file's table. A parameter with a default needs no column, and is then not among those from the file.
func (l *layout) read(ctx context.Context, path string) (*table.Table, error) {
	l.folder = filepath.Dir(path)
	t, err := table.Read(ctx, path, l.want())
	missing, ok := errors.AsType[*table.MissingError](err)
	if !ok {
		return t, err
	}
	lacks := func(name string) bool {
		_, named := l.options.Columns[name]
		return !named && l.flow.Params[name].Default != nil && slices.Contains(missing.Columns, name)
	}
	needed := slices.DeleteFunc(slices.Clone(l.fromFile), lacks)
	if len(needed) == len(l.fromFile) || len(needed) == 0 {
		return nil, err
	}
	l.fromFile = needed
	return table.Read(ctx, path, l.want())
}

// checkTable checks a table against the options.
func (l *layout) checkTable(t *table.Table, path string) error {
	if len(l.lists) > 0 && len(l.options.GroupBy) == 0 && !t.Nested {
		const advice = "say which column is the same in all rows of one record, with --group-by COLUMN"
		return fmt.Errorf("the flow enters %s as a list; %s", words.List(slices.Sorted(maps.Keys(l.lists))), advice)
	}
	for name := range l.options.Params {
		if table.HasName(t.Header, name) && !table.HasName(l.want().Columns, name) {
			return fmt.Errorf("%s is given twice, by --param and as a column of %s", name, path)
		}
	}
	return nil
}

// setAsideUnused names the columns that no parameter takes. It empties each that is named like a secret, since
// the results file repeats the rows.
func (l *layout) setAsideUnused(t *table.Table) (notes []string) {
	var secrets, unused []string
	for name, p := range l.flow.Params {
		if p.Type == bundles.Secret {
			secrets = append(secrets, name)
		}
	}
	used := slices.Collect(maps.Values(t.Index))
	for i, header := range t.Header {
		if header == "" || slices.Contains(used, i) {
			continue
		}
		unused = append(unused, fmt.Sprintf("%.60q", header))
		if table.HasName(secrets, header) {
			t.Blank(i)
		}
	}
	if len(unused) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Not entered, since no parameter takes them: the values under %s.", words.List(unused))}
}
