package record_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/teach/compile"
	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/script"
)

func wantIn(t *testing.T, flow string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(flow, part) {
			t.Errorf("want %s in\n%s", part, flow)
		}
	}
}

func key(k backends.Key) backends.Event {
	return backends.Event{Kind: backends.KeyDown, Chord: backends.Chord{Key: k}}
}

func TestAClickIsOnWhatTookItAndNotOnTheSmallestBoxThere(t *testing.T) {
	const screen = `window "App"
  table | Code
    row | C-1
  dialog "Expense" at=0,60,600,100
    button "Attach" ref="attach" at=0,70,400,60
      label "Attach" ref="caption" at=0,70,390,60`
	for target, want := range map[backends.Ref]string{
		"caption": "- click: {role: button, name: Attach, within: {role: dialog, name: Expense}}",
		"unread":  "as_shown: what took the click was gone",
	} {
		s := script.Start(screen).Clicks("cell4")
		s.Events[0].Target = target
		flow := s.Flow()
		wantIn(t, flow, want)
		if strings.Contains(flow, "role: row") {
			t.Error(flow)
		}
	}
}

func TestWhatIsDoneOutsideAWindowsContentBecomesAStep(t *testing.T) {
	form := script.Form("", "", "")
	const notice = "\ndialog \"Notice\"\n  label \"Saved\""
	closes := func(window backends.WindowID) backends.Event {
		return backends.Event{Kind: backends.WindowClosed, Window: window}
	}
	flow := script.Start(form + notice).Does(closes(2)).Sees(form).Clicks("save").Does(closes(1)).Flow()
	wantIn(t, flow, "- close: {role: dialog, name: Notice}\n    expect_gone: {role: dialog, name: Notice}")
	if strings.Count(flow, "close:") != 1 {
		t.Errorf("closing the application, which ended the demonstration, is a step:\n%s", flow)
	}
	chosen := func(on backends.Ref) backends.Event {
		return backends.Event{Kind: backends.FileChosen, Text: "/in/bill.pdf", Target: on}
	}
	wantIn(t, script.Start(form).Does(chosen("name")).Flow(), "cannot be a step: it drops or pastes a file")
	space := backends.Event{Kind: backends.KeyDown, Chord: backends.Chord{Key: backends.Space}, Text: " "}
	flow = script.Start(form).Does(space).Does(chosen("save")).Sees(form).Flow()
	wantIn(t, flow, "steps:\n  - upload: {param: save}\n    into: {role: button, name: Save}")
}

func TestATypedAddressHoldsItsParametersAndNoCredentials(t *testing.T) {
	for typed, want := range map[string]bundles.Address{
		"http://app.example/issues/12/edit":                   "/issues/{issue}/edit",
		"http://ann:hunter2@app.example/?id=12&token=hunter2": "/?id={issue}",
		"https://other.example/120/12":                        "https://other.example/120/{issue}",
	} {
		s := script.Start(script.Form("", "", "")).Does(backends.Event{Kind: backends.AddressOpened, Text: typed})
		r, _, err := record.Interpret(&s.Clicks("save").Timeline, map[string]string{"issue": "12"})
		rig.Check(t, err)
		r.Flow = bundles.Flow{Window: "App", URL: "http://app.example/home"}
		b, err := compile.Bundle(r, "")
		rig.Check(t, err)
		stored, _ := json.Marshal(r)
		if got := b.Flow.Steps[0].Open; got != want || strings.Contains(string(stored), "hunter2") {
			t.Errorf("%s became %s, in %+v", typed, got, r.Actions[0])
		}
	}
}

func TestAValueIsToldFromHowItsFieldShowsIt(t *testing.T) {
	for _, c := range []struct{ was, typed, shows, later, named, want string }{
		{"0,00 €", "12", "12 €", "12,00 €", "", `{type: number, format: "0,0"}`},
		{"0 km", "34", "34 km", "34 km", "", "{type: number, unit: km}"},
		{"", "1234.5", "1,234.5", "1,234.50", "", "{type: number}"},
		{"", "5550142", "555-0142", "555-0142", "5550142", `{type: text, format: "###-####"}`},
		{"INV-", "102", "INV-102", "INV-102", "", "{type: text}"},
		{"", "7", "007", "007", "", "{type: text}"},
	} {
		params := map[string]string{}
		if c.named != "" {
			params["name"] = c.named
		}
		s := script.Start(script.Form(c.was, "", "name")).Types(c.typed).Sees(script.Form(c.shows, "", "name"))
		r, flow := s.Types("\t").Sees(script.Form(c.later, "", "town")).Clicks("save").Compile(params)
		wantIn(t, flow, "name: "+c.want)
		wantText := c.typed
		if c.want == "{type: text}" {
			wantText = c.shows
		}
		if r.Actions[0].Text != wantText || strings.Contains(flow, "transient") {
			t.Errorf("%s shown as %s gave %q in\n%s", c.typed, c.shows, r.Actions[0].Text, flow)
		}
	}
}

func TestKeysThatFillSeveralFieldsAreSharedOutAmongThem(t *testing.T) {
	s := script.Start(script.Form("", "", "name")).Types("204517").Sees(script.Form("204", "517", "town"))
	wantTyped(t, s.Clicks("save"), "name: 204", "town: 517")
}

func TestTextThatNoFieldTookIsNotForAPasswordBoxNearby(t *testing.T) {
	const screen = `window "App"
  canvas label="Sheet" focused
  label %q
  textbox label="Search"
  textbox label="PIN" secret
  button "Save" ref="save"`
	typing := func() *script.Script { return script.Start(fmt.Sprintf(screen, "Ready")).Types("Wood glue") }
	flow := typing().Sees(fmt.Sprintf(screen, "Now: Wood glue")).Clicks("save").Flow()
	wantIn(t, flow, "text: {type: text}", "- type: {param: text}\n    as_shown: no field was seen")

	r, flow := typing().Types("\n").Sees(fmt.Sprintf(screen, "Done")).Clicks("save").Compile(nil)
	wantIn(t, flow, "hidden_text: {type: secret}", "steps:\n  - type: {param: hidden_text}\n    as_shown: ")
	if strings.Contains(flow, "PIN") || r.Actions[0].Text != "" {
		t.Errorf("%+v\n%s", r.Actions[0], flow)
	}
}

func TestCellsThatKeysReachAreTypedIntoWhereverTheKeysLead(t *testing.T) {
	sheet := func(a, b string, current int) *record.ScreenReading {
		s := script.Start(fmt.Sprintf("window \"App\"\n  textbox label=\"Input line\" value=%q\n"+
			"  table | A | B\n    row | S-1 | Tape\n    row ref=\"new\" | %s | %s", b, a, b))
		s.Cell("new", current).State |= backends.Focused
		return s.Latest()
	}
	s := new(script.Script)
	sees := func(reading *record.ScreenReading) *script.Script {
		s.Sees("window").Latest().Screen = reading.Screen
		return s
	}
	sees(sheet("", "", 2)).Does(key(backends.Home))
	sees(sheet("", "", 1)).Types("S-2").Does(key(backends.RightKey))
	sees(sheet("S-2", "", 2)).Types("Glue\n")
	wantIn(t, sees(sheet("S-2", "Glue", 2)).Presses("s").Flow(),
		"- press: home\n",
		"into: {role: table}\n    column: A\n    blank_row: true\n  - press: right\n",
		"into: {role: table}\n    column: B\n  - press: enter\n")
}

func TestKeysThatOutranTheReadingsLeadToTheCellThatTookTheText(t *testing.T) {
	const sheet = "window \"App\"\n  table | A | B\n    row | Code | Item\n    row ref=\"old\" | S-1 | Tape\n    row | %s | "
	s := script.Start(fmt.Sprintf(sheet, ""))
	s.Cell("old", 1).State |= backends.Focused
	s.Does(key(backends.Down))
	down := s.Events[0].Time
	s.Sees(fmt.Sprintf(sheet, "")).Cell("old", 1).State |= backends.Focused
	s.Latest().Start = down.Add(-time.Millisecond)
	flow := s.Types("S-2\n").Sees(fmt.Sprintf(sheet, "S-2")).Presses("s").Flow()
	wantIn(
		t,
		flow,
		"- press: down\n",
		"- type: {param: code}\n    into: {role: table}\n    column: A\n    blank_row: true",
	)
}

func TestATabStaysWhenTheNextStepWouldNotDoItsWork(t *testing.T) {
	const screen = `window "App"
  toolbar
    button "Store" ref="store"
  textbox label="Code" ref="code" value=%q focused
  button "Save" ref="save" %s`
	for _, c := range []struct {
		before, click string
		wantTab       bool
	}{{"", "save", false}, {"", "store", true}, {"disabled", "save", true}} {
		s := script.Start(fmt.Sprintf(screen, "", c.before)).Types("C-7").Sees(fmt.Sprintf(screen, "C-7", c.before))
		flow := s.Types("\t").Sees(fmt.Sprintf(screen, "C-7", "")).Clicks(backends.Ref(c.click)).Flow()
		if strings.Contains(flow, "press: tab") != c.wantTab {
			t.Errorf("%+v:\n%s", c, flow)
		}
	}
}

func TestAClickThatOnlyAClockFollowedIsLeftOut(t *testing.T) {
	screen := func(second int) string {
		return fmt.Sprintf(
			"window \"App\"\n  label \"10:15:%02d\"\n  group ref=\"blank\"\n  button \"Save\" ref=\"save\"",
			second,
		)
	}
	s := script.Start(screen(0)).Sees(screen(1)).Sees(screen(2)).Clicks("blank").Sees(screen(3)).Clicks("save")
	if flow := s.Flow(); strings.Count(flow, "- click") != 1 {
		t.Error(flow)
	}
}

func TestAQuestionThatOffersNotToReturnMayBeAbsent(t *testing.T) {
	form := script.Form("Ann", "", "")
	for offer, want := range map[string]bool{"\n  checkbox \"Ask again\" checked": true, "": false} {
		question := "\ndialog \"Format\"" + offer + "\n  button \"Keep\" ref=\"keep\"\n  button \"Convert\""
		s := script.Start(script.Form("", "", "name")).Types("Ann").Sees(form)
		flow := s.Clicks("save").Sees(form + question).Clicks("keep").Sees(form).Flow()
		if strings.Contains(flow, "- if: {role: dialog, name: Format}") != want ||
			strings.Contains(flow, "expect") == want {
			t.Error(flow)
		}
	}
}

func TestAKeyAnswersTheDialogThatWasStillBeingRead(t *testing.T) {
	form := script.Form("Ann", "", "")
	s := script.Start(script.Form("", "", "name")).Types("Ann").Sees(form).Presses("s")
	began := s.Tick()
	s.Types("\n").Sees(form + "\ndialog \"Format\"\n  button \"Keep\"\n  button \"Convert\"").Latest().Start = began
	wantIn(t, s.Sees(form).Flow(), "press: enter\n    into: {role: dialog, name: Format}\n    saves:")
}

func TestAKeyAnswersADialogThatWasNeverReadOnlyUnderItsTitle(t *testing.T) {
	form := script.Form("Ann", "", "")
	enter := key(backends.Enter)
	enter.Front = backends.Window{ID: 9, Kind: backends.DialogWindow, Title: "File format", Ours: true}
	s := script.Start(script.Form("", "", "name")).Types("Ann").Sees(form).Presses("s").Does(enter)
	wantIn(t, s.Sees(form).Flow(), "press: enter\n    into: {role: dialog, name: File format}",
		"only the title is known", "expect_gone: {role: dialog, name: File format}")
}
