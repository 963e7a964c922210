package readertest

import (
	"fmt"
	"math/rand/v2"
	"regexp"
)

var blank = regexp.MustCompile(`\bT\b|#`)

// Statements draws statements from templates, the same ones for the same seed.
// In a template, T stands for one of the tables and # for a small number.
func Statements(seed int, tables, templates []string, count int) (statements []string) {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	for range count {
		table := tables[random.IntN(len(tables))]
		statements = append(
			statements,
			blank.ReplaceAllStringFunc(templates[random.IntN(len(templates))], func(blank string) string {
				if blank == "T" {
					return table
				}
				return fmt.Sprint(random.IntN(6))
			}),
		)
	}
	return statements
}
