package browser

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"time"

	"github.com/chromedp/cdproto/page"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/reprise/reprise/backends"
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

func (d *dialog) take(in backends.Input) (accept, closes bool) {
	switch in := in.(type) {
	case backends.Click:
		accept = dialogOK.Contains(in.At)
		return accept, in.Button == backends.Left &&
			(accept || dialogCancel.Contains(in.At) && d.Type != page.DialogTypeAlert)
	case backends.CloseWindow:
		return false, in.Window == d.window
	case backends.Text:
		if d.selected {
			d.answer = ""
		}
		d.answer += string(in)
		d.selected = false
	case backends.Chord:
		if in.Key == backends.Backspace && d.selected {
			d.answer = ""
		}
		d.selected = in.Mods != 0 && (in.Key == "a" || in.Key == backends.Home) // The caret is always at the end.
		return in.Key == backends.Enter, in.Key == backends.Enter || in.Key == backends.Escape
	}
	return false, false
}

// events tells a recording what the person did to the dialog, as if it had been done to our elements.
func (d *dialog) events(e *page.EventJavascriptDialogClosed, now time.Time) []backends.Event {
	var events []backends.Event
	press := func(chord backends.Chord) {
		events = append(events, backends.Event{Kind: backends.KeyDown, Time: now, Chord: chord})
	}
	if e.Result && d.Type == page.DialogTypePrompt && e.UserInput != d.DefaultPrompt {
		press(backends.Chord{Mods: backends.Ctrl, Key: "a"})
		if e.UserInput == "" {
			press(backends.Chord{Key: backends.Backspace})
		}
		for _, r := range e.UserInput {
			events = append(events, typed(now, string(r)))
		}
	}
	button := dialogCancel
	if e.Result || d.Type == page.DialogTypeAlert {
		button = dialogOK
	}
	return append(events,
		backends.Event{Kind: backends.ButtonDown, Time: now, At: button.Center()},
		backends.Event{Kind: backends.ButtonUp, Time: now, At: button.Center()},
	)
}

// outline gives the dialog's elements.
func (d *dialog) outline() *outline.Item {
	part := func(role backends.Role, name string, bounds backends.Rect) *outline.Item {
		ref := backends.Ref(fmt.Sprint("dialog", d.window, role, bounds.X))
		return &outline.Item{Node: backends.Node{Ref: ref, Role: role, Name: name, Bounds: bounds}}
	}
	root := part(backends.RoleDialog, d.Message, dialogBounds)
	if d.Type == page.DialogTypeBeforeunload {
		root.Name = "Leave this page?"
	}
	root.Window = d.window
	root.State = backends.Modal
	root.Children = []*outline.Item{part(backends.RoleLabel, root.Name, dialogMessage)}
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
	return root
}

func sketch(r *reading, area backends.Rect) *backends.Frame {
	frame := &backends.Frame{Image: image.NewRGBA(image.Rect(0, 0, area.W, area.H)), Area: area}
	fill := func(box image.Rectangle, shade uint8) {
		draw.Draw(frame.Image, box, image.NewUniform(color.Gray{shade}), image.Point{}, draw.Src)
	}
	fill(frame.Image.Rect, 0xC8)
	for _, n := range r.Nodes {
		if n.Window != r.Windows[len(r.Windows)-1].ID {
			continue
		}
		box := frame.Pixels(n.Bounds)
		if n.Role != backends.RoleLabel {
			fill(box, 0x60)
			fill(box.Inset(1), 0xFF)
		}
		if n.Role != backends.RoleDialog {
			pen := font.Drawer{
				Dst:  frame.Image,
				Src:  image.Black,
				Face: basicfont.Face7x13,
				Dot:  fixed.P(box.Min.X+8, box.Min.Y+18),
			}
			pen.DrawString(fmt.Sprintf("%.55s", n.Name+n.Value))
		}
	}
	return frame
}
