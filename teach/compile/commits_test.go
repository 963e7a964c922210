package compile

import (
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/test/rig/sketch"
)

func TestWhichStepsCommit(t *testing.T) {
	button := func(names string) (lines string) {
		for name := range strings.FieldsSeq(names) {
			lines += "\n  button \"" + name + "\" ref=\"" + name + "\""
		}
		return lines
	}
	field := func(name string) string { return "\n  textbox label=\"" + name + "\" value=\"x\" ref=\"" + name + "\"" }
	dialog := func(title string) string { return "\ndialog \"" + title + "\" ref=\"" + title + "\"" }
	home := "window \"App\"\n  label \"Anna\" ref=\"record\"" + button("Mahnen Overview Open Remove Write Find")
	entry := home + dialog("Entry") + field("Amount") + button("Add Cancel Detail Close")
	screens := map[string]string{
		"home":     home,
		"search":   home + field("Search"),
		"form":     home + field("Amount"),
		"question": home + dialog("Sure") + button("Yes No"),
		"report":   home + dialog("Done") + button("OK"),
		"entry":    entry,
		"both":     entry + field("Part"),
		"again":    entry + strings.Replace(field("Part"), `"x"`, `""`, 1),
		"detail":   entry + dialog("Detail") + field("Part") + button("Apply Back"),
		"page":     "window \"App\"" + field("Street") + button("Next"),
		"clean":    strings.Replace(home, `ref="Write"`, `ref="Write" disabled`, 1) + field("Amount"),
		"summary":  "window \"App\"" + button("Finish Previous"),
	}
	// Each step is what is done, to what, and on which screen. The last word is the screen at the end.
	for script, want := range map[string]string{
		"pick record home, click Mahnen home, click Overview home, home":                                    "Mahnen Overview",
		"click Overview home, home":                                                                         "",
		"click Remove home, home":                                                                           "Remove",
		"click Remove home, click Yes question, home":                                                       "Yes",
		"pick record home, press f9 home, home":                                                             "f9",
		"pick record home, press ctrl+d home, home":                                                         "ctrl+d",
		"fill Amount form, press ctrl+enter form, home":                                                     "ctrl+enter",
		"pick record home, press ctrl+c home, press ctrl+end home, home":                                    "",
		"pick record home, press ctrl+n home, fill Amount entry, save Add entry, home":                      "",
		"pick record home, click Remove home, click Yes question, home":                                     "Yes",
		"pick record home, click Mahnen home, click OK report, home":                                        "Mahnen",
		"pick record home, click Open home, summary":                                                        "Open",
		"pick record home, click Open home, click Finish summary, home":                                     "Open Finish",
		"pick record home, click Open home, save Finish summary, home":                                      "",
		"pick record home, click Open home, fill Amount form, save Write form, home":                        "",
		"pick record home, click Open home, click OK report, fill Amount form, form":                        "",
		"fill Search search, click Find search, pick record search, search":                                 "",
		"click Open home, fill Amount entry, click Add entry, save Write home, home":                        "Add",
		"fill Amount entry, click Detail entry, fill Part detail, click Apply detail, save Add entry, home": "",
		"fill Amount clean, click Open clean, save Write form, form":                                        "Open",
		"fill Amount both, fill Part both, click Add both, click Close again, save Write home, home":        "Add Close",
		"fill Street page, click Next page, save Finish summary, home":                                      "",
		"fill Amount form, click Mahnen form, save Write form, home":                                        "Mahnen",
		"fill Amount form, save Write form, click Mahnen form, form":                                        "Mahnen",
		"fill Amount form, save Write form, click OK report, home":                                          "",
		"fill Amount entry, save Add entry, click Close entry, home":                                        "",
	} {
		screen := func(step string) *target.Screen {
			return &target.Screen{Snapshot: sketch.Snapshot(screens[step[strings.LastIndex(step, " ")+1:]])}
		}
		steps := strings.Split(script, ", ")
		var drafts []*draft
		for i, step := range steps[:len(steps)-1] {
			words := strings.Fields(step)
			a := &action{before: screen(step), after: screen(steps[i+1])}
			a.Action = record.Action{Kind: bundles.Click, Node: a.before.Find(backends.Ref(words[1]))}
			d := &draft{action: a, picksRecord: words[0] == "pick"}
			switch words[0] {
			case "fill":
				a.Kind = bundles.Type
			case "press":
				a.Kind = bundles.Press
				if err := a.Chord.UnmarshalText([]byte(words[1])); err != nil {
					t.Fatal(err)
				}
			case "save":
				d.step.Saves = "contract.yaml"
			}
			drafts = append(drafts, d)
		}
		markCommits(drafts)
		all := slices.Clone(drafts)
		var got []string
		for _, d := range slices.DeleteFunc(drafts, func(d *draft) bool { return !d.step.Commits }) {
			got = append(got, strings.Fields(steps[slices.Index(all, d)])[1])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}
