package windows_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lxn/win"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/internal/input"
	"github.com/reprise/reprise/backends/windows/internal/win32"
	"github.com/reprise/reprise/test/rig"
)

// person presses and releases keys, without the backend's mark.
func person(t testing.TB, flags uint32, keys ...uint16) {
	for _, key := range keys {
		in := win32.INPUT{Type: win32.INPUT_KEYBOARD}
		*in.Ki() = win32.KEYBDINPUT{
			WVk:     key,
			WScan:   win32.Foreground().Layout().Map(key, win32.MAPVK_VK_TO_VSC),
			DwFlags: flags,
		}
		_, err := win32.Send([]win32.INPUT{in})
		rig.Check(t, err)
	}
}

func tap(t testing.TB, key uint16) {
	person(t, 0, key)
	person(t, win32.KEYEVENTF_KEYUP, key)
}

func TestAnywhereTextArrivesExactlyUnderCapsLock(t *testing.T) {
	f := start(t, backends.Pixels)
	tap(t, win32.VK_CAPITAL)
	defer tap(t, win32.VK_CAPITAL)
	const text = `aZ qw!1ß é 山田 😀 ^~`
	f.send(backends.Text("old"), backends.Chord{Mods: backends.Primary, Key: "a"}, backends.Text(text))
	f.says(fmt.Sprintf("name = %q", text))
	f.send(backends.Chord{Mods: backends.Ctrl, Key: "q"})
	f.says("pressed go")
}

func TestAnywhereClickAndCaptureOnEveryMonitor(t *testing.T) {
	f := start(t, backends.Tree)
	screen := win32.Screen()
	move(f.window, screen.X+40, screen.Y+60)
	rig.Eventually(t, "the window to move", func() bool { return f.snapshot().Bounds().X < screen.X+100 })
	f.still()
	button := f.node(backends.RoleButton, "Go")
	corner := backends.Point{X: button.Bounds.X + 1, Y: button.Bounds.Y + button.Bounds.H - 2}
	if desk := f.desk(corner); desk.Top.ID != f.window || desk.Cover != button.Ref {
		t.Errorf("at %v lies %+v, want the button %s", corner, desk, button.Ref)
	}
	f.send(backends.Click{At: corner})
	f.says("pressed go")

	note := f.node(backends.RoleTextbox, "Note").Bounds
	rig.Eventually(t, "a picture with the field's dark edge exactly at its bounds", func() bool {
		frame, err := f.Capture(t.Context(), f.snapshot().Bounds())
		rig.Check(t, err)
		r := frame.Pixels(note)
		return r.Dx() == note.W && frame.Image.RGBAAt(r.Min.X-1, r.Min.Y+9).B == 255 &&
			frame.Image.RGBAAt(r.Min.X, r.Min.Y+9).B < 255
	})
}

func TestScreenReleasesWhereItAimedWhenThePointerIsBumped(t *testing.T) {
	f := start(t, backends.Pixels)
	at := f.place(`button "Go"`)
	released := make(chan backends.Point, 1)
	unhook, err := win32.Listen(win32.Hooks{
		Key: func(uint32, *win32.KBDLLHOOKSTRUCT) bool { return false },
		Mouse: func(message uint32, e *win32.MSLLHOOKSTRUCT) bool {
			switch message {
			case win32.WM_LBUTTONDOWN:
				win32.PlacePointer(backends.Point{X: at.X, Y: at.Y - 40})
			case win32.WM_LBUTTONUP:
				released <- e.Pt.Point()
			}
			return false
		},
	})
	rig.Check(t, err)
	defer unhook()
	f.send(backends.Click{At: at})
	if got := <-released; got != at {
		t.Errorf("a click at %v ends at %v", at, got)
	}
}

func TestScreenLeavesNothingDownWhenInterrupted(t *testing.T) {
	f := start(t, backends.Pixels)
	from := f.place(`note "Note"`)
	for _, in := range []backends.Input{
		backends.Chord{Mods: backends.Ctrl | backends.Shift, Key: backends.Home},
		backends.Drag{From: from, To: backends.Point{X: from.X + 90, Y: from.Y}},
	} {
		for limit := time.Microsecond; limit < 50*time.Millisecond; limit *= 2 {
			ctx, cancel := context.WithTimeout(t.Context(), limit)
			if err := f.Send(ctx, in); err != nil && !errors.Is(err, context.DeadlineExceeded) {
				t.Fatal(err)
			}
			cancel()
			if mods := input.Modifiers(win32.Held); mods != 0 || win32.Held(win.VK_LBUTTON) {
				t.Fatalf("%+v, cut off after %v, left a button or the modifiers %b down", in, limit, mods)
			}
		}
	}
}

func TestScreenNoticesAPersonAndNotItself(t *testing.T) {
	f := start(t, backends.Pixels)
	at := f.place(`note "Note"`)
	f.send(backends.Click{At: at}, backends.Text("ours"), backends.Scroll{At: at, DY: 1})
	f.says(`note = "ours"`)
	if touched := f.desk(at).Touched; !touched.IsZero() {
		t.Fatalf("our own input counts as a person's at %v", touched)
	}
	person(t, 0, win32.VK_LCONTROL)
	err := f.Send(t.Context(), backends.Text("q"))
	person(t, win32.KEYEVENTF_KEYUP, win32.VK_LCONTROL)
	if backends.MaybeSent(err) || f.desk(at).Touched.IsZero() {
		t.Errorf("while a person holds Ctrl, Send gives %v and Desk %+v", err, f.desk(at))
	}
}

func TestScreenStopsTypingWhenAnotherWindowTakesTheKeyboard(t *testing.T) {
	thief := start(t, backends.Pixels)
	f := start(t, backends.Pixels)
	typed := make(chan error)
	go func() { typed <- f.Send(rig.Context(t), backends.Text(strings.Repeat("x", 20_000))) }()
	f.says(`name = "xx"`)
	thief.activate()
	if err := <-typed; err == nil || !backends.MaybeSent(err) {
		t.Fatalf("Send = %v, want an error that admits to input", err)
	}
	if err := f.Send(t.Context(), backends.Chord{Key: "x"}); backends.MaybeSent(err) {
		t.Errorf("with another window in front, Send = %v", err)
	}
	thief.send(backends.Text("!"))
	// The character that was on its way cannot be called back.
	if got := thief.says(`!"`); strings.Count(got, "x") > 1 {
		t.Errorf("the other window got %s", got)
	}
}

func TestScreenRefusesWhatCannotArrive(t *testing.T) {
	f := start(t, backends.Pixels)
	outside := backends.Point{X: win32.Screen().X - 1}
	for _, in := range []backends.Input{
		backends.Click{At: outside}, backends.Drag{From: f.place(`button "Go"`), To: outside},
		backends.Text("a\nb"), backends.Chord{Mods: backends.Ctrl, Key: "山"},
	} {
		if err := f.Send(t.Context(), in); backends.MaybeSent(err) {
			t.Errorf("Send(%+v) = %v, want a refusal", in, err)
		}
	}
}
