package compile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/test/rig/script"

	"github.com/google/go-cmp/cmp"
)

// order is a form that opens with one blank line, and gains another for each press of "Add".
func order(focus int, parts ...string) string {
	text := "window \"App\"\n  heading \"New order\"\n"
	for i, part := range parts {
		text += fmt.Sprintf("  textbox label=\"Part\" ref=\"part%d\" value=%q", i, part)
		if i == focus {
			text += " focused"
		}
		text += "\n"
	}
	return text + "  button \"Add\" ref=\"add\"\n  button \"Save\" ref=\"save\""
}

func twoLines() *script.Script {
	return script.Start(order(0, "")).Types("Bolt").Sees(order(0, "Bolt")).Clicks("add").
		Sees(order(1, "Bolt", "")).Types("Washer").Sees(order(1, "Bolt", "Washer")).Clicks("save").Sees(order(0, ""))
}

func TestAFormThatGrowsGivesEachItemItsOwnField(t *testing.T) {
	flow := twoLines().Flow()
	flow, _, _ = strings.Cut(flow, "    identity:")
	if diff := cmp.Diff(`params:
  lines: {type: list}
  part: {type: text, list: lines}
steps:
  - click: {role: button, name: Add}
    each: lines
    skip_first: true
  - type: {param: part}
    into: {role: textbox, label: Part, per_item: true}
    each: lines
  - click: {role: button, name: Save}
`, flow); diff != "" {
		t.Error(diff)
	}
}

func TestWhatOnlyLooksRepeatedStaysAsItWasShown(t *testing.T) {
	_, named := twoLines().Compile(map[string]string{"first": "Bolt", "second": "Washer"})
	fixed := script.Start(order(0, "", "")).
		Types("Bolt\t").
		Sees(order(1, "Bolt", "")).
		Types("Washer").
		Sees(order(1, "Bolt", "Washer")).
		Clicks("save").
		Sees(order(0, "", "")).
		Flow()
	saved := script.Start(order(0, ""))
	for _, part := range []string{"Bolt", "Washer"} {
		saved.Types(part).Sees(order(0, part)).Clicks("save").Sees(order(0, ""))
	}
	twice := saved.Flow()
	for _, flow := range []string{named, fixed, twice} {
		if strings.Contains(flow, "each:") || strings.Count(flow, "- type:") != 2 {
			t.Errorf("got\n%s", flow)
		}
	}
}

func TestADialogForEachLineIsOneLoop(t *testing.T) {
	const form = "window \"App\"\n  heading \"New order\"\n  button \"Add\" ref=\"add\"\n  button \"Save\" ref=\"save\""
	dialog := func(part string) string {
		return fmt.Sprintf(
			"%s\ndialog \"Line\" modal ref=\"line\"\n  textbox label=\"Part\" ref=\"part\" focused value=%q\n  button \"OK\" ref=\"ok\"",
			form,
			part,
		)
	}
	s := script.Start(form)
	for _, part := range []string{"Bolt", "Washer", "Nut"} {
		s.Clicks("add").Sees(dialog("")).Types(part).Sees(dialog(part)).Clicks("ok").Sees(form)
	}
	flow := s.Clicks("save").Sees(form).Flow()
	if strings.Count(flow, "each: lines") != 3 || strings.Count(flow, "\n  - ") != 4 ||
		!strings.Contains(flow, "expect_gone: {role: dialog, name: Line}") {
		t.Errorf("got\n%s", flow)
	}
}
