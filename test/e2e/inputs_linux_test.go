package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/user"
)

func TestAwkwardControlsAreRecordedAndTakeOtherValues(t *testing.T) {
	t.Parallel()
	u := user.New(t, rig.NewDesktop(t))
	script, err := filepath.Abs("testdata/awkward.py")
	rig.Check(t, err)
	form := u.Start("/usr/bin/python3", script)
	u.Person("Journeys").See("{role: button, name: Save}")
	flow := u.Record("journey", "Journeys", []string{"--param", "phone=5550142"}, func(p *user.Person) {
		p.Key("Tab")
		p.Type("34")
		p.SeeTyped("34 km")
		p.Key("Tab")
		p.Type("12")
		p.SeeTyped("12 €")
		p.Key("Tab", "Home")
		p.Type("5550142")
		p.SeeTyped("555-0142")
		p.Key("Tab")
		p.Key("ctrl+shift+End")
		p.Type("By train")
		p.SeeTyped("By train")
		paid := p.See("{role: checkbox, name: Paid}")
		p.Desktop.Click(paid.X+20, paid.Y-20) // the flag
		p.Consider()
		p.Desktop.Click(paid.X+8, paid.Center().Y)
		p.Consider()
		p.Desktop.Click(paid.X+15, paid.Y+paid.H+14) // the link
		p.See("{role: dialog, name: Terms}")
		p.Consider()
		p.Key("alt+F4")
		p.Consider()
		p.Xdotool("keydown", "ctrl")
		p.Button("Save")
		p.Xdotool("keyup", "ctrl")
		u.AwaitLine(form, "saved 34 12.0 555-0142 'By train' True True terms ctrl")
	})
	for _, want := range []string{"unit: km", `format: "0,0"`, "looks_like:", "close:", "holding: ctrl"} {
		if !strings.Contains(flow, want) {
			t.Errorf("want %s in\n%s", want, flow)
		}
	}
	values := user.Params{"distance": "120", "fare": "1234.5", "phone": "5550199", "note": "By bus,\n\nthen on foot"}
	u.Run("journey", values).Want(replay.Unverified)
	u.AwaitLine(form, `saved 120 1234.5 555-0199 'By bus,\n\nthen on foot' True True terms ctrl`)
}
