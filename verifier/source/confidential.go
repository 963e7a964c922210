package source

import (
	"strings"

	"github.com/reprise/reprise/internal/lexicon"
)

// longestEntryName is the longest text that is taken for the name in a key/value row.
const longestEntryName = 64

// ConfidentialIn reports whether a cell holds a credential: by its column's name, or as the value of a
// key/value row whose key is named like one.
func ConfidentialIn(table, column string, row Row) bool {
	if Confidential(table, column) {
		return true
	}
	if !lexicon.ValueColumn.Within(column) {
		return false
	}
	for name, key := range row {
		isName := name != column && key.Kind == Text && len(key.Text) <= longestEntryName
		if isName && !strings.Contains(key.Text, " ") && Confidential("", key.Text) {
			return true
		}
	}
	return false
}
