package driver

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

const (
	// rowsPerNotch is the most that a wheel's notch scrolls under the usual settings.
	rowsPerNotch = 3
	// maxPages bounds the search of a list that is not sorted, and maxStrides that of one that is.
	maxPages   = 200
	maxStrides = 40
	// The way to a list's top starts with rewindPages at a time, and each scroll is rewindGrowth times the last.
	rewindPages  = 16
	rewindGrowth = 4
	// scrollTime is how long a list that has been prompt may take to move before it counts as being at its top.
	// Its end gets SettleTime, since the run then stops.
	scrollTime = 400 * time.Millisecond
	// rowsPerMisread allows for OCR: a column is sorted if fewer than one row in so many is out of order.
	rowsPerMisread = 5
)

// rowSearch scrolls a list on pixels, where only the rows in view can be read.
type rowSearch struct {
	view   *view
	input  *input
	row    *bundles.Target
	values bundles.Values

	screen *target.Screen
	// table is the list in screen, and cells are its rows' text in the target's column.
	table int
	cells []string
	// lagged is set once the list has taken longer than scrollTime to move.
	lagged bool
	// err is the first failure, and ends the search.
	err error
}

// run looks where a sorted list would have the row, and then through every page from the top.
func (s *rowSearch) run(ctx context.Context) (found bool, err error) {
	page := max((len(s.cells)-1)/rowsPerNotch, 1)
	s.bisect(ctx, page)
	notches := rewindPages * page
	patience := scrollTime
	if s.lagged {
		patience = SettleTime
	}
	for !s.done() && s.scroll(ctx, -notches, patience) {
		notches = min(rewindGrowth*notches, bundles.MaxNotches)
	}
	for range maxPages {
		if s.done() || !s.scroll(ctx, page, SettleTime) {
			break
		}
	}
	return s.err == nil && s.done(), s.err
}

// read takes the rows in view from a screen.
func (s *rowSearch) read(screen *target.Screen) {
	s.screen = screen
	s.cells = nil
	column := &bundles.Target{Role: backends.RoleCell, Column: cmp.Or(s.row.Column, "#1")}
	for _, i := range target.Matches(screen, column, s.values) {
		table := screen.Enclosing(i, backends.RoleTable)
		if s.cells == nil || table == s.table {
			s.table = table
			s.cells = append(s.cells, strings.ToLower(screen.Nodes[i].Name))
		}
	}
}

func (s *rowSearch) page() string { return strings.Join(s.cells, "\n") }

func (s *rowSearch) done() bool { return s.err != nil || present(s.screen, s.row, s.values) }

// scroll reports whether the list moved within some time.
func (s *rowSearch) scroll(ctx context.Context, notches int, patience time.Duration) bool {
	if s.cells == nil {
		return false
	}
	before := s.page()
	middle := s.screen.Nodes[s.table].Bounds.Center()
	start := time.Now()
	s.err = s.input.send(ctx, element{s.screen, s.table, middle}, backends.Scroll{At: middle, DY: notches})
	if s.err != nil {
		return false
	}
	sent := time.Now()
	end := sent.Add(patience + sent.Sub(start))
	for {
		late := time.Now().After(end) // Only a look that begins after the end shows that nothing came.
		screen, err := s.view.look(ctx)
		if err != nil {
			s.err = err
			return false
		}
		// A page counts once it has stopped moving.
		s.view.pause(ctx, screen.Serial, 2*oneFrame)
		serial, _ := s.view.backend.Serial(ctx) // The next look reports any fault.
		s.read(screen)
		moved := s.page() != before
		s.lagged = s.lagged || moved && time.Since(sent) > scrollTime
		if late || moved && serial == screen.Serial {
			return moved
		}
	}
}

// bisect follows the order of a sorted column, in strides that double until they pass the value.
func (s *rowSearch) bisect(ctx context.Context, page int) {
	stride := page
	last := 0
	passed := false
	for range maxStrides {
		way := s.direction()
		if s.done() || way == 0 {
			return
		}
		passed = passed || way == -last
		if passed {
			stride = max(stride/2, page)
		} else if last != 0 {
			stride = min(2*stride, bundles.MaxNotches)
		}
		last = way
		if !s.scroll(ctx, way*stride, SettleTime) {
			return
		}
	}
}

func (s *rowSearch) direction() int {
	if s.row.Showing == nil {
		return 0
	}
	return directionOf(strings.ToLower(s.values.Text(*s.row.Showing)), s.cells)
}

// directionOf is 1 when some cells are sorted and a text belongs below them, -1 when above, and else 0.
func directionOf(text string, cells []string) int {
	if len(cells) < 2 || slices.Contains(cells, text) {
		return 0
	}
	first := cells[0]
	last := cells[len(cells)-1]
	order := cmp.Compare(last, first)
	misread := 0
	for i := range cells[1:] {
		if cmp.Compare(cells[i+1], cells[i]) == -order {
			misread++
		}
	}
	side := cmp.Compare(text, first)
	if rowsPerMisread*misread >= len(cells) || side != cmp.Compare(text, last) {
		return 0
	}
	return side * order
}
