package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/user"
)

func TestAGridsDropDownCellsAreRecordedAsChoices(t *testing.T) {
	t.Parallel()
	u := user.New(t, rig.NewDesktop(t))
	script, err := filepath.Abs("testdata/choices.py")
	rig.Check(t, err)
	grid := u.Start("/usr/bin/python3", script)
	u.Person("Choices").See("{role: row, showing: A-2}")
	flow := u.Record("grade", "Choices", nil, func(p *user.Person) {
		const row = ", within: {role: row, showing: A-2}}"
		p.Click("{role: row, showing: A-2}")
		p.Consider()
		p.Click("{role: cell, column: State" + row)
		p.Click("{role: option, showing: Paid}")
		p.See("{role: cell, showing: Paid}")
		rank := p.See("{role: cell, column: Rank" + row)
		for range 2 { // The editor, and then its arrow.
			p.Consider()
			p.Desktop.Click(rank.X+rank.W-10, rank.Center().Y)
		}
		p.Click("{role: option, showing: High}")
		p.Consider()
		p.Key("Return")
		p.See("{role: cell, showing: High}")
		p.Button("Save")
		u.AwaitLine(grid, "saved")
	})
	if !strings.Contains(flow, "state: {type: choice, choices: [Open, Paid, Void]}") {
		t.Error(flow)
	}
	u.Run("grade", user.Params{"code": "A-3", "state": "Void", "rank": "Medium"}).Want(replay.Unverified)
	u.AwaitLine(grid, "saved A-1 Open Low; A-2 Paid High; A-3 Void Medium")
}
