package trial

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestReplacedParam(t *testing.T) {
	bundle := summary{Steps: []string{"type {text} into cell", "type {text_2} into cell", `click "Cash"`}}
	for want, steps := range map[string][]string{
		"text":   {"type {trial_probe} into cell", "type {text} into cell", `click "Cash"`},
		"text_2": {"press Tab", "type {text} into cell", "type {trial_probe} into cell"},
		"":       {"type {text} into cell", "type {text_2} into cell", "click {trial_probe}"},
	} {
		if got := replacedParam(bundle, summary{Steps: steps}); got != want {
			t.Errorf("%q: got %q, want %q", steps, got, want)
		}
	}
}

func TestBindingSpellsLines(t *testing.T) {
	columns, records, err := parseTable("order | item\nA | Rope; Tar\nB | Oil")
	if err != nil {
		t.Fatal(err)
	}
	b := binding{
		columns:     columns,
		lineColumns: []string{"item"},
		names:       Values{"item": "product"},
		list:        "lines",
		fixed:       Values{"user": "clerk"},
	}
	flags, err := b.flags(records[0])
	want := []string{
		"--param", `lines=[{"product":"Rope"},{"product":"Tar"}]`,
		"--param", "order=A",
		"--param", "user=clerk",
	}
	if diff := cmp.Diff(want, flags); diff != "" || err != nil {
		t.Error(diff, err)
	}
	sheet, rows, err := b.sheet(records)
	if sheet != "order,product\nA,Rope\nA,Tar\nB,Oil\n" || !cmp.Equal(rows, []int{2, 4}) || err != nil {
		t.Errorf("got %q with records at %v (%v)", sheet, rows, err)
	}
}

func TestParseResults(t *testing.T) {
	for printed, want := range map[string][]outcome{
		`{"row": 3, "outcome": "halted"} {"row": 2, "outcome": "verified"}`: {verified, halted},
		`{"row": 2, "outcome": "verified"} {"row": 3, "outc`:                {verified, noOutcome},
		`{"outcome": "refused"}`:                                            {refused, refused},
	} {
		var got []outcome
		for _, r := range parseResults(printed, []int{2, 3}, result{Outcome: noOutcome}) {
			got = append(got, r.Outcome)
		}
		if !cmp.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", printed, got, want)
		}
	}
}

func TestListFlagsGroupLinesByTheKey(t *testing.T) {
	b := binding{columns: []string{"order", "item"}, lineColumns: []string{"item"}, names: Values{"order": "number"}}
	if diff := cmp.Diff([]string{"--group-by", "number"}, b.listFlags()); diff != "" {
		t.Error(diff)
	}
}

func TestParamsOfType(t *testing.T) {
	bundle := summary{Params: []struct{ Name, Type string }{{"note", "text"}, {"pin", "secret"}}}
	if diff := cmp.Diff([]string{"pin"}, bundle.paramsOfType("secret")); diff != "" {
		t.Error(diff)
	}
}
