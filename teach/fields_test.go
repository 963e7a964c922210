package teach

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/backends"
)

func TestAUserNameIsKeptOrTheRecordingRefusedHoweverLateTheScreenIsRead(t *testing.T) {
	const user, keys = "nurse", "nurse\thunter2"
	signIn := func(taken int) string {
		focus := []string{"focused", ""}
		if taken > len(user) {
			focus = []string{"", "focused"}
		}
		return fmt.Sprintf(
			"window \"App\"\n  textbox label=\"User\" ref=\"user\" value=%q %s\n  textbox label=\"Password\" ref=\"password\" secret %s",
			user[:min(taken, len(user))],
			focus[0],
			focus[1],
		)
	}
	finish := func(s *script) string {
		_, flow := s.types("\n").sees(form("", "", "")).clicks("save").sees(form("", "", "")).compile(nil)
		return flow
	}
	rapid.Check(t, func(t *rapid.T) {
		s := new(script).sees(signIn(0))
		taken := 0
		for i, key := range keys {
			s.types(string(key))
			if rapid.IntRange(0, 3).Draw(t, "read") == 3 {
				taken = rapid.IntRange(taken, i+1).Draw(t, "keys that the application has taken")
				s.sees(signIn(taken))
			}
		}
		if flow := finish(s); !strings.Contains(flow, "- type: {param: user}\n    into: {role: textbox, label: User}") {
			t.Fatal(flow)
		}
	})
	noFocus := strings.ReplaceAll(signIn(0), "focused", "")
	if flow := finish(new(script).sees(noFocus).types(keys)); !strings.Contains(flow, "too slow to show which field") {
		t.Error(flow)
	}
}

func TestAParameterIsNamedAsAPersonWouldCallItsField(t *testing.T) {
	screen := func(values ...any) string {
		return fmt.Sprintf(`window "App"
  label "Number" at=0,0,90,30
  textbox "Leave it blank to have one chosen for you" ref="number" value=%q at=100,0,200,30
  textbox label="Address" at=100,40,200,30
  textbox ref="town" value=%q at=100,80,200,30
  label "Account Type" at=0,130,200,20
  table at=0,150,200,80
    row ref="bank" at=0,150,200,30 | Bank
    row at=0,190,200,30 | Cash`, values...)
	}
	_, flow := new(script).sees(screen("", "")).clicks("number").types("C7").sees(screen("C7", "")).
		clicks("town").types("Ely").sees(screen("C7", "Ely")).clicks("bank").compile(nil)
	if want := "params:\n  account_type: {type: text}\n  address: {type: text}\n  number: {type: text}\n"; !strings.HasPrefix(
		flow,
		want,
	) {
		t.Error(flow)
	}
}

func TestAFieldThatNoScreenListsIsKnownByWhatItLiesIn(t *testing.T) {
	const screen = "window \"App\"\n  label \"Date\" at=0,0,90,30\n  group ref=\"box\" at=100,0,200,30\n  button \"Save\" ref=\"save\""
	s := new(script).sees(screen).clicks("box").types("2027-03-14")
	field := backends.Node{
		Ref:    "entry",
		Role:   backends.RoleTextbox,
		State:  backends.Focused,
		Value:  "2027-03-14",
		Bounds: backends.Rect{X: 100, W: 170, H: 30},
	}
	field.Window = s.looks[0].screen.Nodes[0].Window
	s.sees(screen).looks[1].unlisted = &glimpse{span{s.tick(), s.tick()}, field}
	if _, flow := s.clicks("save").
		compile(nil); !strings.Contains(
		flow,
		"steps:\n  - type: {param: date}\n    into: {role: group, label: Date}",
	) {
		t.Error(flow)
	}
	const before = screen + "\n  textbox label=\"Amount\" focused"
	if _, flow := new(
		script,
	).sees(before).
		clicks("box").
		types("2027-03-14").
		clicks("save").
		compile(nil); !strings.Contains(
		flow,
		"too slow",
	) {
		t.Errorf("with the field never seen:\n%s", flow)
	}
}

func TestTwoListsOfTheSameRowsAreToldApartByTheirLabels(t *testing.T) {
	const screen = `window "App"
  label "From" at=0,0,200,20
  label "  " at=0,1,200,20
  table at=0,20,200,80
    row at=0,20,200,30 | Assets
    row ref="till" selected at=0,60,200,30 | Till
  label "To" at=0,120,200,20
  table at=0,140,200,80
    row at=0,140,200,30 | Assets
  button "Save" ref="save"`
	_, flow := new(script).sees(screen).clicks("till").sees(screen).clicks("save").compile(nil)
	for _, line := range []string{"click: {role: row, showing: {param: from}, column: \"#1\", within", "identity: {role: row, showing: {param: from}, column: \"#1\", selected: true, within"} {
		if !strings.Contains(flow, line+": {role: table, label: From}}") {
			t.Errorf("want %s in\n%s", line, flow)
		}
	}
}

func TestLingeringOverAMenuMakesNoSlowStep(t *testing.T) {
	const bar, menu = "window \"App\"\n  menuitem \"File\" ref=\"file\"", "\nmenu\n  menuitem \"New\" ref=\"new\""
	s := new(script).sees(bar).clicks("file").sees(bar + menu)
	s.now = s.now.Add(20 * time.Second)
	if _, flow := s.sees(bar + menu + "\nmenu\n  menuitem \"Customer\"").
		clicks("new").
		compile(nil); !strings.Contains(flow, "name: New") ||
		strings.Contains(flow, "timeout") {
		t.Error(flow)
	}
}

const customers = "window \"App\"\n  table | Code\n    row ref=\"ann\" | C-1\n    row ref=\"bob\" | C-2"

func TestArrowKeysAfterAClickOnARowNeverStayKeys(t *testing.T) {
	down := func() *script {
		s := new(script).sees(customers)
		at := s.looks[0].screen.Nodes[s.looks[0].screen.Find("ann")+1].Ref
		s.clicks(at).event(backends.Event{Kind: backends.KeyDown, Chord: backends.Chord{Key: backends.Down}})
		return s
	}
	seen := down().sees(customers)
	seen.looks[1].screen.Nodes[seen.looks[1].screen.Find("bob")+1].State |= backends.Selected
	const refusal = "click that row"
	for s, want := range map[*script]string{
		seen: "steps:\n  - click: {role: row, showing: {param: code}, column: Code}\n", down(): refusal,
		down().sees(customers): refusal, down().sees(form("", "", "name")): refusal,
	} {
		if _, flow := s.presses("n").
			sees(form("", "", "name")).
			clicks("save").
			compile(nil); !strings.Contains(flow, want) ||
			strings.Contains(flow, "down") {
			t.Errorf("want %s in\n%s", want, flow)
		}
	}
}

func TestAFieldThatTakesAClickedCellsPlaceIsNotItsEditor(t *testing.T) {
	s := new(script).sees(customers)
	s.clicks(s.looks[0].screen.Nodes[s.looks[0].screen.Find("ann")+1].Ref)
	_, flow := s.types("Ann").sees(form("Ann", "", "name")).clicks("save").compile(nil)
	if !strings.Contains(flow, "click: {role: row") || !strings.Contains(flow, "into: {role: textbox, label: Name}") {
		t.Error(flow)
	}
}

func TestTextThatWasReadHalfTypedIsKeptWhole(t *testing.T) {
	half := func() *script {
		return new(script).sees(form("", "", "name")).types("Annabel").sees(form("Ann", "", "name")).types("\t")
	}
	short := half()
	short.now = short.now.Add(2 * valueLag)
	for want, s := range map[string]*script{"Annabel": half(), "Ann": short.sees(form("Ann", "", "town"))} {
		if r, flow := s.presses("s").compile(nil); r == nil || r.Actions[0].Text != want {
			t.Errorf("want %s in %+v\n%s", want, r, flow)
		}
	}
}

func TestCellsWhoseEditorsWereNeverReadAreKnownByWhatTheyCameToShow(t *testing.T) {
	const grid = "window \"App\"\n  textbox label=\"Party\" value=\"Quill\" focused\n  table | Code | Phone | Desk\n    row ref=\"row\" | C-1 | %s | %s\n  button \"Save\" ref=\"save\""
	s := new(script).sees(fmt.Sprintf(grid, "", ""))
	s.clicks(s.looks[0].screen.Nodes[s.looks[0].screen.Find("row")+2].Ref).types("5550142\tSales\t")
	_, flow := s.sees(fmt.Sprintf(grid, "5550142", "Sales")).clicks("save").compile(nil)
	if !strings.Contains(flow, "{param: phone}\n    into: {role: cell, column: Phone") ||
		!strings.Contains(flow, "{param: desk}\n    into: {role: cell, column: Desk") {
		t.Error(flow)
	}
}

func TestTypingAfterATabIsNeverPutDownToTheFieldBefore(t *testing.T) {
	s := new(script).sees(form("", "", "name")).types("Ann").sees(form("Ann", "", "name")).types("\tLeeds\n")
	if _, flow := s.sees("window \"App\"").compile(nil); flow != errUnseen.Error() {
		t.Error(flow)
	}
}

func TestAClickInAPopupThatWasNeverReadIsNotOnWhatLiesBeneath(t *testing.T) {
	const screen = "window \"App\"\n  menuitem \"File\" ref=\"menu\" expandable\n  combobox label=\"Type\" ref=\"list\" value=%q\n  checkbox \"Urgent\" ref=\"beneath\""
	for opener, want := range map[backends.Ref]string{"list": "- choose: {param: type}", "menu": "a menu closed"} {
		s := new(script).sees(fmt.Sprintf(screen, "Routine")).clicks(opener).clicks("beneath")
		s.events[2].Held = false
		r, flow := s.sees(fmt.Sprintf(screen, "Lab work")).compile(nil)
		if !strings.Contains(flow, want) || strings.Contains(flow, "Urgent") ||
			r != nil && r.Actions[0].Text != "Lab work" {
			t.Errorf("want %s in\n%s", want, flow)
		}
	}
}

func TestALineBreakStaysInItsFieldWhenNoReadingKeptUp(t *testing.T) {
	s := new(script).sees(form("", "", "name") + "\n  textbox label=\"Note\" ref=\"note\" multiline")
	if r, flow := s.clicks("note").
		types("No fever.\nRest.").
		presses("s").
		compile(nil); r == nil ||
		strings.Count(flow, "- type:") != 1 ||
		!slices.ContainsFunc(r.Actions, func(a Action) bool { return a.Text == "No fever.\nRest." }) {
		t.Error(flow)
	}
}

func TestADoubleClickThatHadToBeRepeatedIsOneStep(t *testing.T) {
	s := new(script).sees(customers).clicks("ann").clicks("ann")
	s.now = s.now.Add(2 * valueLag)
	_, flow := s.sees(customers).clicks("ann").clicks("ann").sees(form("", "", "name")).clicks("save").compile(nil)
	if strings.Count(flow, "double_click") != 1 {
		t.Error(flow)
	}
}
