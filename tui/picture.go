package tui

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/image/draw"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/repair"
)

// maxPixels is an 8K screen. A larger picture is left out.
const maxPixels = 7680 * 4320

var (
	targetColour = color.RGBA{0xe0, 0x1b, 0x9b, 0xff}
	boxColour    = color.RGBA{0x00, 0x9e, 0xc9, 0xff}
)

// shot is a view with its picture decoded.
type shot struct {
	repair.View
	caption string
	frame   *backends.Frame // nil when there is no picture
	// box is outlined as well as the element, when it is not empty.
	box backends.Rect
}

func newShot(caption string, v repair.View) shot {
	s := shot{View: v, caption: caption}
	size, err := png.DecodeConfig(bytes.NewReader(v.Picture))
	if err != nil || size.Width*size.Height > maxPixels || v.Area.Empty() {
		return s
	}
	if decoded, err := png.Decode(bytes.NewReader(v.Picture)); err == nil {
		s.frame = &backends.Frame{Image: image.NewRGBA(decoded.Bounds()), Area: v.Area}
		draw.Draw(s.frame.Image, decoded.Bounds(), decoded, image.Point{}, draw.Src)
	}
	return s
}

// closeUp is the part of the screen to show at a size: the element with its dialog, and as much around
// them as leaves text legible.
func (s shot) closeUp(size image.Point) backends.Rect {
	const leastWidth, margin = 440, 24 // screen units
	focus := s.Screen.Nodes[s.Node].Bounds
	if root := s.Screen.Nodes[s.Screen.Root(s.Node)]; root.Role == backends.RoleDialog {
		focus = focus.Union(root.Bounds)
	}
	legible := size.X * 5 / 4 // Text can be read at four fifths of its size.
	w := max(leastWidth, legible, focus.W+2*margin, (focus.H+2*margin)*size.X/size.Y)
	if w > s.Area.W*4/5 { // Cutting off so little would only lose the labels at the edge.
		w = s.Area.W
	}
	h := min(max(w*size.Y/size.X, focus.H+margin, 1), s.Area.H)
	centre := focus.Center()
	x := min(max(centre.X-w/2, s.Area.X), s.Area.X+s.Area.W-w)
	y := min(max(centre.Y-h/2, s.Area.Y), s.Area.Y+s.Area.H-h)
	return backends.Rect{X: x, Y: y, W: w, H: h}
}

// paint scales a part of the screen to a size, and outlines the element. The lines are drawn
// afterwards, so that they show at any scale.
func (s shot) paint(part backends.Rect, size image.Point) *image.RGBA {
	small := &backends.Frame{Image: image.NewRGBA(image.Rectangle{Max: size}), Area: part}
	draw.BiLinear.Scale(small.Image, small.Image.Rect, s.frame.Image, s.frame.Pixels(part), draw.Src, nil)
	const widthPerPixel, thickest = 200, 3 // A line grows with the picture, up to a point.
	thickness := min(1+size.X/widthPerPixel, thickest)
	if !s.box.Empty() {
		border(small.Image, small.Pixels(s.box), thickness, boxColour)
	}
	border(small.Image, small.Pixels(s.Screen.Nodes[s.Node].Bounds).Inset(-thickness), thickness, targetColour)
	return small.Image
}

func border(on *image.RGBA, r image.Rectangle, thickness int, c color.RGBA) {
	r = r.Intersect(on.Rect)
	inside := r.Inset(thickness)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			if !image.Pt(x, y).In(inside) {
				on.SetRGBA(x, y, c)
			}
		}
	}
}

// halfBlocks draws two pixels in each cell.
func halfBlocks(picture *image.RGBA) []string {
	var lines []string
	for y := 0; y < picture.Rect.Dy(); y += 2 {
		var line strings.Builder
		var last [2]color.RGBA
		for x := range picture.Rect.Dx() {
			pair := [2]color.RGBA{picture.RGBAAt(x, y), picture.RGBAAt(x, min(y+1, picture.Rect.Dy()-1))}
			if pair != last {
				last = pair
				line.WriteString(ansi.Style{}.ForegroundColor(pair[0]).BackgroundColor(pair[1]).String())
			}
			line.WriteString("▀")
		}
		lines = append(lines, line.String()+ansi.ResetStyle)
	}
	return lines
}
