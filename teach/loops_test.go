package teach

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// order is a form that opens with one blank line, and gains another for each press of "Add".
func order(focus int, parts ...string) string {
	text := "window \"App\"\n  heading \"New order\"\n"
	for i, part := range parts {
		text += fmt.Sprintf(
			"  textbox label=\"Part\" ref=\"part%d\" value=%q%s\n",
			i,
			part,
			map[bool]string{true: " focused"}[i == focus],
		)
	}
	return text + "  button \"Add\" ref=\"add\"\n  button \"Save\" ref=\"save\""
}

func twoLines() *script {
	return new(script).sees(order(0, "")).types("Bolt").sees(order(0, "Bolt")).clicks("add").
		sees(order(1, "Bolt", "")).types("Washer").sees(order(1, "Bolt", "Washer")).clicks("save").sees(order(0, ""))
}

func TestAFormThatGrowsGivesEachItemItsOwnField(t *testing.T) {
	_, flow := twoLines().compile(nil)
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
	_, named := twoLines().compile(map[string]string{"first": "Bolt", "second": "Washer"})
	_, fixed := new(
		script,
	).sees(order(0, "", "")).
		types("Bolt\t").
		sees(order(1, "Bolt", "")).
		types("Washer").
		sees(order(1, "Bolt", "Washer")).
		clicks("save").
		sees(order(0, "", "")).
		compile(nil)
	saved := new(script).sees(order(0, ""))
	for _, part := range []string{"Bolt", "Washer"} {
		saved.types(part).sees(order(0, part)).clicks("save").sees(order(0, ""))
	}
	_, twice := saved.compile(nil)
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
	s := new(script).sees(form)
	for _, part := range []string{"Bolt", "Washer", "Nut"} {
		s.clicks("add").sees(dialog("")).types(part).sees(dialog(part)).clicks("ok").sees(form)
	}
	_, flow := s.clicks("save").sees(form).compile(nil)
	if strings.Count(flow, "each: lines") != 3 || strings.Count(flow, "\n  - ") != 4 ||
		!strings.Contains(flow, "expect_gone: {role: dialog, name: Line}") {
		t.Errorf("got\n%s", flow)
	}
}
