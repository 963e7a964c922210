package compile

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

// ErrPictureOfRecord says that a part of a canvas can be found only by a picture that shows a record's data.
var ErrPictureOfRecord = errors.New("its picture would hold a record's data")

// margin is how much of its background a picture keeps, in pixels, so that its outline is part of it.
const margin = 2

// aim is where an action went. Its errors count only if the action becomes a step.
type aim struct {
	// target is nil for keys that go to the main window.
	target *bundles.Target
	err    error
	// to is where a drag ended.
	to    *bundles.Target
	toErr error
	// address is the page that was opened, and column the header of the current cell that was typed into.
	address bundles.Address
	column  string
	// asShown says why the action can only be repeated, and looksLike names the picture of what it clicked.
	asShown, looksLike string
}

// params lists the parameters of a target that could be described.
func (a aim) params() []string {
	if a.err != nil {
		return nil
	}
	return append(a.target.Params(), a.address.Params()...)
}

// findTargets describes the element of each action, and returns the pictures that the descriptions name.
func findTargets(
	actions []*action,
	picks map[*action]pick,
	params *paramSet,
	on surface,
) (map[*action]aim, bundles.Files) {
	targets := map[*action]aim{}
	pictures := bundles.Files{}
	for _, a := range actions {
		d := describer{
			action:   a,
			known:    params.known(picks[a].selectors),
			named:    params.named,
			start:    params.demo.start,
			surface:  on,
			pictures: pictures,
		}
		found := d.aim(picks[a].line)
		if a.Kind == bundles.Drag {
			found.to, found.toErr = d.pointedAt(a.before.Control(a.To), a.To)
		}
		targets[a] = found
	}
	return targets, pictures
}

// anchorTargets describes by its neighbour each element that was known only by its place among its equals. It
// comes after the loops are found, since those go by that place.
func anchorTargets(drafts []*draft, picks map[*action]pick, params *paramSet) {
	for _, d := range drafts {
		if t := d.step.Target(); t != nil && d.Node >= 0 && !d.AtFocus && picks[d.action].line == nil {
			d.step = d.step.Aimed(target.Anchored(d.before, d.Node, t, params.known(nil)))
		}
	}
}

// describer makes the targets of one action.
type describer struct {
	*action
	known target.Known
	// named are the values that the person named.
	named map[string]string
	// start is the demonstration's.
	start   string
	surface surface
	// pictures takes the files of the targets that are pictures.
	pictures bundles.Files
}

func (d describer) element(i int) (*bundles.Target, error) {
	return target.Describe(d.before, i, d.known)
}

func (d describer) target() (*bundles.Target, error) {
	if t := byCaption(d.action, d.known); t != nil {
		return t, nil
	}
	switch {
	case d.Kind == bundles.Press:
		return d.keyTarget()
	case d.Kind == bundles.Type && d.Node < 0:
		return nil, nil
	case d.Fills() || d.Kind == bundles.HandOver:
		return d.element(d.Node)
	case d.on(backends.RoleCell) && d.Kind != bundles.Scroll:
		return d.element(d.node().Parent)
	}
	return d.pointedAt(d.Node, d.At)
}

// keyTarget says where a key must go: a plain key to the field that had the focus, and any other to its dialog.
func (d describer) keyTarget() (*bundles.Target, error) {
	plain := d.Chord.Mods&^backends.Shift == 0
	if plain && d.on(backends.RoleTextbox) && d.enclosing(backends.RoleTable) < 0 {
		return d.element(d.Node)
	}
	root := d.before.TopDialog()
	if d.Node >= 0 {
		root = d.before.Root(d.Node)
	}
	if root < 0 || d.before.Nodes[root].Role != backends.RoleDialog {
		return nil, nil
	}
	known := d.known
	known.Selectors = nil
	return target.Describe(d.before, root, known)
}

// pointedAt describes the element under the pointer, and the spot in it where that matters.
func (d describer) pointedAt(i int, at backends.Point) (*bundles.Target, error) {
	screen := d.before
	if i < 0 {
		return nil, fmt.Errorf("the application shows no element at %d,%d", at.X, at.Y)
	}
	if screen.Nodes[i].Role == backends.RoleCell {
		i = screen.Nodes[i].Parent
	}
	if d.Kind == bundles.Scroll {
		if table := screen.Enclosing(i, backends.RoleTable); table >= 0 {
			i = table
		}
		return d.element(i)
	}
	n := &screen.Nodes[i]
	if d.surface.knownByPicture(n.Role) {
		if t, err := d.pictured(i, at); t != nil || err != nil {
			return t, err
		}
	}
	t, err := d.element(i)
	if err == nil && spotMatters(n.Role) && n.Bounds.Contains(at) {
		t.At = []int{(at.X - n.Bounds.X) * 100 / n.Bounds.W, (at.Y - n.Bounds.Y) * 100 / n.Bounds.H}
	}
	return t, err
}

// spotMatters reports whether a click on an element may do different things in different places.
func spotMatters(role backends.Role) bool {
	switch role {
	case backends.RoleSlider, backends.RoleCanvas:
		return true
	case backends.RoleRow, backends.RoleLabel, backends.RoleImage:
		return false
	}
	return !target.IsControl(role)
}

// pictured describes by its picture what has no words: an icon on pixels, or a drawing on a canvas.
// It returns nil for a blank part of a canvas.
func (d describer) pictured(i int, at backends.Point) (*bundles.Target, error) {
	frame, area, err := d.pictureArea(i, at)
	if frame == nil || err != nil {
		return nil, err
	}
	picture := cut(frame.Image, area.Intersect(frame.Image.Rect))
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return nil, err
	}
	name := fmt.Sprintf("images/target-%08x.png", crc32.ChecksumIEEE(file.Bytes()))
	snapshot := *d.before.Snapshot
	snapshot.Nodes = slices.Clone(snapshot.Nodes)
	screen := &target.Screen{Snapshot: &snapshot}
	new(target.Spotter).Spot(screen, frame, name, picture)
	clicked := func(n backends.Node) bool { return n.Picture == name && n.Bounds.Contains(at) }
	spotted := slices.IndexFunc(screen.Nodes, clicked)
	if spotted < 0 {
		return nil, errors.New("its picture is too plain to be found again")
	}
	d.pictures[name] = file.Bytes()
	t, err := target.Describe(screen, spotted, d.known)
	if err != nil || d.before.Nodes[i].Role != backends.RoleCanvas {
		return t, err
	}
	t.Within, err = d.element(i)
	return t, err
}

// pictureArea gives the frame in which replay will seek an element's picture, and the picture's place in it.
// The frame is nil for a blank part of a canvas.
func (d describer) pictureArea(i int, at backends.Point) (*backends.Frame, image.Rectangle, error) {
	decoded, err := png.Decode(bytes.NewReader(d.picture))
	if err != nil {
		return nil, image.Rectangle{}, fmt.Errorf("the recording has no picture of it: %w", err)
	}
	whole := &backends.Frame{Image: cut(decoded, decoded.Bounds()), Area: d.before.Bounds()}
	if n := &d.before.Nodes[i]; n.Role != backends.RoleCanvas {
		return whole, whole.Pixels(n.Bounds).Inset(-margin), nil
	}
	visible := d.before.Visible(i)
	canvas := &backends.Frame{Image: cut(whole.Image, whole.Pixels(visible)), Area: visible}
	page := layout.Read(canvas.Image, layout.UsualUnit)
	shape := page.ShapeAt(canvas.Pixels(backends.Rect{X: at.X, Y: at.Y}).Min)
	if shape.Empty() {
		return nil, shape, nil
	}
	area := shape.Inset(-margin)
	return canvas, area, d.checkNoRecordText(page, area)
}

// checkNoRecordText reads the text in a part of a canvas, and refuses any that may be a record's.
func (d describer) checkNoRecordText(page *layout.Page, area image.Rectangle) error {
	var lines []vision.Line
	for _, m := range page.Marks {
		wordShaped := m.Bounds.Dx() > 2*m.Bounds.Dy()
		if !m.Icon && wordShaped && m.Bounds.Overlaps(area) {
			lines = append(lines, page.Line(&m))
		}
	}
	if lines == nil {
		return nil
	}
	reader, err := vision.NewReader()
	if err != nil {
		return fmt.Errorf("its picture holds text, which must be read to keep records out of the bundle: %w", err)
	}
	defer reader.Close()
	readings, err := reader.Read(context.Background(), lines)
	private := slices.AppendSeq(slices.Clone(d.known.Private), maps.Values(d.named))
	for _, r := range readings {
		_, stable := d.known.Stable(d.before, r.Text)
		varies := !stable && vision.Shape(r.Text) != ""
		if varies || slices.ContainsFunc(private, func(p string) bool { return target.Reads(r.Text, p) }) {
			return ErrPictureOfRecord
		}
	}
	return err
}

// cut copies part of a picture, with its origin at (0, 0).
func cut(src image.Image, area image.Rectangle) *image.RGBA {
	part := image.NewRGBA(image.Rectangle{Max: area.Size()})
	draw.Draw(part, part.Rect, src, area.Min, draw.Src)
	return part
}
