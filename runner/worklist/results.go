package worklist

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/reprise/reprise/internal/atomicfile"
	"github.com/reprise/reprise/internal/pattern"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner/worklist/table"
)

// Result is what came of one item. Its Outcome is empty while the item has not been run.
type Result struct {
	Outcome replay.Outcome
	Reason  string
	// Run is the id of the run, and Report the path of its own report.
	Run, Report string
	Ended       time.Time
	// Earlier is set when the item was finished before this shift.
	Earlier bool
	Outputs map[string]string
}

// resultsMark ends the name of a results file, before its extension.
const resultsMark = ".results"

// ResultsPath is where a list's results go by default: beside it, as a workbook if it is one, else as CSV.
func (l *List) ResultsPath() string {
	extension := filepath.Ext(l.Path)
	stem := strings.TrimSuffix(l.Path, extension) + resultsMark
	if strings.EqualFold(extension, ".xlsx") || strings.EqualFold(extension, ".tsv") {
		return stem + extension
	}
	return stem + ".csv"
}

// WriteResults writes the list's rows, each with its item's result and the outputs that are named. A path
// that ends in .xlsx gives a workbook.
func (l *List) WriteResults(path string, results []Result, outputs []string) error {
	var content bytes.Buffer
	var err error
	switch rows := l.resultRows(results, outputs); strings.ToLower(filepath.Ext(path)) {
	case ".xlsx":
		err = writeWorkbook(&content, rows)
	case ".tsv":
		err = writeDelimited(&content, rows, '\t')
	default:
		err = writeDelimited(&content, rows, cmp.Or(l.Table.Separator, ','))
	}
	if err == nil {
		err = atomicfile.Write(path, content.Bytes(), 0o600)
	}
	if err != nil {
		return fmt.Errorf(
			"the results cannot be written to %s; close it if it is open, or name another file with --results: %w",
			path,
			err,
		)
	}
	return nil
}

func (l *List) resultRows(results []Result, outputs []string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		header := slices.Clone(l.Table.Header)
		for _, name := range slices.Concat([]string{"outcome", "reason"}, outputs, []string{"finished", "run"}) {
			for slices.ContainsFunc(header, func(have string) bool { return table.Fold(have) == table.Fold(name) }) {
				name = "run_" + name
			}
			header = append(header, name)
		}
		owners := make([]*Result, len(l.Table.Rows))
		for i, item := range l.Items {
			for _, r := range item.Rows {
				owners[r] = &results[i]
			}
		}
		for r, more := 0, yield(header); more && r < len(owners); r++ {
			var cells []string
			for _, c := range l.Table.Rows[r].Cells {
				cells = append(cells, c.Text)
			}
			result, ended := owners[r], ""
			cells = append(cells, string(result.Outcome), result.Reason)
			for _, name := range outputs {
				cells = append(cells, result.Outputs[name])
			}
			if !result.Ended.IsZero() {
				ended = result.Ended.Local().Format(time.DateTime)
			}
			more = yield(append(cells, ended, result.Run))
		}
	}
}

var (
	// formula is text that a spreadsheet would compute, also one that splits the file at another separator.
	formula      = pattern.Lazy(`(^\s*|[,;\t|\n]"?)([=+@-])`)
	signedNumber = pattern.Lazy(`^[-+][\d.,]+$`)
)

// inert puts an apostrophe before whatever could start a formula.
func inert(text string) string {
	if !strings.ContainsAny(text, "=+@-") || signedNumber().MatchString(text) {
		return text
	}
	return formula().ReplaceAllString(text, "$1'$2")
}

func writeDelimited(w *bytes.Buffer, rows iter.Seq[[]string], separator rune) error {
	w.WriteString("\ufeff") // Without it, Excel takes the file for the system's old encoding.
	out := csv.NewWriter(w)
	out.Comma = separator
	for row := range rows {
		for i := range row {
			row[i] = inert(row[i])
		}
		if err := out.Write(row); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// writeWorkbook stores every cell as text, which keeps leading zeros and is never computed.
func writeWorkbook(w *bytes.Buffer, rows iter.Seq[[]string]) error {
	file := excelize.NewFile()
	defer file.Close()
	sheet, err := file.NewStreamWriter(file.GetSheetName(0))
	if err != nil {
		return err
	}
	number := 0
	for row := range rows {
		cells := make([]any, len(row))
		for i, text := range row {
			cells[i] = text
		}
		number++
		if err == nil {
			err = sheet.SetRow(fmt.Sprint("A", number), cells)
		}
	}
	return errors.Join(err, sheet.Flush(), file.Write(w))
}
