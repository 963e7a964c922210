package target_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/test/rig/sketch"
)

func screen(outline string) *target.Screen { return &target.Screen{Snapshot: sketch.Snapshot(outline)} }

func known(pairs ...string) target.Known {
	var k target.Known
	params, values := map[string]bundles.Param{}, map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		params[pair[0]] = bundles.Param{Type: bundles.Text}
		values[pair[0]] = pair[1]
		k.Selectors = append(k.Selectors, pair[0])
	}
	k.Values = bundles.NewValues(params, values)
	return k
}

func parse(t *testing.T, text string) *bundles.Target {
	t.Helper()
	var parsed bundles.Target
	if _, err := strictyaml.Decode("target", []byte(text), &parsed); err != nil {
		t.Fatal(err)
	}
	return &parsed
}

func TestDescribe(t *testing.T) {
	for want, outline := range map[string]string{
		`{role: button, name: Save}`: `
			window
			  button "Save" ref="it"
			  button "Save as"`,
		`{role: textbox, label: Date}`: `
			window
			  label "Reason" at=0,0,80,30
			  textbox at=100,0,200,30
			  label "Date:" at=0,40,80,30
			  textbox ref="it" value="today" at=100,40,200,30`,
		`{role: textbox, label: Town}`: `
			window
			  label "Street" at=0,0,80,20
			  label "Town" at=220,0,80,20
			  textbox at=0,24,200,30
			  textbox ref="it" at=220,24,200,30`,
		`{role: textbox, label: Name, within: {role: group, label: Address}}`: `
			window
			  textbox label="Name"
			  group
			    label "Address"
			    textbox label="Name" ref="it"`,
		`{role: textbox, label: Name, outside: {role: group, name: Address}}`: `
			window
			  textbox label="Name" ref="it"
			  group "Address"
			    textbox label="Name"`,
		`{role: button, name: Add, nth: 2, of: 2}`: `
			window
			  button "Add"
			  button "Add" ref="it" id="gtk-1234"`,
		`{role: button, name: OK, within: {role: dialog, mentioning: Discharge}}`: `
			window
			  table | Name
			    row | Alma Reyes
			dialog "Discharge Alma Reyes"
			  button "OK" ref="it"`,
		`{role: row, showing: {param: mrn}, column: MRN}`: `
			window
			  table | Name | MRN
			    row | Phil | A-100
			    row ref="it" | Phil | A-10`,
		`{role: row, showing: Parties, column: "#1"}`: `
			window
			  table
			    row expandable | Party
			    row ref="it" | Parties`,
	} {
		s := screen(outline)
		got, err := target.Describe(s, s.Find("it"), known("mrn", "A-10"))
		if err != nil || strictyaml.Inline(got) != want {
			t.Errorf("got %v, %v; want %s", got, err, want)
		}
	}
}

func TestARecordsRowIsNeverDescribedByItsText(t *testing.T) {
	s := screen("window\n  table | Name\n    row ref=\"it\" | Alma Reyes")
	if _, err := target.Describe(s, s.Find("it"), known("mrn", "A-10")); !errors.Is(err, target.ErrNoSelector) {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsDescribedResolvesToItself(t *testing.T) {
	lines := rapid.SampledFrom([]string{
		`button "Save"`,
		`button "save…"`,
		`button`,
		`textbox label="Name"`,
		`textbox`,
		`label "Name"`,
		`checkbox "Active"`,
		`group`,
		`group "Address"`,
		`toolbar`,
		`tab "General"`,
		`button "Item 2" id="item"`,
	})
	rapid.Check(t, func(t *rapid.T) {
		outline, depth := "window", 1
		for range rapid.IntRange(1, 25).Draw(t, "elements") {
			depth = rapid.IntRange(1, depth).Draw(t, "depth")
			line := lines.Draw(t, "line")
			outline += "\n" + strings.Repeat("  ", depth) + line
			if strings.HasPrefix(line, "group") || line == "toolbar" {
				depth++
			}
		}
		s := screen(outline)
		k := known()
		for i := range s.Nodes {
			described, err := target.Describe(s, i, k)
			if err != nil {
				t.Fatalf("element %d: %v\n%s", i, err, outline)
			}
			if found, err := target.Resolve(s, described, k.Values); found != i {
				t.Fatalf("%v gives %d, %v; want %d\n%s", described, found, err, i, outline)
			}
		}
	})
}

func TestOnlyCosmeticDifferencesInALabelMatch(t *testing.T) {
	for _, c := range []struct {
		recorded, live string
		match          bool
	}{
		{"Save", "_SAVE…", true}, {"E-mail", "Email:", true}, {"保存", "保存(&S)", true}, {"Inbox", "Inbox (3)", true},
		{"Save", "Save all", false}, {"Save", "Don't save", false}, {"Rate 1.5", "Rate 15", false}, {"<", "<<", false}, {"A+", "A-", false},
	} {
		s := screen(fmt.Sprintf("window\n  button %q", c.live))
		if _, err := target.Resolve(s, &bundles.Target{Role: backends.RoleButton, Name: c.recorded},
			bundles.Values{}); (err == nil) != c.match {
			t.Errorf("%q against %q: %v", c.recorded, c.live, err)
		}
	}
}

func TestValuesMatchWhole(t *testing.T) {
	for text, want := range map[string]bool{
		"Visit for A-10": true, "A-10, Phil": true, "(A-10)": true, "A-100 and A-10.": true,
		"A-100": false, "AA-10": false, "A-10-B": false, "A-10.5": false, "X/A-10": false, "a-10": false, "A-1O": false,
	} {
		if got := target.Mention(text, "A-10") >= 0; got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestRowsOutOfViewCount(t *testing.T) {
	row := parse(t, "{role: row, showing: {param: mrn}, column: MRN}")
	resolve := func(mrn string, column ...string) error {
		s := screen("window\n  table ref=\"list\" rows=4 | Name | MRN\n    row | Phil | A-10\n    row | A-7 | A-100")
		if column != nil {
			s.Columns = []target.Column{{Table: "list", Index: 1, Cells: column}}
		}
		_, err := target.Resolve(s, row, known("mrn", mrn).Values)
		return err
	}
	for _, c := range []struct{ got, want error }{
		{resolve("A-10"), target.Unread{Table: "list", Column: 1}},
		{resolve("A-10", "A-10", "A-100", "A-1", "A-101"), nil},
		{resolve("A-10", "A-10", "A-100", "A-1", "A-10"), target.Mismatch{Target: row, Count: 2}},
		{resolve("A-1", "A-10", "A-100", "A-1", "A-101"), target.OutOfView{Table: "list", Row: 2}},
		{resolve("A-7", "A-10", "A-100", "A-1", "A-101"), target.Mismatch{Target: row}},
		{resolve("A-10", "A-10", "A-100", "A-1"), target.ErrListChanged},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("got %v, want %v", c.got, c.want)
		}
	}
}

func TestABandIsNeverAnEchoOrAStatusLine(t *testing.T) {
	const common = `window
  textbox label="Search" value="A-10" ref="search"
  status
    label "Saved A-10"
  table | MRN
    row selected | A-10
`
	for outline, want := range map[string]string{
		common + `  heading "Visit for A-10 Phil"`:     "{role: heading, showing: {param: mrn}}",
		common + `  textbox label="Code" value="A-10"`: "{role: textbox, label: Code, showing: {param: mrn}}",
		common + `  heading "Visit"`:                   "{role: row, showing: {param: mrn}, column: MRN, selected: true}",
	} {
		if got := target.Band(screen(outline), 0, known("mrn", "A-10"), []backends.Ref{"search"}).
			InlineYAML(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPin(t *testing.T) {
	main := func(title string, pid int) backends.Window {
		return backends.Window{Kind: backends.MainWindow, Title: title, PID: pid}
	}
	terminal := main("reprise record --window Clinic", 9)
	dialog := backends.Window{Kind: backends.DialogWindow, Title: "Clinic", PID: 1}
	for want, windows := range map[string][]backends.Window{
		"*Alma Reyes - Clinic <nil>": {terminal, main("*Alma Reyes - Clinic", 1), dialog},
		"Clinic <nil>":               {terminal, dialog},
		"Clinical notes <nil>":       {main("Clinical notes", 1)},
		"Phil — Clinic <nil>":        {main("Clinic", 1), main("Phil — Clinic", 1)},
		" 3 windows match":           {main("Clinic", 0), main("Clinic", 0), main("Clinic", 0)},
		" 2 windows match":           {main("Clinic", 1), main("Phil — Clinic", 2)},
		" no window is titled":       {main("Accounts", 1)},
	} {
		if w, err := target.Pin(windows, "Clinic", ""); !strings.HasPrefix(fmt.Sprint(w.Title, " ", err), want) {
			t.Errorf("got %q, %v; want %s", w.Title, err, want)
		}
	}
}
