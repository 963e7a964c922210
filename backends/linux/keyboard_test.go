//go:build linux

package linux_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/test/rig"
)

const awkward = `aZqw 09!"#$%&'()*+,-./:;<=>?@[\]^_{|}~` + "` Zoë ÉÀç Straße § € Иван 山田"

func TestTyping(t *testing.T) {
	t.Parallel()
	open(t).parts(t, part{"layouts", layouts}, part{"Caps Lock", capsLock}, part{"many characters", manyCharacters},
		part{"keys left borrowed", killed}, part{"interrupted", interrupted}, part{"a key left down", keyLeftDown},
		part{"a button left down", buttonLeftDown}, part{"refused", refused})
}

func layouts(f *form) {
	for _, layout := range []string{"fr", "de", "ru", "us"} {
		f.desk.Run("setxkbmap", layout)
		f.fill(layout + awkward)
		f.send(backends.Chord{Mods: backends.Ctrl, Key: "g"})
		f.hear("pressed=Go")
	}
}

func capsLock(f *form) {
	f.desk.Key("Caps_Lock")
	f.fill(awkward)
	f.desk.Key("38") // the key A
	f.hear("Name=" + awkward + "A")
	f.desk.Key("Caps_Lock")
}

func manyCharacters(f *form) {
	keymap := f.keymap()
	before := keymap()
	var text strings.Builder
	for r := range rune(120) {
		text.WriteString(string([]rune{'一' + r, 'α' + r%17}))
	}
	f.fill(text.String())
	rig.Eventually(f.t, "the spare keys to be given back", func() bool { return slices.Equal(keymap(), before) })
}

// killed borrows every spare key through one backend, and has another carry on before they are back.
func killed(f *form) {
	keymap := f.keymap()
	before := keymap()
	f.fill("абвгдежзийклмнопрстуфхцчшщъыьэюя")
	next, _ := screen(f.t, f.desk)
	rig.Check(f.t, errors.Join(next.Send(f.ctx, selectAll), next.Send(f.ctx, backends.Text("山田")), next.Close()))
	f.hear("Name=山田")
	if !slices.Equal(keymap(), before) {
		f.t.Error("closing a backend leaves keys borrowed")
	}
}

func interrupted(f *form) {
	conn, _ := f.connect()
	keymap := f.keymap()
	before, cut := keymap(), 0
	inputs := []backends.Input{
		backends.Chord{Mods: backends.Ctrl | backends.Shift, Key: backends.Home},
		backends.Text(strings.Repeat("AЖ", 20)),
		backends.Drag{From: f.at(backends.RoleLabel, "Name"), To: f.at(backends.RoleLabel, "PIN")},
	}
	for limit := 50 * time.Microsecond; limit < 20*time.Millisecond || cut == 0; limit *= 2 {
		for _, in := range inputs {
			brief, cancel := context.WithTimeout(f.ctx, limit)
			if err := f.Send(brief, in); err != nil && backends.MaybeSent(err) {
				cut++
			}
			cancel()
			f.deskAt(backends.Point{}) // the server has now run what was sent
			rig.Eventually(f.t, "every key and button to be up", func() bool {
				keys, err := xproto.QueryKeymap(conn).Reply()
				rig.Check(f.t, err)
				pointer, err := xproto.QueryPointer(conn, xproto.Window(f.window.ID)).Reply()
				rig.Check(f.t, err)
				return slices.Max(keys.Keys) == 0 && pointer.Mask == 0
			})
		}
	}
	rig.Eventually(f.t, "the spare keys to be given back", func() bool { return slices.Equal(keymap(), before) })
	f.fill("whole")
}

func keyLeftDown(f *form) {
	f.desk.Xdotool("keydown", "ctrl", "keydown", "shift")
	f.fill("good")
}

func buttonLeftDown(f *form) {
	held := f.at(backends.RoleButton, "Busy")
	box := f.find(backends.RoleCheckbox, "Urgent")
	f.desk.Xdotool("mousemove", fmt.Sprint(held.X), fmt.Sprint(held.Y), "mousedown", "1", "mousemove", "--sync",
		fmt.Sprint(held.X+2), fmt.Sprint(held.Y))
	f.send(backends.Click{At: box.Bounds.Center()})
	f.hear("Urgent=on")
	if strings.Contains(f.process.Output(), "pressed=Busy") {
		f.t.Error("the button that was left down was clicked")
	}
	f.click(backends.RoleTextbox, "Name")
}

func refused(f *form) {
	for _, in := range []backends.Input{
		backends.Text("a\nb"), backends.Text("a\tb"), backends.Text("a\xff"), backends.Chord{Key: "nokey"}, backends.Chord{},
		backends.Click{At: backends.Point{X: 1 << 16}}, backends.Click{Button: 9}, backends.Scroll{DY: 1 << 20},
	} {
		if err := f.Send(f.ctx, in); err == nil || backends.MaybeSent(err) {
			f.t.Errorf("Send(%#v) gives %v, and should refuse it unsent", in, err)
		}
	}
	f.send(backends.Text("!"))
	f.hear("Name=good!")
}
