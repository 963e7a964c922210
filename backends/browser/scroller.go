package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
)

// fetchLimit is how long a grid may take to show a row that it was scrolled to.
const fetchLimit = 5 * time.Second

const (
	// scrollBy waits for the next frame, in which a grid learns that it has moved and draws its rows.
	scrollBy = `function () {
		let e = this;
		while (e && !(e.scrollHeight > e.clientHeight && /auto|scroll/.test(getComputedStyle(e).overflowY))) e = e.parentElement;
		(e ?? document.scrollingElement).scrollBy({top: %d, behavior: "instant"});
		return new Promise((done) => requestAnimationFrame(() => done()));
	}`
	scrollToMiddle = `function () {
		(this.scrollIntoView ? this : this.parentElement).scrollIntoView({block: "center", inline: "nearest", behavior: "instant"});
	}`
)

// grid is a table in one reading.
type grid struct {
	*reading
	backends.Node
	serial uint64
	// held are the rows that the page holds. A virtual grid holds only those in and near its view.
	held []*outline.Item
}

func (g grid) row(index int) *outline.Item {
	if i := slices.IndexFunc(g.held, func(row *outline.Item) bool { return row.Index == index }); i >= 0 {
		return g.held[i]
	}
	return nil
}

// top and middle are heights at which the page holds a row. The grid's own box may reach far beyond its view.
func (g grid) top() int    { return g.heightOf(1) }
func (g grid) middle() int { return g.heightOf(len(g.held) / 2) }

func (g grid) heightOf(nth int) int {
	if nth >= len(g.held) {
		return g.Bounds.Y
	}
	return max(g.held[nth].Bounds.Y, g.Bounds.Y)
}

// scroller reads and scrolls tables, also virtual ones that hold only the rows near their view.
type scroller struct {
	reader *pageReader

	mu sync.Mutex
	// grids holds every row of the grids that were scrolled through since the last input.
	grids map[backends.Ref][]*outline.Item
}

func (s *scroller) grid(ctx context.Context, table backends.Ref) (g grid, err error) {
	if g.reading, g.serial, err = s.reader.serial.Current(ctx); err != nil {
		return g, err
	}
	i := g.Find(table)
	if i < 0 {
		return g, backends.ErrGone
	}
	g.Node = g.Nodes[i]
	g.held = g.tables[table]
	return g, nil
}

// allRows scrolls through a virtual grid, and then back, so that the caller's snapshot is true again.
// What it finds is kept for as long as no input is sent and the rows in view agree with it.
func (s *scroller) allRows(ctx context.Context, start grid) ([]*outline.Item, error) {
	if len(start.held) == 0 {
		return nil, errors.New("the table shows none of its rows yet")
	}
	s.mu.Lock()
	rows := s.grids[start.Ref]
	s.mu.Unlock()
	differs := func(row *outline.Item) bool {
		return row.Index >= len(rows) || !sameRows(row.Children, rows[row.Index].Children)
	}
	if len(rows) == start.Rows && !slices.ContainsFunc(start.held, differs) {
		return rows, nil
	}
	for rows = nil; len(rows) < start.Rows; {
		g, err := s.seek(ctx, start.Ref, len(rows), start.top(), false)
		if err != nil {
			return nil, err
		}
		for row := g.row(len(rows)); row != nil; row = g.row(len(rows)) {
			rows = append(rows, row)
		}
	}
	anchor := start.held[len(start.held)/2]
	if _, err := s.seek(ctx, start.Ref, anchor.Index, anchor.Bounds.Y, true); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(start.held, differs) {
		return nil, errors.New("the table changed while it was being read")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.grids[start.Ref] = rows
	return rows, nil
}

// seek scrolls a table until the page holds a row, aiming it at a height and, if exact, until it is there.
func (s *scroller) seek(ctx context.Context, table backends.Ref, index, y int, exact bool) (grid, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchLimit)
	defer cancel()
	for {
		g, err := s.grid(ctx, table)
		if row := g.row(index); row != nil && (!exact || max(row.Bounds.Y-y, y-row.Bounds.Y) <= 1) {
			return g, nil
		}
		if err == nil && g.uncounted[table] {
			return g, errUncounted
		}
		if err == nil && len(g.held) > 0 {
			from := g.held[len(g.held)/2]
			distance := from.Bounds.Y + (index-from.Index)*from.Bounds.H - y
			err = s.scroll(ctx, g.reading, from.Ref, fmt.Sprintf(scrollBy, distance))
		}
		rowReplaced := errors.Is(err, backends.ErrGone) && g.Ref != ""
		if err == nil || rowReplaced {
			err = s.reader.wait(ctx, g.serial)
		}
		if err != nil {
			return g, fmt.Errorf("the table does not scroll to row %d: %w", index+1, err)
		}
	}
}

func (s *scroller) scroll(ctx context.Context, r *reading, ref backends.Ref, function string) error {
	whole, _, _ := strings.Cut(string(ref), "/")
	e, ok := r.elements[backends.Ref(whole)]
	if !ok {
		return backends.ErrGone
	}
	defer s.reader.invalidate()
	_, err := callOn[struct{}](ctx, e, function)
	return err
}

// forget drops the rows that were read, as input may change them.
func (s *scroller) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.grids)
}
