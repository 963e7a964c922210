//go:build linux

package linux_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/test/rig"
)

func TestControls(t *testing.T) {
	t.Parallel()
	for name, command := range map[string][]string{
		"GTK":        {python, "testdata/gtk.py"},
		"GTK scaled": {"GDK_SCALE=2", python, "testdata/gtk.py"},
		"Qt":         {python, "testdata/qt.py"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			launch(t, rig.NewDesktopWith(t, desktop.Options{Width: 1400, Height: 1300}), command...).attach().parts(t,
				part{"fields", fields}, part{"combobox", combobox}, part{"completion", completion},
				part{"menus", menus}, part{"dialog", dialog},
				part{"list", list}, part{"changing list", changingList}, part{"reading changes nothing", reading})
		})
	}
}

func fields(f *form) {
	const lasting = backends.Disabled | backends.Editable | backends.Multiline | backends.Secret | backends.Checked | backends.Offscreen
	f.send(backends.Text("Ann"), backends.Chord{Key: backends.Tab})
	if f.queuesKeys {
		f.holds(f.find(backends.RoleTextbox, "PIN"), "have the focus", func(n backends.Node) bool {
			return n.Is(backends.Focused)
		})
	}
	f.send(backends.Text("s3cret"))
	f.hear("Name=Ann")
	f.hear("PIN=s3cret")
	for _, want := range []backends.Node{
		{Role: backends.RoleTextbox, Name: "Name", State: backends.Editable, Value: "Ann"},
		{Role: backends.RoleTextbox, Name: "PIN", State: backends.Editable | backends.Secret},
		{Role: backends.RoleTextbox, Name: "Note", State: backends.Editable | backends.Multiline},
		{Role: backends.RoleCheckbox, Name: "Urgent"},
		{Role: backends.RoleButton, Name: "Go"},
		{Role: backends.RoleButton, Name: "Stop", State: backends.Disabled},
	} {
		n := f.find(want.Role, want.Name)
		if n.State&lasting != want.State || n.Value != want.Value || n.Bounds.Intersect(f.window.Bounds) != n.Bounds {
			f.t.Errorf("got %+v, want %+v inside %+v", n, want, f.window.Bounds)
		}
		f.agrees(n)
	}
	all, err := f.Snapshot(f.ctx, backends.Everything)
	if err != nil || strings.Contains(fmt.Sprint(all.Nodes), "s3cret") {
		f.t.Errorf("a snapshot holds the password, or fails: %v", err)
	}

	// Keys that follow a click at once must not reach the field that had the focus before.
	note := f.find(backends.RoleTextbox, "Note")
	f.send(backends.Click{At: note.Bounds.Center()}, backends.Text("Zoë"), backends.Chord{Key: backends.Enter},
		backends.Text("山田"))
	if f.queuesKeys {
		f.holds(note, "hold the text", func(n backends.Node) bool { return n.Value == "Zoë\n山田" })
	}
	if n, err := f.Focused(f.ctx); err != nil || n.Ref != note.Ref || n.Value != "Zoë\n山田" {
		f.t.Errorf("straight after typing, the focus is on %+v (%v)", n, err)
	}
	f.hear(`Note=Zoë\n山田`)

	box := f.find(backends.RoleCheckbox, "Urgent")
	f.send(backends.Click{At: backends.Point{X: box.Bounds.X + 20, Y: box.Bounds.Center().Y}})
	f.hear("Urgent=on")
	f.holds(box, "be checked", func(n backends.Node) bool { return n.Is(backends.Checked) })
}

func combobox(f *form) {
	box := f.find(backends.RoleCombobox, "Size")
	if box.Value != "Small" {
		f.t.Errorf("the combo box is %+v", box)
	}
	f.click(backends.RoleCombobox, "Size")
	f.choose(backends.RoleOption, "Large")
	f.hear("Size=Large")
	f.holds(box, "hold Large", func(n backends.Node) bool { return n.Value == "Large" })
	f.gone(backends.RoleOption, "Medium")

	f.click(backends.RoleTextbox, "City")
	for range 8 {
		f.rest() // Qt announces a move of the focus some time after the key.
		if n, err := f.Focused(f.ctx); err == nil && n.Ref == box.Ref {
			break
		}
		f.send(backends.Chord{Mods: backends.Shift, Key: backends.Tab})
	}
	before := f.rest()
	f.desk.Key("Up")
	f.hear("Size=Medium")
	rig.Check(f.t, f.Wait(f.ctx, before))
	if n := f.find(backends.RoleCombobox, "Size"); n.Value != "Medium" || !n.Is(backends.Focused) {
		f.t.Errorf("after a choice by the keyboard, the combo box is %+v", n)
	}
}

func completion(f *form) {
	f.click(backends.RoleTextbox, "City")
	f.send(backends.Text("Pa"))
	f.find(backends.RoleOption, "Paris")
	f.send(backends.Text("rm"))
	f.gone(backends.RoleOption, "Paris")
	if n, err := f.Focused(f.ctx); err != nil || n.Value != "Parm" || !f.deskAt(backends.Point{}).Front.Ours {
		f.t.Errorf("under an open completion, the focus is on %+v (%v)", n, err)
	}
	f.choose(backends.RoleOption, "Parma")
	f.hear("City=Parma")
	f.gone(backends.RoleOption, "Parma")
}

func menus(f *form) {
	f.gone(backends.RoleMenuItem, "Count")
	all, err := f.Snapshot(f.ctx, backends.Everything)
	rig.Check(f.t, err)
	hiddenDeep := func(n backends.Node) bool { return n.Name == "Deep" && n.Is(backends.Hidden) }
	if !slices.ContainsFunc(all.Nodes, hiddenDeep) {
		f.t.Error("a snapshot of everything lacks the hidden item Deep")
	}
	f.click(backends.RoleMenuItem, "Tools")
	f.choose(backends.RoleMenuItem, "Count")
	f.hear("pressed=Count")
	f.gone(backends.RoleMenuItem, "Count")

	f.click(backends.RoleMenuItem, "Tools")
	f.choose(backends.RoleMenuItem, "More")
	deep := f.find(backends.RoleMenuItem, "Deep")
	more := f.find(backends.RoleMenuItem, "More")
	if s := f.snapshot(); !s.Inside(s.Find(deep.Ref), s.Find(more.Ref)) || !more.Is(backends.Expandable) ||
		!more.Is(backends.Expanded) {
		f.t.Errorf("%+v is not inside the open %+v", deep, more)
	}
	f.choose(backends.RoleMenuItem, "Deep")
	f.hear("pressed=Deep")
	f.gone(backends.RoleMenuItem, "More")

	f.send(backends.Click{At: f.at(backends.RoleCell, "Code 1"), Button: backends.Right})
	f.choose(backends.RoleMenuItem, "Archive")
	f.hear("pressed=Archive")
	f.gone(backends.RoleMenuItem, "Archive")
}

func dialog(f *form) {
	f.click(backends.RoleButton, "Ask")
	question := f.find(backends.RoleDialog, "Question")
	yes := f.find(backends.RoleButton, "Yes")
	// The dialog stays above its window, and so counts as it.
	rig.Check(f.t, f.Activate(f.ctx, f.window.ID))
	rig.Eventually(f.t, "the dialog to have the keyboard", func() bool {
		return f.deskAt(backends.Point{}).Front.ID == question.Window
	})
	top := f.deskAt(yes.Bounds.Center()).Top
	if !question.Is(backends.Modal) || top.ID != yes.Window || top.Kind != backends.DialogWindow ||
		!top.Ours {
		f.t.Errorf("%+v lies under %+v", question, top)
	}
	f.click(backends.RoleButton, "Yes")
	f.hear("pressed=Yes")
	f.gone(backends.RoleDialog, "Question")
	rig.Eventually(f.t, "the dialog's button to be gone", func() bool {
		_, err := f.Read(f.ctx, yes.Ref)
		return errors.Is(err, backends.ErrGone)
	})
	rig.Eventually(f.t, "the form to have the keyboard", func() bool {
		return f.deskAt(backends.Point{}).Front.ID == f.window.ID
	})
}
