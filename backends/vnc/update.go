package vnc

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"image"
	"image/draw"
	"io"
	"math/bits"
	"time"
)

// update applies one set of changed rectangles, and asks for the next.
func (s *session) update() error {
	in := s.in
	size := s.screen.Rect.Size()
	drawn := false
	s.drawing.Lock()
	// Pictures wait for the update, so it must not stall.
	_ = s.conn.SetReadDeadline(time.Now().Add(answerLimit)) // The next read reports a closed connection.
	in.skip(1)
	for n := in.u16(); n > 0 && in.err == nil; n-- {
		at := image.Pt(in.u16(), in.u16())
		r := image.Rectangle{at, at.Add(image.Pt(in.u16(), in.u16()))}
		encoding := in.i32()
		if encoding >= 0 && !r.In(s.screen.Rect) {
			in.fail("the server drew %v, outside its screen", r)
			break
		}
		drawn = drawn || encoding >= 0
		s.rectangle(r, encoding)
	}
	_ = s.conn.SetReadDeadline(time.Time{})
	s.drawing.Unlock()
	if in.err != nil {
		return in.err
	}
	resized := size != s.screen.Rect.Size()
	if drawn && !resized {
		s.change(true, func() { s.updates++ })
	}
	return s.write(request(!resized && s.now().updates > 0, s.screen.Rect.Size()))
}

func (s *session) rectangle(r image.Rectangle, encoding int) {
	switch in := s.in; encoding {
	case encodingRaw:
		for y := r.Min.Y; y < r.Max.Y; y++ {
			row := in.fill(s.screen.Pix[s.screen.PixOffset(r.Min.X, y):][:4*r.Dx()])
			for x := 3; x < len(row); x += 4 {
				row[x] = 255
			}
		}
	case encodingCopy:
		draw.Draw(s.screen, r, s.screen, image.Pt(in.u16(), in.u16()), draw.Src)
	case encodingZRLE:
		s.zrle.decode(in, s.screen, r)
	case encodingSize:
		s.resize(r.Dx(), r.Dy())
	case encodingCursor:
		in.skip((4*r.Dx() + (r.Dx()+7)/8) * r.Dy())
	default:
		in.fail("the server used the encoding %d, which was not asked for", encoding)
	}
}

// zrle is the compressed stream that all of a connection's rectangles share.
type zrle struct {
	packed bytes.Buffer
	tiles  *wire
}

const tileSide = 64

func (z *zrle) decode(in *wire, screen *image.RGBA, r image.Rectangle) {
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
		z.tiles = &wire{Reader: bufio.NewReader(stream)}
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
	pixel := func() [4]byte { p := in.fill(in.scratch[:3]); return [4]byte{p[0], p[1], p[2], 255} }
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
