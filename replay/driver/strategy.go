package driver

import (
	"context"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// strategy is how a live application is read, searched and typed into, which differs between an element tree
// and pixels. The checks that need only a screen also serve stored ones, so they go by its Inferred instead.
type strategy interface {
	reading
	finding
	typing
}

// reading is how far the screen can be believed, and at what cost.
type reading interface {
	// readsExactly reports whether text and focus are the application's own word, and not inferred from a picture.
	readsExactly() bool
	// cheapSerial reports whether the backend's serial costs much less than a snapshot.
	cheapSerial() bool
	// correctScreen and correctField spell what was read as the item's values are spelt.
	correctScreen(s *backends.Snapshot, of *item)
	correctField(n *backends.Node, values bundles.Values)
	// stillHolds reports whether a field that was read back when it was filled has kept its value.
	stillHolds(n *backends.Node, s *bundles.Step, values bundles.Values) bool
}

// finding is what can be done about a target that a screen does not show.
type finding interface {
	// seekRow scrolls a list until a row that fits is in view, and reports whether one is. It updates the screen.
	seekRow(ctx context.Context, screen *target.Screen, m target.Mismatch, values bundles.Values) (bool, error)
	// uncover removes whatever our own input has laid over the screen.
	uncover(ctx context.Context, screen *target.Screen) error
	// searchedPicture is told that the screen was searched for a target's picture.
	searchedPicture()
}

// typing is how text gets into a field.
type typing interface {
	// enter replaces a field's content, and reports whether the text can then be read back.
	enter(ctx context.Context, el element, text string) (readable bool, err error)
	// clear empties the field that has the focus. When text follows, it may leave the content selected instead.
	clear(ctx context.Context, el element, field backends.Node, textFollows bool) error
	// stillFocused reports whether a field has the focus after some inputs.
	stillFocused(ctx context.Context, el element, field backends.Ref, sent []backends.Input) bool
	// secretField finds the field in a window that would take a secret with no target, if it must be tested with masks.
	secretField(ctx context.Context, window element) (field element, found bool)
	// masks reports whether a field hides what is typed into it.
	masks(ctx context.Context, el element) (bool, error)
}

func strategyFor(kind backends.Kind, v *view, in *input, k *keyboard) strategy {
	if kind == backends.Pixels {
		return &pixelStrategy{view: v, input: in, keyboard: k}
	}
	return &treeStrategy{view: v, keyboard: k, desktop: kind == backends.Tree}
}

// treeStrategy drives an application that describes its elements: on a desktop, or in a browser.
type treeStrategy struct {
	view     *view
	keyboard *keyboard
	desktop  bool
}

func (*treeStrategy) readsExactly() bool                          { return true }
func (t *treeStrategy) cheapSerial() bool                         { return t.desktop }
func (*treeStrategy) correctScreen(*backends.Snapshot, *item)     {}
func (*treeStrategy) correctField(*backends.Node, bundles.Values) {}

func (*treeStrategy) stillHolds(n *backends.Node, s *bundles.Step, values bundles.Values) bool {
	return Holds(n, s, values)
}

// seekRow finds nothing, since the rows that are out of view have been read already.
func (*treeStrategy) seekRow(context.Context, *target.Screen, target.Mismatch, bundles.Values) (bool, error) {
	return false, nil
}

func (*treeStrategy) uncover(context.Context, *target.Screen) error { return nil }

// searchedPicture has the screen read again, since a canvas changes without a word from its tree.
func (t *treeStrategy) searchedPicture() { t.view.invalidate() }

func (t *treeStrategy) enter(ctx context.Context, el element, text string) (bool, error) {
	return !el.node().Is(backends.Secret), t.keyboard.replace(ctx, el, text)
}

func (t *treeStrategy) clear(ctx context.Context, el element, field backends.Node, _ bool) error {
	return t.keyboard.erase(ctx, el, field)
}

func (t *treeStrategy) stillFocused(ctx context.Context, _ element, field backends.Ref, _ []backends.Input) bool {
	return t.view.hasFocus(ctx, field)
}

// secretField finds nothing, since the tree says whether the focused field is masked.
func (*treeStrategy) secretField(_ context.Context, window element) (element, bool) {
	return window, false
}

func (*treeStrategy) masks(_ context.Context, el element) (bool, error) {
	return el.node().Is(backends.Secret), nil
}
