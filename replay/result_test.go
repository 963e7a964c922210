package replay_test

import (
	"testing"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
)

func TestAPositionNamesItsStep(t *testing.T) {
	click := func(name string) []bundles.Step { return []bundles.Step{{Click: &bundles.Target{Name: name}}} }
	flow := &bundles.Flow{
		Setup:      click("Sign in"),
		Steps:      click("Save"),
		Rejections: click("OK"),
		Reset:      click("Cancel"),
	}
	for want, at := range map[string]replay.Position{
		"Sign in": {Setup: true, Step: 1}, "Save": {Step: 1}, "OK": {Reset: true, Step: 1}, "Cancel": {Reset: true, Step: 2},
	} {
		if got := at.In(flow).Click.Name; got != want {
			t.Errorf("%s is %q, want %q", at, got, want)
		}
	}
}
