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
	"github.com/reprise/reprise/replay/driver"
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

// aim says where an action went. Line is its target when it is in a line that is being entered.
func (d describer) aim(line *bundles.Target) aim {
	found := d.aimAtElement(line)
	if row := found.target; d.startsAtCell && found.err == nil && row.Role == backends.RoleRow {
		column := d.before.Header(d.enclosing(backends.RoleTable), d.node().Index)
		found.target = &bundles.Target{Role: backends.RoleCell, Column: column, Within: row}
	}
	return found
}

func (d describer) aimAtElement(line *bundles.Target) aim {
	found := aim{target: line, asShown: d.AsShown}
	switch {
	case d.Kind == bundles.OpenPage:
		found.address = addressOf(d.action, d.named, d.start)
	case d.Kind == bundles.Back || d.Kind == bundles.SwitchTab || d.Kind == bundles.Download:
	case d.Kind == bundles.Read && line == nil:
		found.target, found.err = target.DescribeValue(d.before, d.Node, d.known)
	case d.Kind == bundles.Close && d.Node < 0:
		found.target = &bundles.Target{Role: backends.RoleDialog}
	case d.Kind == bundles.Close:
		found.target, found.err = d.element(d.Node)
	case d.AtFocus && d.on(backends.RoleCell):
		return d.currentCell()
	case d.AtFocus && d.Node >= 0:
		_, found.target, found.err = d.container(backends.RoleTable)
	case line != nil:
	case d.Kind.Clicks():
		return d.click()
	default:
		found.target, found.err = d.target()
		if found.err != nil && d.Kind == bundles.Type && d.on(backends.RoleCell) && d.inBlankRow() {
			return d.currentCell()
		}
	}
	return found
}

// currentCell aims at whichever cell of a table the actions before have reached, if it is in the same column.
func (d describer) currentCell() aim {
	table := d.enclosing(backends.RoleTable)
	found := aim{column: d.before.Header(table, d.node().Index)}
	found.target, found.err = d.element(table)
	return found
}

func (d describer) inBlankRow() bool {
	row := rowOf(d.action)
	return row >= 0 && d.before.Caption(row) == ""
}

// click describes a clicked element. What has no name becomes a place, and must look as it did. A record is never
// known by its place.
func (d describer) click() aim {
	t, err := d.target()
	onRecord := rowOf(d.action) >= 0 && !d.inBlankRow() || errors.Is(err, ErrPictureOfRecord)
	switch {
	case err != nil && onRecord:
		return aim{err: err}
	case err != nil, d.AsShown != "" && !target.IsControl(d.node().Role):
		return d.place()
	}
	found := aim{target: t, asShown: d.AsShown}
	n := d.node()
	nameless := t.Name+t.Label+t.ID+t.Picture == "" && t.Showing == nil && t.Mentioning == nil && t.For == nil
	switch {
	case d.before.Inferred:
	case nameless && d.on(backends.RoleGroup, backends.RoleLabel, backends.RoleImage) && rowOf(d.action) < 0:
		return d.place()
	case nameless && t.Of > 0 && d.on(backends.RoleButton, backends.RoleLink):
		found.looksLike = d.likeness(n.Bounds.Center(), n.Bounds)
	case d.on(backends.RoleLabel) && len(t.Params()) == 0 && d.offCentre(),
		d.on(backends.RoleTextbox) && d.changesValue():
		t.At = percentOf(n.Bounds, d.At) // A link is only part of its label, and an icon only part of its field.
	}
	return found
}

func (d describer) offCentre() bool {
	box := d.node().Bounds
	away := d.At.X - box.Center().X
	return box.Contains(d.At) && max(away, -away) > box.H
}

// place describes a click as a spot in the nearest container that has a name.
func (d describer) place() aim {
	found := aim{asShown: d.AsShown}
	if found.asShown == "" {
		found.asShown = unnamedPlace
	}
	var around int
	around, found.target, found.err = d.container(backends.Roles...)
	if found.err != nil {
		return found
	}
	found.target.At = percentOf(d.before.Nodes[around].Bounds, d.At)
	if !d.InPopup {
		found.looksLike = d.likeness(d.At, d.before.Visible(around))
	}
	return found
}

// container finds the nearest element with one of some roles, from the action's own outwards, that can be told
// without counting. A window or dialog always can.
func (d describer) container(roles ...backends.Role) (int, *bundles.Target, error) {
	screen := d.before
	start := d.Node
	if start < 0 {
		start = screen.At(d.At)
	}
	if start < 0 {
		return -1, nil, fmt.Errorf("the application shows no element at %d,%d", d.At.X, d.At.Y)
	}
	root := screen.Root(start)
	for i := start; i != root; i = screen.Nodes[i].Parent {
		n := &screen.Nodes[i]
		holdsPlace := !d.Kind.Clicks() || n.Bounds.Contains(d.At) && screen.Visible(i) == n.Bounds
		if !holdsPlace || !slices.Contains(roles, n.Role) || n.Role == backends.RoleRow || n.Role == backends.RoleCell {
			continue
		}
		t, err := d.element(i)
		if err == nil && t.Of == 0 && (t.Name+t.Label+t.ID != "" || n.Role != backends.RoleGroup) {
			return i, t, nil
		}
	}
	t, err := d.element(root)
	return root, t, err
}

// likeness keeps the picture around a point, and gives its name. It gives "" where that could show a record's text,
// or would not be found again.
func (d describer) likeness(at backends.Point, within backends.Rect) string {
	decoded, err := png.Decode(bytes.NewReader(d.picture))
	if err != nil {
		return ""
	}
	// The point stays in the middle, since that is where replay clicks.
	w := min(likenessWidth/2, at.X-within.X, within.X+within.W-at.X)
	h := min(likenessHeight/2, at.Y-within.Y, within.Y+within.H-at.Y)
	area := backends.Rect{X: at.X - w, Y: at.Y - h, W: 2 * w, H: 2 * h}
	whole := &backends.Frame{Image: cut(decoded, decoded.Bounds()), Area: d.before.Bounds()}
	part := func(r backends.Rect) *backends.Frame {
		r = r.Intersect(whole.Area)
		return &backends.Frame{Image: cut(whole.Image, whole.Pixels(r)), Area: r}
	}
	if area.Empty() || d.showsRecord(area) {
		return ""
	}
	picture := part(area).Image
	if len(new(target.Spotter).Places(part(driver.LikenessArea(at, picture.Rect)), picture)) != 1 {
		return ""
	}
	words := part(backends.Rect{X: area.X - wordMargin, Y: area.Y - h, W: area.W + 2*wordMargin, H: 2 * area.H})
	var file bytes.Buffer
	if d.checkNoRecordText(layout.Read(words.Image, layout.UsualUnit), words.Pixels(area)) != nil ||
		png.Encode(&file, picture) != nil {
		return ""
	}
	name := fmt.Sprintf("images/place-%08x.png", crc32.ChecksumIEEE(file.Bytes()))
	d.pictures[name] = file.Bytes()
	return name
}

// showsRecord reports whether an element in an area of the screen has text that may vary with the record.
func (d describer) showsRecord(area backends.Rect) bool {
	screen := d.before
	for i := range screen.Nodes {
		n := &screen.Nodes[i]
		isText := n.Role == backends.RoleLabel || n.Role == backends.RoleHeading || target.IsControl(n.Role)
		if !isText || screen.Text(i) == "" || screen.Visible(i).Intersect(area).Empty() {
			continue
		}
		if _, whole := d.known.Stable(screen, screen.Text(i)); !whole || n.Value != "" {
			return true
		}
	}
	return false
}
