// Package delimited writes CSV and TSV files whose text stays text in a spreadsheet.
package delimited

import (
	"encoding/csv"
	"io"
	"iter"
	"strings"

	"github.com/reprise/reprise/internal/pattern"
)

var (
	// formula is text that a spreadsheet would compute, also one that splits the file at another separator.
	formula      = pattern.Lazy(`(^\s*|[,;\t|\n]"?)([=+@-])`)
	signedNumber = pattern.Lazy(`^[-+][\d.,]+$`)
)

// escapeFormulas puts an apostrophe before whatever could start a formula.
func escapeFormulas(text string) string {
	if !strings.ContainsAny(text, "=+@-") || signedNumber().MatchString(text) {
		return text
	}
	return formula().ReplaceAllString(text, "$1'$2")
}

// Write writes some rows, and may change them.
func Write(w io.Writer, rows iter.Seq[[]string], separator rune) error {
	// Without this mark, Excel takes the file for the system's old encoding.
	if _, err := io.WriteString(w, "\ufeff"); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	out.Comma = separator
	for row := range rows {
		for i := range row {
			row[i] = escapeFormulas(row[i])
		}
		if err := out.Write(row); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
