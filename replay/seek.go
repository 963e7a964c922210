package replay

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
	// mostPages bounds the search of a list that is not sorted.
	mostPages = 200
	// scrollTime is how long a list may take to move before it counts as being at its end.
	scrollTime = 400 * time.Millisecond
)

// seeker scrolls a list on pixels, where only the rows in view can be read.
type seeker struct {
	*Driver
	row    *bundles.Target
	screen *target.Screen
	// table is the list in screen, and cells are its rows' text in the target's column.
	table int
	cells []string
	err   error
}

// seek scrolls until a row that fits is in view, and reports whether one is. The screen is updated.
func (d *Driver) seek(ctx context.Context, screen *target.Screen, m target.Mismatch) (bool, error) {
	row := m.Target
	if !screen.Inferred || m.Count > 0 || row.Role != backends.RoleRow || row.Selected ||
		row.Showing == nil && row.Mentioning == nil {
		return false, nil
	}
	s := &seeker{Driver: d, row: row}
	s.see(screen)
	if len(s.cells) < 2 || d.pixels.searched == s.page() || Unblocked(screen, s.table, nil) != nil {
		return false, nil
	}
	page := max((len(s.cells)-1)/rowsPerNotch, 1)
	s.bisect(ctx, page)
	for notches := 16 * page; !s.done() && s.scroll(ctx, -notches); {
		notches = min(4*notches, bundles.MaxNotches)
	}
	for n := 0; n < mostPages && !s.done() && s.scroll(ctx, page); n++ {
	}
	*screen = *s.screen
	d.hand.awaited = false
	if s.err != nil || s.done() {
		return s.err == nil, s.err
	}
	d.pixels.searched = s.page()
	return false, nil
}

func (s *seeker) see(screen *target.Screen) {
	s.screen = screen
	s.cells = nil
	column := cmp.Or(s.row.Column, "#1")
	for _, i := range target.Matches(screen, &bundles.Target{Role: backends.RoleCell, Column: column}, s.values) {
		if table := screen.Enclosing(i, backends.RoleTable); s.cells == nil || table == s.table {
			s.table, s.cells = table, append(s.cells, strings.ToLower(screen.Nodes[i].Name))
		}
	}
}

func (s *seeker) page() string { return strings.Join(s.cells, "\n") }

func (s *seeker) done() bool {
	return s.err != nil || len(target.Matches(s.screen, s.row, s.values)) > 0
}

// scroll reports whether the list moved.
func (s *seeker) scroll(ctx context.Context, notches int) bool {
	if s.cells == nil {
		return false
	}
	before, middle := s.page(), s.screen.Nodes[s.table].Bounds.Center()
	start := time.Now()
	s.err = s.send(ctx, element{s.screen, s.table, middle}, backends.Scroll{At: middle, DY: notches})
	for end := time.Now().Add(scrollTime + time.Since(start)); s.err == nil; {
		var screen *target.Screen
		screen, s.err = s.Look(ctx)
		if s.err != nil {
			break
		}
		// A page counts once it has stopped moving.
		s.pause(ctx, screen.Serial, 2*oneFrame)
		serial, _ := s.backend.Serial(ctx) // The next look reports any fault.
		late := time.Now().After(end)
		s.see(screen)
		if s.page() != before && (serial == screen.Serial || late) {
			return true
		} else if late {
			break
		}
	}
	return false
}

// bisect follows the order of a sorted column, in strides that double until they pass the value.
func (s *seeker) bisect(ctx context.Context, page int) {
	const mostStrides = 40
	stride := page
	last := 0
	passed := false
	for n := 0; n < mostStrides && !s.done(); n++ {
		way := s.way()
		passed = passed || way == -last
		if way == 0 {
			return
		}
		if passed {
			stride = max(stride/2, page)
		} else if last != 0 {
			stride = min(2*stride, bundles.MaxNotches)
		}
		last = way
		if !s.scroll(ctx, way*stride) {
			return
		}
	}
}

// way is 1 when the rows in view are sorted and the value belongs below them, -1 when above, and else 0.
func (s *seeker) way() int {
	if len(s.cells) < 2 || s.row.Showing == nil {
		return 0
	}
	first := s.cells[0]
	last := s.cells[len(s.cells)-1]
	order := cmp.Compare(last, first)
	strays := 0
	for i := range s.cells[1:] {
		if cmp.Compare(s.cells[i+1], s.cells[i]) == -order {
			strays++ // OCR misreads the odd row.
		}
	}
	want := strings.ToLower(s.values.Text(*s.row.Showing))
	if side := cmp.Compare(
		want,
		first,
	); 5*strays < len(s.cells) && side == cmp.Compare(want, last) &&
		!slices.Contains(s.cells, want) {
		return side * order
	}
	return 0
}
