package vision

import (
	"image"
	"math"
)

// correlate gives the normalised correlation of a pattern with each place in a picture, row by row.
// A blank place scores zero. The tag gocv puts OpenCV's kernel here.
var correlate = correlateGo

func correlateGo(img, pattern *image.Gray) []float32 {
	pw, ph := pattern.Rect.Dx(), pattern.Rect.Dy()
	width := img.Rect.Dx()
	w := width - pw + 1
	h := img.Rect.Dy() - ph + 1
	n := pw * ph
	psum, psquares := moments(pattern)
	spread := float64(n*psquares - psum*psum)
	scores := make([]float32, w*h)
	// Each column's sum and sum of squares, over the rows that the pattern covers.
	sums := make([]int, width)
	squares := make([]int, width)
	slide := func(y, sign int) {
		for x, p := range img.Pix[y*img.Stride:][:width] {
			sums[x] += sign * int(p)
			squares[x] += sign * int(p) * int(p)
		}
	}
	// The packed rows that the pattern covers, in a ring. Places go three at a time, so both are padded.
	stride := width + 2
	packed := reversed(pattern)
	ring := make([]uint64, ph*stride)
	cross := make([]int, (w+2)/3*3)
	enter := func(y int) {
		slide(y, 1)
		triples(ring[y%ph*stride:], img.Pix[y*img.Stride:][:width])
	}
	for y := range ph - 1 {
		enter(y)
	}
	for y := range h {
		enter(y + ph - 1)
		clear(cross)
		for i, words := range packed {
			accumulate(cross, ring[(y+i)%ph*stride:][:stride], words)
		}
		sum, square := 0, 0
		for x := range pw - 1 {
			sum, square = sum+sums[x], square+squares[x]
		}
		for x := range w {
			sum, square = sum+sums[x+pw-1], square+squares[x+pw-1]
			if own := n*square - sum*sum; own > n*n/2 && spread > 0 {
				scores[y*w+x] = float32(float64(n*cross[x]-sum*psum) / math.Sqrt(float64(own)*spread))
			}
			sum, square = sum-sums[x], square-squares[x]
		}
		slide(y, -1)
	}
	return scores
}

// A word holds three pixels in lanes of 21 bits. With the pattern's in reverse order, the top lane of
// a product is the sum of three products, and ten such words can be added before a lane overflows.
const lane, laneMask, mostWords = 21, 1<<21 - 1, 10

// triples packs each pixel of a row with the two after it.
func triples(words []uint64, row []byte) {
	var word uint64
	for x := len(row) - 1; x >= 0; x-- {
		word = (word<<lane | uint64(row[x])) & (1<<(3*lane) - 1)
		words[x] = word
	}
}

// reversed packs a pattern, row by row.
func reversed(pattern *image.Gray) [][]uint64 {
	w := pattern.Rect.Dx()
	rows := make([][]uint64, pattern.Rect.Dy())
	perRow := (w + 2) / 3
	words := make([]uint64, len(rows)*perRow)
	for y := range rows {
		rows[y] = words[y*perRow:][:perRow]
		row := pattern.Pix[y*pattern.Stride:][:w]
		for i := range rows[y] {
			word := uint64(row[3*i]) << (2 * lane)
			if 3*i+1 < w {
				word |= uint64(row[3*i+1]) << lane
			}
			if 3*i+2 < w {
				word |= uint64(row[3*i+2])
			}
			rows[y][i] = word
		}
	}
	return rows
}

// accumulate adds the product of one row of a pattern with each place in one row of a picture.
func accumulate(cross []int, row, pattern []uint64) {
	for from := 0; from < len(pattern); from += mostWords {
		part := pattern[from:min(from+mostWords, len(pattern))]
		for x := 0; x+3 <= len(cross); x += 3 {
			var a, b, c uint64
			for i, word := range part {
				p := (*[3]uint64)(row[x+3*(from+i):])
				a += p[0] * word
				b += p[1] * word
				c += p[2] * word
			}
			out := (*[3]int)(cross[x:])
			out[0] += int(a >> (2 * lane) & laneMask)
			out[1] += int(b >> (2 * lane) & laneMask)
			out[2] += int(c >> (2 * lane) & laneMask)
		}
	}
}
