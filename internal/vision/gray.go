package vision

import (
	"encoding/binary"
	"image"

	"golang.org/x/image/draw"
)

// Gray gives a picture's brightness, with its origin at (0, 0).
func Gray(src *image.RGBA) *image.Gray {
	size := src.Rect.Size()
	dst := image.NewGray(image.Rectangle{Max: size})
	for y := range size.Y {
		in, out := src.Pix[y*src.Stride:][:4*size.X], dst.Pix[y*dst.Stride:][:size.X]
		for x := range out {
			p := binary.LittleEndian.Uint32(in[4*x:])
			out[x] = uint8((77*(p&0xff) + 150*(p>>8&0xff) + 29*(p>>16&0xff)) >> 8)
		}
	}
	return dst
}

// Crop shares the pixels of part of a picture, and has its origin at (0, 0).
func Crop(src *image.Gray, r image.Rectangle) *image.Gray {
	part := src.SubImage(r).(*image.Gray)
	part.Rect = part.Rect.Sub(part.Rect.Min)
	return part
}

// Resize scales a picture by a factor.
func Resize(src *image.Gray, factor float64) *image.Gray {
	if factor == 1 {
		return src
	}
	side := func(n int) int { return max(int(float64(n)*factor+0.5), 1) }
	// Only an RGBA destination has a fast path.
	dst := image.NewRGBA(image.Rect(0, 0, side(src.Rect.Dx()), side(src.Rect.Dy())))
	draw.CatmullRom.Scale(dst, dst.Rect, src, src.Rect, draw.Src, nil)
	return Gray(dst)
}

// halve averages each square of four pixels, eight columns at a time.
func halve(src *image.Gray) *image.Gray {
	const even = 0x00ff00ff00ff00ff
	w, h := src.Rect.Dx()/2, src.Rect.Dy()/2
	dst := image.NewGray(image.Rect(0, 0, w, h))
	for y := range h {
		upper := src.Pix[2*y*src.Stride:][:2*w]
		lower := src.Pix[(2*y+1)*src.Stride:][:2*w]
		out := dst.Pix[y*w:][:w]
		for len(out) >= 4 && len(upper) >= 8 && len(lower) >= 8 {
			a := binary.LittleEndian.Uint64(upper)
			b := binary.LittleEndian.Uint64(lower)
			mean := (a&even + a>>8&even + b&even + b>>8&even + 0x0002000200020002) >> 2 & even
			mean = (mean | mean>>8) & 0x0000ffff0000ffff
			binary.LittleEndian.PutUint32(out, uint32(mean|mean>>16))
			upper = upper[8:]
			lower = lower[8:]
			out = out[4:]
		}
		for x := range out {
			out[x] = uint8((int(upper[2*x]) + int(upper[2*x+1]) + int(lower[2*x]) + int(lower[2*x+1]) + 2) / 4)
		}
	}
	return dst
}

// moments sums a picture's pixels and their squares.
func moments(img *image.Gray) (sum, squares int) {
	for y := range img.Rect.Dy() {
		for _, p := range img.Pix[y*img.Stride:][:img.Rect.Dx()] {
			sum += int(p)
			squares += int(p) * int(p)
		}
	}
	return sum, squares
}

// variance is the mean squared distance of a picture's pixels from their mean.
func variance(img *image.Gray) float64 {
	sum, squares := moments(img)
	n := img.Rect.Dx() * img.Rect.Dy()
	return float64(n*squares-sum*sum) / float64(n*n)
}
