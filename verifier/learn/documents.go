package learn

import (
	"regexp"
	"strings"

	"github.com/reprise/reprise/verifier"
)

var listPosition = regexp.MustCompile(`\.\d+(\.|$)`)

// anyElement lets the values that pick out a document lie anywhere in their lists, since another
// patient's identifiers come in another order. An identifier keeps its system.
func anyElement(t *verifier.Table, row verifier.Row, where verifier.Match) verifier.Match {
	if len(t.Columns) > 0 {
		return where
	}
	loose := verifier.Match{}
	anywhere := func(path string) string { return listPosition.ReplaceAllString(path, ".*$1") }
	for path, x := range where {
		// Two elements of one list are told apart only by their places.
		if len(keep(where, func(other string) bool { return anywhere(other) == anywhere(path) })) > 1 {
			return where
		}
		loose[anywhere(path)] = x
		if element, ok := strings.CutSuffix(path, ".value"); ok && !row[element+".system"].IsNull() {
			loose[anywhere(element+".system")] = verifier.Constant(row[element+".system"])
		}
	}
	return loose
}

// coded reports whether a path of a FHIR resource says what kind of thing it is, as a LOINC code does.
func (e *Evidence) coded(path string) bool {
	return e.Dialect == verifier.FHIR && (strings.HasSuffix(path, ".system") || strings.HasSuffix(path, ".code"))
}
