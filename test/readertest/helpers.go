package readertest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/reprise/reprise/verifier/source"
)

// Text is a text value.
func Text(text string) source.Value { return source.Value{Kind: source.Text, Text: text} }

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError fails the test unless err has every one of some phrases.
func WantError(t testing.TB, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got the error %v, want one with %q", err, phrase)
		}
	}
}

// Equal fails the test unless two values are the same.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// Take opens a snapshot of the whole store, less some tables, until the test ends.
func Take(t testing.TB, r source.Reader, skip ...string) source.Snapshot {
	t.Helper()
	s, err := r.Snapshot(t.Context(), source.Scope{Skip: skip})
	Must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

// Across returns what a write changed.
func Across(t testing.TB, r source.Reader, write func(), skip ...string) *source.Diff {
	t.Helper()
	before := Take(t, r, skip...)
	defer before.Close()
	write()
	after := Take(t, r, skip...)
	defer after.Close()
	diff, err := after.Since(t.Context(), before)
	Must(t, err)
	return diff
}

// Want fails the test unless Lines gives these lines, in any order.
func Want(t testing.TB, diff *source.Diff, lines ...string) {
	t.Helper()
	Equal(t, Lines(diff), slices.Sorted(slices.Values(lines)))
}

// Lines spells a diff: +t a=1, -t a=1, ~t a=1>2, a counter's move, a change of structure.
func Lines(diff *source.Diff) (lines []string) {
	for _, c := range diff.Changes {
		line := "~" + c.Table
		if c.Inserted() {
			line = "+" + c.Table
		} else if c.Deleted() {
			line = "-" + c.Table
		}
		for _, column := range c.Columns() {
			line += " " + column + "="
			if line[0] == '~' {
				line += c.Before[column].String() + ">"
			}
			line += c.Row()[column].String()
		}
		lines = append(lines, line)
	}
	for _, m := range diff.Sequences {
		line := fmt.Sprintf("counter of %q %s>%s", m.Table, m.Before, m.After)
		if m.Back {
			line += " back"
		}
		lines = append(lines, line)
	}
	for _, s := range diff.Schema {
		lines = append(lines, s.Object+" "+s.What)
	}
	slices.Sort(lines)
	return lines
}

// Column finds rows and returns one column of them, sorted.
func Column(t testing.TB, s source.Snapshot, table, column string, where source.Row) (values []string) {
	t.Helper()
	rows, err := s.Find(t.Context(), table, where, 0)
	Must(t, err)
	for _, row := range rows {
		values = append(values, row[column].Text)
	}
	slices.Sort(values)
	return values
}

// Contents is every row of every table.
type Contents map[string][]source.Row

// ReadAll is the plain full read.
func ReadAll(t testing.TB, s source.Snapshot) Contents {
	t.Helper()
	catalog, err := s.Catalog(t.Context())
	Must(t, err)
	contents := Contents{}
	for name := range catalog.Tables {
		Must(t, s.Scan(t.Context(), name, func(row source.Row) error {
			contents[name] = append(contents[name], maps.Clone(row))
			return nil
		}))
	}
	return contents
}

// Agree checks a diff against full reads taken on each side of it. A table's rows
// may go unreported only when a change of its structure is reported instead.
func Agree(t testing.TB, diff *source.Diff, catalog *source.Catalog, before, after Contents) {
	t.Helper()
	altered := func(table string) bool {
		return slices.ContainsFunc(diff.Schema, func(c source.SchemaChange) bool { return c.Object == table })
	}
	var want []source.Change
	for _, name := range slices.Sorted(maps.Keys(catalog.Tables)) {
		if !altered(name) {
			want = append(want, source.Pair(catalog.Tables[name], before[name], after[name])...)
		}
	}
	for name := range before {
		if catalog.Tables[name] == nil && !altered(name) {
			t.Errorf("%s went unnoticed", name)
		}
	}
	Equal(t, slices.DeleteFunc(slices.Clone(diff.Changes), func(c source.Change) bool { return altered(c.Table) }),
		want)
}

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
