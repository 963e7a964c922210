package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/runner/worklist"
)

type reconcileFlags struct {
	rows    rowsFlags
	params  paramFlag
	against string
	columns paramFlag
	export  worklist.ExportOptions
	results string
	json    bool
}

func reconcileCommand() *cobra.Command {
	var f reconcileFlags
	cmd := &cobra.Command{
		Use:   "reconcile BUNDLE --rows FILE --against EXPORT",
		Short: "Compare a list with the application's own export",
		Long: "Find each row of a list in a file that the application has exported: once, missing, different or doubled.\n" +
			"It needs no database, and brings the ledger and the results up to date.\n\n" +
			"Exit codes: 0 when every row is there once and right, and otherwise 4.",
		Example: "  reprise reconcile issue --rows march.xlsx --against ~/Downloads/issues.csv",
		Args:    oneArgument,
		RunE:    withStore(f.run),
	}
	flags := cmd.Flags()
	f.rows.add(cmd)
	f.params.add(cmd, "one value for every row, as `NAME=VALUE`, as it was given to run")
	flags.StringVar(&f.against, "against", "", "the export: a `FILE` in any format that a list may have")
	flags.StringArrayVar((*[]string)(&f.columns), "against-column", nil,
		"`NAME=HEADER`: the export has the parameter NAME in this column")
	flags.StringVar(&f.export.Sheet, "against-sheet", "", "the export's `SHEET`, when it has several")
	flags.StringVar(&f.export.Encoding, "against-encoding", "", "the export's `ENCODING` (default UTF-8)")
	flags.StringArrayVar(
		&f.export.Without,
		"without",
		nil,
		"the export lacks the parameter `NAME`, so leave it uncompared",
	)
	flags.StringVar(&f.results, "results", "", "the `FILE` for the rows with their outcomes (default beside the list)")
	addJSON(cmd, &f.json)
	return cmd
}

func (f *reconcileFlags) run(cmd *cobra.Command, state *store.Store, args []string) error {
	r, err := f.compare(cmd, args[0])
	if err != nil {
		return err
	}
	r.Runner = &runner.Runner{Store: state, Home: state.Home()}
	defer r.Runner.Close()
	items, err := r.Run(cmd.Context())
	if err != nil {
		return adviseOnBatch(adviseOnResults(err))
	}
	counts := map[worklist.Finding]int{}
	for _, item := range items {
		counts[item.Finding]++
	}
	if err := f.print(cmd, r, items); err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if f.json {
		out = cmd.ErrOrStderr()
	}
	say(out, "%s", strings.Join(reconciledSummary(r, counts), "\n  "))
	if counts[worklist.Once] < len(items) {
		return exitError{code: exitReconcile}
	}
	return nil
}

func (f *reconcileFlags) compare(cmd *cobra.Command, path string) (*worklist.Reconciliation, error) {
	if f.rows.path == "" || f.against == "" {
		return nil, fmt.Errorf("usage: %s", cmd.UseLine())
	}
	bundle, err := bundles.Load(path)
	params, unnamed := f.params.parse()
	if err := errors.Join(err, unnamed); err != nil {
		return nil, err
	}
	if f.export.Columns, err = f.columns.parse(); err != nil {
		return nil, errors.New("--against-column takes NAME=HEADER, once for each parameter")
	}
	list, err := f.rows.load(cmd, &bundle.Flow, params)
	if err != nil {
		return nil, err
	}
	comparison, err := worklist.Compare(cmd.Context(), list, f.against, f.export)
	if lacking, ok := errors.AsType[*worklist.NoColumnError](err); ok {
		if lacking.Rivals != nil {
			return nil, fmt.Errorf("%w; say which with --against-column %s=HEADER", err, lacking.Param)
		}
		const text = "%w. Export it again with that column, name the column with --against-column %[2]s=HEADER, " +
			"or add --without %[2]s"
		return nil, fmt.Errorf(text, err, lacking.Param)
	}
	if err != nil {
		return nil, errors.New(ofTheExport.Replace(err.Error()))
	}
	results := cmp.Or(f.results, list.ResultsPath())
	return &worklist.Reconciliation{Bundle: bundle, List: list, Comparison: comparison, Results: results}, nil
}

// ofTheExport puts the export's flags in the advice on reading a file.
var ofTheExport = strings.NewReplacer("--encoding", "--against-encoding", "--sheet", "--against-sheet")

// unaskedRecord is what --json prints for a row of the export that no item accounts for.
type unaskedRecord struct {
	Finding string `json:"finding"`
	Rows    []int  `json:"export_rows"`
	Record  string `json:"record"`
}

// namedUnasked is how many of those are named without --json, since an export may hold all earlier records.
const namedUnasked = 10

func (f *reconcileFlags) print(cmd *cobra.Command, r *worklist.Reconciliation, items []worklist.Reconciled) error {
	numbers := r.Unasked
	if !f.json {
		numbers = numbers[max(len(numbers)-namedUnasked, 0):]
		items = slices.DeleteFunc(slices.Clone(items), func(item worklist.Reconciled) bool {
			return item.Finding == worklist.Once && item.Outcome != replay.Reconcile
		})
	}
	var unasked []unaskedRecord
	for _, number := range numbers {
		unasked = append(unasked, unaskedRecord{"unasked", []int{number}, r.Name(number)})
	}
	err := printEach(cmd, f.json, items, func(item worklist.Reconciled) string {
		return fmt.Sprintf("row %d: %s: %s", item.Row, cmp.Or(string(item.Finding), "later"), item.Reason)
	})
	return errors.Join(err, printEach(cmd, f.json, unasked, func(u unaskedRecord) string {
		return fmt.Sprintf("row %d of the export is not in the list: %s", u.Rows[0], u.Record)
	}))
}

func reconciledSummary(r *worklist.Reconciliation, counts map[worklist.Finding]int) []string {
	var found, columns []string
	for _, finding := range worklist.Findings {
		if counts[finding] > 0 {
			found = append(found, fmt.Sprint(counts[finding], " ", finding))
		}
	}
	if later := counts[""]; later > 0 {
		found = append(found, fmt.Sprint(later, " entered after the export"))
	}
	for _, c := range r.Columns {
		columns = append(columns, fmt.Sprintf("%s with %q", c.Param, c.Header))
	}
	lines := []string{
		fmt.Sprintf("%s: %s.", words.Count(r.List.Len(), "item"), strings.Join(found, ", ")),
		"Compared " + words.List(columns) + ".",
	}
	if len(r.Unasked) > 0 {
		lines = append(
			lines,
			fmt.Sprintf("The export also has %s that the list does not.", words.Count(len(r.Unasked), "row")),
		)
	}
	if counts[worklist.Missing] > 0 {
		lines = append(lines, "If the export should hold the missing rows, run the list with --missing to enter them.")
	}
	return append(lines, "Results: "+r.Results)
}
