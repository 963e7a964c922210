package reading

import "github.com/reprise/reprise/verifier"

// Extend adds a column to the last of some keys, or starts a new key with it.
func Extend(keys [][]string, first bool, column string) [][]string {
	if first {
		keys = append(keys, nil)
	}
	keys[len(keys)-1] = append(keys[len(keys)-1], column)
	return keys
}

// ExtendForeignKey is Extend for a table's foreign keys.
func ExtendForeignKey(table *verifier.Table, first bool, column, parent, reference string) {
	if first {
		table.ForeignKeys = append(table.ForeignKeys, verifier.ForeignKey{Table: parent})
	}
	key := &table.ForeignKeys[len(table.ForeignKeys)-1]
	key.Columns = append(key.Columns, column)
	key.References = append(key.References, reference)
}
