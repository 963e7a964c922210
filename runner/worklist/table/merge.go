package table

// area is a block of a sheet's cells, with its edges. Rows go by their numbers, and columns count from zero.
type area struct{ top, left, bottom, right int }

// merge is an area that shows as one cell.
type merge struct {
	area
	value Cell
}

// compareRow says whether the area lies above a row, holds it or lies below it.
func (m merge) compareRow(number int) int {
	switch {
	case m.bottom < number:
		return -1
	case m.top > number:
		return 1
	}
	return 0
}

// cellAt gives one of the area's cells. The value belongs to the first column, since it cannot be two things.
func (m merge) cellAt(number, column int) Cell {
	switch {
	case m.value == Cell{}:
		return Cell{}
	case column > m.left:
		return Cell{flaw: covered}
	}
	c := m.value
	c.Continued = number > m.top
	return c
}
