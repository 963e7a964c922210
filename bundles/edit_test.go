package bundles_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/reprise/reprise/bundles"
)

func TestAnEditTouchesOnlyItsOwnLines(t *testing.T) {
	const before = `# Enters a visit.
version: 1
window: Clinic
steps:
# Open the form.
- click: {role: button, name: "New #1"}   # top right
  # It is slow on Mondays.
  timeout: 20

- {press: ctrl+s}  # the shortcut
- click:
    role: button
    name: Close
params: {mrn: {type: text}, note: {type: text}}
`
	const after = `# Enters a visit.
version: 1
window: Clinic
steps:
- click: {role: tab, name: Visits}
# Open the form.
- click: {role: button, name: Add}   # top right
  # It is slow on Mondays.
  timeout: 20

- {press: ctrl+s}  # the shortcut
- click: {role: tab, name: Visits}
params: {mrn: {type: text}, note: {type: text}}
`
	for _, newline := range []string{"\n", "\r\n"} {
		b := mustParse(t, strings.ReplaceAll(before, "\n", newline))
		steps, tab := b.Flow.Steps, &bundles.Step{Click: &bundles.Target{Role: "tab", Name: "Visits"}}
		renamed := steps[0].Aimed(&bundles.Target{Role: "button", Name: "Add"})
		edited, err := b.Edited([]bundles.Edit{
			{New: tab},
			{Old: &steps[0], New: &renamed},
			{Place: bundles.Place{Index: 2}, Old: &steps[2]},
			{Place: bundles.Place{Index: 3}, New: tab},
		})
		if err != nil {
			t.Fatal(err)
		}
		want := strings.ReplaceAll(after, "\n", newline)
		if diff := cmp.Diff(want, string(edited.Files[bundles.FlowFile])); diff != "" {
			t.Error(diff)
		}
	}
}
