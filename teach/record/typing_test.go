package record_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/test/rig/script"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/reprise/reprise/backends"
)

func TestAUserNameIsKeptHoweverLateTheScreenIsRead(t *testing.T) {
	const user, keys = "nurse", "nurse\thunter2"
	signIn := func(taken int) string { return signInAfter(user, taken) }
	finish := func(s *script.Script) string {
		return s.Types("\n").Sees(script.Form("", "", "")).Clicks("save").Sees(script.Form("", "", "")).Flow()
	}
	rapid.Check(t, func(t *rapid.T) {
		s := script.Start(signIn(0))
		if rapid.Bool().Draw(t, "clicks first") {
			s.Clicks("user")
		}
		taken := 0
		for i, key := range keys {
			s.Types(string(key))
			if rapid.IntRange(0, 3).Draw(t, "read") < 3 {
				continue
			}
			taken = rapid.IntRange(taken, i+1).Draw(t, "keys that the application has taken")
			if rapid.Bool().Draw(t, "only the focus is read") {
				s.SeesFocus(signIn(taken))
			} else {
				s.Sees(signIn(taken))
			}
		}
		const want = "- type: {param: user}\n    into: {role: textbox, label: User}\n" +
			"  - type: {param: password}\n    into: {role: textbox, label: Password}"
		if flow := finish(s); !strings.Contains(flow, want) {
			t.Fatal(flow)
		}
	})
	noFocus := strings.ReplaceAll(signIn(0), "focused", "")
	if flow := finish(script.Start(noFocus).Types(keys)); !strings.Contains(flow, "the text never showed") {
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
	flow := script.Start(screen("", "")).Clicks("number").Types("C7").Sees(screen("C7", "")).
		Clicks("town").Types("Ely").Sees(screen("C7", "Ely")).Clicks("bank").Flow()
	const want = "params:\n  account_type: {type: text}\n  address: {type: text}\n  number: {type: text}\n"
	if !strings.HasPrefix(flow, want) {
		t.Error(flow)
	}
}

func TestAFieldThatNoScreenListsIsKnownByWhatItLiesIn(t *testing.T) {
	const screen = `window "App"
  label "Date" at=0,0,90,30
  group ref="box" at=100,0,200,30
  button "Save" ref="save"`
	s := script.Start(screen).Clicks("box").Types("2027-03-14")
	field := backends.Node{
		Ref:    "entry",
		Role:   backends.RoleTextbox,
		State:  backends.Focused,
		Value:  "2027-03-14",
		Bounds: backends.Rect{X: 100, W: 170, H: 30},
	}
	field.Window = s.Latest().Screen.Nodes[0].Window
	s.Sees(screen).Latest().Unlisted = &record.NodeReading{
		Span: record.Span{Start: s.Tick(), End: s.Tick()},
		Node: field,
	}
	if flow := s.Clicks("save").
		Flow(); !strings.Contains(flow, "steps:\n  - type: {param: date}\n    into: {role: group, label: Date}") {
		t.Error(flow)
	}
	const before = screen + "\n  textbox label=\"Amount\" focused"
	flow := script.Start(before).Clicks("box").Types("2027-03-14").Clicks("save").Flow()
	if !strings.Contains(flow, "as_shown") {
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
	flow := script.Start(screen).Clicks("till").Sees(screen).Clicks("save").Flow()
	for _, line := range []string{
		`click: {role: row, showing: {param: from}, column: "#1", within`,
		`identity: {role: row, showing: {param: from}, column: "#1", selected: true, within`,
	} {
		if !strings.Contains(flow, line+": {role: table, label: From}}") {
			t.Errorf("want %s in\n%s", line, flow)
		}
	}
}

func TestLingeringOverAMenuMakesNoSlowStep(t *testing.T) {
	const bar, menu = "window \"App\"\n  menuitem \"File\" ref=\"file\"", "\nmenu\n  menuitem \"New\" ref=\"new\""
	s := script.Start(bar).Clicks("file").Sees(bar + menu)
	s.Waits(20 * time.Second)
	flow := s.Sees(bar + menu + "\nmenu\n  menuitem \"Customer\"").Clicks("new").Flow()
	if !strings.Contains(flow, "name: New") ||
		strings.Contains(flow, "timeout") {
		t.Error(flow)
	}
}

const customers = "window \"App\"\n  table | Code\n    row ref=\"ann\" | C-1\n    row ref=\"bob\" | C-2"

func TestArrowKeysAfterAClickOnARowNeverStayKeys(t *testing.T) {
	down := func() *script.Script {
		s := script.Start(customers)
		at := s.Cell("ann", 1).Ref
		s.Clicks(at).Does(backends.Event{Kind: backends.KeyDown, Chord: backends.Chord{Key: backends.Down}})
		return s
	}
	seen := down().Sees(customers)
	seen.Cell("bob", 1).State |= backends.Selected
	const refusal = "click that row"
	for s, want := range map[*script.Script]string{
		seen: "steps:\n  - click: {role: row, showing: {param: code}, column: Code}\n", down(): refusal,
		down().Sees(customers): refusal, down().Sees(script.Form("", "", "name")): refusal,
	} {
		flow := s.Presses("n").Sees(script.Form("", "", "name")).Clicks("save").Flow()
		if !strings.Contains(flow, want) ||
			strings.Contains(flow, "press: down") {
			t.Errorf("want %s in\n%s", want, flow)
		}
	}
}

func TestAFieldThatTakesAClickedCellsPlaceIsNotItsEditor(t *testing.T) {
	s := script.Start(customers)
	s.Clicks(s.Cell("ann", 1).Ref)
	flow := s.Types("Ann").Sees(script.Form("Ann", "", "name")).Clicks("save").Flow()
	if !strings.Contains(flow, "click: {role: row") || !strings.Contains(flow, "into: {role: textbox, label: Name}") {
		t.Error(flow)
	}
}

func TestTextThatWasReadHalfTypedIsKeptWhole(t *testing.T) {
	half := func() *script.Script {
		return script.Start(script.Form("", "", "name")).
			Types("Annabel").
			Sees(script.Form("Ann", "", "name")).
			Types("\t")
	}
	short := half()
	short.Waits(2 * record.ValueLag)
	for want, s := range map[string]*script.Script{"Annabel": half(), "Ann": short.Sees(script.Form("Ann", "", "town"))} {
		if r, flow := s.Presses("s").Compile(nil); r == nil || r.Actions[0].Text != want {
			t.Errorf("want %s in %+v\n%s", want, r, flow)
		}
	}
}

func TestCellsWhoseEditorsWereNeverReadAreKnownByWhatTheyCameToShow(t *testing.T) {
	const grid = `window "App"
  textbox label="Party" value="Quill" focused
  table | Code | Phone | Desk
    row ref="row" | C-1 | %s | %s
  button "Save" ref="save"`
	s := script.Start(fmt.Sprintf(grid, "", ""))
	s.Clicks(s.Cell("row", 2).Ref).Types("5550142\tSales\t")
	flow := s.Sees(fmt.Sprintf(grid, "5550142", "Sales")).Clicks("save").Flow()
	if !strings.Contains(flow, "{param: phone}\n    into: {role: cell, column: Phone") ||
		!strings.Contains(flow, "{param: desk}\n    into: {role: cell, column: Desk") {
		t.Error(flow)
	}
}

func TestTypingAfterATabIsNeverPutDownToTheFieldBefore(t *testing.T) {
	s := script.Start(script.Form("", "", "name")).Types("Ann").Sees(script.Form("Ann", "", "name")).Types("\tLeeds\n")
	if flow := s.Sees("window \"App\"").
		Flow(); strings.Count(flow, "- type: {param: name") != 1 ||
		!strings.Contains(flow, "as_shown") {
		t.Error(flow)
	}
}

func TestAClickInAPopupThatWasNeverReadIsNotOnWhatLiesBeneath(t *testing.T) {
	const screen = `window "App"
  menuitem "File" ref="menu" expandable
  combobox label="Type" ref="list" value=%q
  checkbox "Urgent" ref="beneath"`
	for opener, want := range map[backends.Ref]string{"list": "- choose: {param: type}", "menu": "in_popup: true"} {
		s := script.Start(fmt.Sprintf(screen, "Routine")).Clicks(opener).Clicks("beneath")
		s.Events[2].Held = false
		r, flow := s.Sees(fmt.Sprintf(screen, "Lab work")).Compile(nil)
		if !strings.Contains(flow, want) || strings.Contains(flow, "Urgent") ||
			opener == "list" && r.Actions[0].Text != "Lab work" {
			t.Errorf("want %s in\n%s", want, flow)
		}
	}
}

func TestALineBreakStaysInItsFieldWhenNoReadingKeptUp(t *testing.T) {
	s := script.Start(script.Form("", "", "name") + "\n  textbox label=\"Note\" ref=\"note\" multiline")
	r, flow := s.Clicks("note").Types("No fever.\nRest.").Presses("s").Compile(nil)
	if r == nil || strings.Count(flow, "- type:") != 1 ||
		!slices.ContainsFunc(r.Actions, func(a record.Action) bool { return a.Text == "No fever.\nRest." }) {
		t.Error(flow)
	}
}

func TestADoubleClickThatHadToBeRepeatedIsOneStep(t *testing.T) {
	s := script.Start(customers).Clicks("ann").Clicks("ann")
	s.Waits(2 * record.ValueLag)
	flow := s.Sees(customers).Clicks("ann").Clicks("ann").Sees(script.Form("", "", "name")).Clicks("save").Flow()
	if strings.Count(flow, "double_click") != 1 {
		t.Error(flow)
	}
}

// The application is behind: when the last key has been pressed, it has taken neither the click nor the text.
func TestTextGoesToTheClickedFieldThoughTheFocusHasNotYetMoved(t *testing.T) {
	s := script.Start(script.Form("", "", "name")).Types("Ann").Sees(script.Form("Ann", "", "name"))
	s.Clicks("town").Types("Leeds").Sees(script.Form("Ann", "", "name")).Presses("s")
	r, flow := s.Waits(2 * record.ValueLag).Sees(script.Form("Ann", "Leeds", "town")).Compile(nil)
	const want = "- type: {param: name}\n    into: {role: textbox, label: Name}\n" +
		"  - type: {param: town}\n    into: {role: textbox, label: Town}\n"
	if !strings.Contains(flow, want) || r.Actions[2].Text != "Leeds" {
		t.Errorf("got %+v\n%s", r, flow)
	}
}

// wantTyped checks each typing of a script, as its field's ref and its text.
func wantTyped(t *testing.T, s *script.Script, want ...string) {
	t.Helper()
	r, flow := s.Compile(nil)
	if r == nil {
		t.Fatal(flow)
	}
	var got []string
	for _, a := range r.Actions {
		if !a.Fills() {
			continue
		}
		text := a.Text
		if a.Secret {
			text += "(secret)"
		}
		got = append(got, fmt.Sprint(r.Screens[a.Before].Nodes[a.Node].Ref, ": ", text))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAClickedFieldThatIsLateToShowItsTextGetsTheRightValue(t *testing.T) {
	const pin = "\n  textbox label=\"PIN\" secret"
	for name, c := range map[string]struct{ nameAtClick, was, shows, beside, want string }{
		"behind on the name too":     {"An", "", "Leeds", "", "Leeds"},
		"behind, and never shown":    {"An", "", "", "", "Leeds"},
		"beside a password field":    {"Ann", "", "Leeds", pin, "Leeds"},
		"added to its text":          {"Ann", "North ", "North Leeds", "", "North Leeds"},
		"put in the middle":          {"Ann", "In  now", "In Leeds now", "", "In Leeds now"},
		"in place of its text":       {"Ann", "York", "Leeds", pin, "Leeds"},
		"reformatted":                {"Ann", "", "LEE-DS", "", "Leeds"},
		"completed":                  {"Ann", "", "Leeds City", "", "Leeds"},
		"cleared before it was read": {"Ann", "", "", "", "Leeds"},
	} {
		t.Run(name, func(t *testing.T) {
			form := func(name, town, focus string) string { return script.Form(name, town, focus) + c.beside }
			s := script.Start(form("", c.was, "name")).Types("Ann").Sees(form(c.nameAtClick, c.was, "name"))
			s.Clicks("town").Types("Leeds").Sees(form("Ann", c.was, "name")).Presses("s")
			s.Waits(2 * record.ValueLag).Sees(form("Ann", c.shows, "town"))
			wantTyped(t, s, "name: Ann", "town: "+c.want)
		})
	}
}

const unlockDialog = "\ndialog \"Unlock\"\n  textbox label=\"Password\" ref=\"password\" secret focused"

func TestAPasswordStaysSecretHoweverLateItsDialogIsRead(t *testing.T) {
	for _, focusRead := range []bool{true, false} {
		for _, lag := range []time.Duration{0, 2 * record.ValueLag} {
			s := script.Start(script.Form("", "", "name")).Clicks("town").Types("hunter2")
			if focusRead {
				s.Sees(script.Form("", "", "name"))
			}
			s.Types("\n").Waits(lag).Sees(script.Form("", "", "") + unlockDialog)
			wantTyped(t, s.Sees(script.Form("", "", "town")).Clicks("save"), "password: (secret)")
		}
	}
}

func TestAPasswordAskedForAfterASaveIsNotTheTextBeforeIt(t *testing.T) {
	for _, town := range []string{"", "Leeds", "LEE-DS"} {
		s := script.Start(script.Form("", "", "name")).Clicks("town").Types("Leeds").Presses("s")
		s.Waits(2 * record.ValueLag).Sees(script.Form("", town, "") + unlockDialog).Types("hunter2\n")
		wantTyped(t, s, "town: Leeds", "password: (secret)")
	}
}

func TestAFieldThatShowsLaterTypingDoesNotClaimAPassword(t *testing.T) {
	s := script.Start(script.Form("", "", "name")).Clicks("town").Types("12\n")
	s.Sees(script.Form("", "", "") + unlockDialog).Waits(2 * record.ValueLag).Sees(script.Form("", "", "town"))
	s.Types("12").Sees(script.Form("", "12", "town")).Types(" High St").Sees(script.Form("", "12 High St", "town"))
	wantTyped(t, s.Clicks("save"), "password: (secret)", "town: 12 High St")
}

func TestTextForAClickedFieldIsNotForTheCellThatItsSearchFinds(t *testing.T) {
	const list = `window "App"
  textbox label="Search" ref="search" value=%q
  table | Title
    row
      cell %q focused
  button "Save" ref="save"`
	s := script.Start(fmt.Sprintf(list, "", "Night Ferry")).Clicks("search").Types("Salt Roads\n")
	wantIn(t, s.Sees(fmt.Sprintf(list, "Salt Roads", "Salt Roads")).Clicks("save").Flow(),
		"into: {role: textbox, label: Search}")
}
