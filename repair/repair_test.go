package repair

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/test/rig/sketch"
)

const flow = `version: 1
window: Shop
params: {order: {type: text}}
steps:
  - click: {role: row, showing: {param: order}}
  - click: {role: button, name: Save}
    identity: {role: heading, showing: {param: order}, within: {role: dialog, name: Order}}
    saves: contract.yaml
`

const contract = "version: 1\neffects:\n  - {kind: record_written, table: note, match: {order_no: {param: order}}}\n"

func screen(outline string) *target.Screen { return &target.Screen{Snapshot: sketch.Snapshot(outline)} }

func setting(t *testing.T, kind backends.Kind, flow string) Setting {
	t.Helper()
	b, err := bundles.Parse("shop", bundles.Files{bundles.FlowFile: []byte(flow), "contract.yaml": []byte(contract)})
	if err != nil {
		t.Fatal(err)
	}
	return Setting{
		Kind:     kind,
		Bundle:   b,
		Values:   bundles.NewValues(b.Flow.Params, map[string]string{"order": "SO-7"}),
		Profile:  replay.Standard,
		Verifier: true,
	}
}

func TestAdmission(t *testing.T) {
	const (
		form   = "window \"Shop\"\ndialog \"Order\"\n  heading \"Order SO-7\"\n"
		inside = form + "  button \"More\" ref=\"it\""
		notice = form + "dialog \"Update\" modal\n  label \"Version 2.1 is ready\"\n  button \"Later\" ref=\"it\" at=0,80,600,30"
	)
	unarmed := strings.Replace(flow, "    identity:", "    # identity:", 1)
	for _, c := range []struct {
		name, outline, want string
		kind                backends.Kind
		alter               func(*Setting)
	}{
		{"in the record", inside, "record_identity", backends.Tree, func(s *Setting) {
			s.Verifier = false
			s.Profile = replay.Demo
		}},
		{"in the record", inside, "record_identity", backends.Browser, nil},
		{"in the record", inside, "record_check", backends.Pixels, nil},
		{"in another record", strings.Replace(inside, "SO-7", "SO-70", 1), "must lie inside the record", backends.Browser, nil},
		{"over the record", notice, "must lie inside the record", backends.Browser, nil},
		{"a notice", notice, "element_and_record_check", backends.Tree, nil},
		{"a notice", notice, "record_check", backends.Pixels, nil},
		{"no verifier", notice, "there is no verifier", backends.Tree, func(s *Setting) { s.Verifier = false }},
		{"demo", notice, "the profile is demo", backends.Pixels, func(s *Setting) { s.Profile = replay.Demo }},
		{"unarmed", notice, "without an identity band", backends.Tree, func(s *Setting) { *s = setting(t, s.Kind, unarmed) }},
		{"no save", notice, "no step is marked as a save", backends.Tree, func(s *Setting) { s.Bundle.Flow.Steps[1].Saves = "" }},
		{"a placeholder", notice, "placeholder", backends.Tree, func(s *Setting) { s.Bundle.Contracts["contract.yaml"].Unmapped = []string{"other"} }},
		{"twice", notice + "\n  button \"Later\" disabled", "two controls called", backends.Tree, nil},
		{"no text", strings.Replace(notice, "Version 2.1 is ready", "2.1", 1), "no identity band", backends.Tree, nil},
		{"no container", "window\n  button \"Later\" ref=\"it\"", "no identity band", backends.Tree, nil},
		{"no label", strings.Replace(notice, `"Later"`, `"✕"`, 1), "no label", backends.Tree, nil},
		{"harmful", strings.Replace(notice, "Later", "Delete later", 1), "deleting or sending", backends.Tree, nil},
		{"a save", strings.Replace(notice, "Later", "Apply", 1), "reads as a save", backends.Tree, nil},
	} {
		s := screen(c.outline)
		in := setting(t, c.kind, flow)
		if c.alter != nil {
			c.alter(&in)
		}
		_, basis, err := admit(in, s, s.Find("it"))
		if err == nil && string(basis) != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, %s: got %q, %v; want %s", c.name, c.kind, basis, err, c.want)
		}
	}
}

func TestABandAllowsForNumbersAndDatesAndNothingElse(t *testing.T) {
	notice := func(text string) *target.Screen {
		return screen(fmt.Sprintf("window\ndialog \"Notice\" modal\n  label %q\n  button \"Later\" ref=\"it\"", text))
	}
	in := setting(t, backends.Tree, flow)
	seen := notice("Version 2.1 is due on Friday 3 March for order SO-7.")
	step, _, err := admit(in, seen, seen.Find("it"))
	if err != nil {
		t.Fatal(err)
	}
	for text, fires := range map[string]bool{
		"Version 10.0.4 is due on Monday 21 June for order SO-9.": true, "Your payment is due on Friday 3 March for order SO-7.": false, "": false,
	} {
		if _, err := replay.Ready(notice(text), &step, in.Values); (err == nil) != fires {
			t.Errorf("on %q: %v", text, err)
		}
	}
	if _, err := BandOf(backends.RoleDialog, []Line{{{Text: "Version", Varies: true}, {Text: "…"}}}); err == nil {
		t.Error("a band that matches every dialog was accepted")
	}
}

func TestTheChallengeFailsAStepThatWouldFireOnAnyDialog(t *testing.T) {
	s := screen("window\ndialog \"Update\" modal\n  label \"Version 2 is ready\"\n  button \"Later\" ref=\"it\"")
	in := setting(t, backends.Tree, flow)
	step, _, _ := admit(in, s, s.Find("it"))
	failed := func() (names []string) {
		for _, check := range challenge(&in.Bundle.Flow, &step, View{Screen: s, Node: s.Find("it")}, in.Values) {
			if !check.Passed {
				names = append(names, check.Name)
			}
		}
		return names
	}
	if names := failed(); names != nil {
		t.Errorf("the admitted step failed %q", names)
	}
	step.Identity = bundles.Band{{Role: backends.RoleDialog}}
	if names := fmt.Sprint(failed()); !strings.Contains(names, "unreadable") {
		t.Errorf("with an empty band it failed only %s", names)
	}
}

func TestNoFixWeakensTheFlow(t *testing.T) {
	before := setting(t, backends.Tree, flow).Bundle
	for old, replacement := range map[string]string{
		", within: {role: dialog, name: Order}": "", "    saves: contract.yaml\n": "", "saves: contract.yaml": "saves: unchecked",
		"  - click: {role: row, showing: {param: order}}\n": "", "{role: row, showing: {param: order}}": "{role: row, selected: true}",
	} {
		if Preserves(before, setting(t, backends.Tree, strings.Replace(flow, old, replacement, 1)).Bundle) == nil {
			t.Errorf("%q may become %q", old, replacement)
		}
	}
	if err := Preserves(
		before,
		setting(t, backends.Tree, strings.Replace(flow, "name: Save", "name: Store", 1)).Bundle,
	); err != nil {
		t.Error(err)
	}
}

func TestTheWayOutOfADialog(t *testing.T) {
	for buttons, want := range map[string]string{
		"Install now|Later": "Later, tried", "Cancel|Remind me later": "Remind me later, tried", "Next": "Next, tried", "Voriger|Schließen": "Schließen, tried",
		"Read more|Continue": "Continue, untried", "Yes|No": "merely dismisses", "Delete|Send report": "delete or send", "Delete later|Yes": "merely dismisses",
	} {
		s := screen(
			"window\ndialog \"Notice\"\n  button \"" + strings.ReplaceAll(buttons, "|", "\"\n  button \"") + "\"",
		)
		button, harmless, err := dismissButton(s, s.TopDialog(), false)
		got := fmt.Sprint(err)
		if err == nil {
			got = s.Nodes[button].Name + map[bool]string{true: ", tried", false: ", untried"}[harmless]
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", buttons, got, want)
		}
	}
}

func TestAMissingTargetIsFoundOrCalledGone(t *testing.T) {
	row := func(names string) *target.Screen {
		outline := "window\n  textbox label=\"Amount\" at=0,0,600,30"
		for i, name := range strings.Split(names, "|") {
			outline += fmt.Sprintf("\n  button %q at=%d,40,90,30", name, 100*i)
		}
		return screen(outline)
	}
	recorded := row("Help|New order|New quote")
	step := &bundles.Step{Click: &bundles.Target{Role: backends.RoleButton, Name: "New order"}}
	from := origin{screen: recorded, node: target.Matches(recorded, step.Click, bundles.Values{})[0]}
	for live, want := range map[string]string{
		"Help|Create order|New quote":            "Create order",
		"Help|New sales order|New quote":         "New sales order, a guess",
		"Help|Neuer Auftrag|New quote":           "Neuer Auftrag, a guess",
		"Help|New quote|Add order":               "Add order",
		"Help|New quote":                         "it is gone",
		"Help|New invoice|New quote":             "reads as something else",
		"Help|Open order|New quote":              "reads as something else",
		"Help|Cancel order|New quote":            "reads as something else",
		"Help|New order from template|New quote": "reads as something else",
		"Help|Submit|New quote":                  "reads as something else",
		"Help|Add order|Create order|New quote":  "two controls",
	} {
		s := row(live)
		best, err := bestCandidate(step, from, s)
		got := fmt.Sprint(err)
		if err == nil {
			got = s.Nodes[best.node].Name + map[bool]string{true: ", a guess"}[best.guess]
		}
		if err == nil && got != want || !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", live, got, want)
		}
	}
}
