package driver

import (
	"context"
	"errors"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// typist types a step's value into a field, and reads it back.
type typist struct {
	item     *item
	view     *view
	input    *input
	keyboard *keyboard
	strategy strategy
	form     *form
}

// entry is a value on its way into a field.
type entry struct {
	step *bundles.Step
	el   element
	text string
}

// typeInto replaces a field's content with real keystrokes.
func (t *typist) typeInto(ctx context.Context, s *bundles.Step, el element) error {
	e := entry{step: s, el: el, text: t.item.values.Text(*s.Type)}
	switch {
	case t.item.values.Type(*s.Type) == bundles.Secret:
		return t.typeSecret(ctx, e)
	case strings.Contains(e.text, "\n") && !el.node().Is(backends.Multiline):
		return Stopf(WrongValue, s.Into, "The value holds a line break, and the field takes one line.")
	case el.node().Role == backends.RoleCell:
		return t.typeIntoCell(ctx, e)
	case el.screen.Opaque(el.index):
		return t.typeIntoOpaque(ctx, e)
	}
	return t.typeIntoField(ctx, e)
}

func (t *typist) typeIntoField(ctx context.Context, e entry) error {
	readable, err := t.strategy.enter(ctx, e.el, e.text)
	if err != nil || !readable {
		return err
	}
	return t.readBack(ctx, e, e.el.node().Ref)
}

// typeIntoOpaque types into a field that only shows itself once it has the focus.
func (t *typist) typeIntoOpaque(ctx context.Context, e entry) error {
	if err := t.input.click(ctx, e.el); err != nil {
		return err
	}
	field, ok, err := t.view.watch(ctx, t.view.focused, func(n *backends.Node) bool {
		return n.Role == backends.RoleTextbox && n.Window == e.el.node().Window && n.Bounds.Contains(e.el.point)
	})
	if err != nil {
		return err
	}
	if !ok {
		return disturbed{Stopf(FocusLost, nil, "No field took the focus there.")}
	}
	if err := t.keyboard.overtype(ctx, e.el, e.text, field.Ref, burst); err != nil {
		return err
	}
	return t.readBack(ctx, e, field.Ref)
}

// typeIntoCell types over a grid's cell. The first key opens its editor, which takes the rest.
func (t *typist) typeIntoCell(ctx context.Context, e entry) error {
	if err := t.input.click(ctx, e.el); err != nil {
		return err
	}
	if e.text == "" {
		return t.input.press(ctx, e.el, backends.Delete)
	}
	first := string([]rune(e.text)[0])
	if err := t.keyboard.keys(ctx, e.el, first, "", burst); err != nil {
		return err
	}
	isEditor := func(n *backends.Node) bool { return n.Role == backends.RoleTextbox }
	editor, ok, err := t.view.watch(ctx, t.view.focused, isEditor)
	if err != nil {
		return err
	}
	if !ok {
		return disturbed{Stopf(WrongValue, e.step.Into, "The cell did not open for editing.")}
	}
	if editor.Value == first {
		err = t.keyboard.keys(ctx, e.el, e.text[len(first):], editor.Ref, burst)
	} else {
		err = t.keyboard.overtype(ctx, e.el, e.text, editor.Ref, burst)
	}
	if err != nil {
		return err
	}
	return t.form.readBack(ctx, e.step, t.view.reader(editor.Ref))
}

// typeSecret types only where the text will not show, since it would then reach pictures and reports.
func (t *typist) typeSecret(ctx context.Context, e entry) error {
	if e.step.Into == nil {
		field, found := t.strategy.secretField(ctx, e.el)
		if !found {
			return t.typeSecretAtFocus(ctx, e)
		}
		e.el = field
	}
	masked, err := t.strategy.masks(ctx, e.el)
	if err != nil {
		return err
	}
	if !masked {
		return secretWouldShow(e.step)
	}
	return t.keyboard.replace(ctx, e.el, e.text)
}

// typeSecretAtFocus types a secret wherever the keys go, unless that is a field that shows its text.
func (t *typist) typeSecretAtFocus(ctx context.Context, e entry) error {
	n, err := t.view.focused(ctx)
	noField := errors.Is(err, backends.ErrGone) || errors.Is(err, backends.ErrNoTree)
	if err != nil && !noField {
		return err
	}
	if !noField && n.Is(backends.Editable) && !n.Is(backends.Secret) {
		return secretWouldShow(e.step)
	}
	return t.keyboard.keys(ctx, e.el, e.text, "", burst)
}

func secretWouldShow(s *bundles.Step) *Stop {
	return Stopf(WrongValue, s.Into, "The field is not a password field, so the secret would show.")
}

// readBack checks what was typed. A field that completes text may select its suggestion only when it is
// idle, and so garble keys that come in a burst; it is typed again a key at a time.
func (t *typist) readBack(ctx context.Context, e entry, field backends.Ref) error {
	n, ok, err := t.awaitText(ctx, e, field)
	if err != nil || ok {
		return err
	}
	mayComplete := e.text != "" && n.Is(backends.Focused) && !n.Is(backends.Multiline)
	if mayComplete && t.strategy.readsExactly() {
		if err := t.keyboard.overtype(ctx, e.el, e.text, field, 1); err != nil {
			return err
		}
		n, ok, err = t.awaitText(ctx, e, field)
		if err != nil || ok {
			return err
		}
	}
	return disturbed{wrongValue(&n, e.step, t.item.values)}
}

// awaitText waits for a field to hold its value, and deletes a suggestion that follows the text.
func (t *typist) awaitText(ctx context.Context, e entry, field backends.Ref) (backends.Node, bool, error) {
	read := t.view.reader(field)
	holds := func(n *backends.Node) bool { return Holds(n, e.step, t.item.values) }
	completed := func(n *backends.Node) bool { return e.text != "" && strings.HasPrefix(n.Value, e.text) }
	n, ok, err := t.view.watch(ctx, read, func(n *backends.Node) bool { return holds(n) || completed(n) })
	if err != nil || !ok || holds(&n) {
		return n, ok, err
	}
	if err := t.input.press(ctx, e.el, backends.Delete); err != nil {
		return n, false, err
	}
	n, _, err = t.view.watch(ctx, read, func(n *backends.Node) bool { return holds(n) || !completed(n) })
	return n, holds(&n), err
}
