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

// findTables takes a long edge for the foot of a table's header when text stands just above it,
// with dividers between.
func (p *Page) findTables() {
	across, down := p.walls()
	for _, foot := range append(p.undrawnFeet(mended(across), down), mended(across)...) {
		if foot.Dx() < p.Units(14) ||
			slices.ContainsFunc(p.Tables, func(t Table) bool { return Middle(foot).In(t.Bounds) }) {
			continue
		}
		t := Table{Headers: p.headers(foot, down)}
		if len(t.Headers) < 2 {
			continue
		}
		t.Bounds = union(t.Headers)
		t.Bounds.Max.Y = p.tableEnd(foot, across)
		body := image.Rect(t.Bounds.Min.X, foot.Max.Y+1, t.Bounds.Max.X, t.Bounds.Max.Y)
		if body.Dy() < p.Units(2) {
			continue
		}
		for _, h := range t.Headers[1:] {
			p.splitMarks(h.Min.X, body)
		}
		t.Rows = p.rows(body)
		p.Tables = append(p.Tables, t)
	}
}

// undrawnFeet finds where a header ends that has no line under it, as on Windows: at the tips of
// dividers that hang from one edge.
func (p *Page) undrawnFeet(across, down []image.Rectangle) (feet []image.Rectangle) {
	for _, top := range across {
		tips := map[int][]int{}
		for _, e := range down {
			if abs(e.Min.Y-top.Max.Y) <= 2 && e.Dy() <= p.Room(3) && e.Min.X > top.Min.X+p.Unit &&
				e.Min.X < top.Max.X-p.Unit {
				tips[e.Max.Y] = append(tips[e.Max.Y], e.Min.X)
			}
		}
		for _, y := range slices.Sorted(maps.Keys(tips)) {
			foot := image.Rect(top.Min.X, y-1, top.Max.X, y)
			drawn := slices.ContainsFunc(
				across,
				func(e image.Rectangle) bool { return 10*e.Intersect(foot.Inset(-2)).Dx() >= 9*foot.Dx() },
			)
			if !drawn && slices.Max(tips[y])-slices.Min(tips[y]) > p.Units(3) {
				feet = append(feet, foot)
			}
		}
	}
	return feet
}

// mended joins the level edges that a crossing line or the noise around it has broken. They come row by row.
func mended(across []image.Rectangle) (whole []image.Rectangle) {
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

func (p *Page) headers(foot image.Rectangle, down []image.Rectangle) []image.Rectangle {
	top := foot.Min.Y - p.Units(2)
	cuts := []int{foot.Min.X}
	for _, e := range down {
		meets := e.Max.Y >= foot.Min.Y-2 && e.Min.Y <= foot.Min.Y-p.Units(1.4) && e.Min.Y >= foot.Min.Y-p.Room(4.5)
		if meets && e.Min.X > foot.Min.X+p.Unit && e.Min.X < foot.Max.X-p.Unit {
			top = min(top, e.Min.Y)
			cuts = append(cuts, e.Min.X)
		}
	}
	slices.Sort(cuts)
	cuts = append(slices.CompactFunc(cuts, func(a, b int) bool { return abs(a-b) <= 4 }), foot.Max.X)
	var headers []image.Rectangle
	titled := 0
	for i := range cuts[1:] {
		h := image.Rect(cuts[i], top, cuts[i+1], foot.Max.Y)
		headers = append(headers, h)
		if slices.ContainsFunc(p.Within(h), func(m *Mark) bool { return !m.Icon && m.Bounds.Dx() > p.Units(1.2) }) {
			titled++
		}
	}
	// A row of buttons or a bar of tools is taller than a header, which is little more than its text.
	if titled < 2 || 2*titled < len(headers) || foot.Min.Y-top > p.Room(3) {
		return nil
	}
	return headers
}

// tableEnd is the first edge across the table that no row follows closely. A selected row and a
// grid's lines make edges too.
func (p *Page) tableEnd(foot image.Rectangle, across []image.Rectangle) int {
	end := p.Gray.Rect.Max.Y
	for _, w := range p.Windows {
		if Middle(foot).In(w.Bounds) {
			end = w.Bounds.Max.Y
		}
	}
	if _, sideEnd := p.side(foot.Min.X-3, foot.Min.X, foot.Max.Y+1); sideEnd > foot.Max.Y+p.Units(4) {
		end = min(end, sideEnd)
	}
	for _, e := range across {
		if e.Min.Y <= foot.Min.Y+p.Unit || e.Min.Y >= end ||
			10*e.Intersect(foot.Add(image.Pt(0, e.Min.Y-foot.Min.Y))).Dx() < 9*foot.Dx() {
			continue
		}
		rows := p.rows(image.Rect(foot.Min.X, foot.Max.Y+1, foot.Max.X, end))
		if len(rows) == 0 || e.Min.Y > rows[len(rows)-1].Max.Y+2 {
			return e.Min.Y
		}
	}
	return end
}

// splitMarks cuts the text that runs from one column into the next.
func (p *Page) splitMarks(x int, body image.Rectangle) {
	var cut [][]image.Rectangle
	p.Marks = slices.DeleteFunc(p.Marks, func(m Mark) bool {
		at := slices.IndexFunc(m.parts, func(r image.Rectangle) bool { return r.Min.X >= x })
		if at <= 0 || !Middle(m.Bounds).In(body) {
			return false
		}
		cut = append(cut, m.parts[:at], m.parts[at:])
		return true
	})
	for _, parts := range cut {
		p.addMark(parts, false)
	}
}

// rows follows the lines of text down from a header for as long as they are evenly spaced.
func (p *Page) rows(body image.Rectangle) []image.Rectangle {
	var baselines []int
	for _, m := range p.Within(body) {
		if !m.Icon && m.Height() >= p.Units(0.8) && m.Bounds.Min.Y > body.Min.Y {
			baselines = append(baselines, m.Baseline)
		}
	}
	slices.Sort(baselines)
	baselines = slices.CompactFunc(baselines, func(a, b int) bool { return abs(a-b) <= p.Units(0.6) })
	if len(baselines) == 0 || baselines[0]-body.Min.Y > p.Room(4.5) {
		return nil
	}
	pitch := p.Units(2.1)
	if len(baselines) > 1 && baselines[1]-baselines[0] <= p.Room(4) {
		pitch = baselines[1] - baselines[0]
	}
	var rows []image.Rectangle
	for i, y := range baselines {
		if i > 0 && abs(y-baselines[i-1]-pitch) > max(pitch/5, 2) || y+p.Units(0.3) > body.Max.Y {
			break
		}
		top := y - (p.Unit+pitch)/2
		rows = append(rows, image.Rect(body.Min.X, top, body.Max.X, top+pitch).Intersect(body))
	}
	return rows
}
