package windows_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/internal/win32"
)

func TestScreenRecordsOnlyTheInsideOfItsApplication(t *testing.T) {
	other := start(t, backends.Pixels)
	f := start(t, backends.Pixels)
	at := f.place(`note "Note"`)
	bounds := f.snapshot().Bounds()
	inside := win32.Window(f.window).Inside()
	menu := backends.Point{X: inside.X + inside.W - 20, Y: inside.Y + 5}
	got := f.record(nil, func() {
		other.activate()
		other.send(backends.Text("private"))
		f.activate()
		f.send(backends.Click{At: at}, backends.Text("😀"),
			backends.Chord{Mods: backends.Ctrl | backends.Shift, Key: backends.Home}, backends.Scroll{At: at, DY: 1})
		f.send(
			backends.Click{At: backends.Point{X: bounds.Center().X, Y: inside.Y - 5}, Button: backends.Middle},
			backends.Click{At: menu, Button: backends.Middle},
		)
	})
	want := []backends.Event{
		{Kind: backends.ButtonDown, At: at},
		{Kind: backends.ButtonUp, At: at},
		{Kind: backends.KeyDown, Chord: backends.Chord{Key: "😀"}, Text: "😀"},
		{Kind: backends.KeyDown, Chord: backends.Chord{Mods: backends.Ctrl | backends.Shift, Key: backends.Home}},
		{Kind: backends.Wheel, At: at, DY: 1},
		{
			Kind:   backends.ButtonDown,
			At:     menu,
			Button: backends.Middle,
		},
		{Kind: backends.ButtonUp, At: menu, Button: backends.Middle},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnywhereRecordedTextIsWhatTheApplicationGot(t *testing.T) {
	f := start(t, backends.Pixels)
	var text string
	for _, e := range f.record(nil, func() {
		for _, key := range []uint16{'A', '1', '2', win32.VK_SPACE} {
			tap(t, key)
			person(t, 0, win32.VK_LSHIFT)
			tap(t, key)
			person(t, win32.KEYEVENTF_KEYUP, win32.VK_LSHIFT)
		}
	}) {
		text += e.Text
	}
	if len([]rune(text)) != 8 {
		t.Fatalf("eight keys typed %q", text)
	}
	f.says(fmt.Sprintf("name = %q", text))
}

func TestScreenHoldsAPressAndAllThatFollows(t *testing.T) {
	f := start(t, backends.Pixels)
	note := f.place(`note "Note"`)
	button := f.place(`button "Ask"`)
	sent := make(chan struct{})
	var seen []string
	f.record(func() {
		<-sent
		if len(seen) > 0 {
			f.says(`note = "Hi"`)
		}
		seen = append(seen, fmt.Sprint(f.count("note ="), " edits, ", f.count("pressed"), " presses"))
	}, func() {
		f.send(backends.Click{At: note}, backends.Text("H"))
		tap(t, 'I')
		f.send(backends.Click{At: button}, backends.Scroll{At: note})
		close(sent)
		f.says("pressed ask")
	})
	if diff := cmp.Diff([]string{"0 edits, 0 presses", "2 edits, 0 presses"}, seen); diff != "" {
		t.Error(diff)
	}
	time.Sleep(300 * time.Millisecond) // Wine asks its display where the pointer is only after a pause.
	if at := win32.Pointer(); at != note {
		t.Errorf("the pointer is at %v, and was last put at %v (the button is at %v)", at, note, button)
	}
}
