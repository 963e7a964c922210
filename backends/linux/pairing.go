//go:build linux

package linux

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
)

// minOverlap allows for a title bar that is as tall as a small dialog's content.
const minOverlap = 0.4

var errUnmatched = fmt.Errorf("%w: a window shows, but the application does not describe it", backends.ErrNoTree)

// scales are the display scales that toolkits offer. They report places in their own units, and do
// not say which scale is in force.
var scales = []float64{1, 2, 3, 4, 1.25, 1.5, 1.75, 2.5}

// pairing gives each window its root element. Menus can lack one, as they hang under the control that opened them.
type pairing struct {
	windows []backends.Window
	// areas are the parts of the windows that their roots fill.
	areas []backends.Rect
	// bySize is set where roots do not know their place on the screen.
	bySize bool

	scale  float64
	owners []*element
}

// match pairs the windows with roots, at the scale where their places agree best.
func (p *pairing) match(roots []*element) {
	best := -1.0
	for _, scale := range scales {
		if owners, score := p.pair(roots, scale); score > best {
			p.scale = scale
			p.owners = owners
			best = score
		}
	}
}

// unmatched lists the windows that should have a root and have none.
func (p *pairing) unmatched() (windows []backends.Window) {
	for i, w := range p.windows {
		if p.owners[i] == nil && w.Kind != backends.PopupWindow {
			windows = append(windows, w)
		}
	}
	return windows
}

// pair takes the best pairs first. Where nothing else decides, windows and roots were made in the same order.
func (p *pairing) pair(roots []*element, scale float64) (owners []*element, total float64) {
	owners = make([]*element, len(p.windows))
	taken := make([]bool, len(roots))
	byAge := make([]int, len(p.windows))
	for i := range byAge {
		byAge[i] = i
	}
	slices.SortFunc(byAge, func(a, b int) int { return cmp.Compare(p.windows[a].ID, p.windows[b].ID) })
	for {
		best := 0.0
		window := 0
		root := 0
		for _, i := range byAge {
			for j, e := range roots {
				if owners[i] != nil || taken[j] {
					continue
				}
				if score := p.score(i, e, scale); score > best {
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
		total += best
	}
}

// score says how well a root fits a window, or is zero. A title decides between windows in the same place, and after
// that being active does, for the top one.
func (p *pairing) score(window int, root *element, scale float64) float64 {
	area := p.areas[window]
	if p.bySize && p.windows[window].Kind == backends.PopupWindow {
		return 0
	}
	if p.bySize {
		area = sizeOf(area)
	}
	score := area.Overlap(scaled(root.Bounds, scale))
	if score < minOverlap {
		return 0
	}
	if p.windows[window].Title == root.Name {
		score += 0.25
	}
	if root.state.has(isActive) {
		score += float64(window) / 1000
	}
	return score
}

func sizeOf(r backends.Rect) backends.Rect { return backends.Rect{W: r.W, H: r.H} }
