package trial

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// summary is the part of `reprise record --json` and `reprise compile --json` that the trial reads.
type summary struct {
	Recording    string
	Params       []struct{ Name, Type string }
	Setup, Steps []string
	Questions    []question
}

// paramsOfType gives the names of the bundle's parameters of one type.
func (s summary) paramsOfType(kind string) []string {
	var names []string
	for _, p := range s.Params {
		if p.Type == kind {
			names = append(names, p.Name)
		}
	}
	return names
}

// probeName is given to one demonstrated value at a time, to see which parameter it replaces.
const probeName = "trial_probe"

var placeholder = regexp.MustCompile(`\{(\w+)\}`)

// replacedParam gives the bundle's parameter that stands where the probe's steps have probeName. It is empty when
// the bundle has no parameter there. Places are compared and not names, since naming text turns text_2 into text.
func replacedParam(bundle, probe summary) string {
	alike := map[string][]string{}
	for _, step := range slices.Concat(bundle.Setup, bundle.Steps) {
		wording := placeholder.ReplaceAllString(step, "{}")
		alike[wording] = append(alike[wording], step)
	}
	for _, step := range slices.Concat(probe.Setup, probe.Steps) {
		wording := placeholder.ReplaceAllString(step, "{}")
		if len(alike[wording]) == 0 {
			continue
		}
		names := placeholder.FindAllString(alike[wording][0], -1)
		alike[wording] = alike[wording][1:]
		if i := slices.Index(placeholder.FindAllString(step, -1), "{"+probeName+"}"); i >= 0 {
			return strings.Trim(names[i], "{}")
		}
	}
	return ""
}

// binding spells a task's values for one bundle.
type binding struct {
	// columns are the task's, with its key first. Those in lineColumns have a value for each line.
	columns, lineColumns []string
	// names gives the parameter for each column that has one. Any other column goes under its own name, as it
	// would in a user's spreadsheet.
	names map[string]string
	// list is the parameter that takes the lines.
	list string
	// fixed holds the parameters whose value is the same in each run.
	fixed Values
}

func (b binding) name(column string) string {
	return cmp.Or(b.names[column], column)
}

// flags gives one record as flags of `reprise run`.
func (b binding) flags(record Values) ([]string, error) {
	params := Values{}
	maps.Copy(params, b.fixed)
	for _, column := range b.columns {
		if !slices.Contains(b.lineColumns, column) {
			params[b.name(column)] = record[column]
		}
	}
	if len(b.lineColumns) == 0 {
		return paramFlags(params), nil
	}
	var lines []Values
	for _, line := range record.Lines(b.lineColumns...) {
		named := Values{}
		for column, value := range line {
			named[b.name(column)] = value
		}
		lines = append(lines, named)
	}
	encoded, err := json.Marshal(lines)
	params[b.list] = string(encoded)
	return paramFlags(params), err
}

// listFlags gives the flags that go with --rows.
func (b binding) listFlags() []string {
	flags := paramFlags(b.fixed)
	if len(b.lineColumns) > 0 {
		flags = append(flags, "--group-by", b.name(b.columns[0]))
	}
	return flags
}

// sheet gives records as CSV with a row for each line, and the number of each record's first row.
func (b binding) sheet(records []Values) (text string, firstRows []int, err error) {
	var header []string
	for _, column := range b.columns {
		header = append(header, b.name(column))
	}
	rows := [][]string{header}
	for _, record := range records {
		firstRows = append(firstRows, len(rows)+1)
		lines := record.Lines(b.lineColumns...)
		if len(lines) == 0 {
			lines = []Values{nil}
		}
		for _, line := range lines {
			var row []string
			for _, column := range b.columns {
				row = append(row, cmp.Or(line[column], record[column]))
			}
			rows = append(rows, row)
		}
	}
	var file bytes.Buffer
	err = csv.NewWriter(&file).WriteAll(rows)
	return file.String(), firstRows, err
}

func paramFlags(params Values) []string {
	var flags []string
	for _, name := range slices.Sorted(maps.Keys(params)) {
		flags = append(flags, "--param", name+"="+params[name])
	}
	return flags
}

// parseResults gives a result for each of some rows from what a run printed. A single item is row zero. Rows that
// have none of their own get the command's, as when a whole list is refused, or else the fallback.
func parseResults(printed string, rows []int, fallback result) []result {
	byRow := map[int]result{0: fallback}
	decoder := json.NewDecoder(strings.NewReader(printed))
	for {
		var r result
		if decoder.Decode(&r) != nil {
			break
		}
		if r.Outcome != "" {
			byRow[r.Row] = r
		}
	}
	var results []result
	for _, row := range rows {
		r, ok := byRow[row]
		if !ok {
			r = byRow[0]
		}
		results = append(results, r)
	}
	return results
}
