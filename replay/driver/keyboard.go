package driver

import (
	"context"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
)

// burst is how many characters go out between two checks that the keyboard is still ours.
const burst = 48

var selectAll = backends.Chord{Mods: backends.Primary, Key: "a"}

// keyboard sends text to a field as real keystrokes.
type keyboard struct {
	view     *view
	input    *input
	strategy strategy
}

// focus gives a field the keyboard, and confirms it: keys sent right after a click can land in the
// field before.
func (k *keyboard) focus(ctx context.Context, el element) error {
	focused := func(n *backends.Node) bool { return n.Is(backends.Focused) }
	if focused(el.node()) {
		return nil
	}
	if err := k.input.click(ctx, el); err != nil {
		return err
	}
	_, ok, err := k.view.watch(ctx, k.view.reader(el.node().Ref), focused)
	if err == nil && !ok {
		return disturbed{Stopf(FocusLost, nil, "The field did not take the focus.")}
	}
	return err
}

// fillEmpty focuses a field that is known to be empty, and types into it.
func (k *keyboard) fillEmpty(ctx context.Context, el element, text string) error {
	if err := k.focus(ctx, el); err != nil {
		return err
	}
	return k.keys(ctx, el, text, el.node().Ref, burst)
}

// replace focuses a field and replaces its content.
func (k *keyboard) replace(ctx context.Context, el element, text string) error {
	if err := k.focus(ctx, el); err != nil {
		return err
	}
	return k.overtype(ctx, el, text, el.node().Ref, burst)
}

// overtype replaces the content of the field that has the focus.
func (k *keyboard) overtype(ctx context.Context, el element, text string, field backends.Ref, size int) error {
	if err := k.input.send(ctx, el, selectAll); err != nil {
		return err
	}
	if text == "" {
		return k.input.press(ctx, el, backends.Backspace)
	}
	return k.keys(ctx, el, text, field, size)
}

// keys types text in bursts of a size. Before each but the first it checks that the field, if one is given,
// still has the focus: an Enter that went elsewhere could submit the form.
func (k *keyboard) keys(ctx context.Context, el element, text string, field backends.Ref, size int) error {
	inputs := bursts(text, size)
	for i, in := range inputs {
		if i > 0 && field != "" && !k.strategy.stillFocused(ctx, el, field, inputs[:i]) {
			return disturbed{Stopf(FocusLost, nil, "The field lost the focus while its text was typed.")}
		}
		if err := k.input.send(ctx, el, in); err != nil {
			return err
		}
	}
	return nil
}

// bursts cuts text into inputs of at most a size, with Enter between its lines.
func bursts(text string, size int) []backends.Input {
	var inputs []backends.Input
	for i, line := range strings.Split(text, "\n") {
		if i > 0 {
			inputs = append(inputs, backends.Chord{Key: backends.Enter})
		}
		for part := range slices.Chunk([]rune(line), size) {
			inputs = append(inputs, backends.Text(part))
		}
	}
	return inputs
}
