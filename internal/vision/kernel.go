//go:build !gocv

package vision

import (
	"image"
	"math"
)

// Kernel names the correlation kernel of this build.
const Kernel = "Go"

// correlate gives the normalised correlation of a pattern with each place in a picture, row by row.
// A blank place scores zero.
func correlate(img, pattern *image.Gray) []float32 {
	pw, ph := pattern.Rect.Dx(), pattern.Rect.Dy()
	width := img.Rect.Dx()
	w, h, n := width-pw+1, img.Rect.Dy()-ph+1, pw*ph
	psum, psquares := moments(pattern)
	spread := float64(n*psquares - psum*psum)
	scores := make([]float32, w*h)
	// Each column's sum and sum of squares, over the rows that the pattern covers.
	sums, squares := make([]int, width), make([]int, width)
	slide := func(y, sign int) {
		for x, p := range img.Pix[y*img.Stride:][:width] {
			sums[x] += sign * int(p)
			squares[x] += sign * int(p) * int(p)
		}
	}
	for y := range ph - 1 {
		slide(y, 1)
	}
	for y := range h {
		slide(y+ph-1, 1)
		sum, square := 0, 0
		for x := range pw - 1 {
			sum, square = sum+sums[x], square+squares[x]
		}
		for x := range w {
			sum, square = sum+sums[x+pw-1], square+squares[x+pw-1]
			if own := n*square - sum*sum; own > n*n/2 && spread > 0 {
				cross := dot(img.Pix[y*img.Stride+x:], img.Stride, pattern.Pix, pattern.Stride, pw, ph)
				scores[y*w+x] = float32(float64(n*cross-sum*psum) / math.Sqrt(float64(own)*spread))
			}
			sum, square = sum-sums[x], square-squares[x]
		}
		slide(y, -1)
	}
	return scores
}
