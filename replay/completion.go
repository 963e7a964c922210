package replay

import (
	"context"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// typed reads a field back. One that completes what is typed may select its suggestion only when it is
// idle, and so garble keys that come in a burst; it is typed again a key at a time.
func (d *Driver) typed(ctx context.Context, s *bundles.Step, el element, text string, field backends.Ref) error {
	now, ok, err := d.uncompleted(ctx, s, el, text, field)
	if err == nil && !ok && text != "" && !el.screen.Inferred && now.Is(backends.Focused) &&
		!now.Is(backends.Multiline) {
		if err := d.overtype(ctx, el, text, field, 1); err != nil {
			return err
		}
		now, ok, err = d.uncompleted(ctx, s, el, text, field)
	}
	if err == nil && !ok {
		return disturbed{d.differs(&now, s)}
	}
	return err
}

// uncompleted waits for a field to hold its value, and deletes a suggestion that follows the text.
func (d *Driver) uncompleted(
	ctx context.Context,
	s *bundles.Step,
	el element,
	text string,
	field backends.Ref,
) (backends.Node, bool, error) {
	holds := func(n *backends.Node) bool { return Holds(n, s, d.values) }
	now, ok, err := d.watch(
		ctx,
		d.reader(field),
		func(n *backends.Node) bool { return holds(n) || text != "" && strings.HasPrefix(n.Value, text) },
	)
	if err != nil || !ok || holds(&now) {
		return now, ok, err
	}
	if err := d.send(ctx, el, backends.Chord{Key: backends.Delete}); err != nil {
		return now, false, err
	}
	now, _, err = d.watch(
		ctx,
		d.reader(field),
		func(n *backends.Node) bool { return holds(n) || !strings.HasPrefix(n.Value, text) },
	)
	return now, holds(&now), err
}
