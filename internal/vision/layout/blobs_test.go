package layout

import (
	"image"
	"testing"
)

func mask(rows ...string) *image.Gray {
	m := image.NewGray(image.Rect(0, 0, len(rows[0]), len(rows)))
	for y, row := range rows {
		for x, c := range row {
			if c == '#' {
				m.Pix[m.PixOffset(x, y)] = 1
			}
		}
	}
	return m
}

func TestOnesJoinAtCornersAndZerosDoNot(t *testing.T) {
	for name, c := range map[string]struct {
		mask        *image.Gray
		ones, zeros int
	}{
		"blank":                {mask("...", "..."), 0, 1},
		"a diagonal":           {mask("#..", ".#.", "..#"), 1, 2},
		"a ring":               {mask(".....", ".###.", ".#.#.", ".###.", "....."), 1, 2},
		"arms that join below": {mask("#.#.#", "#.#.#", "#####"), 1, 2},
		"apart":                {mask("#.#", "...", "#.#"), 4, 1},
	} {
		if ones := blobs(c.mask, 1); len(ones) != c.ones {
			t.Errorf("%s has the ones %v, want %d", name, ones, c.ones)
		}
		if zeros := blobs(c.mask, 0); len(zeros) != c.zeros {
			t.Errorf("%s has the zeros %v, want %d", name, zeros, c.zeros)
		}
	}
}
