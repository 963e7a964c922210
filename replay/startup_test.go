package replay

import (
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
		steps := newRun(job).stepper
		at := newStartup(job, steps, segmentsOf(&bundle.Flow)[0], 0).leftOff(t.Context())
		if err := steps.driver.Do(t.Context(), &bundle.Flow.Steps[at]); err != nil || picked != "Vaccination" {
			t.Errorf("step %d gives %v, and picked %q", at+1, err, picked)
		}
	})
}
