package layout

import (
	"bytes"
	"image"
)

// blob is a connected set of pixels.
type blob struct {
	bounds image.Rectangle
	pixels int
}

// blobs finds the connected parts of a mask of zeros and ones that have the given value. Ones also
// connect at their corners, and so zeros cannot slip between them.
func blobs(mask *image.Gray, value byte) []blob {
	type run struct{ from, to, blob int }
	var (
		all        []blob
		parent     []int
		above, row []run
	)
	root := func(i int) int {
		for parent[i] != i {
			next := parent[i]
			parent[i] = parent[next]
			i = next
		}
		return i
	}
	corner := int(value)
	w := mask.Rect.Dx()
	for y := range mask.Rect.Dy() {
		pix, first := mask.Pix[y*mask.Stride:][:w], 0
		above, row = row, above[:0]
		for from := indexFrom(pix, 0, value); from < w; from = indexFrom(pix, from, value) {
			r := run{from, indexFrom(pix, from, 1-value), -1}
			for first < len(above) && above[first].to+corner <= r.from {
				first++
			}
			for i := first; i < len(above) && above[i].from < r.to+corner; i++ {
				other := root(above[i].blob)
				if r.blob < 0 {
					r.blob = other
				} else if other != r.blob {
					all[r.blob].absorb(all[other])
					parent[other] = r.blob
				}
			}
			if r.blob < 0 {
				r.blob = len(all)
				all = append(all, blob{})
				parent = append(parent, r.blob)
			}
			all[r.blob].absorb(blob{image.Rect(r.from, y, r.to, y+1).Add(mask.Rect.Min), r.to - r.from})
			row = append(row, r)
			from = r.to
		}
	}
	kept := all[:0]
	for i, b := range all {
		if parent[i] == i {
			kept = append(kept, b)
		}
	}
	return kept
}

func (b *blob) absorb(other blob) {
	b.bounds = b.bounds.Union(other.bounds)
	b.pixels += other.pixels
}

func indexFrom(pix []byte, from int, value byte) int {
	if i := bytes.IndexByte(pix[from:], value); i >= 0 {
		return from + i
	}
	return len(pix)
}
