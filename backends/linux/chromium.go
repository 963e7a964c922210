//go:build linux

package linux

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
	"github.com/reprise/reprise/backends/linux/internal/atspi"
)

// chromiumDialect reads the page in a window of Chromium's or Electron's.
type chromiumDialect struct {
	plainDialect
	r *reader
}

func (d chromiumDialect) adjust(e *element) {
	e.grid = false // a page lists its rows, which may hold controls
	switch {
	case e.native == nativeLabel: // a label element, which may hold its field
		e.native = nativePanel
	case e.state.has(isEditable) && (e.native == nativeComboBox || e.native.role() == backends.RoleGroup):
		e.native = nativeEntry
	case e.native == nativeRowHeader:
		e.native = nativeTableCell
	}
	// What is scrolled away is visible and does not show. So are the options of a closed list.
	if e.state.has(isVisible) && !e.state.has(isShowing) && e.native.role() != backends.RoleMenu {
		e.state |= isShowing
		e.scrolledAway = true
	}
}

func (d chromiumDialect) shape(e *element) {
	switch e.Role {
	case backends.RoleLabel:
		e.Name = strings.TrimSpace(e.Name)
	case backends.RoleTextbox:
		if e.native == nativeSpinButton && e.offers("Value") {
			e.Value = currentNumber(e.Value, now[float64](d.r, e.object, value))
		}
	case backends.RoleCombobox:
		for _, list := range d.r.childrenOf(e.object) {
			if choice := now[atspi.Object](d.r, list, chosen); !choice.Null() {
				e.Value = now[string](d.r, choice, name)
			}
		}
	case backends.RoleMenu:
		if e.at.parent == backends.RoleCombobox { // it claims the place of its box
			e.Bounds = backends.Rect{}
			for _, option := range e.Children {
				e.Bounds = e.Bounds.Union(option.Bounds)
			}
		}
	case backends.RoleTable:
		pageTable(&e.Item)
	}
}

// currentNumber gives a number field's text, which can stay as it was after typing. Its value is never behind, but has
// only 32 bits.
func currentNumber(text string, value float64) string {
	shown, err := strconv.ParseFloat(cmp.Or(text, "0"), 32)
	if err != nil || float32(shown) == float32(value) {
		return text
	}
	return strconv.FormatFloat(value, 'f', -1, 32)
}

// onTop gives the element at a point where several overlap. The hit test first guesses, by their order, and has the
// page's own answer a moment later.
func (d chromiumDialect) onTop(s *backends.Snapshot, guess backends.Ref, at backends.Point) backends.Ref {
	const tries, pause = 4, 20 * time.Millisecond
	defer d.r.fail(nil)
	guessed := s.Find(guess)
	var root atspi.Object
	for i := range s.Ancestors(guessed) {
		root, _, _ = parseRef(s.Nodes[i].Ref)
	}
	d.r.mu.Lock()
	own := scaled(backends.Rect{X: at.X, Y: at.Y}, 1/d.r.scale)
	d.r.mu.Unlock()
	hit := guessed
	for range tries {
		now[atspi.Object](d.r, root, atPoint, own.X, own.Y)
		time.Sleep(pause)
		hit = d.holder(s, now[atspi.Object](d.r, root, atPoint, own.X, own.Y))
		if hit != guessed {
			break
		}
	}
	if hit < 0 || s.Inside(guessed, hit) {
		return guess
	}
	return s.Nodes[hit].Ref
}

// holder finds the nearest of an object and its ancestors that a snapshot has, or gives -1.
func (d chromiumDialect) holder(s *backends.Snapshot, o atspi.Object) int {
	for ; !o.Null(); o = now[atspi.Object](d.r, o, parent) {
		if i := s.Find(refOf(o, "")); i >= 0 {
			return i
		}
	}
	return -1
}

// pageTable takes a table's headers from its first row, if that holds nothing else.
func pageTable(table *outline.Item) {
	isHeader := func(it *outline.Item) bool { return it.Role == backends.RoleHeader }
	rows := table.Content()
	if len(rows) == 0 || rows[0].Role != backends.RoleRow {
		return
	}
	var headers []*outline.Item
	if first := rows[0].Children; len(first) > 0 && !slices.ContainsFunc(first, func(it *outline.Item) bool {
		return !isHeader(it)
	}) {
		headers = first
		rows = rows[1:]
	}
	for column, header := range headers {
		header.Index = column
	}
	for index, row := range rows {
		row.Index = index
		row.Name = ""
		for column, cell := range row.Children {
			cell.Cell(column, func(*outline.Item) bool { return true })
		}
	}
	table.Rows = len(rows)
	table.Children = slices.Concat(headers, rows)
}
