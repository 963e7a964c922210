package browser

import (
	"cmp"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
)

const (
	// leastBlank is how many rows' room must be blank. Less may be a caption's, or an empty row's.
	leastBlank = 3
	// mostSpacers is one before the rows and one after them. More are empty rows.
	mostSpacers = 2
)

// measureRows numbers the rows of a table that holds only those near its view and does not say how many it has. Such
// a table keeps blank room for the others, so that its scroll bar is right. The total is zero for any other table.
func measureRows(r *reading, headers, rows []*outline.Item, view int) (held []*outline.Item, total int) {
	held = slices.DeleteFunc(slices.Clone(rows), isSpacer)
	slices.SortStableFunc(held, func(a, b *outline.Item) int { return cmp.Compare(a.Bounds.Y, b.Bounds.Y) })
	pitch := pitchOf(held)
	if pitch == 0 || len(rows)-len(held) > mostSpacers {
		return nil, 0
	}
	room := roomAround(r, held[0], headers, (len(held)+leastBlank)*pitch)
	above := held[0].Bounds.Y - room.Y
	const borders = 2
	whole := func(height int) bool { return (height+borders)%pitch <= 2*borders }
	if room.H <= view || above < -borders || !whole(above) || !whole(room.H) {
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
	const fewest = 3
	if len(rows) < fewest {
		return 0
	}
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
func roomAround(r *reading, row *outline.Item, headers []*outline.Item, height int) backends.Rect {
	e, known := r.elements[row.Ref]
	if !known {
		return backends.Rect{}
	}
	f := e.frame
	inTable := true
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
			return room
		}
		inTable = inTable && !f.isTable(id)
		if !inTable && !f.isOnlyChild(id) {
			break
		}
	}
	return backends.Rect{}
}
