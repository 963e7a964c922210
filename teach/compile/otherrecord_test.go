package compile_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/test/rig/script"
	"github.com/reprise/reprise/test/rig/sketch"
)

// The parts of an invented application. NAME, KEY and SLUG stand for a member's, and REF for an element's handle.
var (
	menus = []string{
		"  table\n    row | Reports\n    row ref=\"menu\" | Members",
		"  table\n    row expandable expanded | Office\n    row ref=\"menu\" | Members",
		"  table\n    row\n      cell \"Members\"\n        link \"Members\" ref=\"menu\"",
		`  link "Members" ref="menu"`,
		`  button "Members" ref="menu"`,
	}
	listings = []struct{ head, entry string }{
		{"  table | Name | Number", `    row ref="REF" | NAME | KEY`},
		{"  table", `    row ref="REF" | NAME`},
		{"  table | Name", "    row\n      cell \"NAME\"\n        link \"NAME\" ref=\"REF\" id=\"open-KEY\""},
		{
			"  table | Name | Action",
			"    row | NAME\n      cell \"Edit\" index=1\n        button \"Edit\" ref=\"REF\" id=\"edit-SLUG\"",
		},
		{"  group", `    link "NAME" ref="REF" id="SLUG"`},
		{"  group", "    group\n      heading \"NAME\"\n      button \"Edit\" ref=\"REF\" id=\"editKEY\""},
		{"  group", `    button "Edit NAME" ref="REF"`},
		{"  group", "    link \"Remove NAME\"\n    link \"Edit NAME\" ref=\"REF\""},
		{"  group", `    link "NAME (KEY)" ref="REF"`},
	}
	formTitles = []string{
		`  heading "NAME"`,
		`  heading "Member KEY: NAME"`,
		"  heading \"Change member\"\n  label \"NAME\"",
		`  textbox label="Name" value="NAME"`,
		`  group "Details of NAME"`,
	}
	noteFields = []string{
		`  textbox label="Note" id="note-KEY"`,
		`  textbox label="Note" id="SLUG-note"`,
		`  textbox label="Note on NAME"`,
		"  label \"Note\"\n  textbox",
	}
	saveButtons = []string{`  button "Save" id="save-KEY"`, `  button "Save NAME"`, `  button "Save changes to #KEY"`}
)

const (
	registerSchema = `CREATE TABLE member (id INTEGER PRIMARY KEY, name TEXT, note TEXT);
		INSERT INTO member VALUES (7131, 'Wren Hall', ''), (7242, 'Otto Vane', ''), (7353, 'Ida Marsh', '')`
	registerWrite = `UPDATE member SET note = 'Rang' WHERE id = 7131`
)

var (
	shown = member{"7131", "Wren Hall"}
	other = member{"7242", "Otto Vane"}
	third = member{"7353", "Ida Marsh"}
	// membersText fits the names and keys of the first two, however they are spelt.
	membersText = regexp.MustCompile(`(?i)wren|otto|7131|7242`)
)

func holdsMembers(b *bundles.Bundle) bool {
	return membersText.Match(b.Files[bundles.FlowFile]) || membersText.Match(b.Files[bundles.ScreensFile])
}

type member struct{ key, name string }

func (m member) fill(part string) string {
	slug := strings.ReplaceAll(strings.ToLower(m.name), " ", "-")
	return strings.NewReplacer("NAME", m.name, "KEY", m.key, "SLUG", slug, "REF", m.key).Replace(part)
}

// register is an application in which a note is added to a member.
type register struct{ menu, head, entry, title, note, save string }

func newRegister(random *rand.Rand) register {
	one := func(parts []string) string { return parts[random.IntN(len(parts))] }
	listing := listings[random.IntN(len(listings))]
	return register{one(menus), listing.head, listing.entry, one(formTitles), one(noteFields), one(saveButtons)}
}

func (r register) home() string { return "window \"App\"\n  heading \"Harbour Club\"\n" + r.menu }

func (r register) list(members ...member) string {
	lines := []string{r.home(), r.head}
	for _, m := range members {
		lines = append(lines, m.fill(r.entry))
	}
	return strings.Join(lines, "\n")
}

// form has extra, which only some members' forms have, above the note.
func (r register) form(m member, extra, note string) string {
	field := fmt.Sprintf(`%s ref="note" focused value=%q`, r.note, note)
	body := extra + "\n" + field + "\n" + r.save + ` ref="save"`
	if strings.HasPrefix(r.title, "  group") {
		body = strings.ReplaceAll(body, "\n", "\n  ")
	}
	return m.fill(r.home() + "\n" + r.title + body)
}

func TestABundleHoldsNothingOfItsRecordAndFitsAnother(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			app := newRegister(rand.New(rand.NewPCG(seed, 0)))
			s := script.Start(app.home()).Clicks("menu").Sees(app.list(other, shown, third)).
				Clicks(backends.Ref(shown.key)).Sees(app.form(shown, "", "")).
				Types("Rang").Sees(app.form(shown, "", "Rang")).Clicks("save").Sees(app.home())
			bundle := watched(t, s, registerSchema, registerWrite)
			flow := bundle.Flow
			if len(flow.Steps) != 4 || len(flow.Params) != 2 || len(flow.Steps[1].Params()) == 0 ||
				holdsMembers(bundle) {
				t.Fatalf("%+v gives\n%s%s", app, flow.Marshal(), bundle.Files[bundles.ScreensFile])
			}
			values := bundles.NewValues(flow.Params, map[string]string{flow.Steps[1].Params()[0]: other.name})
			form := app.form(other, "\n  textbox label=\"Guardian\"", "")
			screens := []string{app.home(), app.list(third, shown, member{"7464", "Otto Vanek"}, other), form, form}
			for i, want := range []backends.Ref{"menu", backends.Ref(other.key), "note", "save"} {
				screen := &target.Screen{Snapshot: sketch.Snapshot(screens[i])}
				got, err := target.Resolve(screen, flow.Steps[i].Target(), values)
				if err != nil || got != screen.Find(want) {
					t.Errorf("%s gives %d, %v in\n%s", &flow.Steps[i], got, err, screens[i])
				}
			}
			for _, open := range []member{other, shown} {
				screen := &target.Screen{Snapshot: sketch.Snapshot(app.form(open, "", ""))}
				if err := driver.Identified(screen, flow.Steps[3].Identity, values); (err == nil) != (open == other) {
					t.Errorf("%+v: the band %v on the form of %s: %v", app, flow.Steps[3].Identity, open.name, err)
				}
			}
		})
	}
}

func TestAStepOnAPickedRecordsPageFitsAnother(t *testing.T) {
	for _, control := range []string{
		`link "NAME"`,
		"tab \"Start\"\n  tab \"NAME\"",
		`button "NAME"`,
		`menuitem "Write to NAME"`,
		`link "Write to NAME"`,
		`link "Notes (KEY)"`,
		`link "Notes on #KEY"`,
		`tab "Notes on NAME"`,
		`checkbox "Remind NAME"`,
		"group \"NAME\"\n    button \"Notes\"\n  group \"Notes on NAME\"\n    button \"Notes\"",
		"dialog \"NAME\"\n    button \"Notes\"",
		"table | Member | Year\n    row | NAME | Last year\n      cell index=2\n        button \"Notes\"",
	} {
		t.Run(control, func(t *testing.T) {
			t.Parallel()
			app := register{menus[3], listings[0].head, listings[0].entry, formTitles[0], noteFields[0], saveButtons[0]}
			page := func(m member) string { return m.fill(app.home() + "\n  " + control + ` ref="it"`) }
			s := script.Start(app.list(other, shown)).Clicks(backends.Ref(shown.key)).Sees(page(shown)).
				Clicks("it").Sees(app.form(shown, "", "")).
				Types("Rang").Sees(app.form(shown, "", "Rang")).Clicks("save").Sees(app.home())
			bundle := watched(t, s, registerSchema, registerWrite)
			flow := bundle.Flow
			if len(flow.Params) != 2 || holdsMembers(bundle) {
				t.Fatalf("got\n%s%s", flow.Marshal(), bundle.Files[bundles.ScreensFile])
			}
			values := bundles.NewValues(flow.Params, map[string]string{"name": other.name})
			screen := &target.Screen{Snapshot: sketch.Snapshot(page(other))}
			if got, err := target.Resolve(screen, flow.Steps[1].Target(), values); got != screen.Find("it") {
				t.Errorf("%s gives %d, %v", &flow.Steps[1], got, err)
			}
		})
	}
}
