package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/sqlitebrowser"
	"github.com/reprise/reprise/test/rig/tryton"
	"github.com/reprise/reprise/test/rig/user"
)

// clerk is a user at Tryton's desktop client.
type clerk struct {
	*user.User
	server *tryton.Server
	t      testing.TB
}

func newClerk(t testing.TB) *clerk {
	c := &clerk{user.New(t, rig.NewDesktop(t)), tryton.NewServer(t), t}
	c.Env = []string{"REPRISE_DB=" + c.server.DB.URL, "REPRISE_SECRET_PASSWORD=" + tryton.Password}
	return c
}

func openParties(p *user.Person) {
	menu := p.See("{role: row, showing: Party}")
	p.Desktop.Click(menu.X-30, menu.Center().Y) // Its arrow.
	p.DoubleClick("{role: row, showing: Parties}", "{role: columnheader, name: Code}")
}

func showNewParty(p *user.Person) {
	openParties(p)
	p.Button("New")
	p.Fill("Name", "Harbour Supplies")
	p.Fill("Building Name", "Customs House")
	p.Fill("Street", "12 Quay Road\nUnit 4")
	p.Button("Save")
	p.See("{role: label, showing: Record saved}")
}

// wantParty fails the test unless exactly one party has this name, with one address that has this street.
func (c *clerk) wantParty(name, street string) {
	c.t.Helper()
	var all, right int
	rig.Check(c.t, c.server.DB.QueryRowContext(c.t.Context(), `SELECT count(*), count(*) FILTER (WHERE a.street = $2)
		FROM party_party p JOIN party_address a ON a.party = p.id WHERE p.name = $1`, name, street).Scan(&all, &right))
	if all != 1 || right != 1 {
		c.t.Fatalf("%q has %d addresses, %d of them at %q", name, all, right, street)
	}
}

// recordParty records signing in and entering a party, and returns the client.
func (c *clerk) recordParty() *desktop.Process {
	client := c.server.Launch(c.Desktop, tryton.Admin)
	c.Record("party", "Tryton", nil, func(p *user.Person) {
		p.Button("Connect")
		p.See("{role: textbox, label: Password for admin}")
		p.Type(tryton.Password + "\n")
		showNewParty(p)
	})
	return client
}

func TestThreeChangesToTrytonAreRepaired(t *testing.T) {
	t.Parallel()
	c := newClerk(t)
	c.recordParty().Stop()
	admin := c.server.Session(tryton.Admin)
	id := func(name string) (id int) {
		rig.Check(
			t,
			c.server.DB.QueryRowContext(t.Context(), "SELECT db_id FROM ir_model_data WHERE fs_id = $1", name).
				Scan(&id),
		)
		return id
	}
	alter := func(model, view, xpaths string) {
		admin.Create("ir.ui.view", tryton.Values{
			"model":   model,
			"inherit": id(view),
			"module":  "party",
			"data":    "<data>" + xpaths + "</data>",
		})
	}
	alter(
		"party.party",
		"party_view_form",
		`<xpath expr="//label[@name='name']" position="replace"/><xpath expr="//field[@name='name']" position="replace"/>
		<xpath expr="/form/notebook" position="inside"><page string="Legal" id="legal"><label name="name"/><field name="name"/></page></xpath>`,
	)
	alter(
		"party.address",
		"address_view_form",
		`<xpath expr="//label[@name='street']" position="replace"><label name="street" string="Street address"/></xpath>
		<xpath expr="//label[@name='name']" position="replace"><label name="name" string="Building"/></xpath>`,
	)
	c.server.Launch(c.Desktop, tryton.Admin)

	run, result := c.Begin("party",
		user.Params{"name": "Moved & Renamed", "building_name": "Mill", "street": "1 New Road"}, "--hold")
	for _, want := range []string{`click tab "Legal"`, `"Building"`, `"Street address"`} {
		c.AwaitLine(run, want)
		if p := c.ApproveNext(); !strings.Contains(p.Summary(), want) {
			t.Fatalf("want a fix with %s, got %s", want, p.Summary())
		}
	}
	result().Want(replay.Verified)
	c.wantParty("Moved & Renamed", "1 New Road")
	c.Run("party", user.Params{"name": "Second", "building_name": "Barn", "street": "2 New Road"}).Want(replay.Verified)
}

func TestTrytonTakesTwentyNewPartiesInARow(t *testing.T) {
	t.Parallel()
	c := newClerk(t)
	client := c.recordParty()
	names := []string{
		"Zoë Müller",
		"Иван Петров",
		"山田太郎",
		`O'Brien & "Sons"`,
		"'); DROP TABLE party_party; --",
		"<b>Bold</b> 100%",
		"Ελένη Παππά",
		"محمد علي",
		"Straße ẞ",
		"=1+1",
		"007",
		"null",
		"a_b\\c",
		"Nguyễn Văn An",
		"김민수",
		"Łukasz Żółć",
		"Café ☕",
		"Harbour Supplies 2",
		"x",
		"The Very Long Name of a Company That Goes On Past the Edge of Its Field, Limited",
	}
	for i, name := range names {
		if i == 10 { // Now it must sign in.
			client.Stop()
			c.server.Launch(c.Desktop, tryton.Admin)
		}
		street := fmt.Sprintf("%d %s Road%s", i+1, name, strings.Repeat("\nc/o \"the\" annexe", i%3))
		c.Run("party", user.Params{"name": name, "building_name": strings.Repeat("Annexe", i%2), "street": street}).
			Want(replay.Verified)
		c.wantParty(name, street)
	}
	wantNone(t, c.State, tryton.Password)
	wantNone(t, c.Dir, tryton.Password, "Harbour", "Quay")
}

func TestTrytonFindsAPartyAndChangesIt(t *testing.T) {
	t.Parallel()
	c := newClerk(t)
	admin := c.server.Session(tryton.Admin)
	for _, name := range []string{"Phil", "Philip", "Phil Harmon", "Ann Lee", "Twin", "Twin"} {
		admin.Create("party.party", tryton.Values{
			"name": name, "addresses": []any{[]any{"create", []tryton.Values{{"street": "Old Lane"}}}},
		})
	}
	c.server.Open(c.Desktop, tryton.Admin)
	c.Record("move", "Tryton", user.Params{"party": "Ann Lee"}.Flags(), func(p *user.Person) {
		openParties(p)
		p.Click("{role: textbox, within: {role: tab}}")
		p.Type("Ann Lee\n")
		p.See("{role: label, showing: 1 / 1}")
		p.DoubleClick("{role: row, showing: Ann Lee}", "{role: textbox, label: Street}")
		p.Click("{role: textbox, label: Street}")
		p.Key("ctrl+a")
		p.Type("3 New Street")
		p.Key("ctrl+s")
		p.See("{role: label, showing: Record saved}")
		p.Key("ctrl+w")
	})
	for _, name := range []string{"Phil", "Philip"} {
		c.Run("move", user.Params{"party": name, "street": "9 " + name + " Way\nRear"}).Want(replay.Verified)
		c.wantParty(name, "9 "+name+" Way\nRear")
	}
	c.Run("move", user.Params{"party": "Twin", "street": "Nowhere"}).Want(replay.Halted, "Nothing was written")
	c.wantParty("Phil Harmon", "Old Lane")
}

func TestDBBrowserForSQLiteRecordsAndReplays(t *testing.T) {
	t.Parallel()
	u := user.New(t, rig.NewDesktop(t))
	db := sqlitebrowser.Patients(t)
	u.Env = []string{"REPRISE_DB=" + db.URL}
	sqlitebrowser.Open(u.Desktop, db)
	u.Record("note", "DB Browser for SQLite", user.Params{"mrn": "MR-1042"}.Flags(), func(p *user.Person) {
		p.Click("{role: cell, column: note, within: {role: row, showing: MR-1042}}")
		p.Type("Called back\n")
		p.See("{role: cell, showing: Called back}")
		p.Consider() // A key cannot be held, so its identity band comes from the recorder's last reading.
		p.Key("ctrl+s")
		p.See("{role: cell, showing: Called back}")
	})
	for mrn, note := range map[string]string{"MR-1044": "Zoë's form", "MR-1041": "Écrit à Иван", "MR-1045": "x"} {
		u.Run("note", user.Params{"mrn": mrn, "note": note}).Want(replay.Verified)
		if got := db.Text(t, "SELECT note FROM patient WHERE mrn = '"+mrn+"'"); got != note {
			t.Errorf("%s has the note %q, want %q", mrn, got, note)
		}
	}
}
