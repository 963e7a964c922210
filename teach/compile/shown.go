package compile

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"image/png"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/vision/layout"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
)

const (
	// likenessWidth and likenessHeight bound the picture of a clicked place: an icon, or a word or two.
	likenessWidth  = 56
	likenessHeight = 24
	// wordMargin is how far around a picture text is read, so that a word which it cuts is read whole.
	wordMargin = 48

	unnamedPlace = "nothing names what was clicked, so it is known by its place"
)

// checkObstacles refuses a demonstration with an action that no step can repeat, and names that action.
func checkObstacles(actions []*action) error {
	for i, a := range actions {
		if a.Obstacle != "" {
			return fmt.Errorf("action %d (%s) cannot be a step: %s", i+1, a.summary(), a.Obstacle)
		}
	}
	return nil
}

// summary says what an action was, as a person would remember it.
func (a *action) summary() string {
	switch {
	case a.Kind == bundles.Press:
		return fmt.Sprint("the key ", a.Chord)
	case a.Node < 0:
		return string(a.Kind)
	}
	return fmt.Sprintf("%s on the %s %q", a.Kind, a.node().Role, a.before.Caption(a.Node))
}

// inUnlistedField reports whether text went into a field that no screen has, so that its element is only a container.
func (a *action) inUnlistedField() bool { return a.AtFocus && !a.on(backends.RoleCell) }

// cellKeys do in a grid what depends on the current cell's column.
var cellKeys = []backends.Key{backends.Tab, backends.LeftKey, backends.RightKey, backends.Delete, "f2"}

// markStartingCells finds the clicks on a cell that put the focus where later keys need it.
func markStartingCells(actions []*action) {
	lastClick := map[backends.Ref]*action{}
	for _, a := range actions {
		table := a.enclosing(backends.RoleTable)
		if table < 0 || !a.on(backends.RoleCell) {
			continue
		}
		grid := a.before.Nodes[table].Ref
		switch {
		case a.Kind.Clicks():
			lastClick[grid] = a
		case (a.AtFocus || slices.ContainsFunc(cellKeys, a.Presses)) && lastClick[grid] != nil:
			lastClick[grid].startsAtCell = true
		}
	}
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
	case d.on(backends.RoleLabel) && len(t.Params()) == 0 && d.offCentre(), d.on(backends.RoleTextbox) && d.changesValue():
		t.At = percentOf(n.Bounds, d.At) // A link is only part of its label, and an icon only part of its field.
	}
	return found
}

func (d describer) offCentre() bool {
	box := d.node().Bounds
	away := d.At.X - box.Center().X
	return box.Contains(d.At) && max(away, -away) > box.H
}

// changesValue reports whether a field held something else after an action.
func (a *action) changesValue() bool {
	i := a.after.Find(a.node().Ref)
	return a.Changes && i >= 0 && a.after.Nodes[i].Value != a.node().Value
}

// place describes a click as a spot in the nearest container that has a name.
func (d describer) place() aim {
	found := aim{asShown: d.AsShown}
	if found.asShown == "" {
		found.asShown = unnamedPlace
	}
	var around int
	if around, found.target, found.err = d.container(backends.Roles...); found.err != nil {
		return found
	}
	found.target.At = percentOf(d.before.Nodes[around].Bounds, d.At)
	if !d.InPopup {
		found.looksLike = d.likeness(d.At, d.before.Visible(around))
	}
	return found
}

func percentOf(area backends.Rect, p backends.Point) []int {
	percent := func(offset, size int) int { return min(max((200*offset+size)/max(2*size, 1), 0), 100) }
	return []int{percent(p.X-area.X, area.W), percent(p.Y-area.Y, area.H)}
}

// container finds the nearest element with one of some roles, from the action's own outwards, that can be told
// without counting. A window or dialog always can.
func (d describer) container(roles ...backends.Role) (int, *bundles.Target, error) {
	screen := d.before
	start := d.Node
	if start < 0 {
		if start = screen.At(d.At); start < 0 {
			return -1, nil, fmt.Errorf("the application shows no element at %d,%d", d.At.X, d.At.Y)
		}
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

// addressPart is one part of a path, or one name or value of a query.
var addressPart = regexp.MustCompile(`[^/?&=#]+`)

// addressOf gives the page that was opened, with each value that the person named as its parameter. On the site of
// the start address it is a path, so that a run on another copy of the application stays there.
func addressOf(a *action, named map[string]string, start string) bundles.Address {
	opened, err := url.Parse(a.Address)
	if err != nil {
		return bundles.Address(a.Address)
	}
	site := opened.Scheme + "://" + opened.Host
	path := "/" + strings.TrimLeft(strings.TrimPrefix(a.Address, site), "/")
	path = addressPart.ReplaceAllStringFunc(path, func(part string) string {
		text, _ := url.QueryUnescape(part) // A malformed part is no value.
		for _, name := range slices.Sorted(maps.Keys(named)) {
			if text == named[name] {
				return "{" + name + "}"
			}
		}
		return strings.NewReplacer("{", "%7B", "}", "%7D").Replace(part)
	})
	if home, err := url.Parse(start); err == nil && home.Scheme == opened.Scheme && home.Host == opened.Host {
		site = ""
	}
	return bundles.Address(site + path)
}
