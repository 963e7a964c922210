package main

import (
	"bufio"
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
	flags.StringVar(&f.path, "rows", "", "a CSV, TSV, XLSX, JSON or JSON Lines `FILE` with a column for each parameter")
	flags.StringVar(&o.Batch, "batch", "",
		"the `NAME` under which the list's finished rows are remembered (default the file's name)")
	flags.StringArrayVar(&o.GroupBy, "group-by", nil,
		"rows with the same value in this `COLUMN` are the lines of one record; repeat it for several")
	flags.StringArrayVar(&f.columns, "column", nil, "`NAME=HEADER`: the parameter NAME is in the column HEADER")
	flags.StringVar(&o.Sheet, "sheet", "", "the workbook's `SHEET`, when several have the columns")
	flags.StringVar(&o.Encoding, "encoding", "", "the file's `ENCODING`, such as windows-1252 (default UTF-8)")
	flags.StringVar(&o.DateFormat, "date-format", "",
		"how the file writes dates that read two ways: a `FORMAT` such as DD/MM/YYYY")
	flags.StringVar(&o.Decimal, "decimal", "", "the file's decimal `MARK`, . or , for numbers that read two ways")
}

// unused refuses a flag that means something only with --rows.
func (f *rowsFlags) unused(cmd *cobra.Command, others ...string) error {
	for _, name := range append(others, "batch", "group-by", "column", "sheet", "encoding", "date-format", "decimal") {
		if f.path == "" && cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s goes with --rows", name)
		}
	}
	return nil
}

func (f *rowsFlags) load(flow *bundles.Flow, params map[string]string) (*worklist.List, error) {
	options := f.options
	var err error
	if options.Columns, err = paramFlag(f.columns).parse(); err != nil {
		return nil, errors.New("--column takes NAME=HEADER, once for each parameter")
	}
	options.Params = params
	return worklist.Load(f.path, flow, options)
}

// show prints a list's items as they will be typed.
func (f *rowsFlags) show(cmd *cobra.Command, flow *bundles.Flow, fixed paramFlag, asJSON bool) error {
	params, err := fixed.parse()
	if err != nil {
		return err
	}
	list, err := f.load(flow, params)
	if err != nil {
		return err
	}
	if asJSON {
		typed := make([]worklist.Typed, len(list.Items))
		for i := range typed {
			typed[i] = list.Typed(flow, &list.Items[i])
		}
		err = printEach(cmd, true, typed, nil)
	} else {
		err = printListItems(cmd.OutOrStdout(), flow, list)
	}
	for _, note := range list.Table.Notes {
		say(cmd.ErrOrStderr(), "%s", note)
	}
	items := words.Count(len(list.Items), "item")
	say(cmd.ErrOrStderr(), "%s in %s, and no fault.", items, words.Count(len(list.Table.Rows), "row"))
	return err
}

// printListItems prints a table with a row for each item, and a further one for each line after its first.
func printListItems(w io.Writer, flow *bundles.Flow, list *worklist.List) error {
	buffered := bufio.NewWriter(w) // A table is written cell by cell.
	out := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	columns := itemColumns{params: sortedKeys(list.Typed(flow, &list.Items[0]).Params), lists: flow.Lists()}
	fmt.Fprintln(out, strings.Join(columns.header(), "\t"))
	for i := range list.Items {
		typed := list.Typed(flow, &list.Items[i])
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
