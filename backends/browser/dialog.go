package browser

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/page"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
	"github.com/reprise/reprise/backends/internal/outline"
)

// dialog is an open alert, confirm or prompt. The browser draws it outside the page and tells only its
// text, so its elements and their places are made up here, and input to them becomes its answer.
type dialog struct {
	*page.EventJavascriptDialogOpening
	window backends.WindowID
	// answer is what a prompt's field holds. It is all selected until something is typed.
	answer   string
	selected bool
}

var (
	dialogBounds  = backends.Rect{X: 40, Y: 20, W: 440, H: 170}
	dialogMessage = backends.Rect{X: 60, Y: 40, W: 400, H: 50}
	dialogField   = backends.Rect{X: 60, Y: 100, W: 400, H: 26}
	dialogCancel  = backends.Rect{X: 290, Y: 144, W: 80, H: 30}
	dialogOK      = backends.Rect{X: 380, Y: 144, W: 80, H: 30}
)

func (b *Backend) dialogOpened(t *tab, e *page.EventJavascriptDialogOpening) {
	t.dialog = &dialog{e, backends.WindowID(b.next()), e.DefaultPrompt, true}
	t.block()
	b.serial.Stir()
}

// dialogClosed tells a recording what the person did, as if it had been done to our elements.
func (b *Backend) dialogClosed(t *tab, e *page.EventJavascriptDialogClosed) {
	d := t.dialog
	now := time.Now()
	button := dialogCancel
	if d == nil {
		return
	}
	t.dialog = nil
	b.stale = true
	t.blocked, t.block = context.WithCancel(context.Background())
	b.serial.Stir()
	if e.Result || d.Type == page.DialogTypeAlert {
		button = dialogOK
	}
	if e.Result && d.Type == page.DialogTypePrompt && e.UserInput != d.DefaultPrompt {
		b.observe(
			backends.Event{Kind: backends.KeyDown, Time: now, Chord: backends.Chord{Mods: backends.Ctrl, Key: "a"}},
		)
		if e.UserInput == "" {
			b.observe(backends.Event{Kind: backends.KeyDown, Time: now, Chord: backends.Chord{Key: backends.Backspace}})
		}
		for _, r := range e.UserInput {
			b.observe(typed(now, string(r)))
		}
	}
	b.observe(backends.Event{Kind: backends.ButtonDown, Time: now, At: button.Center()})
	b.observe(backends.Event{Kind: backends.ButtonUp, Time: now, At: button.Center()})
}

// underDialog gives a tab's reading while a dialog is open, or else nil. The page cannot be read then,
// so it stays as it was last seen.
func (b *Backend) underDialog(t *tab) *reading {
	b.mu.Lock()
	defer b.mu.Unlock()
	d := t.dialog
	if d == nil {
		return nil
	}
	r := reading{tab: t}
	if b.latest != nil && b.latest.tab == t {
		r = *b.latest
	}
	r.Nodes = slices.Clone(r.Nodes)
	for i := range r.Nodes {
		r.Nodes[i].State &^= backends.Focused
	}
	part := func(role backends.Role, name string, bounds backends.Rect) *outline.Item {
		return &outline.Item{
			Node: backends.Node{
				Ref:    backends.Ref(fmt.Sprint("dialog", d.window, role, bounds.X)),
				Role:   role,
				Name:   name,
				Bounds: bounds,
			},
		}
	}
	root := part(backends.RoleDialog, d.Message, dialogBounds)
	if d.Type == page.DialogTypeBeforeunload {
		root.Name = "Leave this page?"
	}
	root.Window, root.State, root.Children = d.window, backends.Modal, []*outline.Item{
		part(backends.RoleLabel, root.Name, dialogMessage),
	}
	if d.Type == page.DialogTypePrompt {
		field := part(backends.RoleTextbox, "", dialogField)
		field.Label = d.Message
		field.Value = d.answer
		field.State = backends.Editable | backends.Focused
		root.Children = append(root.Children, field)
	}
	if d.Type != page.DialogTypeAlert {
		root.Children = append(root.Children, part(backends.RoleButton, "Cancel", dialogCancel))
	}
	root.Children = append(root.Children, part(backends.RoleButton, "OK", dialogOK))
	r.Windows = append(
		slices.Clone(r.Windows),
		backends.Window{
			ID:     d.window,
			Kind:   backends.DialogWindow,
			Title:  root.Name,
			App:    "browser",
			Bounds: dialogBounds,
			Ours:   true,
		},
	)
	outline.Fill(&r.Snapshot, []*outline.Item{root})
	return &r
}

// answerDialog gives input to a tab's dialog, and reports whether there is one.
func (b *Backend) answerDialog(ctx context.Context, t *tab, in backends.Input) (bool, error) {
	b.mu.Lock()
	d := t.dialog
	if d == nil {
		b.mu.Unlock()
		return false, nil
	}
	accept, closes := d.take(in)
	answer := d.answer
	b.mu.Unlock()
	if !closes {
		return true, nil
	}
	_, err := devtools.Call(
		ctx,
		t.Session,
		page.HandleJavaScriptDialog,
		page.HandleJavaScriptDialogParams{Accept: accept, PromptText: answer},
	)
	return true, err
}

func (d *dialog) take(in backends.Input) (accept, closes bool) {
	switch in := in.(type) {
	case backends.Click:
		accept = dialogOK.Contains(in.At)
		return accept, in.Button == backends.Left &&
			(accept || dialogCancel.Contains(in.At) && d.Type != page.DialogTypeAlert)
	case backends.Text:
		if d.selected {
			d.answer = ""
		}
		d.answer = d.answer + string(in)
		d.selected = false
	case backends.Chord:
		if in.Key == backends.Backspace && d.selected {
			d.answer = ""
		}
		d.selected = in.Key == "a" && in.Mods != 0
		return in.Key == backends.Enter, in.Key == backends.Enter || in.Key == backends.Escape
	}
	return false, false
}
