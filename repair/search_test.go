package repair

import (
	"fmt"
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
	recorded := buttons("New Open Save Print Find Help Back Next")
	for live, want := range map[string]string{
		"Neu Öffnen Sichern Drucken Suchen Hilfe Zurück Weiter": "language",
		"Yes No": "another screen",
	} {
		if err := otherScreen(recorded, buttons(live)); !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", live, err)
		}
	}
}

func TestAMissingTargetIsFoundOrCalledGone(t *testing.T) {
	row := func(names string) *target.Screen {
		outline := "window\n  textbox label=\"Amount\" at=0,0,600,30"
		for i, name := range strings.Split(names, "|") {
			outline += fmt.Sprintf("\n  button %q at=%d,40,90,30", name, 100*i)
		}
		return screen(outline)
	}
	recorded := row("Help|New order|New quote")
	step := &bundles.Step{Click: &bundles.Target{Role: backends.RoleButton, Name: "New order"}}
	from := origin{screen: recorded, node: target.Matches(recorded, step.Click, bundles.Values{})[0]}
	for live, want := range map[string]string{
		"Help|Create order|New quote":            "Create order",
		"Help|New sales order|New quote":         "New sales order, a guess",
		"Help|Neuer Auftrag|New quote":           "Neuer Auftrag, a guess",
		"Help|New quote|Add order":               "Add order",
		"Help|New quote":                         "it is gone",
		"Help|New invoice|New quote":             "reads as something else",
		"Help|Open order|New quote":              "reads as something else",
		"Help|Cancel order|New quote":            "reads as something else",
		"Help|New order from template|New quote": "reads as something else",
		"Help|Submit|New quote":                  "reads as something else",
		"Help|Add order|Create order|New quote":  "two controls",
	} {
		s := row(live)
		best, err := bestCandidate(step, from, s)
		got := fmt.Sprint(err)
		if err == nil {
			got = s.Nodes[best.node].Name
		}
		if best.guess {
			got += ", a guess"
		}
		if err == nil && got != want || !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", live, got, want)
		}
	}
}
