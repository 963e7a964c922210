//go:build linux

package linux

import (
	"context"
	"errors"
	"fmt"

	"github.com/godbus/dbus/v5"

	"github.com/reprise/reprise/backends"
)

const (
	// revealTries allows for nested scrolling areas, and for rows whose heights are found as they show.
	revealTries = 24
	// One notch of the wheel moves Qt's tables by three rows, and its pages by 60 pixels.
	rowsPerNotch   = 3
	pixelsPerNotch = 60
	maxNotches     = 2000
)

var setValue = &question{method: "org.freedesktop.DBus.Properties.Set"}

// move is a scroll that brings something nearer to view.
type move struct {
	area       int // position of the element that scrolls
	horizontal bool
	pixels     int
	rows       int // instead of pixels, in a table
	spare      int // rows of that table that are out of view
}

// Reveal scrolls an element, or a table's row, into view. It sets the scroll bar, which leaves the
// focus and selection alone, and turns the wheel where the toolkit shows no scroll bar.
func (b *Backend) Reveal(ctx context.Context, ref backends.Ref, row int) error {
	var last move
	for range revealTries {
		s, err := b.Snapshot(ctx, backends.Showing)
		if err != nil {
			return err
		}
		i := s.Find(ref)
		if i < 0 {
			return fmt.Errorf("scroll into view: %w", backends.ErrGone)
		}
		m, err := nextMove(s, i, row)
		if err != nil || m == (move{}) {
			return err
		}
		// What still shows in part after a scroll that changed nothing is as far in as it goes.
		if m == last && m.rows == 0 && !s.Visible(i).Empty() {
			return nil
		}
		if err := b.scroll(ctx, s, m); err != nil {
			return fmt.Errorf("scroll into view: %w", err)
		}
		last = m
	}
	return errors.New("scrolling does not bring the element into view")
}

// nextMove gives the zero move when the element is in view.
func nextMove(s *backends.Snapshot, i, row int) (move, error) {
	target := s.Nodes[i].Bounds
	if table := &s.Nodes[i]; table.Role == backends.RoleTable && row >= 0 && (table.Rows > 0 || row > 0) {
		if row >= table.Rows {
			return move{}, fmt.Errorf("the table has no row %d", row)
		}
		var m move
		if i, m = rowMove(s, i, row); m.rows != 0 {
			return m, nil
		}
		target = s.Nodes[i].Bounds
		target.X, target.W = table.Bounds.X, 1 // a row is in view at any sideways position
	}
	for p := range s.Ancestors(i) {
		area := &s.Nodes[p]
		if area.Role != backends.RoleScroll && area.Role != backends.RoleTable || area.Window != s.Nodes[i].Window {
			continue
		}
		if dy := shortfall(target.Y, target.H, area.Bounds.Y, area.Bounds.H); dy != 0 {
			return move{area: p, pixels: dy}, nil
		}
		if dx := shortfall(target.X, target.W, area.Bounds.X, area.Bounds.W); dx != 0 {
			return move{area: p, pixels: dx, horizontal: true}, nil
		}
		target = target.Intersect(area.Bounds)
	}
	if s.Visible(i).Empty() {
		return move{}, errors.New("the element lies outside its window, in nothing that scrolls")
	}
	return move{}, nil
}

// rowMove finds the row if all of it is in view, or else the move that puts it in the middle.
func rowMove(s *backends.Snapshot, table, row int) (int, move) {
	found, first, count, tallest := table, 0, 0, 0
	for c := range s.Children(table) {
		if n := &s.Nodes[c]; n.Role == backends.RoleRow {
			if count++; count == 1 {
				first = n.Index
			}
			if tallest = max(tallest, n.Bounds.H); n.Index == row {
				found = c
			}
		}
	}
	edge := row == first && row > 0 || row == first+count-1
	if found != table && (!edge || 4*s.Nodes[found].Bounds.H >= 3*tallest) {
		return found, move{}
	}
	return found, move{area: table, rows: row - first - count/2, spare: max(s.Nodes[table].Rows-count+1, 1)}
}

// shortfall is how far to scroll to centre a span that does not fit in view. One that is larger than
// the view needs only to cover its middle.
func shortfall(start, size, viewStart, viewSize int) int {
	middle := viewStart + viewSize/2
	if start >= viewStart && start+size <= viewStart+viewSize || size >= viewSize && start <= middle && middle < start+size {
		return 0
	}
	return start + size/2 - middle
}

func (b *Backend) scroll(ctx context.Context, s *backends.Snapshot, m move) error {
	app, err := b.current(ctx)
	if err != nil {
		return err
	}
	bar, ok := scrollBar(ctx, app, s, m)
	if !ok {
		return b.turnWheel(ctx, s, m)
	}
	r := app.reader(ctx)
	at, low, high := now[float64](r, bar, value), now[float64](r, bar, minimumValue), now[float64](r, bar, maximumValue)
	app.mu.Lock()
	at += float64(m.pixels) / app.scale
	app.mu.Unlock()
	if m.rows != 0 {
		at += (high - low) * float64(m.rows) / float64(m.spare)
	}
	get[any](r, r.call(bar, query{question: setValue}, "org.a11y.atspi.Value", "CurrentValue", dbus.MakeVariant(min(max(at, low), high))))
	b.Bump()
	return r.failure()
}

// scrollBar finds the bar of the area that scrolls. GTK's table has it in the pane around it.
func scrollBar(ctx context.Context, app *application, s *backends.Snapshot, m move) (bar object, ok bool) {
	area := &s.Nodes[m.area]
	if area.Role == backends.RoleTable && area.Parent >= 0 {
		area = &s.Nodes[area.Parent]
	}
	pane, _, _ := parseRef(area.Ref)
	if area.Role != backends.RoleScroll || !app.gtk3 {
		return bar, false
	}
	r := app.reader(ctx)
	for _, o := range now[[]object](r, pane, children) {
		if nativeRole(now[uint32](r, o, role)) == nativeScrollBar && r.state(r.ask(o, state)).has(isVertical) != m.horizontal {
			bar = o
		}
	}
	return bar, r.failure() == nil && !bar.null()
}

func (b *Backend) turnWheel(ctx context.Context, s *backends.Snapshot, m move) error {
	at, ok := quietSpot(s, m.area)
	desk, err := b.Desk(ctx, at)
	if err != nil {
		return err
	}
	if !ok || desk.Top.ID != s.Nodes[m.area].Window {
		return errors.New("the area to scroll is covered")
	}
	notches := min(max(m.rows/rowsPerNotch+m.pixels/pixelsPerNotch, -maxNotches), maxNotches)
	if notches == 0 {
		notches = min(max(m.rows+m.pixels, -1), 1)
	}
	if m.horizontal {
		return b.Send(ctx, backends.Scroll{At: at, DX: notches})
	}
	return b.Send(ctx, backends.Scroll{At: at, DY: notches})
}

// quietSpot finds where the wheel can only scroll. Over a combo box or a spin box it changes the
// value, so a page is scrolled by its scroll bar.
func quietSpot(s *backends.Snapshot, area int) (backends.Point, bool) {
	if s.Nodes[area].Role == backends.RoleTable {
		return s.Visible(area).Center(), !s.Visible(area).Empty()
	}
	return backends.Point{}, false
}
