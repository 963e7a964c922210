package lists

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/tryton"
	"github.com/reprise/reprise/test/rig/user"
)

// clerk is a user at Tryton who has shown it one party with two contact mechanisms.
type clerk struct {
	*user.User
	server *tryton.Server
	t      testing.TB
}

func newClerk(t testing.TB) *clerk {
	c := &clerk{user.New(t, rig.NewDesktop(t)), tryton.NewServer(t), t}
	c.Env = []string{"REPRISE_DB=" + c.server.DB.URL}
	c.server.Open(c.Desktop, tryton.Admin)
	c.Record("party", "Tryton", nil, func(p *user.Person) {
		menu := p.See("{role: row, showing: Party}")
		p.Desktop.Click(menu.X-30, menu.Center().Y) // Its arrow.
		p.Click("{role: row, showing: Parties}")
		p.See("{role: row, showing: Parties, selected: true}")
		p.Key("Return")
		p.See("{role: columnheader, name: Code}")
		p.Button("New")
		fill(p, "Name", "Harbour Supplies")
		for i, line := range [][2]string{{"5550142", "Sales desk"}, {"5550177", "Night porter"}} {
			p.Click("{role: button, name: Create a new record, within: {role: group, name: Contact Mechanisms}}")
			p.See(
				fmt.Sprintf(`{role: label, showing: "(%d/%[1]d)", within: {role: group, name: Contact Mechanisms}}`,
					i+1),
			)
			p.Click("{role: cell, column: Value, within: {role: row, selected: true}}")
			for _, text := range line {
				p.SeeTyped("")
				p.Type(text)
				p.SeeTyped(text)
				p.Key("Tab")
			}
		}
		p.Button("Save")
		p.See("{role: label, showing: Record saved}")
	})
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(c.Read("party", "contract.yaml"))
		}
	})
	return c
}

// parties writes a list of parties with these numbers of contact mechanisms, and returns what the database should then hold.
func (c *clerk) parties(counts ...int) (want string) {
	names := []string{"Zoë Müller", "Иван Петров", "O'Brien & Sons", "山田商店", "Lee Trading"}
	text := "Name;Value;Contact Mechanisms Name\n"
	for i, count := range counts {
		name := fmt.Sprint(names[i%len(names)], " ", i+1)
		want += "\n" + name + ":"
		if count == 0 {
			text += name + ";;\n"
		}
		for n := range count {
			value := fmt.Sprintf("555%02d%02d", i, n)
			desk := fmt.Sprint("Büro ", n)
			text += fmt.Sprintf("%s;%s;%s\n", name, value, desk)
			want = want + " " + value + " " + desk
		}
	}
	c.Write("parties.csv", text)
	return strings.TrimSpace(want)
}

func (c *clerk) wantParties(want string) {
	c.t.Helper()
	got := c.server.DB.Text(
		c.t,
		`SELECT string_agg(name || ':' || coalesce((SELECT string_agg(' ' || value || ' ' || m.name, '' ORDER BY id)
		FROM party_contact_mechanism m WHERE party = p.id), ''), E'\n' ORDER BY id) FROM party_party p WHERE name <> 'Harbour Supplies'`,
	)
	if got != want {
		c.t.Errorf("the database holds\n%s\nwant\n%s", got, want)
	}
}

var partyArgs = []string{"run", "party", "--json", "--rows", "parties.csv", "--group-by", "name"}

func TestTrytonTakesPartiesWithAnyNumberOfContactMechanisms(t *testing.T) {
	t.Parallel()
	c := newClerk(t)
	parties := c.parties(1, 0, 4)
	wantOutcomes(t, c.Reprise(partyArgs...), 0, verified(3)...)
	c.wantParties(parties)
}
