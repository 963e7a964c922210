package bundles_test

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/bundles"
)

const orderFlow = `version: 1
window: Orders
params:
  lines: {type: list}
  price: {type: number, list: lines, format: "0,0"}
steps: # Kept.
  - click: {role: button, name: Add}
    each: lines
  - type: {param: price}
    into: {role: textbox, label: Price}
    each: lines
  - press: ctrl+s
`

func parseFlow(flow string) (*bundles.Bundle, error) {
	return bundles.Parse("order", bundles.Files{bundles.FlowFile: []byte(flow)})
}

func TestAListsFieldsAreUsedOnlyInItsOneLoop(t *testing.T) {
	for want, edit := range map[string][2]string{
		"needs `each: lines`":    {"Price}\n    each: lines", "Price}"},
		"has a loop already":     {"  - type:", "  - press: tab\n  - type:"},
		"holds no save":          {"name: Add}", "name: Add}\n    saves: unchecked"},
		"of the type list":       {"{type: list}", "{type: text}"},
		"use one of its fields":  {"{param: price}", "{param: lines}"},
		"only a refusal says":    {"steps:", "rejections:\n  - {if: {role: dialog}, press: escape}\nsteps:"},
		"skip_first goes with e": {"ctrl+s", "ctrl+s\n    skip_first: true"},
	} {
		if _, err := parseFlow(strings.Replace(orderFlow, edit[0], edit[1], 1)); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAListIsGivenAsJSON(t *testing.T) {
	b, err := parseFlow(orderFlow)
	if err != nil {
		t.Fatal(err)
	}
	values, err := b.Flow.Bind(map[string]string{"lines": `[{"price": 12.50}, {"price": "3,5"}]`}, nil)
	if err != nil {
		t.Fatal(err)
	}
	typed := values.At(1, values.Items("lines")[0]).Text(bundles.Value{Param: "price"})
	stored := values.Stored().Lists["lines"][1]["price"].Text
	if typed != "12,50" || stored != "3.5" {
		t.Errorf("the first is typed as %q, and the second stored as %q", typed, stored)
	}
	for given, want := range map[string]string{
		`12`:               "written in JSON",
		`[{}]`:             "item 1, price: it is missing",
		`[{"prize": 1}]`:   `did you mean "price"`,
		`[{"price": "x"}]`: "not a number",
	} {
		_, err := b.Flow.Bind(map[string]string{"lines": given}, nil)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", given, err)
		}
	}
}

func TestAPartIsReplacedAndTheRestKept(t *testing.T) {
	b, err := parseFlow(orderFlow)
	for _, name := range []string{"Close", "Cancel"} {
		if err == nil {
			b, err = b.WithPart("reset", []bundles.Step{{Click: &bundles.Target{Role: "button", Name: name}}},
				map[string]bundles.Param{"user": {Type: bundles.Text}})
		}
	}
	want := strings.Replace(orderFlow, "steps:",
		"  user: {type: text}\nsteps:", 1) + "reset:\n  - click: {role: button, name: Cancel}\n"
	if err != nil || string(b.Files[bundles.FlowFile]) != want {
		t.Errorf("got %v and %+v", err, b)
	}
}
