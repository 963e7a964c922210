package paint

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/reprise/reprise/test/rig"
)

// Fonts are in the packages fonts-dejavu-core and fonts-liberation2.
var Fonts = []string{
	"dejavu/DejaVuSans",
	"liberation2/LiberationSans-Regular",
	"liberation2/LiberationSerif-Regular",
	"dejavu/DejaVuSansMono",
}

// Style is how a screen looks. The zero value is a light theme in DejaVu Sans at 100%.
type Style struct {
	Font  int
	Scale float64
	Dark  bool
}

// Screen is a picture that is drawn on in units of a display at 100%.
type Screen struct {
	*image.RGBA
	// Paper, Ink, Grey and Rule are the theme's brightnesses.
	Paper, Ink, Grey, Rule uint8
	scale                  float64
	face                   font.Face
}

// unkerned leaves out kerning, which the opentype package does not scale to the size.
type unkerned struct{ font.Face }

func (unkerned) Kern(_, _ rune) fixed.Int26_6 { return 0 }

// New makes a blank screen.
func New(t testing.TB, width, height int, style Style) *Screen {
	s := &Screen{Paper: 250, Ink: 35, Grey: 150, Rule: 200, scale: style.Scale}
	if style.Dark {
		s.Paper = 48
		s.Ink = 238
		s.Grey = 140
		s.Rule = 22
	}
	if s.scale == 0 {
		s.scale = 1
	}
	data, err := os.ReadFile(filepath.Join("/usr/share/fonts/truetype", Fonts[style.Font]+".ttf"))
	rig.Check(t, err)
	parsed, err := opentype.Parse(data)
	rig.Check(t, err)
	s.face, err = opentype.NewFace(parsed, &opentype.FaceOptions{Size: 14 * s.scale, DPI: 72})
	rig.Check(t, err)
	s.face = unkerned{s.face}
	s.RGBA = image.NewRGBA(s.Place(0, 0, width, height))
	s.Fill(0, 0, width, height, s.Paper)
	return s
}

// Place gives an area in pixels.
func (s *Screen) Place(x, y, w, h int) image.Rectangle {
	px := func(n int) int { return int(float64(n) * s.scale) }
	return image.Rect(px(x), px(y), px(x+w), px(y+h))
}

// Fill paints an area, at least one pixel wide and high.
func (s *Screen) Fill(x, y, w, h int, shade uint8) {
	r := s.Place(x, y, w, h)
	r.Max = image.Pt(max(r.Max.X, r.Min.X+1), max(r.Max.Y, r.Min.Y+1))
	draw.Draw(s, r, image.NewUniform(color.Gray{Y: shade}), image.Point{}, draw.Src)
}

// Box draws a border.
func (s *Screen) Box(x, y, w, h int) {
	s.Fill(x, y, w, 1, s.Rule)
	s.Fill(x, y+h-1, w, 1, s.Rule)
	s.Fill(x, y, 1, h, s.Rule)
	s.Fill(x+w-1, y, 1, h, s.Rule)
}

// Text writes from a point on the baseline.
func (s *Screen) Text(x, y int, text string, shade uint8) {
	at := s.Place(x, y, 0, 0).Min
	pen := font.Drawer{Dst: s, Src: image.NewUniform(color.Gray{Y: shade}), Face: s.face, Dot: fixed.P(at.X, at.Y)}
	pen.DrawString(text)
}

// Button draws a button of 120 by 32.
func (s *Screen) Button(x, y int, name string, shade uint8) {
	s.Box(x, y, 120, 32)
	s.Text(x+60-int(float64(font.MeasureString(s.face, name).Round())/s.scale/2), y+21, name, shade)
}

// Icon draws a pattern of 20 by 20, which differs for each number.
func (s *Screen) Icon(x, y int, number uint32, shade uint8) {
	bits := (number+1)*2654435761>>4 | 1<<0 | 1<<4 | 1<<20 | 1<<24 | 0b11111<<10
	for i := range 25 {
		if bits>>i&1 == 1 {
			s.Fill(x+i%5*4, y+i/5*4, 4, 4, shade)
		}
	}
}

// RowHeight is that of a Table's header and rows.
const RowHeight = 24

// Table draws a list with columns of 190, whose first row is its header.
func (s *Screen) Table(x, y int, rows [][]string) {
	const column = 190
	s.Box(x, y, column*len(rows[0]), RowHeight*len(rows)+8)
	for i, row := range rows {
		for j, text := range row {
			s.Text(x+j*column+8, y+i*RowHeight+17, text, s.Ink)
			if i == 0 {
				s.Fill(x+j*column, y, 1, RowHeight, s.Rule)
				s.Fill(x+j*column, y+RowHeight, column, 1, s.Rule)
			}
		}
	}
}

// Compress gives a picture the noise of JPEG at a quality up to 100.
func Compress(t testing.TB, img *image.RGBA, quality int) {
	var file bytes.Buffer
	rig.Check(t, jpeg.Encode(&file, img, &jpeg.Options{Quality: quality}))
	noisy, err := jpeg.Decode(&file)
	rig.Check(t, err)
	draw.Draw(img, img.Rect, noisy, image.Point{}, draw.Src)
}
