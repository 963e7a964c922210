package repair

import (
	"fmt"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
)

func TestABandAllowsForNumbersAndDatesAndNothingElse(t *testing.T) {
	notice := func(text string) *target.Screen {
		return screen(fmt.Sprintf("window\ndialog \"Notice\" modal\n  label %q\n  button \"Later\" ref=\"it\"", text))
	}
	in := setting(t, backends.Tree, flow)
	seen := notice("Version 2.1 is due on Friday 3 March for order SO-7.")
	step, _, err := admit(in, seen, seen.Find("it"))
	if err != nil {
		t.Fatal(err)
	}
	for text, fires := range map[string]bool{
		"Version 10.0.4 is due on Monday 21 June for order SO-9.": true,
		"Your payment is due on Friday 3 March for order SO-7.":   false,
		"": false,
	} {
		if _, err := driver.Ready(notice(text), &step, in.Values); (err == nil) != fires {
			t.Errorf("on %q: %v", text, err)
		}
	}
	if _, err := BandOf(backends.RoleDialog, []Line{{{Text: "Version", Varies: true}, {Text: "…"}}}); err == nil {
		t.Error("a band that matches every dialog was accepted")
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
