package compile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/teach/compile"
	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/script"
	"github.com/reprise/reprise/verifier/connect"
	"github.com/reprise/reprise/verifier/learn"
)

// watched compiles a demonstration during which a database was written. With no schema, none is watched.
func watched(t *testing.T, s *script.Script, schema, write string) *bundles.Bundle {
	t.Helper()
	recording, _, err := record.Interpret(&s.Timeline, nil)
	rig.Check(t, err)
	recording.Flow.Window = "App"
	if schema != "" {
		db := dbrig.SQLite(t)
		db.Run(t, schema)
		reader, err := connect.Open(t.Context(), db.URL)
		rig.Check(t, err)
		defer reader.Close()
		tracker, err := learn.Track(t.Context(), reader)
		rig.Check(t, err)
		defer tracker.Close()
		_, err = tracker.Mark(t.Context())
		rig.Check(t, err)
		db.Run(t, write)
		recording.Evidence, err = tracker.Finish(t.Context(), record.SoughtTexts(recording)...)
		rig.Check(t, err)
	}
	bundle, err := compile.Bundle(recording, "")
	rig.Check(t, err)
	return bundle
}

// noteAfter clicks the element "it" among some, and then saves a note.
func noteAfter(elements string) *script.Script {
	start := "window \"App\"\n" + elements
	form := func(note string) string {
		return fmt.Sprintf(
			"%s\n  textbox label=\"Note\" ref=\"note\" focused value=%q\n  button \"Save\" ref=\"save\"",
			start,
			note,
		)
	}
	return script.Start(start).Clicks("it").Sees(form("")).Types("Rang").Sees(form("Rang")).Clicks("save").Sees(start)
}

func TestEvidenceTellsARecordFromAPlace(t *testing.T) {
	const (
		members = `CREATE TABLE member (id INTEGER PRIMARY KEY, name TEXT, given TEXT, family TEXT, about TEXT);
			INSERT INTO member VALUES (71, 'Wren Hall', 'Wren', 'Hall', '{"nick": "Birdie"}'), (72, 'Otto Vane', 'Otto', 'Vane', '');
			CREATE TABLE call (id INTEGER PRIMARY KEY, member_id INTEGER REFERENCES member, note TEXT);`
		topics = members + `CREATE TABLE topic (name TEXT); INSERT INTO topic VALUES ('Calls');`
		menu   = topics + `INSERT INTO topic VALUES ('Reports'), ('Setup');`
		large  = members + `CREATE TABLE stock AS
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000) SELECT 'part' || i AS part FROM n;`
		numbered = members + `ALTER TABLE call ADD COLUMN weight INTEGER DEFAULT 1;
			CREATE TABLE counter (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO counter VALUES (1, 'Calls');`
		logged = members + `CREATE TABLE page_log (id INTEGER PRIMARY KEY, page TEXT);
			CREATE TRIGGER logs AFTER INSERT ON call BEGIN INSERT INTO page_log (page) VALUES ('Calls'); END;`
		write   = `INSERT INTO call (member_id, note) VALUES (71, 'Rang')`
		sidebar = "  table\n    row | Reports\n    row ref=\"it\" | Calls\n    row | Setup"
	)
	list := func(first, second string) string {
		return fmt.Sprintf("  table\n    row ref=\"it\" | %s\n    row | %s", first, second)
	}
	for name, c := range map[string]struct {
		screen, schema, want string
		asks                 bool
	}{
		"a sidebar":                         {sidebar, members, `click row showing "Calls"`, false},
		"a sidebar and a large database":    {sidebar, large, `click row showing "Calls"`, true},
		"an item that a row holds too":      {sidebar, topics, `click row showing "Calls"`, true},
		"a list that a table holds":         {sidebar, menu, `click row showing {record}`, true},
		"a sidebar and no database":         {sidebar, "", `click row showing {record}`, true},
		"a record in a list with no header": {list("Wren Hall", "Otto Vane"), large, `click row showing {member}`, false},
		"a name from two columns":           {list("Hall, Wren", "Vane, Otto"), members, `click row showing {record}`, false},
		"a name inside a document":          {list("Birdie", "Otter"), members, `click row showing {record}`, true},
		"a number in a dress":               {list("No. 0071", "No. 0072"), members, `click row showing {record}`, true},
		"a record in a tree": {
			"  table\n    row expandable expanded | Choir\n    row ref=\"it\" | Wren Hall", members,
			`click row showing {member}`, true,
		},
		"a tree and no database": {
			"  table\n    row expandable expanded | Office\n    row ref=\"it\" | Calls", "",
			`click row showing "Calls"`, true,
		},
		"a link to a place":    {`  link "Calls" ref="it"`, members, `click link "Calls"`, false},
		"a link to a record":   {`  link "Wren Hall" ref="it"`, members, `click link showing {member}`, false},
		"a record as a button": {`  button "Wren Hall" ref="it"`, members, `click button showing {member}`, false},
		"a link with a record's code": {
			`  link "Card C-0071" ref="it"`,
			members + `ALTER TABLE member ADD code; UPDATE member SET code = 'C-00' || id`,
			`click link showing {code}`, true,
		},
		"a button that is called after a record": {
			"  button \"Ring Wren Hall\" ref=\"it\"\n  button \"Ring Otto Vane\"", members,
			`click button "Ring" for {member}`, false,
		},
		"a command with a stored word": {
			"  link \"Ring Hall\" ref=\"it\"\n  link \"Ring Office\"", members,
			`click link "Ring Hall"`, false,
		},
		"a record's card": {
			`  group
    label "Otto Vane"
    button "Call"
  group
    label "Wren Hall"
    button "Call" ref="it"`, members, `click button "Call" after {member}`, false,
		},
		"a row that others equal": {
			"  table | Name\n    row ref=\"it\" | Wren Hall\n    row | Wren Hall", "",
			`click row showing {record}`, false,
		},
		"an item in a row that a number matches": {sidebar, numbered, `click row showing "Calls"`, true},
		"a place that a log names":               {sidebar, logged, `click row showing "Calls"`, false},
		"a row that two cells tell apart": {
			"  table | Given | Family\n    row ref=\"it\" | Wren | Hall\n    row | Wren | Vane\n    row | Otto | Hall", "",
			`click row showing {given} and {family}`, false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bundle := watched(t, noteAfter(c.screen), c.schema, write)
			flow := bundle.Flow
			if got := flow.Steps[0].String(); got != c.want || (len(flow.Questions) > 0) != c.asks {
				t.Errorf("got %s with the questions %v; want %s, asked: %t", got, flow.Questions, c.want, c.asks)
			}
			text := string(bundle.Files[bundles.FlowFile]) + string(bundle.Files[bundles.ScreensFile])
			for _, private := range []string{"Wren", "Otto", "Birdie", "0071"} {
				if strings.Contains(text, private) {
					t.Errorf("the bundle holds %q:\n%s", private, text)
				}
			}
		})
	}
}

func TestABandIsNoBannerAndEachSaveHasOne(t *testing.T) {
	const banner = "window \"App\"\n  heading \"Harbour Office\"\n"
	for want, title := range map[string]string{
		`heading "New berth"`:   `heading "New berth"`,
		`group "Berth"`:         `group "Berth"`,
		`label "Berth details"`: `label "Berth details"`,
		`textbox "Note"`:        `heading "Berths in March"`,
	} {
		form := func(note string) string {
			return fmt.Sprintf(
				"%s  %s\n  textbox label=\"Note\" ref=\"note\" focused value=%q\n  button \"Save\" ref=\"save\"",
				banner,
				title,
				note,
			)
		}
		start := banner + `  button "Berth" ref="it"`
		s := script.Start(start).Clicks("it").Sees(form("")).Types("Rang").Sees(form("Rang")).Clicks("save").Sees(start)
		steps := watched(t, s, "", "").Flow.Steps
		if band := steps[len(steps)-1].Identity; len(band) != 1 || band[0].String() != want {
			t.Errorf("got %v, want %s", band, want)
		}
	}
}

func TestParametersAreNamedAsAPersonWould(t *testing.T) {
	const stored = `CREATE TABLE berth (id INTEGER PRIMARY KEY, hullLength TEXT)`
	for _, c := range []struct{ want, before, field, schema string }{
		{want: "username", field: `  textbox label="Username (required)"`},
		{want: "email", field: `  textbox label="Email * required"`},
		{want: "surname", field: `  textbox "Enter your surname…"`},
		{want: "search", field: `  textbox "Search (for more ways, click the gear at the left)"`},
		{want: "max_draught", field: `  textbox label="Max. draught"`},
		{want: "draught", field: `  textbox label="Draught. It is measured in metres at low tide"`},
		{want: "length", before: `  group "Hull"`, field: `    textbox label="Length: Hull"`},
		{want: "hull", before: `  group "Hull"`, field: `    textbox`},
		{want: "owner", field: `  textbox "e.g. Wren Hall" id="id_owner"`},
		{want: "hull_length", before: `  label "Su"`, field: `  textbox`, schema: stored},
		{want: "metres", before: "  table | Metres\n    row\n      cell", field: `        textbox`},
	} {
		form := func(text string) string {
			lines := []string{
				`window "App"`,
				c.before,
				c.field + fmt.Sprintf(` ref="it" focused value=%q`, text),
				`  button "Save" ref="save"`,
			}
			return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
		}
		s := script.Start(form("")).Types("Nine").Sees(form("Nine")).Clicks("save").Sees(form(""))
		flow := watched(t, s, c.schema, `INSERT INTO berth (hullLength) VALUES ('Nine')`).Flow
		if diff := cmp.Diff([]string{c.want}, flow.Steps[0].Params()); diff != "" {
			t.Errorf("%s: %s", c.field, diff)
		}
	}
}

func TestAFormTitledLikeItsLinkKeepsItsHeading(t *testing.T) {
	const list = "window \"App\"\n  link \"New berth\" ref=\"it\"\n  table | State\n    row | New"
	form := func(note string) string {
		return fmt.Sprintf(`window "App"
  heading "New berth"
  textbox label="Note" focused value=%q
  button "Save" ref="save"`, note)
	}
	s := script.Start(list).Clicks("it").Sees(form("")).Types("Rang").Sees(form("Rang")).Clicks("save").Sees(list)
	if band := watched(t, s, "", "").Flow.Steps[2].Identity; band[0].Name != "New berth" {
		t.Errorf("got %v", band)
	}
}

func TestAControlInARowWithNoTextNeedsNoRecord(t *testing.T) {
	layout := "  table\n    row\n      cell\n        button \"Call\" ref=\"it\"\n    row\n      cell"
	if got := watched(t, noteAfter(layout), "", "").Flow.Steps[0].String(); got != `click button "Call"` {
		t.Errorf("got %s", got)
	}
}
