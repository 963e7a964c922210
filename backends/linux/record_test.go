//go:build linux

package linux_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/test/rig"
)

func TestRecording(t *testing.T) {
	t.Parallel()
	open(t).parts(t,
		part{
			"layouts",
			recordedLayouts,
		}, part{"pointer", recordedPointer}, part{"held click", heldClick}, part{"privacy", privacy})
}

func TestClicksThatWaitBehindAHeldOneKeepTheirPlaces(t *testing.T) {
	t.Parallel()
	f := open(t)
	fields := []string{"Name", "PIN", "Note"}
	var places []backends.Point
	for _, name := range fields {
		places = append(places, f.at(backends.RoleTextbox, name))
	}
	shown := make(chan struct{})
	f.record(func() {
		for i, at := range places {
			f.desk.Click(at.X, at.Y)
			f.desk.Type(strconv.Itoa(i))
		}
		f.desk.Xdotool("mousemove", "0", "0")
		close(shown)
		for i, name := range fields {
			f.hear(name + "=" + strconv.Itoa(i))
		}
	}, func(e backends.Event) {
		if e.Held {
			<-shown
		}
	})
}

// recordedLayouts presses keys by their codes, and changes the layout in the middle of a recording.
func recordedLayouts(f *form) {
	want := ""
	got := f.record(func() {
		for _, c := range []struct{ layout, keys, text string }{
			{"fr", "24 34 26 50+34 31 11 50+11 108+26 61 34 65", "aêïé2€!^"},
			{"de", "29 21 26 50+21 50+38 20 47 108+24 49 32", "zéÀßö@ô"},
			{"de", "66 38 47 10 50+38 66 38", "AÖ1aa"},
			{"ru", "41 50+41", "аА"},
			{"us", "24 50+10", "q!"},
		} {
			f.desk.Run("setxkbmap", c.layout)
			f.desk.Key(strings.Fields(c.keys)...)
			want += c.text
			f.hear("Name=" + want)
		}
		f.desk.Run("setxkbmap", "fr")
		f.desk.Key("37+24", "22", "37+42")
		f.hear("pressed=Go")
		f.desk.Run("setxkbmap", "us")
	}, nil)
	want += "<ctrl+a><backspace><ctrl+g>"
	if got != want {
		f.t.Errorf("recorded %q, want %q", got, want)
	}
}

func recordedPointer(f *form) {
	var under []string
	got := f.record(func() {
		f.personClicks(backends.RoleMenuItem, "Tools")
		f.personClicks(backends.RoleMenuItem, "Count")
		f.hear("pressed=Count")
		f.personClicks(backends.RoleButton, "Ask")
		f.personClicks(backends.RoleButton, "Yes")
		f.hear("pressed=Yes")
		f.gone(backends.RoleDialog, "Question")
		cell := f.at(backends.RoleCell, "Name 0")
		f.desk.Xdotool("mousemove", fmt.Sprint(cell.X), fmt.Sprint(cell.Y), "click", "3")
		f.personClicks(backends.RoleMenuItem, "Archive")
		f.hear("pressed=Archive")
		f.desk.Xdotool("mousemove", fmt.Sprint(cell.X), fmt.Sprint(cell.Y), "click", "5")
	}, func(e backends.Event) {
		if s, err := f.Snapshot(f.ctx, backends.Showing); err == nil && e.Held && s.At(e.At) >= 0 {
			under = append(under, s.Nodes[s.At(e.At)].Name)
		}
	})
	if want := "<click><click><click><click><right><click><wheel 1>"; got != want {
		f.t.Errorf("recorded %q, want %q", got, want)
	}
	// The dialog's button is still there while its click is held.
	const want = "Tools, Ask, Yes, Name 0"
	if got := strings.Join(under, ", "); got != want {
		f.t.Errorf("under the held clicks lay %s, want %s", got, want)
	}
}

// heldClick types all of a text while the click before it is held. xdotool gives a character that the
// layout lacks a key for a moment only, which has passed when the application gets the key.
func heldClick(f *form) {
	const text = "Zoë Ivan Иван 山田 ok"
	typed := make(chan struct{})
	got := f.record(func() {
		f.personClicks(backends.RoleTextbox, "PIN")
		f.desk.Type(text)
		close(typed)
		f.hear("PIN=" + text)
		f.desk.Type("!")
		f.hear("PIN=" + text + "!")
	}, func(e backends.Event) {
		if e.Held {
			<-typed
		}
	})
	if want := "<click>" + text + "!"; got != want {
		f.t.Errorf("recorded %q, want %q", got, want)
	}
}

func privacy(f *form) {
	f.click(backends.RoleTextbox, "Name")
	got := f.record(func() {
		f.desk.Type("a")
		f.hear("Name=a")
		other := f.beside()
		other.click(backends.RoleTextbox, "PIN")
		f.desk.Type("secret")
		other.hear("PIN=secret")
		rig.Check(f.t, f.Activate(f.ctx, f.window.ID))
		f.desk.Type("b")
		f.hear("Name=ab")

		unlock := f.lock()
		f.desk.Type("password")
		f.personClicks(backends.RoleButton, "Go")
		unlock()
		f.desk.Type("c")
		f.hear("Name=abc")
	}, nil)
	if got != "abc" {
		f.t.Errorf("recorded %q, want only what the form got", got)
	}
}
