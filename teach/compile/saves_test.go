package compile

import (
	"slices"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/test/rig/sketch"
)

func TestAWriteIsPutDownToTheActionsThatSentIt(t *testing.T) {
	const form = `window "App"
  textbox label="Name" ref="name"
  button "Save" ref="save"
  button "Close" ref="close"`
	const question = form + `
dialog "Are you sure?" ref="question"
  button "Yes" ref="yes"`
	held := func(kind bundles.Action, outline string, ref backends.Ref, interval int) *action {
		screen := &target.Screen{Snapshot: sketch.Snapshot(outline)}
		timing := record.Timing{Interval: interval, EarliestInterval: interval, Held: true}
		return &action{Action: record.Action{Kind: kind, Node: screen.Find(ref), Timing: timing}, before: screen}
	}
	enter := func(interval, earliest int) *action {
		a := held(bundles.Press, form, "name", interval)
		a.Chord.Key = backends.Enter
		a.Timing = record.Timing{Interval: interval, EarliestInterval: earliest}
		return a
	}
	typed := held(bundles.Type, form, "name", 0)
	save := held(bundles.Click, form, "save", 1)
	for name, c := range map[string]struct {
		actions  []*action
		interval int
		want     []int
	}{
		"a held click":             {[]*action{typed, save, held(bundles.Click, form, "close", 2)}, 1, []int{1}},
		"a write that came late":   {[]*action{typed, save, held(bundles.Click, form, "close", 2)}, 2, []int{1}},
		"a confirmation":           {[]*action{typed, save, held(bundles.Click, question, "yes", 2)}, 2, []int{1, 2}},
		"a key ahead of its mark":  {[]*action{typed, enter(1, 0)}, 0, []int{1}},
		"a key that came after it": {[]*action{typed, enter(2, 1)}, 0, []int{0}},
	} {
		var got []int
		for _, a := range (saveFinder{task: task{actions: c.actions}}).senders(c.interval) {
			got = append(got, slices.Index(c.actions, a))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got the actions %v, want %v", name, got, c.want)
		}
	}
}
