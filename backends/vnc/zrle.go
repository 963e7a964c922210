package vnc

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"image"
	"io"
	"math/bits"
)

// zrle is the compressed stream that all of a connection's rectangles share.
type zrle struct {
	packed bytes.Buffer
	tiles  *decoder
}

const tileSide = 64

func (z *zrle) decode(in *decoder, screen *image.RGBA, r image.Rectangle) {
	n := in.i32()
	if n < 0 || n > 5*r.Dx()*r.Dy()+1024 {
		in.fail("the server sent %d bytes for %v", n, r)
	}
	if in.err == nil {
		_, in.err = io.CopyN(&z.packed, in.Reader, int64(n))
	}
	if in.err == nil && z.tiles == nil {
		var stream io.Reader
		stream, in.err = zlib.NewReader(&z.packed)
		z.tiles = &decoder{Reader: bufio.NewReader(stream)}
	}
	for y := r.Min.Y; y < r.Max.Y && in.err == nil; y += tileSide {
		for x := r.Min.X; x < r.Max.X && in.err == nil; x += tileSide {
			z.tile(screen, image.Rect(x, y, x+tileSide, y+tileSide).Intersect(r))
			in.err = z.tiles.err
		}
	}
}

func (z *zrle) tile(screen *image.RGBA, r image.Rectangle) {
	const runs = 128
	in, w := z.tiles, r.Dx()
	pixel := func() [4]byte {
		p := in.fill(in.scratch[:3])
		return [4]byte{p[0], p[1], p[2], 255}
	}
	x, y := 0, 0
	paint := func(colour [4]byte, n int) {
		for ; n > 0 && y < r.Dy(); n-- {
			*(*[4]byte)(screen.Pix[screen.PixOffset(r.Min.X+x, r.Min.Y+y):]) = colour
			x++
			if x == w {
				x, y = 0, y+1
			}
		}
	}
	length := func() int {
		for n := 1; ; {
			more := in.u8()
			n += more
			if more < 255 {
				return n
			}
		}
	}
	kind := in.u8()
	var palette [256][4]byte
	for i := range kind % runs {
		palette[i] = pixel()
	}
	for y < r.Dy() && in.err == nil {
		switch {
		case kind == 0:
			paint(pixel(), 1)
		case kind == 1:
			paint(palette[0], w*r.Dy())
		case kind < runs:
			depth := 1 << bits.Len(uint(bits.Len(uint(kind-1))-1))
			for b, shift := in.u8(), 8-depth; shift >= 0; shift -= depth {
				paint(palette[b>>shift&(1<<depth-1)], 1)
				if x == 0 {
					break // Each row starts on a new byte.
				}
			}
		case kind == runs:
			paint(pixel(), length())
		default:
			if i := in.u8(); i < runs {
				paint(palette[i], 1)
			} else {
				paint(palette[i-runs], length())
			}
		}
	}
}
