//go:build linux

package macos_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/mac"
)

func TestAVisitArrivesExactlyUnderAnyLayout(t *testing.T) {
	for name, layout := range map[string]mac.Layout{"US": mac.US, "French": mac.French, "Russian": mac.Russian} {
		t.Run(name, func(t *testing.T) {
			m := mac.New(t)
			m.Layout = layout
			m.CapsLock = true
			s := atClinic(t, m, signedIn)
			s.Do(
				"click: {role: row, showing: MR-40035}",
				"press: primary+n",
				"{type: wrong, into: {role: textbox, label: Reason}}",
				`{type: "Zoë's a1! ß 山田 🙂", into: {role: textbox, label: Reason}}`,
				"{type: 2027-03-09, into: {role: textbox, label: Date}}",
				"{choose: Vaccination, into: {role: combobox, label: Type}}",
				"{check: true, into: {role: checkbox, name: Follow-up needed}}",
				`{type: "One\nTwo", into: {role: textbox, label: Note}}`,
				"{click: {role: button, name: Save}, expect: {role: label, mentioning: Visit saved}}",
			)
			found, err := judge.Read(s.ctx, s.db.DB)
			rig.Check(t, err)
			want := judge.Visit{
				MRN:      "MR-40035",
				Reason:   "Zoë's a1! ß 山田 🙂",
				Date:     "2027-03-09",
				Kind:     "VAC",
				FollowUp: true,
				Note:     "One\nTwo",
			}
			if !slices.Equal(found.Visits, []judge.Visit{want}) || m.Held() {
				t.Errorf("saved %+v; a key is still down: %v", found, m.Held())
			}
		})
	}
}

func TestASheetIsAModalDialogNamedAfterItsHeadline(t *testing.T) {
	s := atClinic(t, mac.New(t), signedIn)
	s.Do("click: {role: menuitem, name: Help}", "click: {role: menuitem, name: About}")
	screen, i := s.Find("{role: button, name: OK, within: {role: dialog, name: About}}")
	sheet := screen.Nodes[screen.Root(i)]
	top := screen.Windows[len(screen.Windows)-1]
	if !sheet.Is(backends.Modal) || sheet.Window != top.ID || top.Kind != backends.DialogWindow ||
		len(screen.Windows) != 3 {
		t.Errorf("the sheet is %+v among %+v", sheet, screen.Windows)
	}
	err := s.Try("click: {role: row, showing: MR-1042}")
	if err == nil || !strings.Contains(err.Error(), `dialog "About"`) {
		t.Errorf("a click behind the sheet gives %v", err)
	}
	s.Do("{click: {role: button, name: OK}, expect_gone: {role: dialog}}", "click: {role: row, showing: MR-1042}")
}

func TestAContextMenuThatNoElementListsIsFound(t *testing.T) {
	m := mac.New(t)
	opened := false
	menu := mac.Menu(&mac.Element{Role: "AXMenuItem", Title: "Open", OnPress: func() { opened = true }})
	table := mac.Table(300, []string{"File"}, [][]string{{"a.txt"}})
	table.Holding(append(table.Children(), menu)...)
	s := inWindow(t, m, sampleWindow, mac.Scrolling(backends.Rect{Y: 30, W: 320, H: 200}, table))
	table.OnMouse = func(in backends.Input) { s.app.OpenMenu(menu, in.(backends.Click).At) }
	m.Do(func() { menu.OnMouse = func(backends.Input) {} })
	s.Do("right_click: {role: row, showing: a.txt}", "click: {role: menuitem, name: Open}")
	m.Do(func() {})
	if !opened {
		t.Error("the menu's item was not pressed")
	}
}

func typed(events []backends.Event) (text string) {
	for _, e := range events {
		text += e.Text
	}
	return text
}

func TestKeysThatAPasswordFieldHidesAreRecordedAsDots(t *testing.T) {
	s := atClinic(t, mac.New(t), clinic.Config{})
	events, err := s.Overhear(func() {
		s.mac.Click(s.app.Find("AXTextField", "Password"))
		s.mac.Type("hush")
	})
	if err != nil || typed(events) != "••••" {
		t.Errorf("recorded %q, %v", typed(events), err)
	}
}

func TestLostInputEndsARecording(t *testing.T) {
	for cause, lose := range map[string]func(*mac.Mac){
		"lost events": (*mac.Mac).DisableTaps,
		"secure keyboard entry": func(m *mac.Mac) {
			m.Do(func() { m.SecureEntry = true })
			m.Type("nurse")
		},
	} {
		s := atClinic(t, mac.New(t), clinic.Config{})
		if _, err := s.Overhear(func() { lose(s.mac) }); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("the recording gives %v, want %s", err, cause)
		}
		// The system turned every tap off, and Send needs its own.
		rig.Check(t, s.Send(s.ctx, backends.Chord{Key: backends.Escape}))
	}
}
