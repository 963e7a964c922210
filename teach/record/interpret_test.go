package record_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/teach/record"

	"github.com/reprise/reprise/test/rig/script"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

const customerFlow = `params:
  name: {type: text}
  town: {type: text}
steps:
  - type: {param: name}
    into: {role: textbox, label: Name}
  - type: {param: town}
    into: {role: textbox, label: Town}
  - click: {role: button, name: Save}
    identity: {role: heading, name: New customer}
    saves: unchecked
`

func TestKeystrokesCollapseIntoEachFieldsFinalText(t *testing.T) {
	form := script.Form
	start := func() *script.Script { return script.Start(form("", "", "name")) }
	filled := form("Ann", "Leeds", "town")
	for name, s := range map[string]*script.Script{
		"too fast to be seen on the way": start().Types("Ann\tLeeds").Sees(filled),
		"with the focus read late": start().Types("Ann\t").Sees(form("An", "", "name")).
			Types("Leeds").Sees(filled),
		"with a typo": start().Types("Amn\b\bnn").Sees(form("Ann", "", "name")).
			Types("\tLeeds").Sees(filled),
		"pasted": start().Presses("v").Sees(form("Ann", "", "name")).
			Clicks("town").Sees(form("Ann", "", "town")).Presses("v").Sees(filled),
		"gone back to": start().
			Clicks("town").Sees(form("", "", "town")).Types("Lee").Sees(form("", "Lee", "town")).
			Clicks("name").Sees(form("", "Lee", "name")).Types("Ann").Sees(form("Ann", "Lee", "name")).
			Clicks("town").Sees(form("Ann", "Lee", "town")).Types("ds").Sees(filled),
	} {
		recording, flow := s.Clicks("save").Sees(script.Form("Ann", "Leeds", "")).Compile(nil)
		if diff := cmp.Diff(customerFlow, flow); diff != "" {
			t.Errorf("%s: %s", name, diff)
			continue
		}
		var texts []string
		for _, a := range recording.Actions {
			if a.Kind == bundles.Type {
				texts = append(texts, a.Text)
			}
		}
		if got := strings.Join(texts, ","); got != "Ann,Leeds" {
			t.Errorf("%s: the texts are %q", name, got)
		}
	}
}

// signInAfter draws a sign-in that has taken so many keys of a user's name, a Tab and a password.
func signInAfter(user string, taken int) string {
	const screen = `window "App"
  textbox label="User" ref="user" value=%q %s
  textbox label="Password" ref="password" secret %s`
	if taken > len(user) {
		return fmt.Sprintf(screen, user, "", "focused")
	}
	return fmt.Sprintf(screen, user[:taken], "focused", "")
}

func TestAPasswordIsNeverStoredHoweverLateTheScreenIsRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		user := rapid.StringMatching(`[a-z]{2,6}`).Draw(t, "user")
		password := rapid.StringMatching(`[a-z]{0,2}[0-9#!]{4}[A-Z]{2}`).Draw(t, "password")
		keys := []rune(user + "\t" + password)
		signIn := func(taken int) string { return signInAfter(user, taken) }
		s := script.Start(signIn(0))
		taken := 0
		for i, key := range keys {
			s.Types(string(key))
			if rapid.Bool().Draw(t, "read") {
				taken = rapid.IntRange(taken, i+1).Draw(t, "keys that the application has taken")
				s.Sees(signIn(taken))
			}
		}
		recording, flow := s.Types("\n").
			Sees(script.Form("", "", "")).
			Clicks("save").
			Sees(script.Form("", "", "")).
			Compile(map[string]string{"password": password})
		stored, err := json.Marshal(recording)
		if secret := password[len(password)-6:]; err != nil || strings.Contains(string(stored)+flow, secret) {
			t.Fatalf("the password is in\n%s\n%s", flow, stored)
		}
	})
}

func TestASignInThatWasNeverSeenKeepsItsUser(t *testing.T) {
	const signIn = "window \"App\"\n  textbox label=\"User\" ref=\"user\"\n  textbox label=\"Password\" secret"
	flow := script.Start(signIn).
		Clicks("user").
		Types("nurse\thunter2\n").
		Sees(script.Form("", "", "")).
		Clicks("save").
		Flow()
	if !strings.Contains(flow, "  password: {type: secret}\n  user: {type: text}\n") {
		t.Error(flow)
	}
}

func TestAReadingThatSpansASignInDoesNotTakeItsUserForAPassword(t *testing.T) {
	const signIn = "window \"App\"\n  textbox label=\"User\" ref=\"user\"\n  textbox label=\"Password\" secret"
	s := script.Start(signIn).Clicks("user")
	began := s.Tick()
	s.Types("nurse\thunter2").Sees(signIn + " focused").Latest().Start = began
	flow := s.Types("\n").Sees(script.Form("", "", "")).Clicks("save").Flow()
	wantIn(t, flow, "  password: {type: secret}\n  user: {type: text}\n")
}

func TestAPasswordThatWasNeverSeenWithTheFocusGoesToTheFieldBelow(t *testing.T) {
	const signIn = `window "App" at=0,0,600,400
  textbox label="Password" secret at=100,140,200,30
  textbox label="User" ref="user" at=100,100,200,30`
	s := script.Start(signIn).Clicks("user").Types("nurse\thunter2").Sees(script.Form("", "", ""))
	flow := s.Types("\n").Sees(script.Form("", "", "")).Clicks("save").Flow()
	wantIn(t, flow, "  password: {type: secret}\n  user: {type: text}\n")
}

func TestAPasswordAfterAClickOnARememberedUserStaysSecret(t *testing.T) {
	const signIn = `window "App"
  textbox label="User" ref="user" value="nurse"
  textbox label="Password" secret`
	s := script.Start(signIn).Clicks("user").Types("hunter2\t481516").Sees(signIn + " focused")
	flow := s.Types("\n").Sees(script.Form("", "", "")).Clicks("save").Flow()
	if strings.Contains(flow, "{type: text}") {
		t.Errorf("the password is taken for text:\n%s", flow)
	}
}

func TestEachGestureBecomesItsStep(t *testing.T) {
	const screen = `window "App"
  table | Code | Name
    row ref="ann" | C-1 | Ann
    row | C-2 | Ann
  canvas label="Map" ref="map"
  expander "More" ref="more" %s
  button "Basket" ref="basket"`
	start := func() *script.Script { return script.Start(fmt.Sprintf(screen, "")) }
	for want, s := range map[string]*script.Script{
		"double_click: {role: row, showing: {param: code}, column: Code}": start().Clicks("ann").Clicks("ann"),
		"right_click: {role: button, name: Basket}":                       start().Drags("basket", "basket", backends.Right),
		"to: {role: button, name: Basket}":                                start().Drags("ann", "basket", backends.Left),
		"expand: {role: expander, name: More}":                            start().Clicks("more").Sees(fmt.Sprintf(screen, "expanded")),
		"middle_click: {role: canvas, label: Map":                         start().Drags("map", "map", backends.Middle),
		"nothing was done":                                                start(),
	} {
		if flow := s.Flow(); !strings.Contains(flow, want) {
			t.Errorf("want %s in\n%s", want, flow)
		}
	}
}

func TestAValueIsTypedOnlyWhenItReadsOneWay(t *testing.T) {
	for _, c := range []struct{ typed, named, want string }{
		{"2027-03-04", "", "{type: date}"},
		{"24.03.2027", "", "{type: date, format: DD.MM.YYYY}"},
		{"03/24/2027", "", "{type: date, format: MM/DD/YYYY}"},
		{"03/04/2027", "", "{type: text}"},
		{"03/03/2027", "", "{type: text}"},
		{"03/04/2027", "2027-04-03", "{type: date, format: DD/MM/YYYY}"},
		{"12,50", "", `{type: number, format: "0,0"}`},
		{"1.250", "", "{type: text}"},
		{"00123", "", "{type: text}"},
		{"Ann", "Anne", "neither typed nor picked"},
	} {
		params := map[string]string{}
		if c.named != "" {
			params["name"] = c.named
		}
		_, flow := script.Start(script.Form("", "", "name")).
			Types(c.typed).
			Sees(script.Form(c.typed, "", "name")).
			Clicks("save").
			Compile(params)
		if !strings.Contains(flow, c.want) {
			t.Errorf("%s: want %s in\n%s", c.typed, c.want, flow)
		}
	}
}

func TestWorkingAListIsOneChoiceOrNone(t *testing.T) {
	closed := func(value string) string {
		return fmt.Sprintf("window \"App\"\n  combobox label=\"Type\" ref=\"list\" focused value=%q", value)
	}
	open := closed("Routine") + "\nmenu\n  option \"Routine\"\n  option \"Urgent\" ref=\"urgent\""
	start := func() *script.Script { return script.Start(closed("Routine")) }
	for name, c := range map[string]struct {
		shown *script.Script
		want  string
	}{
		"by mouse":       {start().Clicks("list").Sees(open).Clicks("urgent").Sees(closed("Urgent")), "choose Urgent"},
		"by an arrow":    {start().Does(key(backends.Down)).Sees(closed("Urgent")), "choose Urgent"},
		"never read":     {start().Does(key(backends.Down)), "press "},
		"opened only":    {start().Clicks("list").Sees(open).Does(key(backends.Escape)).Sees(closed("Routine")), ""},
		"the same again": {start().Clicks("list").Sees(open).Types("\n").Sees(closed("Routine")), "choose Routine"},
	} {
		r, _, err := record.Interpret(&c.shown.Presses("s").Timeline, nil)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got := ""
		for _, a := range r.Actions[:len(r.Actions)-1] {
			got += fmt.Sprint(a.Kind, " ", a.Text)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
