package browser

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"unicode"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
	"github.com/reprise/reprise/backends/internal/gesture"
)

// buttons are the protocol's names for the mouse buttons, with their bits.
var buttons = map[backends.Button]struct {
	name input.MouseButton
	bit  int64
}{
	backends.Left:   {input.MouseButtonLeft, 1},
	backends.Right:  {input.MouseButtonRight, 2},
	backends.Middle: {input.MouseButtonMiddle, 4},
}

// notch is how far one notch of a wheel scrolls, in CSS pixels.
const notch = 120

// press sends the mouse's or the keyboard's part in an input. Every event is on its way before the first is
// waited for, so nothing is left down.
func press(ctx context.Context, t *tab, in backends.Input) error {
	for _, event := range dispatch(t.Session, in) {
		if _, err := event.Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// resend gives a page an event of the person's that was kept from it. Count is which click of a series it is.
func resend(s devtools.Session, e backends.Event, count int64) {
	switch {
	case e.Kind == backends.KeyDown && e.Text != "":
		dispatch(s, backends.Text(e.Text))
		return
	case e.Kind == backends.KeyDown:
		dispatch(s, e.Chord)
		return
	}
	event := input.DispatchMouseEventParams{
		Type:       input.DispatchMouseEventTypeMouseReleased,
		X:          float64(e.At.X),
		Y:          float64(e.At.Y),
		Button:     buttons[e.Button].name,
		Modifiers:  bitsOf(e.Chord.Mods),
		ClickCount: max(count, 1),
	}
	if e.Kind == backends.ButtonDown {
		event.Type = input.DispatchMouseEventTypeMousePressed
		event.Buttons = buttons[e.Button].bit
	}
	devtools.Start(s, input.DispatchMouseEvent, event)
}

func dispatch(s devtools.Session, in backends.Input) (events []devtools.Pending[cdp.Empty]) {
	mouse := func(kind input.DispatchMouseEventType, at backends.Point, p input.DispatchMouseEventParams) {
		p.Type = kind
		p.X = float64(at.X)
		p.Y = float64(at.Y)
		events = append(events, devtools.Start(s, input.DispatchMouseEvent, p))
	}
	const (
		moved    = input.DispatchMouseEventTypeMouseMoved
		pressed  = input.DispatchMouseEventTypeMousePressed
		released = input.DispatchMouseEventTypeMouseReleased
	)
	var keys []input.DispatchKeyEventParams
	switch in := in.(type) {
	case backends.Click:
		button := buttons[in.Button]
		mouse(moved, in.At, input.DispatchMouseEventParams{})
		for n := int64(1); n == 1 || n == 2 && in.Double; n++ {
			down := input.DispatchMouseEventParams{Button: button.name, Buttons: button.bit, ClickCount: n}
			down.Modifiers = bitsOf(in.Mods)
			mouse(pressed, in.At, down)
			up := down
			up.Buttons = 0
			mouse(released, in.At, up)
		}
	case backends.Drag:
		held := input.DispatchMouseEventParams{Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 1}
		mouse(moved, in.From, input.DispatchMouseEventParams{})
		mouse(pressed, in.From, held)
		for _, at := range gesture.Path(in) {
			mouse(moved, at, held)
		}
		held.Buttons = 0
		mouse(released, in.To, held)
	case backends.Scroll:
		mouse(moved, in.At, input.DispatchMouseEventParams{})
		wheel := input.DispatchMouseEventParams{DeltaX: float64(in.DX * notch), DeltaY: float64(in.DY * notch)}
		mouse(input.DispatchMouseEventTypeMouseWheel, in.At, wheel)
	case backends.Chord:
		keys = chordKeys(in)
	case backends.Text:
		for _, r := range in {
			keys = append(keys, stroke(characterKey(r))...)
		}
	}
	for _, key := range keys {
		events = append(events, devtools.Start(s, input.DispatchKeyEvent, key))
	}
	return events
}

// namedKeys gives each named key's character in chromedp's table of keys.
var namedKeys = map[backends.Key]string{
	backends.Enter:     kb.Enter,
	backends.Tab:       kb.Tab,
	backends.Escape:    kb.Escape,
	backends.Space:     " ",
	backends.Backspace: kb.Backspace,
	backends.Delete:    kb.Delete,
	backends.Insert:    kb.Insert,
	backends.Home:      kb.Home,
	backends.End:       kb.End,
	backends.PageUp:    kb.PageUp,
	backends.PageDown:  kb.PageDown,
	backends.Up:        kb.ArrowUp,
	backends.Down:      kb.ArrowDown,
	backends.LeftKey:   kb.ArrowLeft,
	backends.RightKey:  kb.ArrowRight,
	backends.Plus:      "+",
	"f1":               kb.F1,
	"f2":               kb.F2,
	"f3":               kb.F3,
	"f4":               kb.F4,
	"f5":               kb.F5,
	"f6":               kb.F6,
	"f7":               kb.F7,
	"f8":               kb.F8,
	"f9":               kb.F9,
	"f10":              kb.F10,
	"f11":              kb.F11,
	"f12":              kb.F12,
}

var modifierBits = map[backends.Modifiers]kb.Modifier{
	backends.Alt:   kb.ModifierAlt,
	backends.Ctrl:  kb.ModifierCtrl,
	backends.Meta:  kb.ModifierMeta,
	backends.Shift: kb.ModifierShift,
}

// onThisSystem replaces Primary with the key that it stands for.
func onThisSystem(mods backends.Modifiers) backends.Modifiers {
	switch {
	case mods&backends.Primary == 0:
		return mods
	case runtime.GOOS == "darwin":
		return mods&^backends.Primary | backends.Meta
	}
	return mods&^backends.Primary | backends.Ctrl
}

func bitsOf(mods backends.Modifiers) (bits int64) {
	for mod, bit := range modifierBits {
		if onThisSystem(mods)&mod != 0 {
			bits |= bit.Int64()
		}
	}
	return bits
}

// characterKey is the key that types a character: a US keyboard's, or one that has only its text.
func characterKey(r rune) input.DispatchKeyEventParams {
	key := input.DispatchKeyEventParams{Key: string(r), Text: string(r)}
	if us := kb.Keys[r]; us != nil && r < unicode.MaxASCII {
		key.Code = us.Code
		key.WindowsVirtualKeyCode = us.Windows
		if us.Shift {
			key.Modifiers = kb.ModifierShift.Int64()
		}
	}
	return key
}

func stroke(down input.DispatchKeyEventParams) []input.DispatchKeyEventParams {
	up := down
	up.Type = kb.KeyUp
	up.Text = ""
	up.Commands = nil
	down.Type = kb.KeyDown
	if down.Text == "" {
		down.Type = kb.KeyRawDown
	}
	return []input.DispatchKeyEventParams{down, up}
}

// macCommands are the editing shortcuts that a Mac's menu bar carries out, and a page alone does not.
var macCommands = map[backends.Key]string{"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo"}

func chordKeys(c backends.Chord) []input.DispatchKeyEventParams {
	key := characterKey([]rune(c.Key)[0])
	if character, named := namedKeys[c.Key]; named {
		us := kb.Keys[[]rune(character)[0]]
		key = input.DispatchKeyEventParams{Key: us.Key, Code: us.Code, WindowsVirtualKeyCode: us.Windows}
		if us.Print {
			key.Text = us.Text
		}
	} else if c.Mods&backends.Shift != 0 {
		key.Key = strings.ToUpper(key.Key)
		key.Text = strings.ToUpper(key.Text)
	}
	if command := macCommands[c.Key]; command != "" && runtime.GOOS == "darwin" &&
		onThisSystem(c.Mods) == backends.Meta {
		key.Commands = []string{command}
	}
	key.Modifiers |= bitsOf(c.Mods)
	if c.Mods&^backends.Shift != 0 {
		key.Text = ""
	}
	return stroke(key)
}

// keyNamed gives our name for a KeyboardEvent's key, or "" for a modifier, a dead key or one that has none.
// A shortcut under a layout without Latin letters goes by the key's place.
func keyNamed(key, code string) backends.Key {
	for name, character := range namedKeys {
		if kb.Keys[[]rune(character)[0]].Key == key {
			return name
		}
	}
	runes := []rune(key)
	if len(runes) != 1 {
		return ""
	}
	var letter rune
	_, err := fmt.Sscanf(code, "Key%c", &letter)
	if err != nil || !unicode.IsLetter(runes[0]) || unicode.Is(unicode.Latin, runes[0]) {
		letter = runes[0]
	}
	return backends.Key(unicode.ToLower(letter))
}
