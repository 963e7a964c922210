package work

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/user"
)

// showBothCases records how a member is changed, and then how one is added who is not there.
func showBothCases(c *club) {
	c.Env = append(c.Env, "REPRISE_DB="+c.db.URL)
	c.show("member", user.Params{"name": "Ben Okafor"}.Flags(), func(p *user.Person) {
		search(p, "Ben Okafor")
		p.Click("{role: link, name: Ben Okafor}")
		replace(p, "Town", "Ripon")
		replace(p, "Phone", "0176 496010")
		saveMember(p)
	})
	c.show("member", []string{"--more"}, func(p *user.Person) {
		search(p, "Flo Adams")
		p.Click("{role: link, name: Add member}")
		p.Fill("Name", "Flo Adams")
		p.Fill("Town", "Derby")
		p.Fill("Phone", "0133 496011")
		saveMember(p)
	})
}

func wantList(c *club, file string, flags ...string) {
	c.t.Helper()
	out := c.Reprise(append([]string{"run", "member", "--rows", file}, flags...)...)
	if out.Code != 0 || !strings.Contains(out.Stdout, "6 items: 6 verified") {
		c.t.Fatalf("the list gave %+v", out)
	}
}

func TestTwoDemonstrationsChangeARecordOrCreateIt(t *testing.T) {
	t.Parallel()
	c := newClub(t, user.New(t, rig.NewDesktop(t)))
	showBothCases(c)

	const list = "name,town,phone\nAda Byrne,Otley,\nAda,Wells,0174 496020\nCy Novak,Hull,\n" +
		"Di Marsh,,(clear)\nGus Webb,,0161 496021\nEd Quill,,\n"
	c.Write("members.csv", list)
	c.wantSaves(4, func() { wantList(c, "members.csv") })
	const want = `Ada,Wells,0174 496020
Ada Byrne,Otley,0113 496001
Ben Okafor,Ripon,0176 496010
Cy Novak,Hull,0148 496003
Di Marsh,Ely,
Ed Quill,Bath,0122 496005
Flo Adams,Derby,0133 496011
Gus Webb,,0161 496021`
	if diff := cmp.Diff(want, c.members()); diff != "" {
		t.Fatal(diff)
	}
	c.Write("copy.csv", list)
	c.wantSaves(0, func() { wantList(c, "copy.csv", "--again") })

	// After a kill the record is there, so the screen would lead into the other case.
	hal := user.Params{"name": "Hal Price", "town": "Deal", "phone": "0130 496022"}
	c.wantSaves(1, func() {
		c.killAtSave("member", hal)
		c.Run("member", hal).Want(replay.Verified)
	})

	c.renamed.Store(true)
	c.wantSaves(1, func() {
		stop := c.Run("member", hal.With("name", "Ivy Stone")).Want(replay.Halted, "case absent")
		c.Approve(stop)
		c.Result(c.Reprise("run", "--json", "--resume", stop.ID)).Want(replay.Verified)
	})
	flow := c.Read("member", "flow.yaml")
	if !strings.Contains(flow, "label: Town") || !strings.Contains(flow, "label: Home town") {
		t.Errorf("the fix is not to the one case alone:\n%s", flow)
	}
	c.Run("member", hal.With("town", "Rye")).Want(replay.Verified)
}

func TestATableADownloadAndASecondTabGoIntoTheResults(t *testing.T) {
	t.Parallel()
	c := newClub(t, user.New(t, rig.NewDesktop(t)))
	c.show("export", user.Params{"name": "Ben Okafor"}.Flags(), func(p *user.Person) {
		p.Click("{role: link, name: Ben Okafor}")
		copyField(p, "Phone")
		p.Key("alt+Left")
		cell := p.See("{role: cell, showing: Hull}").Center()
		link := p.See("{role: link, name: Export}").Center()
		p.Click("{role: link, name: Rules}")
		copyField(p, "Fee")
		p.Key("ctrl+1")
		p.AwaitWindow("^Club( - |$)")
		p.Consider()
		p.Desktop.Click(cell.X, cell.Y)
		p.Consider()
		p.Key("ctrl+a", "ctrl+c")
		p.Consider()
		p.Desktop.Click(link.X, link.Y)
		p.Consider()
	})
	c.db.Run(t, "UPDATE member SET town = '=1+1' WHERE name = 'Ed Quill'")
	r := c.Run("export", user.Params{"name": "Di Marsh"}).Want(replay.Unverified)
	var got []string
	for _, output := range r.Outputs {
		if data, err := os.ReadFile(output); err == nil {
			output = string(data)
		}
		got = append(got, strings.ReplaceAll(strings.TrimPrefix(output, "\ufeff"), "\r", ""))
	}
	slices.Sort(got)
	table := "Name,Town\nAda Byrne,Leeds\nBen Okafor,York\nCy Novak,Hull\nDi Marsh,Ely\nEd Quill,'=1+1\n"
	if diff := cmp.Diff([]string{"0135 496004", "25.00", c.members(), table}, got); diff != "" {
		t.Errorf("of %q: %s", r.Outputs, diff)
	}
}
