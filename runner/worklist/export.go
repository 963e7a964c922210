package worklist

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/runner/worklist/table"
	"github.com/reprise/reprise/verifier/verdict"
)

// Finding is what an export has of one item.
type Finding string

// The findings, from best to worst.
const (
	Once      Finding = "once"
	Missing   Finding = "missing"
	Different Finding = "different"
	Doubled   Finding = "doubled"
)

// Findings lists them in that order.
var Findings = []Finding{Once, Missing, Different, Doubled}

// ExportOptions say how to read an application's export.
type ExportOptions struct {
	// Encoding and Sheet are as in table.Want.
	Encoding, Sheet string
	// Columns has the headers of those parameters whose values do not show them, and Without names those that the
	// export lacks.
	Columns map[string]string
	Without []string
}

// Comparison is a list beside an application's export.
type Comparison struct {
	Columns []Column
	// Without names the parameters that were not compared.
	Without []string
	// Items has one for each of the list's.
	Items []Compared
	// Unasked are the export's rows that no item accounts for, by their numbers.
	Unasked []int
	// Made is when the export's file was written.
	Made time.Time

	export *table.Table
}

// Compared is one item of a comparison.
type Compared struct {
	Finding Finding `json:"finding"`
	// Rows are the numbers of the export's.
	Rows        []int        `json:"export_rows,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
}

// Difference is a value that the export has otherwise.
type Difference struct {
	Param    string `json:"param"`
	Expected string `json:"expected"`
	Found    string `json:"found"`
}

// Compare finds each of a list's items in an export, whose columns it learns from the values. The error may be a
// [*NoColumnError].
func Compare(ctx context.Context, list *List, path string, o ExportOptions) (*Comparison, error) {
	if sameFile(list.Path, path) {
		return nil, errors.New("the export is the list itself")
	}
	export, err := table.Read(ctx, path, table.Want{Encoding: o.Encoding, Sheet: o.Sheet})
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Items: make([]Compared, list.Len()), Made: info.ModTime(), export: export}
	names, err := c.comparedParams(list, o)
	if err != nil {
		return nil, err
	}
	records := wantedRecords(list, names)
	names = slices.DeleteFunc(names, func(name string) bool {
		return !slices.ContainsFunc(records, func(r wantedRecord) bool { return r.values[name] != "" })
	})
	if len(names) == 0 {
		return nil, errors.New("no value of the list is left to compare")
	}
	finder := &columnFinder{
		export: export,
		params: list.reader.flow.Params,
		named:  o.Columns,
		sample: sampleOf(records, names),
	}
	if c.Columns, err = finder.find(names); err != nil {
		return nil, err
	}
	m := newMatcher(records, export, c.Columns)
	m.run()
	var own []int
	for n, column := range c.Columns {
		if !list.reader.inLine(column.Param) {
			own = append(own, n)
		}
	}
	if 0 < len(own) && len(own) < len(c.Columns) {
		further := m.furtherLines(own)
		for _, row := range slices.Sorted(maps.Keys(further)) {
			m.claim(further[row], row, worse(m.matches[further[row]].finding, Different))
		}
	}
	c.take(m, records)
	return c, ctx.Err()
}

// comparedParams lists those that a list fills, apart from the sign-in's, files and those that the export lacks.
func (c *Comparison) comparedParams(list *List, o ExportOptions) (names []string, _ error) {
	flow := list.reader.flow
	for _, name := range slices.Sorted(maps.Keys(flow.Params)) {
		switch p := flow.Params[name]; {
		case !takesOneValue(p) || flow.SetupOnly(name):
		case p.Type == bundles.File || slices.Contains(o.Without, name) || slices.Contains(o.Without, p.List):
			c.Without = append(c.Without, name)
		default:
			names = append(names, name)
		}
	}
	for _, name := range append(slices.Sorted(maps.Keys(o.Columns)), o.Without...) {
		if _, declared := flow.Params[name]; !declared {
			return nil, fmt.Errorf("the flow has no parameter %s; did you mean %q?", name, words.Nearest(name, names))
		}
	}
	return names, nil
}

// wantedRecords gives one for each item, or for each of its lines where those are compared.
func wantedRecords(list *List, names []string) (records []wantedRecord) {
	flow := list.reader.flow
	for i := range list.Len() {
		params := list.Item(i).Params
		before := len(records)
		for name, fields := range list.reader.lists {
			if !slices.ContainsFunc(fields, func(field string) bool { return slices.Contains(names, field) }) {
				continue
			}
			for _, line := range bundles.NewValues(flow.Params, params).Items(name) {
				maps.Copy(line, params)
				records = append(records, wantedRecord{i, line})
			}
		}
		if len(records) == before {
			records = append(records, wantedRecord{i, params})
		}
	}
	return records
}

// sampleOf picks records from all over a list, and some that fill each column.
func sampleOf(records []wantedRecord, names []string) (sample []wantedRecord) {
	const fewestFilled = 10
	filled := map[string]int{}
	for i, r := range records {
		needed := func(name string) bool { return r.values[name] != "" && filled[name] < fewestFilled }
		if i%(len(records)/sampledRecords+1) != 0 && !slices.ContainsFunc(names, needed) {
			continue
		}
		sample = append(sample, r)
		for _, name := range names {
			if r.values[name] != "" {
				filled[name]++
			}
		}
	}
	return sample
}

// take gives each item the worst finding of its records. One that lacks only some of its lines differs.
func (c *Comparison) take(m *matcher, records []wantedRecord) {
	for i, found := range m.matches {
		item := &c.Items[records[i].item]
		finding := found.finding
		if item.Finding != "" && (item.Finding == Missing) != (finding == Missing) {
			item.Finding = worse(item.Finding, Different)
		}
		item.Finding = worse(item.Finding, finding)
		for _, row := range found.rows {
			item.Rows = append(item.Rows, c.export.Number(row))
		}
		for _, n := range found.differing {
			column := c.Columns[n]
			shown := c.export.Cell(found.rows[0], column.index).Text
			item.Differences = append(
				item.Differences,
				Difference{column.Param, records[i].values[column.Param], shown},
			)
		}
	}
	for row, claimed := range m.claimed {
		if !claimed {
			c.Unasked = append(c.Unasked, c.export.Number(row))
		}
	}
}

func worse(a, b Finding) Finding {
	return Findings[max(slices.Index(Findings, a), slices.Index(Findings, b))]
}

// Name gives what one of the export's rows holds in the columns that were compared.
func (c *Comparison) Name(number int) string {
	row := sort.Search(c.export.Len(), func(row int) bool { return c.export.Number(row) >= number })
	var values []string
	for _, column := range c.Columns {
		if text := c.export.Cell(row, column.index).Text; text != "" {
			values = append(values, fmt.Sprintf("%.40s", text))
		}
	}
	return strings.Join(values, " · ")
}

// objection says what is wrong with an item, without its values, or is nil.
func (c Compared) objection() *verdict.Reason {
	var params []string
	for _, d := range c.Differences {
		params = append(params, d.Param)
	}
	var numbers []string
	for _, number := range c.Rows[:min(len(c.Rows), shownFaults)] {
		numbers = append(numbers, strconv.Itoa(number))
	}
	rows := words.List(numbers)
	switch {
	case c.Finding == Missing:
		return &verdict.Reason{Cause: verdict.RemovedLater, Text: "The export does not have it."}
	case c.Finding == Doubled:
		return &verdict.Reason{
			Cause: verdict.Duplicate,
			Text:  "The export has it more than once, in rows " + rows + ".",
		}
	case c.Finding == Different && params == nil:
		return &verdict.Reason{Cause: verdict.WrongValue, Text: "The export has other lines for it."}
	case c.Finding == Different:
		text := fmt.Sprintf("The export has another %s, in row %s.", words.List(slices.Compact(params)), rows)
		return &verdict.Reason{Cause: verdict.WrongValue, Text: text}
	}
	return nil
}
