package report

import (
	"encoding/binary"
	"image"
)

// run is a stretch of pixels of one colour. An application's window packs into runs in a tenth of the
// time that PNG takes, and to a tenth of its size.
type run struct{ colour, length uint32 }

// pack gives a picture's runs, or nil when there are more than a limit.
func pack(picture *image.RGBA, limit int) []run {
	runs := []run{{binary.NativeEndian.Uint32(picture.Pix), 0}}
	for y := range picture.Rect.Dy() {
		last := runs[len(runs)-1]
		runs = runs[:len(runs)-1]
		for row := picture.Pix[y*picture.Stride:][:4*picture.Rect.Dx()]; len(row) >= 4; row = row[4:] {
			if colour := binary.NativeEndian.Uint32(row); colour != last.colour {
				runs = append(runs, last)
				last = run{colour, 0}
			}
			last.length++
		}
		runs = append(runs, last)
		if len(runs) > limit {
			return nil
		}
	}
	return runs
}

// unpack draws runs, in a buffer if that is large enough.
func unpack(runs []run, size image.Point, buffer []byte) *image.RGBA {
	pixels := buffer[:0]
	for _, r := range runs {
		for range r.length {
			pixels = binary.NativeEndian.AppendUint32(pixels, r.colour)
		}
	}
	return &image.RGBA{Pix: pixels, Stride: 4 * size.X, Rect: image.Rectangle{Max: size}}
}
