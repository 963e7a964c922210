package repair

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/test/rig/sketch"
)

const flow = `version: 1
window: Shop
params: {order: {type: text}}
steps:
  - click: {role: row, showing: {param: order}}
  - click: {role: button, name: Save}
    identity: {role: heading, showing: {param: order}, within: {role: dialog, name: Order}}
    saves: contract.yaml
`

const contractFile = `version: 1
effects:
  - {kind: record_written, table: note, match: {order_no: {param: order}}}
frame: {database: {}}
`

func screen(outline string) *target.Screen { return &target.Screen{Snapshot: sketch.Snapshot(outline)} }

func setting(t *testing.T, kind backends.Kind, flow string) Setting {
	t.Helper()
	b, err := bundles.Parse("shop", bundles.Files{
		bundles.FlowFile: []byte(flow), "contract.yaml": []byte(contractFile),
	})
	if err != nil {
		t.Fatal(err)
	}
	return Setting{
		Kind:     kind,
		Bundle:   b,
		Values:   bundles.NewValues(b.Flow.Params, map[string]string{"order": "SO-7"}),
		Profile:  replay.Standard,
		Verifier: true,
	}
}

func TestAdmission(t *testing.T) {
	const (
		form   = "window \"Shop\"\ndialog \"Order\"\n  heading \"Order SO-7\"\n"
		inside = form + "  button \"More\" ref=\"it\""
		notice = form + "dialog \"Update\" modal\n  label \"Version 2.1 is ready\"\n  button \"Later\" ref=\"it\" at=0,80,600,30"
	)
	unarmed := strings.Replace(flow, "    identity:", "    # identity:", 1)
	for _, c := range []struct {
		name, outline, want string
		kind                backends.Kind
		alter               func(*Setting)
	}{
		{"in the record", inside, "record_identity", backends.Tree, func(s *Setting) {
			s.Verifier = false
			s.Profile = replay.Demo
		}},
		{"in the record", inside, "record_identity", backends.Browser, nil},
		{"in the record", inside, "record_check", backends.Pixels, nil},
		{"in another record", strings.Replace(inside, "SO-7", "SO-70", 1), "must lie inside the record", backends.Browser, nil},
		{"over the record", notice, "must lie inside the record", backends.Browser, nil},
		{"a notice", notice, "element_and_record_check", backends.Tree, nil},
		{"a notice", notice, "record_check", backends.Pixels, nil},
		{"no verifier", notice, "there is no verifier", backends.Tree, func(s *Setting) { s.Verifier = false }},
		{"demo", notice, "the profile is demo", backends.Pixels, func(s *Setting) { s.Profile = replay.Demo }},
		{"unarmed", notice, "without an identity band", backends.Tree, func(s *Setting) { *s = setting(t, s.Kind, unarmed) }},
		{"no save", notice, "no step is marked as a save", backends.Tree, func(s *Setting) { s.Bundle.Flow.Steps[1].Saves = "" }},
		{"a placeholder", notice, "placeholder", backends.Tree, func(s *Setting) {
			s.Bundle.Contracts["contract.yaml"].Unmapped = []string{"other"}
		}},
		{"twice", notice + "\n  button \"Later\" disabled", "two controls called", backends.Tree, nil},
		{"no text", strings.Replace(notice, "Version 2.1 is ready", "2.1", 1), "no identity band", backends.Tree, nil},
		{"no container", "window\n  button \"Later\" ref=\"it\"", "no identity band", backends.Tree, nil},
		{"no label", strings.Replace(notice, `"Later"`, `"✕"`, 1), "no label", backends.Tree, nil},
		{"harmful", strings.Replace(notice, "Later", "Delete later", 1), "deleting or sending", backends.Tree, nil},
		{"a save", strings.Replace(notice, "Later", "Apply", 1), "reads as a save", backends.Tree, nil},
	} {
		s := screen(c.outline)
		in := setting(t, c.kind, flow)
		if c.alter != nil {
			c.alter(&in)
		}
		_, basis, err := admit(in, s, s.Find("it"))
		if err == nil && string(basis) != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, %s: got %q, %v; want %s", c.name, c.kind, basis, err, c.want)
		}
	}
}

func TestTheChallengeFailsAStepThatWouldFireOnAnyDialog(t *testing.T) {
	s := screen("window\ndialog \"Update\" modal\n  label \"Version 2 is ready\"\n  button \"Later\" ref=\"it\"")
	in := setting(t, backends.Tree, flow)
	step, _, _ := admit(in, s, s.Find("it"))
	failed := func() (names []string) {
		for _, check := range challenge(&in.Bundle.Flow, &step, View{Screen: s, Node: s.Find("it")}, in.Values) {
			if !check.Passed {
				names = append(names, check.Name)
			}
		}
		return names
	}
	if names := failed(); names != nil {
		t.Errorf("the admitted step failed %q", names)
	}
	step.Identity = bundles.Band{{Role: backends.RoleDialog}}
	if names := fmt.Sprint(failed()); !strings.Contains(names, "unreadable") {
		t.Errorf("with an empty band it failed only %s", names)
	}
}

func TestNoFixWeakensTheFlow(t *testing.T) {
	before := setting(t, backends.Tree, flow).Bundle
	for old, replacement := range map[string]string{
		", within: {role: dialog, name: Order}":             "",
		"    saves: contract.yaml\n":                        "",
		"saves: contract.yaml":                              "saves: unchecked",
		"  - click: {role: row, showing: {param: order}}\n": "",
		"{role: row, showing: {param: order}}":              "{role: row, selected: true}",
	} {
		if Preserves(before, setting(t, backends.Tree, strings.Replace(flow, old, replacement, 1)).Bundle) == nil {
			t.Errorf("%q may become %q", old, replacement)
		}
	}
	relabelled := setting(t, backends.Tree, strings.Replace(flow, "name: Save", "name: Store", 1)).Bundle
	if err := Preserves(before, relabelled); err != nil {
		t.Error(err)
	}
}
