package teach

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/draw"
	"image/png"
	"maps"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/vision"
	"github.com/reprise/reprise/internal/vision/layout"
	"github.com/reprise/reprise/replay/target"
)

// correctReadings spells the values that the person named as they did, wherever OCR read them.
func (r *Recording) correctReadings() {
	values := slices.Sorted(maps.Values(r.Params))
	var identities []target.Identity
	for _, value := range values {
		identities = append(identities, target.Identity{Value: value})
	}
	for _, s := range r.Screens {
		target.Correct(s, identities)
	}
}

// pictured describes by its picture what has no words: an icon on pixels, or a drawing on a canvas.
// It returns nil for anything else, and for a blank part of a canvas.
func (c *compiler) pictured(d *draft, i int, at backends.Point) (*bundles.Target, error) {
	n := c.screen(d).Nodes[i]
	if d.Kind == bundles.Scroll ||
		n.Role != backends.RoleCanvas && (n.Role != backends.RoleImage || !c.screen(d).Inferred) {
		return nil, nil
	}
	decoded, err := png.Decode(bytes.NewReader(c.Pictures[d.Before]))
	if err != nil {
		return nil, fmt.Errorf("the recording has no picture of it: %w", err)
	}
	whole := &backends.Frame{Image: cut(decoded, decoded.Bounds()), Area: c.screen(d).Bounds()}
	frame := whole
	area := whole.Pixels(n.Bounds).Inset(-rim)
	if n.Role == backends.RoleCanvas {
		frame = &backends.Frame{Area: c.screen(d).Visible(i)}
		frame.Image = cut(whole.Image, whole.Pixels(frame.Area))
		if area, err = c.drawing(
			d,
			frame.Image,
			frame.Pixels(backends.Rect{X: at.X, Y: at.Y}).Min,
		); err != nil ||
			area.Empty() {
			return nil, err
		}
	}
	picture := cut(frame.Image, area.Intersect(frame.Image.Rect))
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return nil, err
	}
	name := fmt.Sprintf("images/target-%08x.png", crc32.ChecksumIEEE(file.Bytes()))
	snapshot := *c.screen(d).Snapshot
	snapshot.Nodes = slices.Clone(snapshot.Nodes)
	screen := &target.Screen{Snapshot: &snapshot}
	target.Spot(screen, frame, &vision.Finder{}, name, vision.Gray(picture))
	spotted := slices.IndexFunc(
		screen.Nodes,
		func(n backends.Node) bool { return n.Picture == name && n.Bounds.Contains(at) },
	)
	if spotted < 0 {
		return nil, errors.New("its picture is too plain to be found again")
	}
	t, err := target.Describe(screen, spotted, c.known(d.selectors))
	if err == nil && n.Role == backends.RoleCanvas {
		t.Within, err = target.Describe(c.screen(d), i, c.known(d.selectors))
	}
	c.targets[name] = file.Bytes()
	return t, err
}

// rim is how much of its background a picture keeps, in pixels, so that its outline is part of it.
const rim = 2

// drawing finds the shape or the words at a point of a canvas, or else the patch around it.
func (c *compiler) drawing(d *draft, canvas *image.RGBA, at image.Point) (image.Rectangle, error) {
	page := layout.Read(canvas, layout.UsualUnit)
	area := page.ShapeAt(at)
	if area.Empty() {
		return area, nil
	}
	area = area.Inset(-rim)
	var lines []vision.Line
	for _, m := range page.Marks {
		if !m.Icon && m.Bounds.Overlaps(area) && m.Bounds.Dx() > 2*m.Bounds.Dy() {
			lines = append(lines, page.Line(&m))
		}
	}
	if lines == nil {
		return area, nil
	}
	reader, err := vision.NewReader()
	if err != nil {
		return area, fmt.Errorf("its picture holds text, which must be read to keep records out of the bundle: %w", err)
	}
	defer reader.Close()
	readings, err := reader.Read(context.Background(), lines)
	known := c.known(nil)
	private := slices.AppendSeq(slices.Clone(known.Private), maps.Values(c.Params))
	for _, r := range readings {
		if _, whole := known.Stable(
			c.screen(d),
			r.Text,
		); !whole && vision.Shape(r.Text) != "" ||
			slices.ContainsFunc(private, func(p string) bool { return target.Reads(r.Text, p) }) {
			return area, errors.New(
				"its picture would hold a record's data; record this application with --backend pixel",
			)
		}
	}
	return area, err
}

// cut copies part of a picture, with its origin at (0, 0).
func cut(src image.Image, area image.Rectangle) *image.RGBA {
	part := image.NewRGBA(image.Rectangle{Max: area.Size()})
	draw.Draw(part, part.Rect, src, area.Min, draw.Src)
	return part
}
