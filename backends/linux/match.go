//go:build linux

package linux

import (
	"errors"
	"fmt"
	"math"

	"github.com/reprise/reprise/backends"
)

// minOverlap allows for a title bar that is as tall as a small dialog's content.
const minOverlap = 0.4

var errUnmatched = fmt.Errorf("%w: a window shows, but the application does not describe it", backends.ErrNoTree)

// scales are the display scales that toolkits offer. They report places in their own units, and do
// not say which scale is in force.
var scales = []float64{1, 2, 3, 4, 1.25, 1.5, 1.75, 2.5}

// match pairs each window with its root element, at the scale where their places agree best. Menus
// can lack a root, as they hang under the control that opened them.
func match(windows []backends.Window, roots []*element) (scale float64, owners []*element, err error) {
	best := -1.0
	for _, s := range scales {
		if paired, score := pair(windows, roots, s); score > best {
			scale = s
			owners = paired
			best = score
		}
	}
	for i, w := range windows {
		if owners[i] == nil && w.Kind != backends.PopupWindow {
			err = errors.Join(err, fmt.Errorf("%w: %q", errUnmatched, w.Title))
		}
	}
	return scale, owners, err
}

// pair takes the best pairs first. A title decides between windows in the same place, and after that
// being active does, for the top one.
func pair(windows []backends.Window, roots []*element, scale float64) (owners []*element, total float64) {
	owners = make([]*element, len(windows))
	taken := make([]bool, len(roots))
	for {
		best := 0.0
		window := 0
		root := 0
		for i, w := range windows {
			for j, e := range roots {
				score := overlap(w.Bounds, scaled(e.Bounds, scale))
				if owners[i] != nil || taken[j] || score < minOverlap {
					continue
				}
				if w.Title == e.Name {
					score += 0.25
				}
				if e.state.has(isActive) {
					score += float64(i) / 1000
				}
				if score > best {
					best = score
					window = i
					root = j
				}
			}
		}
		if best == 0 {
			return owners, total
		}
		owners[window] = roots[root]
		taken[root] = true
		total = total + best
	}
}

// overlap is the share of two rectangles' joint area that both cover.
func overlap(a, b backends.Rect) float64 {
	both := a.Intersect(b).Area()
	return float64(both) / float64(max(a.Area()+b.Area()-both, 1))
}

// popupAt finds the popup that a menu is drawn in. A long menu reaches beyond it.
func popupAt(windows []backends.Window, menu backends.Rect) (popup backends.Window, ok bool) {
	best := 0.0
	for _, w := range windows {
		share := float64(w.Bounds.Intersect(menu).Area()) / float64(max(min(w.Bounds.Area(), menu.Area()), 1))
		if score := overlap(w.Bounds, menu); w.Kind == backends.PopupWindow && share > 0.8 && score > best {
			popup = w
			ok = true
			best = score
		}
	}
	return popup, ok
}

func scaled(r backends.Rect, scale float64) backends.Rect {
	at := func(v int) int { return int(math.Round(float64(v) * scale)) }
	return backends.Rect{X: at(r.X), Y: at(r.Y), W: at(r.X+r.W) - at(r.X), H: at(r.Y+r.H) - at(r.Y)}
}
