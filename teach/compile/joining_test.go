package compile_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/teach/compile"
	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/script"
)

func customerForm(name, town string, blocked bool) string {
	tick := ""
	if blocked {
		tick = " checked"
	}
	return fmt.Sprintf(`window "App"
  heading "New customer"
  label "Open orders"
  textbox label="Open orders" ref="orders" value="1"
  textbox label="Number" ref="number" value="SO-%d"
  textbox label="Name" ref="name" value=%q
  textbox label="Town" ref="town" value=%q
  checkbox "Blocked" ref="blocked"%s
  button "Save" ref="save"
  button "Submit" ref="submit"`, 1001, name, town, tick)
}

// entering scripts a name, a town unless that is blank, and a tick if it is due.
func entering(name, town string, blocked bool) *script.Script {
	s := script.Start(customerForm("", "", false)).Clicks("name").Types(name).Sees(customerForm(name, "", false))
	if town != "" {
		s.Clicks("town").Types(town).Sees(customerForm(name, town, false))
	}
	if blocked {
		s.Clicks("blocked").Sees(customerForm(name, town, true))
	}
	return s
}

func ended(t *testing.T, s *script.Script, button backends.Ref, named map[string]string) *record.Recording {
	t.Helper()
	r, _, err := record.Interpret(&s.Clicks(button).Sees(customerForm("", "", false)).Timeline, named)
	rig.Check(t, err)
	r.Flow.Window = "App"
	return r
}

func firstOf(t *testing.T, r *record.Recording) compile.Result {
	t.Helper()
	result, err := compile.First(r, "customer")
	rig.Check(t, err)
	return result
}

func wantSteps(t *testing.T, result compile.Result, err error, texts ...string) {
	t.Helper()
	rig.Check(t, err)
	for _, text := range texts {
		if said := result.Bundle.Summary().String(); !strings.Contains(said, text) {
			t.Errorf("want %q in\n%s", text, said)
		}
	}
}

func TestWhatOnlyOneDemonstrationEntersMayBeLeftOut(t *testing.T) {
	plain := firstOf(t, ended(t, entering("Ann Lee", "", false), "save", nil))
	result, err := compile.More(ended(t, entering("Bo Chan", "York", true), "save", nil), plain.Bundle, plain.Examples)
	wantSteps(t, result, err, "type {town}", `set checkbox "Blocked" to {blocked}`)
	values, err := result.Bundle.Flow.Bind(map[string]string{"name": "Cy"}, nil)
	if err != nil || !values.Leaves("town") || !values.Leaves("blocked") {
		t.Errorf("a command from before gives %v, %v", values, err)
	}

	ticked := firstOf(t, ended(t, entering("Ann Lee", "", true), "save", nil))
	result, err = compile.More(ended(t, entering("Bo Chan", "", false), "save", nil), ticked.Bundle, ticked.Examples)
	wantSteps(t, result, err, "to {blocked}", `"true" unless it is given`)
}

func TestAnotherButtonNeedsAReason(t *testing.T) {
	first := firstOf(t, ended(t, entering("Ann Lee", "", false), "save", nil))
	_, err := compile.More(ended(t, entering("Bo Chan", "York", false), "submit", nil), first.Bundle, first.Examples)
	if _, parts := errors.AsType[*compile.PartingError](err); !parts {
		t.Errorf("a town was taken for the reason: %v", err)
	}
	urgent := ended(t, entering("Bo Chan", "", false), "submit", map[string]string{"kind": "urgent"})
	result, err := compile.More(urgent, first.Bundle, first.Examples)
	wantSteps(t, result, err, "Case usual", `Case urgent, when {kind} is "urgent"`, `click button "Submit"`)
}

func copying(field backends.Ref) *script.Script {
	return script.Start(customerForm("", "", false)).
		Clicks(field).
		Presses("a").
		Presses("c").
		Sees(customerForm("", "", false))
}

func TestAValueThatIsReadIsEnteredOnlyWhereThatIsNoChance(t *testing.T) {
	typed := func(s *script.Script, text string) *script.Script {
		return s.Clicks("town").Types(text).Sees(customerForm("", text, false))
	}
	wantSteps(t, firstOf(t, ended(t, typed(copying("orders"), "1"), "save", nil)), nil, "as open_orders", "type {town}")
	wantSteps(t, firstOf(t, ended(t, typed(copying("number"), "SO-1001"), "save", nil)), nil, "type {number}")

	reads := firstOf(t, ended(t, copying("number"), "save", nil))
	reads.Examples.Add(compile.Examples{reads.Bundle.Flow.Steps[0].ID: {"SO-2002"}})
	next := ended(t, entering("SO-2002", "", false), "save", nil)
	next.Flow.Window = "Ledger"
	result, err := compile.Then(next, reads.Bundle, reads.Examples)
	wantSteps(t, result, err, `type {number} into textbox "Name"`, "read during the run")
}

func TestStepsThatAreShownAgainKeepTheirGuards(t *testing.T) {
	first := firstOf(t, ended(t, entering("Ann Lee", "York", false), "save", nil))
	save := first.Bundle.Flow.Steps[2]
	save.Timeout = 90
	save.Identity = append(save.Identity, bundles.Target{Role: backends.RoleButton, Name: "Submit"})
	b, err := bundles.Changed(
		first.Bundle,
		bundles.Change{Replace: &bundles.Replace{Step: &bundles.StepRef{Number: 3}, With: save}},
	)
	rig.Check(t, err)
	result, err := compile.Again(
		ended(t, entering("Bo Chan", "Ely", false), "save", nil),
		b,
		&bundles.StepRef{Number: 1},
		nil,
	)
	rig.Check(t, err)
	if diff := cmp.Diff(string(b.Files[bundles.FlowFile]), string(result.Bundle.Files[bundles.FlowFile])); diff != "" {
		t.Error(diff)
	}
	_, err = compile.Again(ended(t, entering("Bo Chan", "", false), "save", nil), b, &bundles.StepRef{Number: 1}, nil)
	if err == nil {
		t.Error("a value that was not entered again is lost")
	}
}
