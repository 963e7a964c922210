package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/runner/worklist"
)

// rowsFlags say which file holds a list, and how to read it.
type rowsFlags struct {
	path    string
	columns []string
	options worklist.Options
}

func (f *rowsFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	o := &f.options
	flags.StringVar(
		&f.path,
		"rows",
		"",
		"a CSV, TSV, XLSX, ODS, JSON or JSON Lines `FILE` with a column for each parameter",
	)
	flags.StringVar(&o.Batch, "batch", "",
		"the `NAME` of the list that this file is, for one that was renamed or changed; a new name makes a new list")
	flags.StringArrayVar(&o.GroupBy, "group-by", nil,
		"rows with the same value in this `COLUMN` are the lines of one record; repeat it for several")
	flags.StringArrayVar(&f.columns, "column", nil, "`NAME=HEADER`: the parameter NAME is in the column HEADER")
	flags.StringVar(&o.Sheet, "sheet", "", "the workbook's `SHEET`, when several have the columns")
	flags.StringVar(&o.Encoding, "encoding", "", "the file's `ENCODING`, such as windows-1252 (default UTF-8)")
	flags.StringVar(&o.DateFormat, "date-format", "",
		"how the file writes dates that read two ways: a `FORMAT` such as DD/MM/YYYY")
	flags.StringVar(&o.Decimal, "decimal", "", "the file's decimal `MARK`, . or , for numbers that read two ways")
	flags.StringVar((*string)(&o.HiddenRows), "hidden-rows", "",
		"what to do with a workbook's hidden or filtered rows: `enter` or skip them")
	flags.IntSliceVar(&o.KeepRows, "keep-row", nil,
		"the row with this `NUMBER` is a record, though it looks like a total or a note")
}

// unused refuses a flag that means something only with --rows.
func (f *rowsFlags) unused(cmd *cobra.Command, others ...string) error {
	own := []string{
		"batch",
		"group-by",
		"column",
		"sheet",
		"encoding",
		"date-format",
		"decimal",
		"hidden-rows",
		"keep-row",
	}
	for _, name := range append(others, own...) {
		if f.path == "" && cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s goes with --rows", name)
		}
	}
	return nil
}

// load reads the list, and says what of it is left out.
func (f *rowsFlags) load(cmd *cobra.Command, flow *bundles.Flow, params map[string]string) (*worklist.List, error) {
	options := f.options
	var err error
	if options.Columns, err = paramFlag(f.columns).parse(); err != nil {
		return nil, errors.New("--column takes NAME=HEADER, once for each parameter")
	}
	options.Params = params
	list, err := worklist.Load(cmd.Context(), f.path, flow, options)
	if err != nil {
		return nil, err
	}
	for _, note := range list.Notes {
		say(cmd.ErrOrStderr(), "%s", note)
	}
	return list, nil
}

// show prints a list's items as they will be typed.
func (f *rowsFlags) show(cmd *cobra.Command, flow *bundles.Flow, fixed paramFlag, asJSON bool) error {
	params, err := fixed.parse()
	if err != nil {
		return err
	}
	list, err := f.load(cmd, flow, params)
	if err != nil {
		return err
	}
	for first := 0; first < list.Len() && err == nil; first += printedAtOnce {
		var typed []worklist.Typed
		for i := first; i < min(first+printedAtOnce, list.Len()); i++ {
			typed = append(typed, list.Typed(flow, list.Item(i)))
		}
		if asJSON {
			err = printEach(cmd, true, typed, nil)
		} else {
			err = printListItems(cmd.OutOrStdout(), flow, typed, first == 0)
		}
		err = cmp.Or(err, cmd.Context().Err())
	}
	if err != nil {
		return err
	}
	items := words.Count(list.Len(), "item")
	say(cmd.ErrOrStderr(), "%s in %s, and no fault.", items, words.Count(list.Table.Len(), "row"))
	return nil
}

// printedAtOnce is how many items are held in memory, to line up their columns.
const printedAtOnce = 5000

// printListItems prints a table with a row for each item, and a further one for each line after its first.
func printListItems(w io.Writer, flow *bundles.Flow, items []worklist.Typed, headed bool) error {
	buffered := bufio.NewWriter(w) // A table is written cell by cell.
	out := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	columns := itemColumns{params: sortedKeys(items[0].Params), lists: flow.Lists()}
	if headed {
		fmt.Fprintln(out, strings.Join(columns.header(), "\t"))
	}
	for _, typed := range items {
		lines := 1
		for _, entered := range typed.Lists {
			lines = max(lines, len(entered))
		}
		for line := range lines {
			fmt.Fprintln(out, strings.Join(columns.cells(typed, line), "\t"))
		}
	}
	return errors.Join(out.Flush(), buffered.Flush())
}

// itemColumns are those of that table: the record's own parameters, and then the fields of each list.
type itemColumns struct {
	params []string
	lists  map[string][]string
}

func (c itemColumns) header() []string {
	header := append([]string{"row"}, c.params...)
	for _, name := range sortedKeys(c.lists) {
		header = append(header, c.lists[name]...)
	}
	return header
}

func (c itemColumns) cells(typed worklist.Typed, line int) []string {
	cells := make([]string, 1+len(c.params))
	if line == 0 {
		cells[0] = fmt.Sprint(typed.Row)
		for i, name := range c.params {
			cells[i+1] = typed.Params[name]
		}
	}
	for _, name := range sortedKeys(c.lists) {
		var values bundles.Item
		if lines := typed.Lists[name]; line < len(lines) {
			values = lines[line]
		}
		for _, field := range c.lists[name] {
			cells = append(cells, values[field])
		}
	}
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(words.Printable(cell), "\n", `\n`)
	}
	return cells
}
