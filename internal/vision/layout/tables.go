package layout

import (
	"image"
	"maps"
	"slices"
)

// Table is a list with column headers.
type Table struct {
	Bounds image.Rectangle
	// Headers span the table from left to right.
	Headers []image.Rectangle
	// Rows are those that show in full.
	Rows []image.Rectangle
}

// tableFinder adds the tables to a page that has its marks and windows.
type tableFinder struct {
	page *Page
	// across and down are the page's long edges.
	across, down []image.Rectangle
}

// find takes a long edge for the foot of a table's header when text stands just above it,
// with dividers between.
func (f *tableFinder) find() {
	across := joinBroken(f.across)
	for _, foot := range append(f.undrawnFeet(across), across...) {
		if foot.Dx() < f.page.Units(14) ||
			slices.ContainsFunc(f.page.Tables, func(t Table) bool { return Middle(foot).In(t.Bounds) }) {
			continue
		}
		t := Table{Headers: f.headers(foot)}
		if len(t.Headers) < 2 {
			continue
		}
		t.Bounds = union(t.Headers)
		t.Bounds.Max.Y = f.tableEnd(foot)
		body := image.Rect(t.Bounds.Min.X, foot.Max.Y+1, t.Bounds.Max.X, t.Bounds.Max.Y)
		if body.Dy() < f.page.Units(2) {
			continue
		}
		for _, h := range t.Headers[1:] {
			f.splitMarks(h.Min.X, body)
		}
		t.Rows = f.rows(body)
		f.page.Tables = append(f.page.Tables, t)
	}
}

// undrawnFeet finds where a header ends that has no line under it, as on Windows: at the tips of
// dividers that hang from one edge.
func (f *tableFinder) undrawnFeet(across []image.Rectangle) (feet []image.Rectangle) {
	for _, top := range across {
		tips := map[int][]int{}
		for _, e := range f.down {
			hangs := abs(e.Min.Y-top.Max.Y) <= 2 && e.Dy() <= f.page.Room(3)
			if hangs && f.between(e, top) {
				tips[e.Max.Y] = append(tips[e.Max.Y], e.Min.X)
			}
		}
		for _, y := range slices.Sorted(maps.Keys(tips)) {
			foot := image.Rect(top.Min.X, y-1, top.Max.X, y)
			drawn := slices.ContainsFunc(across, func(e image.Rectangle) bool {
				return 10*e.Intersect(foot.Inset(-2)).Dx() >= 9*foot.Dx()
			})
			if !drawn && slices.Max(tips[y])-slices.Min(tips[y]) > f.page.Units(3) {
				feet = append(feet, foot)
			}
		}
	}
	return feet
}

func (f *tableFinder) headers(foot image.Rectangle) []image.Rectangle {
	top := foot.Min.Y - f.page.Units(2)
	cuts := []int{foot.Min.X}
	for _, e := range f.down {
		rise := foot.Min.Y - e.Min.Y
		meets := e.Max.Y >= foot.Min.Y-2 && rise >= f.page.Units(1.4) && rise <= f.page.Room(4.5)
		if meets && f.between(e, foot) {
			top = min(top, e.Min.Y)
			cuts = append(cuts, e.Min.X)
		}
	}
	slices.Sort(cuts)
	cuts = append(slices.CompactFunc(cuts, func(a, b int) bool { return abs(a-b) <= 4 }), foot.Max.X)
	var headers []image.Rectangle
	isTitle := func(m *Mark) bool { return !m.Icon && m.Bounds.Dx() > f.page.Units(1.2) }
	titled := 0
	for i := range cuts[1:] {
		h := image.Rect(cuts[i], top, cuts[i+1], foot.Max.Y)
		headers = append(headers, h)
		if slices.ContainsFunc(f.page.Within(h), isTitle) {
			titled++
		}
	}
	// A row of buttons or a bar of tools is taller than a header, which is little more than its text.
	if titled < 2 || 2*titled < len(headers) || foot.Min.Y-top > f.page.Room(3) {
		return nil
	}
	return headers
}

// tableEnd is the first edge across the table that no row follows closely. A selected row and a
// grid's lines make edges too.
func (f *tableFinder) tableEnd(foot image.Rectangle) int {
	end := f.page.Gray.Rect.Max.Y
	for _, w := range f.page.Windows {
		if Middle(foot).In(w.Bounds) {
			end = w.Bounds.Max.Y
		}
	}
	if _, sideEnd := f.page.side(foot.Min.X-3, foot.Min.X, foot.Max.Y+1); sideEnd > foot.Max.Y+f.page.Units(4) {
		end = min(end, sideEnd)
	}
	for _, e := range f.across {
		if e.Min.Y <= foot.Min.Y+f.page.Unit || e.Min.Y >= end ||
			10*e.Intersect(foot.Add(image.Pt(0, e.Min.Y-foot.Min.Y))).Dx() < 9*foot.Dx() {
			continue
		}
		rows := f.rows(image.Rect(foot.Min.X, foot.Max.Y+1, foot.Max.X, end))
		if len(rows) == 0 || e.Min.Y > rows[len(rows)-1].Max.Y+2 {
			return e.Min.Y
		}
	}
	return end
}

// splitMarks cuts the text that runs from one column into the next.
func (f *tableFinder) splitMarks(x int, body image.Rectangle) {
	var cut [][]image.Rectangle
	f.page.Marks = slices.DeleteFunc(f.page.Marks, func(m Mark) bool {
		at := slices.IndexFunc(m.parts, func(r image.Rectangle) bool { return r.Min.X >= x })
		if at <= 0 || !Middle(m.Bounds).In(body) {
			return false
		}
		cut = append(cut, m.parts[:at], m.parts[at:])
		return true
	})
	for _, parts := range cut {
		if m, ok := f.page.markOf(parts, false); ok {
			f.page.Marks = append(f.page.Marks, m)
		}
	}
}

// rows follows the lines of text down from a header for as long as they are evenly spaced.
func (f *tableFinder) rows(body image.Rectangle) []image.Rectangle {
	var baselines []int
	for _, m := range f.page.Within(body) {
		if !m.Icon && m.Height() >= f.page.Units(0.8) && m.Bounds.Min.Y > body.Min.Y {
			baselines = append(baselines, m.Baseline)
		}
	}
	slices.Sort(baselines)
	baselines = slices.CompactFunc(baselines, func(a, b int) bool { return abs(a-b) <= f.page.Units(0.6) })
	if len(baselines) == 0 || baselines[0]-body.Min.Y > f.page.Room(4.5) {
		return nil
	}
	pitch := f.page.Units(2.1)
	if len(baselines) > 1 && baselines[1]-baselines[0] <= f.page.Room(4) {
		pitch = baselines[1] - baselines[0]
	}
	var rows []image.Rectangle
	for i, y := range baselines {
		if i > 0 && abs(y-baselines[i-1]-pitch) > max(pitch/5, 2) || y+f.page.Units(0.3) > body.Max.Y {
			break
		}
		top := y - (f.page.Unit+pitch)/2
		rows = append(rows, image.Rect(body.Min.X, top, body.Max.X, top+pitch).Intersect(body))
	}
	return rows
}

// between reports whether an upright edge lies well within the ends of a level one.
func (f *tableFinder) between(upright, level image.Rectangle) bool {
	return upright.Min.X > level.Min.X+f.page.Unit && upright.Min.X < level.Max.X-f.page.Unit
}

// joinBroken joins the level edges that a crossing line or the noise around it has broken. They come row by row.
func joinBroken(across []image.Rectangle) (whole []image.Rectangle) {
	const gap = 8
	for _, e := range across {
		if n := len(whole) - 1; n >= 0 && whole[n].Min.Y == e.Min.Y && e.Min.X-whole[n].Max.X <= gap {
			whole[n].Max.X = e.Max.X
		} else {
			whole = append(whole, e)
		}
	}
	return whole
}
