package driver

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/backends"
)

// burst is how many characters go out between two checks that the keyboard is still ours.
const burst = 48

// maxIdleErasures is how often a line may be erased with no loss of text. In rich text, Backspace first takes away a
// bullet, and then each level of indent.
const maxIdleErasures = 8

// A field is emptied by keys that only edit. A shortcut will not do, since an application may have a command
// for it, nor will a plain Home or End, which leaves a grid's editor.
var (
	selectToStart = backends.Chord{Mods: backends.Shift, Key: backends.Home}
	selectToEnd   = backends.Chord{Mods: backends.Shift, Key: backends.End}
	eraseBefore   = []backends.Chord{selectToStart, {Key: backends.Backspace}}
	eraseAfter    = []backends.Chord{selectToEnd, {Key: backends.Delete}}
)

// keyboard sends text to a field as real keystrokes.
type keyboard struct {
	view     *view
	input    *input
	strategy strategy
	// typed is how many bursts of text have been sent.
	typed int
}

// focus gives a field the keyboard, and confirms it: keys sent right after a click can land in the
// field before. It returns the field as it then is, since some change their text when they get the focus.
func (k *keyboard) focus(ctx context.Context, el element) (backends.Node, error) {
	focused := func(n *backends.Node) bool { return n.Is(backends.Focused) }
	if focused(el.node()) {
		return *el.node(), nil
	}
	if err := k.input.click(ctx, el); err != nil {
		return backends.Node{}, err
	}
	n, ok, err := k.view.watch(ctx, k.view.reader(el.node().Ref), focused)
	if err == nil && !ok {
		return n, disturbed{Stopf(FocusLost, nil, "The field did not take the focus.")}
	}
	return n, err
}

// replace focuses a field and replaces its content.
func (k *keyboard) replace(ctx context.Context, el element, text string) error {
	field, err := k.focus(ctx, el)
	if err != nil {
		return err
	}
	return k.overtype(ctx, el, text, field, burst)
}

// overtype replaces the content of the field that has the focus, which was just read.
func (k *keyboard) overtype(ctx context.Context, el element, text string, field backends.Node, size int) error {
	// Keys go one at a time once a burst has failed. Home would leave a grid's editor, which is not its element.
	if size == 1 && field.Ref == el.node().Ref && sameParts(field.Value, text) {
		return k.retypeParts(ctx, el, text, field.Ref)
	}
	if err := k.strategy.clear(ctx, el, field, text != ""); err != nil {
		return err
	}
	return k.keys(ctx, el, text, field.Ref, size)
}

// erase empties the field that has the focus, and reads it to know that it is empty. What a field of one line will
// not give up, such as a mask, a unit or a zero, is left selected for the text that follows to replace.
func (k *keyboard) erase(ctx context.Context, el element, field backends.Node) error {
	switch {
	case field.Is(backends.Secret):
		return k.chords(ctx, el, slices.Concat(eraseBefore, eraseAfter))
	case field.Is(backends.Multiline):
		return k.eraseLines(ctx, el, field)
	}
	for field.Value != "" {
		was := len(field.Value)
		var err error
		if field, err = k.eraseLine(ctx, el, field.Ref); err != nil {
			return err
		}
		if len(field.Value) >= was {
			return k.input.send(ctx, el, selectToStart)
		}
	}
	return nil
}

// eraseLines empties a field of several lines, one at a time. Rich text that is empty may still read as a line break.
func (k *keyboard) eraseLines(ctx context.Context, el element, field backends.Node) (err error) {
	for idle := 0; field.Value != ""; {
		was := field.Value
		shorter := func(n *backends.Node) bool { return len(n.Value) < len(was) }
		if field, err = k.eraseLine(ctx, el, field.Ref); err != nil {
			return err
		}
		idle++
		if idle == maxIdleErasures && !shorter(&field) {
			if field, _, err = k.view.watch(ctx, k.view.reader(field.Ref), shorter); err != nil {
				return err
			}
		}
		switch {
		case shorter(&field):
			idle = 0
		case strings.TrimSpace(field.Value) == "":
			return nil
		case idle == maxIdleErasures:
			return Stopf(WrongValue, nil, "The field cannot be emptied, and still holds %.200q.", field.Value)
		}
	}
	return nil
}

// eraseLine deletes the line that the caret is in, or else the line break at each end of it.
func (k *keyboard) eraseLine(ctx context.Context, el element, field backends.Ref) (n backends.Node, err error) {
	for _, keys := range [][]backends.Chord{eraseBefore, eraseAfter} {
		if err := k.chords(ctx, el, keys); err != nil {
			return n, err
		}
		if n, err = k.view.reader(field)(ctx); err != nil || n.Value == "" {
			return n, err
		}
		if !n.Is(backends.Focused) {
			return n, disturbed{Stopf(FocusLost, nil, "The field lost the focus while it was emptied.")}
		}
	}
	return n, nil
}

var digitRun = regexp.MustCompile(`\d+`)

// sameParts reports whether two texts are three or more numbers with the same signs between them, as two dates are.
func sameParts(a, b string) bool {
	const dateParts = 3
	return len(digitRun.FindAllString(a, -1)) >= dateParts &&
		digitRun.ReplaceAllString(a, "0") == digitRun.ReplaceAllString(b, "0")
}

// retypeParts types over each number that differs, in a field that cannot be emptied and takes one at a time. One
// may be refused until another is right, as the 31st is in April, so it goes through them twice.
func (k *keyboard) retypeParts(ctx context.Context, el element, text string, field backends.Ref) error {
	parts := digitRun.FindAllString(text, -1)
	for i := range 2 * len(parts) {
		n, err := k.view.reader(field)(ctx)
		if err != nil || !n.Is(backends.Focused) || !sameParts(n.Value, text) {
			return err
		}
		part := parts[i%len(parts)]
		at := digitRun.FindAllStringIndex(n.Value, -1)[i%len(parts)]
		if n.Value[at[0]:at[1]] == part {
			continue
		}
		selects := slices.Concat(
			[]backends.Chord{{Key: backends.Home}},
			slices.Repeat([]backends.Chord{{Key: backends.RightKey}}, utf8.RuneCountInString(n.Value[:at[0]])),
			slices.Repeat([]backends.Chord{{Mods: backends.Shift, Key: backends.RightKey}}, at[1]-at[0]),
		)
		if err := k.chords(ctx, el, selects); err != nil {
			return err
		}
		if err := k.keys(ctx, el, part, field, burst); err != nil {
			return err
		}
		changed := func(now *backends.Node) bool { return now.Value != n.Value }
		if _, _, err := k.view.watch(ctx, k.view.reader(field), changed); err != nil {
			return err
		}
	}
	return nil
}

func (k *keyboard) chords(ctx context.Context, el element, chords []backends.Chord) error {
	for _, chord := range chords {
		if err := k.input.send(ctx, el, chord); err != nil {
			return err
		}
	}
	return nil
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
		k.typed++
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
