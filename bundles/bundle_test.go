package bundles_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/reprise/reprise/bundles"
)

const flow = `version: 1
window: Riverside Clinic
params:
  mrn: {type: text}
  note: {type: text, multiline: true}
steps:
  - click: {role: row, showing: {param: mrn}}
  - click: {role: button, name: New visit}
  - type: {param: note}
    into: {role: textbox, label: Note}
  - click: {role: button, name: Save}
    identity: {role: heading, showing: {param: mrn}}
    saves: contract.yaml
`

const contract = `version: 1
effects:
  - kind: record_written
    table: visit
    match:
      note: {param: note}
      patient_id: {ref: patient.id, where: {mrn: {param: mrn}}}
frame:
  database: {}
`

func parse(flow string) (*bundles.Bundle, error) {
	return bundles.Parse("visit", bundles.Files{"flow.yaml": []byte(flow), "contract.yaml": []byte(contract)})
}

func mustParse(t *testing.T, flow string) *bundles.Bundle {
	t.Helper()
	b, err := parse(flow)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func ExampleParse() {
	bundle, err := bundles.Parse("visit", bundles.Files{"flow.yaml": []byte(flow), "contract.yaml": []byte(contract)})
	if err != nil {
		panic(err)
	}
	for _, step := range bundle.Flow.Steps {
		fmt.Println(step)
	}
	_, err = bundle.Flow.Bind(map[string]string{"mnr": "MR-1042", "note": "Cough"}, os.Getenv)
	fmt.Println(err)
	// Output:
	// click row showing {mrn}
	// click button "New visit"
	// type {note} into textbox "Note"
	// click button "Save"
	// unknown parameter "mnr"; did you mean "mrn"?
}

func TestAFlowIsWrittenAsItIsRead(t *testing.T) {
	if diff := cmp.Diff(flow, string(mustParse(t, flow).Flow.Marshal())); diff != "" {
		t.Error(diff)
	}
}

func TestDamageIsNamedWithItsLine(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"identity:", "identiy:", `flow.yaml:12: unknown key "identiy"; the nearest valid key is "identity"`},
		{"role: textbox", "role: texbox", `flow.yaml:10: unknown role "texbox"; the nearest valid one is "textbox"`},
		{"type: {param: note}", "type: {param: notes}", `flow.yaml:9: unknown parameter "notes"; the nearest valid one is "note"`},
		{"    into: {role: textbox, label: Note}\n", "", "flow.yaml:9: the step needs into"},
		{"version: 1", "version: 3", "flow.yaml:1: version must be 1 or 2"},
		{"contract.yaml", "other.yaml", "flow.yaml:13: there is no file other.yaml"},
		{"contract.yaml", "../contract.yaml", "flow.yaml:13: saves names a .yaml file in the bundle's folder"},
		{"mrn: {type: text}", "mrn: {type: secret}", "flow.yaml:7: a secret never shows"},
		{"mrn: {type: text}", "mrn: {type: date, format: DD/MM}", "flow.yaml:4: a date's format"},
		{"{role: row, showing: {param: mrn}}", "{role: row, nth: 2, of: 9}", "flow.yaml:7: a row is found by what it shows"},
		{"name: New visit}\n", "name: New visit}\n    press: enter\n", "flow.yaml:8: the step has more than one action"},
		{"- click: {role: button, name: New visit}", "- press: control+s", `flow.yaml:8: "control" is not a modifier key`},
		{"- click: {role: button, name: New visit}", "- {}", "flow.yaml:8: the step has no action"},
		{"name: Save}", "name: Save", "flow.yaml:1"},
	} {
		_, err := parse(strings.Replace(flow, c.old, c.new, 1))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want %s", c.new, err, c.want)
		}
	}
}

func TestAContractWithNoFrameCoversNothing(t *testing.T) {
	effects, _, _ := strings.Cut(contract, "frame:")
	b, err := mustParse(t, flow).With(bundles.Files{"contract.yaml": []byte(effects)})
	if err != nil {
		t.Fatal(err)
	}
	if err := b.Covered(); !errors.Is(err, bundles.ErrNoFrame) || b.Summary().Provable {
		t.Errorf("got %v", err)
	}
}

func TestASaveNeedsABandThatHoldsWhatSelectedTheRecord(t *testing.T) {
	const band = "    identity: {role: heading, showing: {param: mrn}}\n"
	const formOnly = "    identity: {role: heading, name: Visit}\n"
	noRecord := strings.NewReplacer(band, formOnly, "{role: row, showing: {param: mrn}}", "{role: tab, name: Visits}")
	earlierBand := strings.NewReplacer(band, formOnly, "label: Note}\n", "label: Note}\n"+band)
	for name, c := range map[string]struct{ flow, want string }{
		"armed":                  {flow, "<nil>"},
		"no band":                {strings.Replace(flow, band, "", 1), "step 4 saves without an identity band"},
		"heading of the form":    {strings.Replace(flow, band, formOnly, 1), "does not hold mrn"},
		"no record selected":     {noRecord.Replace(flow), "<nil>"},
		"checked while it shows": {earlierBand.Replace(flow), "<nil>"},
		"no contract":            {strings.Replace(flow, "contract.yaml", "unchecked", 1), "saves without a contract"},
	} {
		if got := fmt.Sprint(mustParse(t, c.flow).Covered()); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAConfirmationIsPartOfItsSave(t *testing.T) {
	b := mustParse(t, flow+`  - click: {role: button, name: "Yes"}
    saves: contract.yaml
  - press: ctrl+s
    saves: unchecked
`)
	want := []bundles.Save{
		{Start: 0, First: 3, Last: 4, Contract: "contract.yaml"},
		{Start: 5, First: 5, Last: 5, Contract: bundles.Unchecked},
	}
	if diff := cmp.Diff(want, b.Flow.Saves()); diff != "" {
		t.Error(diff)
	}
}

func TestTheDigestFollowsTheBundleAndNothingBesideIt(t *testing.T) {
	dir := t.TempDir()
	b := mustParse(t, flow)
	digest := func(file, content string) bundles.Digest {
		t.Helper()
		if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		loaded, err := bundles.Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		return loaded.Digest()
	}
	if err := b.Files.Write(dir); err != nil {
		t.Fatal(err)
	}
	if digest("notes.txt", "ask about billing") != b.Digest() {
		t.Error("a note beside the bundle changed its digest")
	}
	if digest("flow.yaml", flow+"# checked\n") == b.Digest() {
		t.Error("an edit left the digest as it was")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(flow)
	f.Fuzz(func(t *testing.T, text string) {
		b, err := parse(text)
		if err != nil {
			return
		}
		_ = b.Summary().String()
		again, err := parse(string(b.Flow.Marshal()))
		if err != nil || string(again.Flow.Marshal()) != string(b.Flow.Marshal()) {
			t.Fatalf("a valid flow does not survive being written: %v\n%s", err, b.Flow.Marshal())
		}
	})
}
