package teach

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

// addOutlines adds each different screen that a step acts on to a bundle's files, with its picture.
func (c *compiler) addOutlines(files bundles.Files) (err error) {
	wanted := func(text string) bool {
		return text != "" && bytes.Contains(files[bundles.FlowFile], []byte(strictyaml.Quote(text)))
	}
	var outlines []bundles.Outline
	var painting sync.WaitGroup
	pictures := make([][]byte, len(c.drafts))
	for _, d := range c.drafts {
		outline, kept := target.Outline(c.screen(d), c.known(nil), wanted)
		if slices.ContainsFunc(
			outlines,
			func(o bundles.Outline) bool { return slices.EqualFunc(o.Nodes, outline.Nodes, sameElement) },
		) {
			continue
		}
		n := len(outlines)
		outlines = append(outlines, bundles.Outline{Snapshot: outline})
		painting.Go(func() { pictures[n] = masked(c.Pictures[d.Before], c.screen(d), &outline, kept) })
	}
	painting.Wait()
	for n := range outlines {
		if pictures[n] != nil {
			outlines[n].Picture = fmt.Sprintf("images/screen-%d.png", n+1)
			files[outlines[n].Picture] = pictures[n]
		}
	}
	files[bundles.ScreensFile], err = bundles.MarshalOutlines(outlines)
	return err
}

func sameElement(a, b backends.Node) bool {
	return a.Role == b.Role && a.Name == b.Name && a.Label == b.Label && a.Parent == b.Parent
}

var (
	paper = image.NewUniform(color.Gray{Y: 0xf4})
	ink   = image.NewUniform(color.Gray{Y: 0xb0})
	blank = image.NewUniform(color.White)
)

// masked paints a screen on blank paper: named controls and fields' labels from the real picture, and
// an empty box for each field, list and window. Nothing else is copied, so no record can show.
func masked(picture []byte, screen *target.Screen, outline *backends.Snapshot, kept []int) []byte {
	source, err := png.Decode(bytes.NewReader(picture))
	if err != nil {
		return nil
	}
	frame := backends.Frame{Image: image.NewRGBA(source.Bounds()), Area: screen.Bounds()}
	box := func(area backends.Rect, fill image.Image) {
		draw.Draw(frame.Image, frame.Pixels(area), ink, image.Point{}, draw.Src)
		draw.Draw(frame.Image, frame.Pixels(area).Inset(1), fill, image.Point{}, draw.Src)
	}
	show := func(i int) {
		area := screen.Visible(i)
		level := slices.IndexFunc(
			screen.Windows,
			func(w backends.Window) bool { return w.ID == screen.Nodes[i].Window },
		)
		// A window's frame, with its title, reaches beyond its bounds.
		const frameWidth = 48
		around := backends.Rect{
			X: area.X - frameWidth,
			Y: area.Y - frameWidth,
			W: area.W + 2*frameWidth,
			H: area.H + 2*frameWidth,
		}
		if !slices.ContainsFunc(
			screen.Windows[level+1:],
			func(w backends.Window) bool { return !w.Bounds.Intersect(around).Empty() },
		) {
			draw.Draw(frame.Image, frame.Pixels(area), source, frame.Pixels(area).Min, draw.Src)
		}
	}
	draw.Draw(frame.Image, frame.Image.Rect, paper, image.Point{}, draw.Src)
	for _, w := range screen.Windows {
		box(w.Bounds, paper)
		for k, i := range kept {
			switch n, bare := &screen.Nodes[i], &outline.Nodes[k]; {
			case n.Window != w.ID:
			case n.Role == backends.RoleTextbox || n.Role == backends.RoleCombobox || n.Role == backends.RoleTable:
				box(screen.Visible(i), blank)
			case target.IsControl(n.Role) && bare.Name != "" && target.Fold(bare.Name) == target.Fold(n.Name):
				show(i)
			}
		}
		for i, n := range screen.Nodes {
			if n.Window == w.ID && n.Role == backends.RoleLabel && n.Name != "" &&
				slices.ContainsFunc(
					outline.Nodes,
					func(o backends.Node) bool { return target.Fold(o.Label) == target.Fold(n.Name) },
				) {
				show(i)
			}
		}
	}
	var b bytes.Buffer
	if png.Encode(&b, frame.Image) != nil {
		return nil
	}
	return b.Bytes()
}
