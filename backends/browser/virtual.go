package browser

import (
	"cmp"
	"errors"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
)

const (
	// leastBlank is how many rows' room must be blank. Less may be a caption's, or an empty row's.
	leastBlank = 3
	// mostSpacers is one before the rows and one after them. More are empty rows.
	mostSpacers = 2
	// fewestRows is how many show whether they are evenly spaced.
	fewestRows = 3
)

var errUncounted = errors.New(
	"the grid holds only some of its rows, which differ in height, and does not say how many it has; search it first",
)

// measureRows numbers the rows of a table that holds only those near its view and does not say how many it has. Such
// a table keeps blank room for the others, so that its scroll bar is right. The total is zero for any other table.
// Rows of uneven height cannot be numbered, and their total is a guess.
func measureRows(
	r *reading,
	table *outline.Item,
	headers, rows []*outline.Item,
	clip backends.Rect,
) (held []*outline.Item, total int) {
	held = slices.DeleteFunc(slices.Clone(rows), isSpacer)
	slices.SortStableFunc(held, func(a, b *outline.Item) int { return cmp.Compare(a.Bounds.Y, b.Bounds.Y) })
	if len(held) < fewestRows || len(rows)-len(held) > mostSpacers {
		return nil, 0
	}
	span := held[0].Bounds.Union(held[len(held)-1].Bounds).H
	room, inTable := roomAround(r, held[0], headers, span+leastBlank*span/len(held))
	view := clip.H
	if inTable {
		view = clip.Intersect(table.Bounds).H
	}
	if room.H <= view || span == 0 {
		return nil, 0
	}
	pitch := pitchOf(held)
	if pitch == 0 {
		if 2*span < view { // Rows that are drawn for a view fill most of it.
			return nil, 0
		}
		r.uncounted[table.Ref] = true
		return rows, room.H * len(rows) / span
	}
	above := held[0].Bounds.Y - room.Y
	const borders = 2
	whole := func(height int) bool { return (height+borders)%pitch <= 2*borders }
	if above < -borders || !whole(above) || !whole(room.H) {
		return nil, 0
	}
	for i, row := range held {
		row.Index = (above+borders)/pitch + i
	}
	return held, (room.H + borders) / pitch
}

// isSpacer reports whether a row only stands in for others.
func isSpacer(row *outline.Item) bool {
	return !slices.ContainsFunc(row.Children, func(cell *outline.Item) bool {
		return cell.Name != "" || len(cell.Children) > 0
	})
}

// pitchOf gives the distance from each row to the next, or zero unless that is always the same.
func pitchOf(rows []*outline.Item) int {
	pitch := rows[1].Bounds.Y - rows[0].Bounds.Y
	for i, row := range rows {
		if row.Bounds.Y != rows[0].Bounds.Y+i*pitch {
			return 0
		}
	}
	return pitch
}

// roomAround gives the nearest box around a row that has some height besides the header rows'. It is empty unless
// that box is a part of the table, or holds nothing else.
func roomAround(r *reading, row *outline.Item, headers []*outline.Item, height int) (_ backends.Rect, inTable bool) {
	e, known := r.elements[row.Ref]
	if !known {
		return backends.Rect{}, false
	}
	f := e.frame
	inTable = true
	for id := e.node; id != 0 && !f.scrolls(id) && f.tag(id) != "BODY"; id = f.parent(id) {
		room := f.bounds(id)
		room.Y += f.origin.Y
		for _, header := range headers {
			if f.holds(id, r.elements[header.Ref].node) {
				room.Y += header.Bounds.H
				room.H -= header.Bounds.H
			}
		}
		if room.H >= height {
			return room, inTable
		}
		inTable = inTable && !f.isTable(id)
		if !inTable && !f.isOnlyChild(id) {
			break
		}
	}
	return backends.Rect{}, false
}
