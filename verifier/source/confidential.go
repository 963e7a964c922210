package source

import (
	"strings"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/internal/passwords"
)

// longestEntryName is the longest text that is taken for the name in a key/value row.
const longestEntryName = 64

// Confidential reports whether a column's name says that it holds a credential, or its table's name does so of it.
func Confidential(table, column string) bool {
	if passwords.Named(column) {
		return true
	}
	column = strings.ToLower(column)
	isContent := strings.HasSuffix(column, "key") || strings.Contains(column, "data") ||
		lexicon.ValueColumn.Within(column)
	return isContent && (lexicon.SessionStore.Within(table) || passwords.Named(table))
}

// ConfidentialIn reports whether a cell holds a credential: by its column's name, by being a password's hash, or as
// the value of a key/value row whose key is named like one.
func ConfidentialIn(table, column string, row Row) bool {
	if Confidential(table, column) || passwords.IsHash(row[column].Text) {
		return true
	}
	if !lexicon.ValueColumn.Within(column) {
		return false
	}
	for name, key := range row {
		isName := name != column && key.Kind == Text && len(key.Text) <= longestEntryName
		isID := strings.Trim(key.Text, "0123456789abcdefABCDEF-") == "" && len(key.Text) > len("2fa")
		if isName && !isID && !strings.Contains(key.Text, " ") && Confidential("", key.Text) {
			return true
		}
	}
	return false
}
