//go:build linux

package linux

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/reprise/reprise/backends"
)

func TestWindowsOfOneTitleGetTheirOwnRootsAtAnyScale(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		scale := scales[random.IntN(len(scales))]
		var p pairing
		var want []*element
		for i := range 1 + random.IntN(4) {
			root := &element{}
			root.Name = "Order"
			root.Bounds = backends.Rect{
				X: 30 * i,
				Y: random.IntN(300),
				W: 100 + random.IntN(500),
				H: 100 + random.IntN(500),
			}
			want = append(want, root)
			p.windows = append(p.windows, backends.Window{ID: backends.WindowID(i + 1), Title: "Order"})
			p.areas = append(p.areas, scaled(root.Bounds, scale))
		}
		roots := slices.Clone(want)
		random.Shuffle(len(roots), func(i, j int) { roots[i], roots[j] = roots[j], roots[i] })
		p.match(roots)
		if p.scale != scale || !slices.Equal(p.owners, want) {
			t.Fatalf("seed %d: the scale %v is taken for %v, or %v are mixed up", seed, scale, p.scale, p.areas)
		}
	}
}
