package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/passwords"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// findings is what the checks have established so far: what explains each change, and what is wrong.
type findings struct {
	catalog *source.Catalog
	changes []source.Change
	// roles say what explains each change, "" until something does, and effects which effect has taken it.
	roles   []verdict.Role
	effects []*contract.Effect
	// setters lists, for a change, the effects that set fields of that very row.
	setters map[int][]*contract.Effect
	reasons []verdict.Reason
	// subjects has, by a reason's place, the row that it is about. The reason's own name for it may hide its key.
	subjects map[int]source.Row
	// awaited counts the reasons that a write still on its way would remove.
	awaited int
	// unproven are the codes that were stored for choices whose codes nothing gives.
	unproven []contract.Coding
}

func newFindings(catalog *source.Catalog, changes []source.Change) *findings {
	return &findings{
		catalog:  catalog,
		changes:  changes,
		roles:    make([]verdict.Role, len(changes)),
		effects:  make([]*contract.Effect, len(changes)),
		setters:  map[int][]*contract.Effect{},
		subjects: map[int]source.Row{},
	}
}

func (f *findings) rowName(table string, row source.Row) string {
	return rowName(f.catalog.Table(table), row)
}

// rowName names a row by its key, which is all of it that a reason holds.
func rowName(table *source.Table, row source.Row) string {
	var parts []string
	for _, column := range table.Key {
		parts = append(parts, column+" "+passwords.Shorten(shown(table.Name, column, row)))
	}
	if parts == nil {
		return "a row with no key"
	}
	return strings.Join(parts, ", ")
}

func (f *findings) countRoles() map[verdict.Role]int {
	counts := map[verdict.Role]int{}
	for _, role := range f.roles {
		counts[role]++
	}
	return counts
}

// about begins a finding about a row, or with nil about its table.
func (f *findings) about(table string, row source.Row, columns ...string) finding {
	reason := verdict.Reason{Table: table, Columns: columns}
	if row != nil {
		reason.Row = f.rowName(table, row)
	}
	return finding{findings: f, reason: reason, row: row}
}

// aboutUpdate begins a finding about columns that should have stayed as they were.
func (f *findings) aboutUpdate(c source.Change, columns []string) finding {
	finding := f.about(c.Table, c.After, columns...)
	for _, column := range columns {
		finding = finding.expectingText(column, c.After, cmp.Or(shown(c.Table, column, c.Before), "nothing"))
	}
	return finding
}

// withRole lists the places of the changes that have a role.
func (f *findings) withRole(role verdict.Role) []int {
	var places []int
	for i := range f.roles {
		if f.roles[i] == role {
			places = append(places, i)
		}
	}
	return places
}

// finding is a reason whose place is known, and that has yet to be worded.
type finding struct {
	findings *findings
	reason   verdict.Reason
	row      source.Row
}

// expecting adds the values that would have passed in a column of a row, beside the one that is there.
func (f finding) expecting(column string, row source.Row, want ...source.Value) finding {
	var spelt []string
	for _, v := range want {
		spelt = append(spelt, spell(f.reason.Table, column, row, v))
	}
	return f.expectingText(column, row, strings.Join(slices.Compact(spelt), " or "))
}

// expectingText is expecting for what is no single value, such as "a time within the window".
func (f finding) expectingText(column string, row source.Row, expected string) finding {
	var found []string
	for _, v := range row.At(column) {
		found = append(found, spell(f.reason.Table, column, row, v))
	}
	slices.Sort(found)
	f.reason.Values = append(slices.Clip(f.reason.Values), verdict.Difference{
		Column:   column,
		Expected: cmp.Or(expected, "nothing that is known"),
		Found:    cmp.Or(strings.Join(found, ", "), "nothing"),
	})
	return f
}

// rowMark, in a finding's format, stands for the row's name.
const rowMark = "{row}"

const savedTwice = "It was saved twice: %s has a second copy ({row})."

// report records the finding. Its text names tables, keys and columns, and never another value.
func (f finding) report(cause verdict.Cause, format string, args ...any) {
	f.reason.Cause = cause
	name := strings.ReplaceAll(f.reason.Row, "%", "%%")
	f.reason.Text = fmt.Sprintf(strings.Replace(format, rowMark, name, 1), args...)
	f.findings.subjects[len(f.findings.reasons)] = f.row
	f.findings.reasons = append(f.findings.reasons, f.reason)
}

// await records a finding that a write still on its way would remove.
func (f finding) await(cause verdict.Cause, format string, args ...any) {
	f.findings.awaited++
	f.report(cause, format, args...)
}

// comparing adds, for some cells of a row, what a pattern expects and what is there.
func (f finding) comparing(p pattern, row source.Row, cells []string) finding {
	for _, cell := range cells {
		seen := row
		if values := contract.CellAt(row, cell); !contract.IsColumn(cell) && len(values) > 0 {
			seen = maps.Clone(row)
			seen[cell] = values[0]
		}
		if w := p.wants[cell]; len(w.values) > 0 {
			f = f.expecting(cell, seen, w.values[:min(len(w.values), mostExamples)]...)
		} else if !w.expr.IsZero() {
			f = f.expectingText(cell, seen, w.expr.String())
		} else {
			f = f.expectingText(cell, seen, "nothing")
		}
	}
	return f
}

// mostExamples bounds the spellings that a reason gives of one expected value.
const mostExamples = 2
