package replay

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/vision"
	"github.com/reprise/reprise/replay/target"
)

// pixels is what a driver needs for screens and targets that are only pictures.
type pixels struct {
	// identities are the values that pick a record, as far as the system of record vouches for them.
	identities []target.Identity
	// vouched is the question that they answer.
	vouched string
	finder  vision.Finder
	// searched is what a list showed when a search of all of it had failed.
	searched string
	// aside is the click after which the pointer was last moved away.
	aside time.Time
}

// corrected is a backend whose readings are spelt as the run's values are.
type corrected struct {
	backends.Backend
	driver *Driver
}

func (c corrected) values() []string { return slices.Sorted(maps.Values(c.driver.values.Public())) }

func (c corrected) Snapshot(ctx context.Context, scope backends.Scope) (*backends.Snapshot, error) {
	s, err := c.Backend.Snapshot(ctx, scope)
	if err != nil {
		return nil, err
	}
	values := c.values()
	for i := range s.Nodes {
		target.CorrectField(&s.Nodes[i], values)
	}
	target.Correct(&target.Screen{Snapshot: s}, c.driver.pixels.identities)
	return s, nil
}

func (c corrected) Read(ctx context.Context, ref backends.Ref) (backends.Node, error) {
	n, err := c.Backend.Read(ctx, ref)
	target.CorrectField(&n, c.values())
	return n, err
}

// copyBack has the application copy a field's text, which tells the backend exactly what arrived.
func (d *Driver) copyBack(ctx context.Context, el element) error {
	for _, chord := range []backends.Chord{selectAll, {Mods: backends.Primary, Key: "c"}, {Key: backends.RightKey}} {
		if err := d.send(ctx, el, chord); err != nil {
			return err
		}
	}
	return nil
}

// decoy is typed before a secret, since on pixels an empty password field looks like any other.
const decoy = "a7K"

// masks tries whether a field hides what is typed into it.
func (d *Driver) masks(ctx context.Context, el element) (bool, error) {
	if err := d.replace(ctx, el, decoy, true); err != nil {
		return false, err
	}
	// Dots that are too small to be known by their shape read as a few other characters.
	hidden := func(n *backends.Node) bool {
		other := n.Value != el.node().Value && !strings.ContainsAny(n.Value, decoy+"Ak")
		return n.Is(backends.Secret) || other && len(n.Value) > 1 && len(n.Value) <= 2*len(decoy)
	}
	n, _, err := d.watch(
		ctx,
		d.reader(el.node().Ref),
		func(n *backends.Node) bool { return hidden(n) || n.Value == decoy },
	)
	return hidden(&n), err
}

// spot adds to a screen the places that show a target's picture.
func (d *Driver) spot(ctx context.Context, screen *target.Screen, t *bundles.Target) error {
	if t.Picture == "" ||
		slices.ContainsFunc(screen.Nodes, func(n backends.Node) bool { return n.Picture == t.Picture }) {
		return nil
	}
	d.sight.stale = !screen.Inferred // A canvas changes without a word from its tree.
	area := screen.Bounds()
	if t.Within != nil {
		if around := target.Matches(screen, t.Within, d.values); len(around) == 1 {
			area = screen.Visible(around[0])
		}
	}
	if area.Empty() {
		return nil
	}
	decoded, err := png.Decode(bytes.NewReader(d.Pictures[t.Picture]))
	if err != nil {
		return fmt.Errorf("the picture %s: %w", t.Picture, err)
	}
	picture := image.NewRGBA(decoded.Bounds())
	draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
	frame, err := d.backend.Capture(ctx, area)
	if err == nil {
		target.Spot(screen, frame, &d.pixels.finder, t.Picture, vision.Gray(picture))
	}
	return err
}

// tooltipTime is the least that the pointer rests before a tooltip shows.
const tooltipTime = 400 * time.Millisecond

// stepAside moves the pointer off what it last clicked. A tooltip there is part of the picture, and may hide the target.
func (d *Driver) stepAside(ctx context.Context, screen *target.Screen) error {
	if !screen.Inferred || len(screen.Windows) != 1 || d.pixels.aside.Equal(d.hand.clickAt) ||
		time.Since(d.hand.clickAt) < tooltipTime {
		return nil
	}
	d.pixels.aside = d.hand.clickAt
	bounds, before := screen.Windows[0].Bounds, d.hand
	edge := backends.Point{X: bounds.X + bounds.W - 2, Y: bounds.Y + bounds.H/2}
	err := d.send(ctx, element{screen, 0, edge}, backends.Scroll{At: edge})
	d.hand = before // It is no action, and nothing should come of it.
	return err
}

// unfolded reports whether a step clicks the icon beside a label to show something that already shows.
// That icon is a tree's arrow, which then looks different, and a click would close the branch.
func (d *Driver) unfolded(ctx context.Context, s *bundles.Step) bool {
	if s.Click == nil || s.Click.Picture == "" || s.Click.Label == "" || s.Saves != "" || s.Expect == nil ||
		s.Expect.Role != backends.RoleLabel ||
		s.Expect.Name == "" {
		return false
	}
	screen, err := d.Look(ctx)
	return err == nil && Expected(screen, s, d.values) == nil
}

// focusedField waits for a field to show the focus, so that a secret with no target can be tried on it first.
func (d *Driver) focusedField(ctx context.Context, window element) (element, bool) {
	n, ok, _ := d.watch(
		ctx,
		d.backend.Focused,
		func(*backends.Node) bool { return true },
	) // The typing reports any fault.
	d.sight.stale = true
	if screen, err := d.Look(ctx); ok && err == nil && screen.Find(n.Ref) >= 0 {
		return element{screen, screen.Find(n.Ref), n.Bounds.Center()}, true
	}
	return window, false
}
