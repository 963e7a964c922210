package learn

import (
	"maps"
	"regexp"
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// typedKey is a table's name and a key in one text, as in "party.party,12" or "Patient/12".
var typedKey = regexp.MustCompile(`^(.+[,:/#])([\w-]+)$`)

// proposeReferences explains such a text by the parameter that names its row. An earlier save may have added that.
func proposeReferences(at *site) []proposal {
	parts := typedKey.FindStringSubmatch(at.value.Text)
	if parts == nil {
		return nil
	}
	var all []proposal
	for _, name := range slices.Sorted(maps.Keys(at.schema)) {
		table := at.schema.table(name)
		if len(table.Key) != 1 || !namesTable(source.Value{Kind: source.Text, Text: parts[1]}, name) {
			continue
		}
		rows := at.capture.knownRows(name)
		for _, diff := range at.capture.Actions[:at.action] {
			for _, c := range filter(diff.Changes, func(c source.Change) bool { return c.Table == name }) {
				rows = append(rows, c.Row())
			}
		}
		for _, row := range filter(rows, func(row source.Row) bool { return row[table.Key[0]].Text == parts[2] }) {
			for _, found := range at.naming(name, row, row.Columns(), filter(at.demo.Params, Param.distinctive)) {
				key := contract.Expr{Ref: name + "." + table.Key[0], Where: contract.Match{found.cell: found.expr}}
				all = append(all, proposal{expr: joinOf(literal(parts[1]), key), prior: telling + 2, sure: true})
			}
		}
	}
	return all
}
