package replay

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// chunk is how many characters go out between two checks that the keyboard is still ours.
const chunk = 48

var selectAll = backends.Chord{Mods: backends.Primary, Key: "a"}

// typeInto replaces a field's content with real keystrokes.
func (d *Driver) typeInto(ctx context.Context, s *bundles.Step, el element) error {
	text := d.values.Text(*s.Type)
	secret := d.values.Type(*s.Type) == bundles.Secret
	n := el.node()
	switch {
	case secret:
		return d.typeSecret(ctx, s, el, text)
	case strings.Contains(text, "\n") && !n.Is(backends.Multiline):
		return stopf(WrongValue, s.Into, "The value holds a line break, and the field takes one line.")
	case n.Role == backends.RoleCell:
		return d.typeIntoCell(ctx, s, el, text)
	case el.screen.Opaque(el.index):
		return d.typeIntoOpaque(ctx, s, el, text)
	}
	if err := d.replace(
		ctx,
		el,
		text,
		n.Value != "" || n.Is(backends.Secret) || el.screen.Inferred,
	); err != nil ||
		n.Is(backends.Secret) && !el.screen.Inferred {
		return err
	}
	if el.screen.Inferred && text != "" {
		if err := d.copyBack(ctx, el); err != nil {
			return err
		}
	}
	return d.typed(ctx, s, el, text, n.Ref)
}

// typeIntoOpaque types into a field that only shows itself once it has the focus.
func (d *Driver) typeIntoOpaque(ctx context.Context, s *bundles.Step, el element, text string) error {
	if err := d.send(ctx, el, backends.Click{At: el.point}); err != nil {
		return err
	}
	field, ok, err := d.watch(ctx, d.backend.Focused, func(n *backends.Node) bool {
		return n.Role == backends.RoleTextbox && n.Window == el.node().Window && n.Bounds.Contains(el.point)
	})
	if err != nil {
		return err
	}
	if !ok {
		return disturbed{stopf(FocusLost, nil, "No field took the focus there.")}
	}
	if err := d.overtype(ctx, el, text, field.Ref, chunk); err != nil {
		return err
	}
	return d.typed(ctx, s, el, text, field.Ref)
}

func (d *Driver) replace(ctx context.Context, el element, text string, occupied bool) error {
	if err := d.focus(ctx, el); err != nil {
		return err
	}
	if occupied {
		return d.overtype(ctx, el, text, el.node().Ref, chunk)
	}
	return d.keys(ctx, el, text, el.node().Ref, chunk)
}

// overtype replaces the content of the field that has the focus.
func (d *Driver) overtype(ctx context.Context, el element, text string, field backends.Ref, size int) error {
	if err := d.send(ctx, el, selectAll); err != nil {
		return err
	}
	if text == "" {
		return d.send(ctx, el, backends.Chord{Key: backends.Backspace})
	}
	return d.keys(ctx, el, text, field, size)
}

// keys types text in chunks of a size. Before each but the first it checks that the field, if one is given,
// still has the focus: an Enter that went elsewhere could submit the form.
func (d *Driver) keys(ctx context.Context, el element, text string, field backends.Ref, size int) error {
	var inputs []backends.Input
	for i, line := range strings.Split(text, "\n") {
		if i > 0 {
			inputs = append(inputs, backends.Chord{Key: backends.Enter})
		}
		for part := range slices.Chunk([]rune(line), size) {
			inputs = append(inputs, backends.Text(part))
		}
	}
	for i, in := range inputs {
		if i > 0 && field != "" {
			if !d.stillFocused(ctx, el, field, inputs[:i]) {
				return disturbed{stopf(FocusLost, nil, "The field lost the focus while its text was typed.")}
			}
		}
		if err := d.send(ctx, el, in); err != nil {
			return err
		}
	}
	return nil
}

// typeSecret types only where the text will not show, since it would then reach pictures and reports.
func (d *Driver) typeSecret(ctx context.Context, s *bundles.Step, el element, text string) error {
	exposed := stopf(WrongValue, s.Into, "The field is not a password field, so the secret would show.")
	aimed := s.Into != nil
	if !aimed && el.screen.Inferred {
		el, aimed = d.focusedField(ctx, el)
	}
	if !aimed {
		switch n, err := d.backend.Focused(ctx); {
		case err != nil && !errors.Is(err, backends.ErrGone) && !errors.Is(err, backends.ErrNoTree):
			return err
		case err == nil && n.Is(backends.Editable) && !n.Is(backends.Secret):
			return exposed
		}
		return d.keys(ctx, el, text, "", chunk)
	}
	masked := el.node().Is(backends.Secret)
	if el.screen.Inferred {
		var err error
		if masked, err = d.masks(ctx, el); err != nil {
			return err
		}
	}
	if !masked {
		return exposed
	}
	return d.replace(ctx, el, text, true)
}

// typeIntoCell types over a grid's cell. The first key opens its editor, which takes the rest.
func (d *Driver) typeIntoCell(ctx context.Context, s *bundles.Step, el element, text string) error {
	if err := d.send(ctx, el, backends.Click{At: el.point}); err != nil {
		return err
	}
	if text == "" {
		return d.send(ctx, el, backends.Chord{Key: backends.Delete})
	}
	first := string([]rune(text)[0])
	if err := d.keys(ctx, el, first, "", chunk); err != nil {
		return err
	}
	editor, ok, err := d.watch(
		ctx,
		d.backend.Focused,
		func(n *backends.Node) bool { return n.Role == backends.RoleTextbox },
	)
	if err != nil {
		return err
	}
	if !ok {
		return disturbed{stopf(WrongValue, s.Into, "The cell did not open for editing.")}
	}
	if editor.Value != first {
		if err := d.send(ctx, el, selectAll); err != nil {
			return err
		}
		first = ""
	}
	if err := d.keys(ctx, el, text[len(first):], editor.Ref, chunk); err != nil {
		return err
	}
	return d.readBack(ctx, s, d.reader(editor.Ref))
}

// stillFocused reports whether a field has the focus. On pixels the proof is that the keys so far show in it.
func (d *Driver) stillFocused(ctx context.Context, el element, field backends.Ref, sent []backends.Input) bool {
	typed := slices.ContainsFunc(sent, func(in backends.Input) bool {
		text, _ := in.(backends.Text)
		return strings.TrimSpace(string(text)) != ""
	})
	if el.screen.Inferred && typed && el.node().Is(backends.Multiline) {
		_, ok, _ := d.watch(
			ctx,
			d.reader(field),
			func(n *backends.Node) bool { return n.Is(backends.Focused) && n.Value != "" },
		)
		return ok
	}
	n, err := d.backend.Read(ctx, field)
	return err == nil && n.Is(backends.Focused)
}
