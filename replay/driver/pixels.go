package driver

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/vision"
	"github.com/reprise/reprise/replay/target"
)

const (
	// decoy is typed before a secret, since on pixels an empty password field looks like any other.
	decoy = "a7K"
	// decoyReadings are the characters that OCR may read in the decoy, whose letters it takes in either case.
	decoyReadings = decoy + "Ak"
	// tooltipTime is the least that the pointer rests before a tooltip shows.
	tooltipTime = 400 * time.Millisecond
	// edgeInset keeps a point at a window's edge inside the window.
	edgeInset = 2
)

// selectAll is a command in some applications, so only pixels use it, where nothing else tells what a field holds.
var selectAll = backends.Chord{Mods: backends.Primary, Key: "a"}

// pixelStrategy drives an application whose elements and text are inferred from pictures.
type pixelStrategy struct {
	view     *view
	input    *input
	keyboard *keyboard
	// exhausted is what a list showed when a search of all of it had failed.
	exhausted string
	// movedAfter is the time of the click after which the pointer was last moved away.
	movedAfter time.Time
}

func (*pixelStrategy) readsExactly() bool { return false }
func (*pixelStrategy) cheapSerial() bool  { return false }
func (*pixelStrategy) searchedPicture()   {}

func (*pixelStrategy) correctScreen(s *backends.Snapshot, of *item) {
	texts := publicTexts(of.values)
	for i := range s.Nodes {
		target.CorrectField(&s.Nodes[i], texts)
	}
	target.Correct(&target.Screen{Snapshot: s}, of.identities)
}

func (*pixelStrategy) correctField(n *backends.Node, values bundles.Values) {
	target.CorrectField(n, publicTexts(values))
}

func publicTexts(values bundles.Values) []string { return slices.Sorted(maps.Values(values.Public())) }

// stillHolds asks of typed text only that it still looks the same, since it was read exactly when it was typed.
func (*pixelStrategy) stillHolds(n *backends.Node, s *bundles.Step, values bundles.Values) bool {
	resembles := s.Type != nil && vision.Resembles(values.Text(*s.Type), n.Value, false)
	return resembles || Holds(n, s, values)
}

func (p *pixelStrategy) seekRow(
	ctx context.Context,
	screen *target.Screen,
	m target.Mismatch,
	values bundles.Values,
) (bool, error) {
	row := m.Target
	byValue := row.Showing != nil || row.Mentioning != nil
	if m.Count > 0 || row.Role != backends.RoleRow || row.Selected || !byValue {
		return false, nil
	}
	search := &rowSearch{view: p.view, input: p.input, row: row, values: values}
	search.read(screen)
	if len(search.cells) < 2 || p.exhausted == search.page() || unblocked(screen, search.table, nil) != nil {
		return false, nil
	}
	found, err := search.run(ctx)
	*screen = *search.screen
	p.input.expectNoAnswer()
	if err == nil && !found {
		p.exhausted = search.page()
	}
	return found, err
}

// uncover moves the pointer off what it last clicked. A tooltip there is part of the picture, and may hide the target.
func (p *pixelStrategy) uncover(ctx context.Context, screen *target.Screen) error {
	clicked := p.input.sent.clickTime
	if len(screen.Windows) != 1 || p.movedAfter.Equal(clicked) || time.Since(clicked) < tooltipTime {
		return nil
	}
	p.movedAfter = clicked
	bounds := screen.Windows[0].Bounds
	edge := backends.Point{X: bounds.X + bounds.W - edgeInset, Y: bounds.Y + bounds.H/2}
	return p.input.sendAside(ctx, element{screen: screen, point: edge}, backends.Scroll{At: edge})
}

// enter has the application copy the text once it is typed, which tells the backend exactly what arrived.
func (p *pixelStrategy) enter(ctx context.Context, el element, text string) (bool, error) {
	if err := p.keyboard.replace(ctx, el, text); err != nil || text == "" {
		return true, err
	}
	for _, chord := range []backends.Chord{selectAll, {Mods: backends.Primary, Key: "c"}, {Key: backends.RightKey}} {
		if err := p.input.send(ctx, el, chord); err != nil {
			return true, err
		}
	}
	return true, nil
}

func (p *pixelStrategy) clear(ctx context.Context, el element, _ backends.Node, textFollows bool) error {
	if err := p.input.send(ctx, el, selectAll); err != nil || textFollows {
		return err
	}
	return p.input.press(ctx, el, backends.Backspace)
}

// stillFocused takes it as the proof for a field of several lines that the keys so far show in it.
func (p *pixelStrategy) stillFocused(ctx context.Context, el element, field backends.Ref, sent []backends.Input) bool {
	visible := slices.ContainsFunc(sent, func(in backends.Input) bool {
		text, _ := in.(backends.Text)
		return strings.TrimSpace(string(text)) != ""
	})
	if !visible || !el.node().Is(backends.Multiline) {
		return p.view.hasFocus(ctx, field)
	}
	showsKeys := func(n *backends.Node) bool { return n.Is(backends.Focused) && n.Value != "" }
	_, ok, _ := p.view.watch(ctx, p.view.reader(field), showsKeys) // A field that cannot be read has no focus.
	return ok
}

// secretField waits for a field to show the focus.
func (p *pixelStrategy) secretField(ctx context.Context, window element) (element, bool) {
	anyField := func(*backends.Node) bool { return true }
	n, focused, _ := p.view.watch(ctx, p.view.focused, anyField) // The typing reports any fault.
	p.view.invalidate()
	screen, err := p.view.look(ctx)
	if !focused || err != nil {
		return window, false
	}
	i := screen.Find(n.Ref)
	if i < 0 {
		return window, false
	}
	return element{screen, i, n.Bounds.Center()}, true
}

// masks types the decoy, and sees whether it shows.
func (p *pixelStrategy) masks(ctx context.Context, el element) (bool, error) {
	if err := p.keyboard.replace(ctx, el, decoy); err != nil {
		return false, err
	}
	hidden := func(n *backends.Node) bool {
		// Dots that are too small to be known by their shape read as a few other characters.
		other := n.Value != el.node().Value && !strings.ContainsAny(n.Value, decoyReadings)
		few := len(n.Value) > 1 && len(n.Value) <= 2*len(decoy)
		return n.Is(backends.Secret) || other && few
	}
	decided := func(n *backends.Node) bool { return hidden(n) || n.Value == decoy }
	n, _, err := p.view.watch(ctx, p.view.reader(el.node().Ref), decided)
	return hidden(&n), err
}
