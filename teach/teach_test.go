package teach

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/test/rig/sketch"
)

// script writes a timeline by hand, so that a test decides what the recorder was quick enough to see.
type script struct {
	timeline
	now time.Time
}

func (s *script) tick() time.Time {
	s.now = s.now.Add(10 * time.Millisecond)
	return s.now
}

func (s *script) sees(outline string) *script {
	s.looks = append(
		s.looks,
		&look{span: span{s.tick(), s.tick()}, screen: &target.Screen{Snapshot: sketch.Snapshot(outline)}},
	)
	return s
}

func (s *script) event(e backends.Event) {
	e.Time = s.tick()
	s.events = append(s.events, event{Event: e, before: s.looks[len(s.looks)-1]})
}

func (s *script) place(ref backends.Ref) backends.Point {
	screen := s.looks[len(s.looks)-1].screen
	return screen.Nodes[screen.Find(ref)].Bounds.Center()
}

func (s *script) clicks(ref backends.Ref) *script { return s.drags(ref, ref, backends.Left) }

func (s *script) drags(from, to backends.Ref, button backends.Button) *script {
	s.event(backends.Event{Kind: backends.ButtonDown, At: s.place(from), Button: button, Held: true})
	s.event(backends.Event{Kind: backends.ButtonUp, At: s.place(to), Button: button})
	return s
}

func (s *script) types(text string) *script {
	named := map[rune]backends.Key{'\t': backends.Tab, '\n': backends.Enter, '\b': backends.Backspace}
	for _, r := range text {
		e := backends.Event{Kind: backends.KeyDown, Chord: backends.Chord{Key: named[r]}}
		if named[r] == "" {
			e.Chord.Key = backends.Key(strings.ToLower(string(r)))
			e.Text = string(r)
		}
		s.event(e)
	}
	return s
}

func (s *script) presses(key backends.Key) *script {
	s.event(backends.Event{Kind: backends.KeyDown, Chord: backends.Chord{Mods: backends.Ctrl, Key: key}})
	return s
}

func (s *script) compile(params map[string]string) (*Recording, string) {
	recording, _, err := interpret(&s.timeline, params)
	if err != nil {
		return nil, err.Error()
	}
	recording.Flow.Window = "App"
	bundle, err := Compile(recording, "")
	if err != nil {
		return recording, err.Error()
	}
	_, flow, _ := strings.Cut(string(bundle.Files[bundles.FlowFile]), "window: App\n")
	return recording, flow
}

func form(name, town, focus string) string {
	return strings.Replace(fmt.Sprintf(`window "App"
  heading "New customer"
  textbox label="Name" ref="name" value=%q
  textbox label="Town" ref="town" value=%q
  button "Save" ref="save"`, name, town), fmt.Sprintf("ref=%q", focus), fmt.Sprintf("ref=%q focused", focus), 1)
}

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
	start := func() *script { return new(script).sees(form("", "", "name")) }
	for name, s := range map[string]*script{
		"too fast to be seen on the way": start().types("Ann\tLeeds").sees(form("Ann", "Leeds", "town")),
		"with the focus read late":       start().types("Ann\t").sees(form("An", "", "name")).types("Leeds").sees(form("Ann", "Leeds", "town")),
		"with a typo":                    start().types("Amn\b\bnn").sees(form("Ann", "", "name")).types("\tLeeds").sees(form("Ann", "Leeds", "town")),
		"pasted":                         start().presses("v").sees(form("Ann", "", "name")).clicks("town").sees(form("Ann", "", "town")).presses("v").sees(form("Ann", "Leeds", "town")),
		"gone back to": start().clicks("town").sees(form("", "", "town")).types("Lee").sees(form("", "Lee", "town")).clicks("name").sees(form("", "Lee", "name")).
			types("Ann").sees(form("Ann", "Lee", "name")).clicks("town").sees(form("Ann", "Lee", "town")).types("ds").sees(form("Ann", "Leeds", "town")),
	} {
		recording, flow := s.clicks("save").sees(form("Ann", "Leeds", "")).compile(nil)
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

func TestAPasswordIsNeverStoredHoweverLateTheScreenIsRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		user := rapid.StringMatching(`[a-z]{2,6}`).Draw(t, "user")
		password := rapid.StringMatching(`[a-z]{0,2}[0-9#!]{4}[A-Z]{2}`).Draw(t, "password")
		keys := []rune(user + "\t" + password)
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
		s := new(script).sees(signIn(0))
		taken := 0
		for i, key := range keys {
			s.types(string(key))
			if rapid.Bool().Draw(t, "read") {
				taken = rapid.IntRange(taken, i+1).Draw(t, "keys that the application has taken")
				s.sees(signIn(taken))
			}
		}
		recording, flow := s.types("\n").
			sees(form("", "", "")).
			clicks("save").
			sees(form("", "", "")).
			compile(map[string]string{"password": password})
		stored, err := json.Marshal(recording)
		if secret := password[len(password)-6:]; err != nil || strings.Contains(string(stored)+flow, secret) {
			t.Fatalf("the password is in\n%s\n%s", flow, stored)
		}
	})
}

func TestASignInThatWasNeverSeenKeepsItsUser(t *testing.T) {
	const signIn = "window \"App\"\n  textbox label=\"User\" ref=\"user\"\n  textbox label=\"Password\" secret"
	_, flow := new(
		script,
	).sees(signIn).
		clicks("user").
		types("nurse\thunter2\n").
		sees(form("", "", "")).
		clicks("save").
		compile(nil)
	if !strings.Contains(flow, "  password: {type: secret}\n  user: {type: text}\n") {
		t.Error(flow)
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
	start := func() *script { return new(script).sees(fmt.Sprintf(screen, "")) }
	for want, s := range map[string]*script{
		"double_click: {role: row, showing: {param: code}, column: Code}": start().clicks("ann").clicks("ann"),
		"right_click: {role: button, name: Basket}":                       start().drags("basket", "basket", backends.Right),
		"to: {role: button, name: Basket}":                                start().drags("ann", "basket", backends.Left),
		"expand: {role: expander, name: More}":                            start().clicks("more").sees(fmt.Sprintf(screen, "expanded")),
		"middle button":                                                   start().drags("map", "map", backends.Middle),
		"nothing was done":                                                start(),
	} {
		if _, flow := s.compile(nil); !strings.Contains(flow, want) {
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
		_, flow := new(
			script,
		).sees(form("", "", "name")).
			types(c.typed).
			sees(form(c.typed, "", "name")).
			clicks("save").
			compile(params)
		if !strings.Contains(flow, c.want) {
			t.Errorf("%s: want %s in\n%s", c.typed, c.want, flow)
		}
	}
}
