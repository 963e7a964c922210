package repair

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

func TestAButtonOfAHiddenToolbarIsFoundInTheMenusByTheDialogThatItOpens(t *testing.T) {
	const page = "window\n  tab \"Accounts\" selected\n  menubar\n    menuitem \"Actions\" expandable"
	recorded := screen(page + "\n  toolbar\n    button \"Save\"\n    button \"Edit\"\n    button \"New\" ref=\"it\"")
	live := screen(page + `
      menu hidden
        menuitem "Open..." hidden
        menuitem "Open Account" hidden
        menuitem "New Customer..." hidden
        menuitem "New Account..." hidden ref="it"
        menuitem "New Account Hierarchy..." hidden`)
	from := origin{screen: recorded, node: recorded.Find("it")}
	if share := target.Overlap(recorded, from.node, live); share < sameScreen {
		t.Errorf("the screens share only %v", share)
	}
	step := &bundles.Step{Click: &bundles.Target{Role: backends.RoleButton, Name: "New"}}
	if best, err := bestCandidate(step, from, live); err == nil {
		t.Errorf("with no dialog to go by, it chose %q", live.Caption(best.node))
	}
	step.Expect = &bundles.Target{Role: backends.RoleDialog, Name: "New Account"}
	if best, err := bestCandidate(step, from, live); err != nil || best.node != live.Find("it") || best.guess {
		t.Errorf("got %+v, %v", best, err)
	}
}

func TestAnotherLanguageIsToldFromAnotherScreen(t *testing.T) {
	buttons := func(names string) *target.Screen {
		return screen("window\n  button \"" + strings.ReplaceAll(names, " ", "\"\n  button \"") + "\"")
	}
	for live, want := range map[string]string{"Neu Öffnen Sichern Drucken Suchen Hilfe Zurück Weiter": "language", "Yes No": "another screen"} {
		if err := otherScreen(
			buttons("New Open Save Print Find Help Back Next"),
			buttons(live),
		); !strings.Contains(
			err.Error(),
			want,
		) {
			t.Errorf("%s: %v", live, err)
		}
	}
}

func TestANoticeThatOnlyRepeatsItsTitleIsKnownByItsCheckbox(t *testing.T) {
	in := setting(t, backends.Tree, flow)
	s := screen(`window
dialog "Shop Tip Of The Day"
  label "Tip of the Day"
  textbox value="Did you know?" multiline
  checkbox "Show tips at startup"
  button "Close" ref="it"`)
	step, _, err := admit(in, s, s.Find("it"))
	if err != nil || len(step.Identity) != 1 || step.Identity[0].Mentioning.Text != "Show tips at startup" {
		t.Fatalf("the band is %v: %v", step.Identity, err)
	}
	for _, check := range challenge(&in.Bundle.Flow, &step, View{Screen: s, Node: s.Find("it")}, in.Values) {
		if !check.Passed {
			t.Error(check.Name)
		}
	}
}
