package compile

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"slices"
	"sync"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/replay/target"
)

// outlineFiles outlines and paints each different screen that a step acts on, after some that a bundle has already.
// Flow is the flow's file.
func outlineFiles(drafts []*draft, known target.Known, flow []byte, earlier []bundles.Outline) (bundles.Files, error) {
	inFlow := func(text string) bool { return text != "" && bytes.Contains(flow, []byte(strictyaml.Quote(text))) }
	outlines := slices.Clone(earlier)
	var painting sync.WaitGroup
	pictures := make([][]byte, len(earlier)+len(drafts))
	for _, d := range drafts {
		outline, kept := target.Outline(d.before, known, inFlow)
		same := func(o bundles.Outline) bool { return slices.EqualFunc(o.Nodes, outline.Nodes, sameElement) }
		if slices.ContainsFunc(outlines, same) {
			continue
		}
		n := len(outlines)
		outlines = append(outlines, bundles.Outline{Snapshot: outline})
		painting.Go(func() { pictures[n] = masked(d.picture, d.before, &outline, kept) })
	}
	painting.Wait()
	files := bundles.Files{}
	for n := range outlines {
		if pictures[n] != nil {
			outlines[n].Picture = fmt.Sprintf("images/screen-%d.png", n+1)
			files[outlines[n].Picture] = pictures[n]
		}
	}
	var err error
	files[bundles.ScreensFile], err = bundles.MarshalOutlines(outlines)
	return files, err
}

func sameElement(a, b backends.Node) bool {
	return a.Role == b.Role && a.Name == b.Name && a.Label == b.Label && a.Parent == b.Parent
}

var (
	paper = image.NewUniform(color.Gray{Y: 0xf4})
	ink   = image.NewUniform(color.Gray{Y: 0xb0})
	blank = image.NewUniform(color.White)
)

// windowBorder is how far a window's border, with its title, reaches beyond its bounds.
const windowBorder = 48

// masked paints a screen on blank paper: named controls and fields' labels from the real picture, and
// an empty box for each field, list and window. Nothing else is copied, so no record can show. Kept gives
// the place on the screen of each element of its outline. With no picture the result is nil.
func masked(picture []byte, screen *target.Screen, outline *backends.Snapshot, kept []int) []byte {
	original, err := png.Decode(bytes.NewReader(picture))
	if err != nil {
		return nil
	}
	p := painter{
		screen:   screen,
		original: original,
		frame:    backends.Frame{Image: image.NewRGBA(original.Bounds()), Area: screen.Bounds()},
	}
	draw.Draw(p.frame.Image, p.frame.Image.Rect, paper, image.Point{}, draw.Src)
	for _, w := range screen.Windows {
		p.box(w.Bounds, paper)
		p.controls(w.ID, outline, kept)
		p.labels(w.ID, outline)
	}
	var file bytes.Buffer
	if png.Encode(&file, p.frame.Image) != nil {
		return nil
	}
	return file.Bytes()
}

// painter draws a screen's masked picture.
type painter struct {
	screen   *target.Screen
	original image.Image
	frame    backends.Frame
}

func (p *painter) controls(window backends.WindowID, outline *backends.Snapshot, kept []int) {
	for k, i := range kept {
		n := &p.screen.Nodes[i]
		name := outline.Nodes[k].Name
		switch {
		case n.Window != window:
		case n.Role == backends.RoleTextbox || n.Role == backends.RoleCombobox || n.Role == backends.RoleTable:
			p.box(p.screen.Visible(i), blank)
		case target.IsControl(n.Role) && name != "" && target.Fold(name) == target.Fold(n.Name):
			p.copy(i)
		}
	}
}

func (p *painter) labels(window backends.WindowID, outline *backends.Snapshot) {
	for i, n := range p.screen.Nodes {
		if n.Window != window || n.Role != backends.RoleLabel || n.Name == "" {
			continue
		}
		labelled := func(o backends.Node) bool { return target.Fold(o.Label) == target.Fold(n.Name) }
		if slices.ContainsFunc(outline.Nodes, labelled) {
			p.copy(i)
		}
	}
}

func (p *painter) box(area backends.Rect, fill image.Image) {
	draw.Draw(p.frame.Image, p.frame.Pixels(area), ink, image.Point{}, draw.Src)
	draw.Draw(p.frame.Image, p.frame.Pixels(area).Inset(1), fill, image.Point{}, draw.Src)
}

// copy takes an element from the real picture, unless a higher window may lie over it.
func (p *painter) copy(i int) {
	area := p.screen.Visible(i)
	around := backends.Rect{
		X: area.X - windowBorder,
		Y: area.Y - windowBorder,
		W: area.W + 2*windowBorder,
		H: area.H + 2*windowBorder,
	}
	windows := p.screen.Windows
	level := slices.IndexFunc(windows, func(w backends.Window) bool { return w.ID == p.screen.Nodes[i].Window })
	covers := func(w backends.Window) bool { return !w.Bounds.Intersect(around).Empty() }
	if !slices.ContainsFunc(windows[level+1:], covers) {
		pixels := p.frame.Pixels(area)
		draw.Draw(p.frame.Image, pixels, p.original, pixels.Min, draw.Src)
	}
}
