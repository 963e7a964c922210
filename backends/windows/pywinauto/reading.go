package pywinauto

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/internal/uia"
)

// Reading is the desktop at one moment.
type Reading struct {
	// Windows are every application's, bottom to top, and Front is the one that has the keyboard.
	Windows []backends.Window
	Front   backends.Window
	// Snapshot is the pinned application, or nil when its main window is not there.
	Snapshot *backends.Snapshot

	elements map[backends.Ref]*uia.Element
}

// Top is the top-most window at a point.
func (r *Reading) Top(at backends.Point) backends.Window {
	for _, w := range slices.Backward(r.Windows) {
		if w.Bounds.Contains(at) {
			return w
		}
	}
	return backends.Window{}
}

func (r *Reading) rows(table backends.Ref) ([]uia.Row, error) {
	switch e := r.elements[table]; {
	case e == nil:
		return nil, backends.ErrGone
	case !e.List():
		return nil, errors.New("the guest's server does not say how to scroll to anything but a row")
	case len(e.Children) >= maxChildren:
		return nil, fmt.Errorf("the guest's server gives only the first %d rows of a list", maxChildren)
	default:
		return e.Table().Rows, nil
	}
}

// Column returns the text in one column of every row.
func (r *Reading) Column(table backends.Ref, column int) ([]string, error) {
	rows, err := r.rows(table)
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = row.Text(column)
	}
	return texts, err
}

// rowsPerNotch is what Windows scrolls by default.
const rowsPerNotch = 3

// Toward gives the turn of the wheel that brings a row nearer. It is none once the row's middle shows.
func (r *Reading) Toward(table backends.Ref, row int) (backends.Scroll, error) {
	rows, err := r.rows(table)
	first := slices.IndexFunc(rows, uia.Row.InView)
	if err == nil && (first < 0 || row < 0 || row >= len(rows)) {
		err = backends.ErrGone
	}
	if err != nil {
		return backends.Scroll{}, err
	}
	last := first
	for last+1 < len(rows) && rows[last+1].InView() {
		last++
	}
	area := r.elements[table].Bounds
	scroll := backends.Scroll{At: area.Center()}
	switch {
	case row < first:
		scroll.DY = (row-first)/rowsPerNotch - 1
	case row > last || !area.Contains(backends.Point{X: scroll.At.X, Y: rows[row].Element.Bounds.Center().Y}):
		scroll.DY = (row-last)/rowsPerNotch + 1
	}
	return scroll, nil
}
