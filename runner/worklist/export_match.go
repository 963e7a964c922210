package worklist

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/runner/worklist/table"
)

// wantedRecord is a row that an export should have: one of a list's items, or one of its lines.
type wantedRecord struct {
	item   int
	values map[string]string
}

// match is what an export has of a wanted record.
type match struct {
	finding Finding
	// rows are the export's, and differing the columns in which the first holds something else.
	rows      []int
	differing []int
}

// blank stands for a value that was left to the application, and so may be anything.
const blank = "\x00"

// matcher gives each wanted record a row of its own in an export.
type matcher struct {
	// wanted and exported have the plain values, in the columns' order.
	wanted, exported [][]string
	matches          []match
	claimed          []bool
	// byValue has, for each column, the export's rows with each value.
	byValue []map[string][]int32
}

func newMatcher(records []wantedRecord, export *table.Table, columns []Column) *matcher {
	m := &matcher{
		wanted:   grid(len(records), len(columns)),
		exported: grid(export.Len(), len(columns)),
		matches:  make([]match, len(records)),
		claimed:  make([]bool, export.Len()),
		byValue:  make([]map[string][]int32, len(columns)),
	}
	var reading sync.WaitGroup
	for n, c := range columns {
		reading.Go(func() { m.readColumn(n, c, records, export) })
	}
	reading.Wait()
	return m
}

func grid(rows, columns int) [][]string {
	return slices.Collect(slices.Chunk(make([]string, rows*columns), columns))
}

func (m *matcher) readColumn(n int, c Column, records []wantedRecord, export *table.Table) {
	m.byValue[n] = map[string][]int32{}
	read := c.reader(export)
	for row := range export.Len() {
		value := read(row)
		m.exported[row][n] = value
		m.byValue[n][value] = append(m.byValue[n][value], int32(row))
	}
	for i, r := range records {
		m.wanted[i][n] = blank
		if value := r.values[c.Param]; value != "" {
			m.wanted[i][n] = c.spelling.ofList(value)
		}
	}
}

// run matches the records that say the most first, so that one with blanks takes no other's row.
func (m *matcher) run() {
	groups := map[string][]int{}
	for i, values := range m.wanted {
		shape := keyOf(values, values, func(string) string { return "x" })
		groups[shape] = append(groups[shape], i)
	}
	shapes := slices.SortedFunc(maps.Keys(groups), func(a, b string) int {
		return cmp.Or(strings.Count(b, "x")-strings.Count(a, "x"), cmp.Compare(a, b))
	})
	spare := make([][]int32, len(m.wanted))
	for _, shape := range shapes {
		m.matchExactly(groups[shape], spare)
	}
	for i := range m.wanted {
		for _, row := range spare[i] {
			if !m.claimed[row] {
				m.claim(i, int(row), Doubled)
			}
		}
	}
	m.matchNearly()
}

// keyOf joins the values that a record does not leave blank.
func keyOf(values, record []string, spell func(string) string) string {
	var key strings.Builder
	for n, value := range values {
		if record[n] != blank {
			key.WriteString(spell(value))
		}
		key.WriteString(blank)
	}
	return key.String()
}

func asItIs(value string) string { return value }

// matchExactly is for records with the same blanks. It notes for the last of equal ones the rows that are left over.
func (m *matcher) matchExactly(records []int, spare [][]int32) {
	equal := map[string][]int{}
	for _, i := range records {
		key := keyOf(m.wanted[i], m.wanted[i], asItIs)
		equal[key] = append(equal[key], i)
	}
	rows := map[string][]int32{}
	for _, row := range m.candidates(records) {
		if key := keyOf(m.exported[row], m.wanted[records[0]], asItIs); !m.claimed[row] && equal[key] != nil {
			rows[key] = append(rows[key], row)
		}
	}
	for key, found := range rows {
		taken := min(len(found), len(equal[key]))
		for n, row := range found[:taken] {
			m.claim(equal[key][n], int(row), Once)
		}
		spare[equal[key][taken-1]] = found[taken:]
	}
}

// candidates lists in order the rows that share the rarest value of one of some records.
func (m *matcher) candidates(records []int) []int32 {
	type cell struct {
		column int
		value  string
	}
	seen := map[cell]bool{}
	var rows []int32
	for _, i := range records {
		rarest := cell{column: -1}
		for n, value := range m.wanted[i] {
			if value != blank &&
				(rarest.column < 0 || len(m.byValue[n][value]) < len(m.byValue[rarest.column][rarest.value])) {
				rarest = cell{n, value}
			}
		}
		if rarest.column >= 0 && !seen[rarest] {
			seen[rarest] = true
			rows = append(rows, m.byValue[rarest.column][rarest.value]...)
		}
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}

func (m *matcher) claim(record, row int, finding Finding) {
	m.claimed[row] = true
	m.matches[record].finding = finding
	m.matches[record].rows = append(m.matches[record].rows, row)
}

// commonestTried is the most free rows that a value may be in, for them to be tried as a changed record.
const commonestTried = 500

// likeness is a free row that may be a record with a fault.
type likeness struct {
	record, row int
	differing   []int
	// chance is how many rows would share as much with the record by accident.
	chance float64
}

// matchNearly gives the remaining records the free rows that are most like them, the surest first. A record that is
// called missing may be entered again, so a doubt counts as a row that differs.
func (m *matcher) matchNearly() {
	free := make([]map[string][]int, len(m.byValue))
	for n := range free {
		free[n] = map[string][]int{}
		for row, values := range m.exported {
			if !m.claimed[row] {
				free[n][values[n]] = append(free[n][values[n]], row)
			}
		}
	}
	var all []likeness
	for record := range m.wanted {
		if m.matches[record].finding == "" {
			m.matches[record].finding = Missing
			all = append(all, m.likenesses(record, free)...)
		}
	}
	slices.SortStableFunc(all, func(a, b likeness) int { return cmp.Compare(a.chance, b.chance) })
	for _, l := range all {
		if !m.claimed[l.row] && m.matches[l.record].finding == Missing {
			m.claim(l.record, l.row, Different)
			m.matches[l.record].differing = l.differing
		}
	}
}

// likenesses lists the rows that differ from a record in one value alone, or share more with it than chance would give.
func (m *matcher) likenesses(record int, free []map[string][]int) (found []likeness) {
	const byChance = 1 + 1e-9 // One row is allowed, whatever the rounding.
	for n, value := range m.wanted[record] {
		if len(free[n][value]) > commonestTried {
			continue
		}
		for _, row := range free[n][value] {
			if l := m.compare(record, row); l.chance < byChance || len(l.differing) == 1 {
				found = append(found, l)
			}
		}
	}
	return found
}

func (m *matcher) compare(record, row int) likeness {
	rows := float64(len(m.exported))
	l := likeness{record: record, row: row, chance: rows}
	for n, value := range m.wanted[record] {
		if value == m.exported[row][n] {
			l.chance *= float64(len(m.byValue[n][value])) / rows
		} else if value != blank {
			l.differing = append(l.differing, n)
		}
	}
	return l
}

// furtherLines gives, for each free row that has all of a record's values in some columns, that record.
func (m *matcher) furtherLines(own []int) map[int]int {
	key := func(values []string) string {
		var parts []string
		for _, n := range own {
			parts = append(parts, strings.TrimPrefix(values[n], blank))
		}
		return strings.Join(parts, blank)
	}
	records := map[string]int{}
	for record, values := range m.wanted {
		records[key(values)] = record
	}
	further := map[int]int{}
	for row, values := range m.exported {
		if record, known := records[key(values)]; known && !m.claimed[row] {
			further[row] = record
		}
	}
	return further
}
