//go:build linux

package linux

import (
	"context"
	"errors"

	"github.com/reprise/reprise/backends"
)

const (
	rowsPerNotch = 3 // Qt's default
	maxNotches   = 2000
)

// scroll makes a move, and reports whether there was room for any of it.
func (b *Backend) scroll(ctx context.Context, s *backends.Snapshot, m move) (bool, error) {
	app, err := b.current(ctx)
	if err != nil {
		return false, err
	}
	r := app.reader(ctx)
	bar := r.scrollBar(s, m)
	if bar.null() {
		if err := r.failure(); err != nil {
			return false, err
		}
		return true, b.turnWheel(ctx, s, m)
	}
	from := now[float64](r, bar, value)
	low := now[float64](r, bar, minimumValue)
	high := now[float64](r, bar, maximumValue)
	app.mu.Lock()
	to := from + float64(m.pixels)/app.scale
	app.mu.Unlock()
	if m.rows != 0 {
		to += (high - low) * float64(m.rows) / float64(m.spare)
	}
	now[float64](r, bar, setValue(min(max(to, low), high)))
	b.Bump()
	return now[float64](r, bar, value) != from, r.failure()
}

// scrollBar finds the bar of the area that scrolls. GTK's table has it in the pane around it.
func (r *reader) scrollBar(s *backends.Snapshot, m move) (bar object) {
	area := &s.Nodes[m.area]
	if area.Role == backends.RoleTable && area.Parent >= 0 {
		area = &s.Nodes[area.Parent]
	}
	if area.Role != backends.RoleScroll || !r.gtk3 {
		return bar
	}
	pane, _, _ := parseRef(area.Ref)
	for _, o := range now[[]object](r, pane, children) {
		if nativeRole(now[int32](r, o, role)) == nativeScrollBar &&
			r.state(r.ask(o, state)).has(isVertical) != m.horizontal {
			bar = o
		}
	}
	return bar
}

// turnWheel scrolls a table's rows. Over anything else the wheel could change a value.
func (b *Backend) turnWheel(ctx context.Context, s *backends.Snapshot, m move) error {
	if m.rows == 0 {
		return errors.New("the application offers no scroll bar for that area")
	}
	view := s.Visible(m.area)
	desk, err := b.Desk(ctx, view.Center())
	if err != nil {
		return err
	}
	if view.Empty() || desk.Top.ID != s.Nodes[m.area].Window {
		return errors.New("the table is covered")
	}
	notches := min(max(m.rows/rowsPerNotch, -maxNotches), maxNotches)
	if notches == 0 {
		notches = min(max(m.rows, -1), 1)
	}
	return b.Send(ctx, backends.Scroll{At: view.Center(), DY: notches})
}
