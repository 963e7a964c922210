package replay

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/test/rig/sketch"
)

func TestAFormThatWasLeftOpenHasItsChoiceMadeAgain(t *testing.T) {
	bundle, err := bundles.Parse("visit", bundles.Files{bundles.FlowFile: []byte(`version: 1
window: Clinic
params: {mrn: {type: text}}
steps:
  - click: {role: row, showing: {param: mrn}}
  - {choose: Vaccination, into: {role: combobox, label: Type}}
  - {click: {role: button, name: Save}, identity: {role: heading, showing: {param: mrn}}, saves: unchecked}`)})
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		list, picked := "", ""
		form := &sketch.Backend{
			Draw: func() string {
				return "window \"Clinic\"\n  heading \"Visit for A-10\"\n  combobox label=\"Type\" value=\"Vaccination\"" + list
			},
			Clicked: func(n backends.Node) error {
				list, picked = "", n.Name
				if n.Role == backends.RoleCombobox {
					list = "\nmenu\n  option \"Vaccination\""
				}
				return nil
			},
		}
		values := bundles.NewValues(bundle.Flow.Params, map[string]string{"mrn": "A-10"})
		job := &Job{Bundle: bundle, Values: values, Backend: form, Start: Start{PickUp: true}}
		steps := newRun(job, &router{job: job}).stepper
		at := newStartup(job, steps, segmentsOf(bundle)[0], 0).leftOff(t.Context())
		if err := steps.driver.Do(t.Context(), &bundle.Flow.Steps[at]); err != nil || picked != "Vaccination" {
			t.Errorf("step %d gives %v, and picked %q", at+1, err, picked)
		}
	})
}

func TestTheResetClosesADialogOverTheSignInAndLeavesTheSignInAlone(t *testing.T) {
	bundle, err := bundles.Parse("visit", bundles.Files{bundles.FlowFile: []byte(`version: 1
window: Clinic
setup:
  - click: {role: button, name: Sign in}
reset:
  - click: {role: button, name: Cancel}
  - click: {role: button, name: OK, within: {role: dialog, name: Error}}
  - click: {role: button, name: Cancel}
steps:
  - click: {role: button, name: New}`)})
	if err != nil {
		t.Fatal(err)
	}
	const signIn = "window \"Clinic\"\n  button \"Sign in\"\n  button \"Cancel\""
	for title, want := range map[string]string{"Error": "OK, Sign in", "Pay now": ""} {
		synctest.Test(t, func(t *testing.T) {
			screens := []string{
				signIn + "\ndialog \"" + title + "\" modal\n  button \"OK\"",
				signIn,
				"window \"Clinic\"\n  button \"New\"",
			}
			var pressed []string
			app := &sketch.Backend{
				Draw: func() string { return screens[len(pressed)] },
				Clicked: func(n backends.Node) error {
					pressed = append(pressed, n.Name)
					return nil
				},
			}
			job := &Job{Bundle: bundle, Backend: app}
			_, stop := newStartup(
				job,
				newRun(job, &router{job: job}).stepper,
				segmentsOf(bundle)[0],
				0,
			).enter(t.Context())
			if got := strings.Join(pressed, ", "); got != want || (stop == nil) != (want != "") {
				t.Errorf("under %q it pressed %q and gave %v, want %q", title, got, stop, want)
			}
		})
	}
}
