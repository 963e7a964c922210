package trial

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/tryton"
	"github.com/reprise/reprise/test/rig/user"
)

var jobs = []Job{djangoUpsert, trytonUpsert, handOn}

func flags(all ...string) func(*Session) []string { return func(*Session) []string { return all } }

func inBrowser(path string, more ...string) func(*Session) []string {
	return func(s *Session) []string {
		return append([]string{"--backend", "browser", "--url", s.URL + path}, more...)
	}
}

var djangoUpsert = Job{
	Name: "django-upsert",
	App: App{Fixed: Values{"username": "clerk"}, Prepare: func(s *Session) {
		django.Prepare(s)
		s.Exec(
			`UPDATE shop_customer SET email = lower(substr(name, 1, 3)) || '@example.test', phone = '01632 9600' || id`,
		)
	}},
	Showings: []Showing{
		{
			Flags: inBrowser("/admin/shop/customer/"),
			Named: Values{
				"customer": "Cedar Joinery",
				"email":    "office@cedar.test",
				"phone":    "01632 960201",
				"terms":    "Net 30",
			},
			Show: func(p *Person, v Values) {
				p.Page.SignIn("#id_username", "clerk")
				searchDjango(p, v["customer"])
				p.Page.Click("#result_list a", v["customer"])
				fillDjangoCustomer(p, v)
			},
		},
		{
			Flags: flags("--more"),
			Named: Values{
				"customer": "Juniper Tools",
				"email":    "sales@juniper.test",
				"phone":    "01632 960202",
				"terms":    "Net 60",
			},
			Show: func(p *Person, v Values) {
				searchDjango(p, v["customer"])
				p.Page.See(".paginator", "0 customers")
				p.Page.Click(".object-tools .addlink", "")
				p.Page.Fill("#id_name", v["customer"])
				fillDjangoCustomer(p, v)
			},
		},
	},
	List: `
		customer        | email              | phone        | terms
		Alder Boats     | hello@alder.test   | 01632 960301 | Net 60
		Kestrel Glass   | post@kestrel.test  | 01632 960302 | Net 30
		Ivy Gardens     |                    | 01632 960303 |
		Birch Cycles    | bir@example.test   |              | Prepaid
		Larch Print     |                    | 01632 960305 | Prepaid
		Elm             | elm@elm.test       |              | Net 30
		Harbour Sails   |                    |              |
		Fenwick Stables | yard@fenwick.test  |              | Net 30
		Juniper Tools   | sales@juniper.test | 01632 960202 | Net 60`,
	Fresh: func(_ *Session, n int) Values {
		return Values{
			"customer": fmt.Sprintf("Maple %02d", n),
			"email":    "a@maple.test",
			"phone":    "01632 960400",
			"terms":    "Net 30",
		}
	},
	Read:   func(s *Session) []Values { return s.Select(djangoCustomer.Query) },
	Traces: func(s *Session) string { return fmt.Sprint(s.Select("SELECT count(*) FROM django_admin_log")) },
	Change: func(s *Session) { s.Write("new-release", "") },
}

func searchDjango(p *Person, text string) {
	p.Page.Fill("#searchbar", text)
	p.Press("Return")
	p.Page.See("#changelist-search .quiet", "")
}

func fillDjangoCustomer(p *Person, v Values) {
	p.Page.Click("#id_email", "")
	p.Replace(v["email"])
	p.Press("Tab")
	p.Page.Type("#id_phone", v["phone"])
	p.Page.Choose("#id_terms", v["terms"])
	p.Page.Click("[name=_save]", "")
	p.Page.See(".messagelist .success", "")
}

func openTryton(s *Session, _ *Person) {
	s.Quit()
	s.application = s.Tryton.Open(s.Desktop, tryton.Admin)
}

// atTryton is the person at Tryton's client, who finds things by their captions and uses the real mouse and keyboard.
func atTryton(show func(*user.Person, Values)) func(*Person, Values) {
	return func(p *Person, v Values) { show(user.New(p.session.T, p.session.Desktop).Person("Tryton"), v) }
}

func openParties(p *user.Person) {
	const parties = "{role: row, showing: Parties}"
	if !p.Sees(parties) {
		menu := p.See("{role: row, showing: Party}")
		p.Desktop.Click(menu.X-30, menu.Center().Y) // Its arrow.
	}
	p.DoubleClick(parties, "{role: columnheader, name: Code}")
}

func searchParties(p *user.Person, name string) {
	openParties(p)
	p.Click("{role: textbox, within: {role: tab}}")
	p.Type(name + "\n")
	p.Consider()
}

func fillAddress(p *user.Person, v Values) {
	for _, field := range [][2]string{{"Party Name", "addressee"}, {"Building Name", "building"}, {"Street", "street"}} {
		p.Click("{role: textbox, label: " + field[0] + "}")
		p.Key("ctrl+a")
		p.Type(v[field[1]])
	}
	p.Button("Save")
	p.See("{role: label, showing: Record saved}")
	p.Key("ctrl+w")
}

// The changes to Tryton's form for a party.
const (
	nameRelabelled = `<xpath expr="//label[@name='name']" position="replace"><label name="name" string="Legal name"/></xpath>`
	nameMoved      = `<xpath expr="//label[@name='name']" position="replace"/>
		<xpath expr="//field[@name='name']" position="replace"/>
		<xpath expr="/form/notebook" position="inside">
			<page string="Legal" id="legal"><label name="name"/><field name="name"/></page></xpath>`
)

func alterPartyForm(change string) func(*Session) {
	return func(s *Session) {
		view, err := strconv.Atoi(
			s.Tryton.DB.Text(s.T, "SELECT db_id FROM ir_model_data WHERE fs_id = 'party_view_form'"),
		)
		rig.Check(s.T, err)
		s.Tryton.Session(tryton.Admin).Create("ir.ui.view",
			tryton.Values{
				"model":   "party.party",
				"inherit": view,
				"module":  "party",
				"data":    "<data>" + change + "</data>",
			})
	}
}

var trytonUpsert = Job{
	Name: "tryton-upsert",
	App: App{Open: openTryton, Prepare: func(s *Session) {
		s.Tryton = tryton.NewServer(s.T)
		s.DB = s.Tryton.DB.DB
		s.DBURL = s.Tryton.DB.URL
		admin := s.Tryton.Session(tryton.Admin)
		for n, name := range s.Column(djangoCustomer, "customer") {
			address := tryton.Values{
				"street":     fmt.Sprint(n+1, " Old Lane"),
				"name":       fmt.Sprint("Unit ", n+1),
				"party_name": "Goods In",
			}
			admin.Create(
				"party.party",
				tryton.Values{"name": name, "addresses": []any{[]any{"create", []tryton.Values{address}}}},
			)
		}
	}},
	Showings: []Showing{
		{
			Flags: flags("--window", "Tryton"),
			Named: Values{
				"party":     "Cedar Joinery",
				"street":    "3 New Street",
				"building":  "Saw Mill",
				"addressee": "Accounts",
			},
			Show: atTryton(func(p *user.Person, v Values) {
				searchParties(p, v["party"])
				p.DoubleClick("{role: row, showing: "+v["party"]+"}", "{role: textbox, label: Street}")
				fillAddress(p, v)
			}),
		},
		{
			Flags: flags("--more"),
			Named: Values{"party": "Juniper Tools", "street": "8 Mill Road", "building": "Forge", "addressee": "Sales"},
			Show: atTryton(func(p *user.Person, v Values) {
				searchParties(p, v["party"])
				p.Button("New")
				p.Fill("Name", v["party"])
				fillAddress(p, v)
			}),
		},
	},
	List: `
		party           | street      | building  | addressee
		Alder Boats     | 2 Quay Side | Boathouse | Harbour Master
		Kestrel Glass   | 14 Kiln Row | Kiln      | Reception
		Ivy Gardens     |             | Orangery  |
		Birch Cycles    | 5 Old Lane  |           | Goods In
		Larch Print     |             | Print Hall | Dispatch
		Elm             | 1 Elm Walk  |           | Box Office
		Harbour Sails   |             |           |
		Fenwick Stables | The Paddock |           | Head Groom
		Juniper Tools   | 8 Mill Road | Forge     | Sales`,
	Fresh: func(_ *Session, n int) Values {
		return Values{
			"party":     fmt.Sprintf("Maple %02d", n),
			"street":    "6 Maple Way",
			"building":  "Barn",
			"addressee": "Stores",
		}
	},
	Read: func(s *Session) []Values {
		return s.Select(`SELECT p.name AS party, street, a.name AS building, party_name AS addressee
			FROM party_party p LEFT JOIN party_address a ON a.party = p.id`)
	},
	Traces: func(s *Session) string {
		return fmt.Sprint(
			s.Select("SELECT * FROM party_party ORDER BY id"),
			s.Select("SELECT * FROM party_address ORDER BY id"),
		)
	},
	Change: alterPartyForm(nameRelabelled),
}

// addSupplier gives the shop a supplier with a contract on file, and gives its row of a list.
func addSupplier(s *Session, account, name string) Values {
	file := "in/" + strings.ToLower(account) + ".txt"
	s.Write(file, "Terms agreed with "+name)
	_, err := s.DB.Exec("INSERT INTO shop_supplier (account, name, passed_on) VALUES (?, ?, 0)", account, name)
	rig.Check(s.T, err)
	return Values{"account": account, "contract": homePrefix + file}
}

// partiesOf gives the code and the attachment of each party with the name of a supplier that has been passed on.
func partiesOf(s *Session, account string) []Values {
	supplier := s.Select("SELECT name FROM shop_supplier WHERE passed_on AND account = '" + account + "'")
	if len(supplier) == 0 {
		return nil
	}
	inERP := Session{T: s.T, DB: s.Tryton.DB.DB}
	return inERP.Select(
		`SELECT code, a.name FROM party_party p LEFT JOIN ir_attachment a ON resource = 'party.party,' || p.id
		WHERE p.name = '` + strings.ReplaceAll(supplier[0]["name"], "'", "''") + `'`,
	)
}

var handOn = Job{
	Name: "django-to-tryton",
	App: App{Fixed: Values{"username": "clerk"}, Open: openTryton, Prepare: func(s *Session) {
		django.Prepare(s)
		s.Tryton = tryton.NewServer(s.T)
		s.Tryton.Session(tryton.Admin).Create("party.party", tryton.Values{"name": "Walnut Wood"})
		s.Databases = []string{"--db", "tryton=" + s.Tryton.DB.URL}
		for n, name := range []string{"Oak Fittings", "Pine & Sons", "Quince Café", "O'Rowan Ltd", "Spruce Metals"} {
			addSupplier(s, fmt.Sprint("S-10", n+1), name)
		}
	}},
	Showings: []Showing{
		{
			Flags: inBrowser("/admin/shop/supplier/", "--app", "shop"),
			Named: Values{"account": "S-101"},
			Show: func(p *Person, v Values) {
				p.Page.SignIn("#id_username", "clerk")
				searchDjango(p, v["account"])
				p.Page.Click("#result_list a", v["account"])
				p.Page.Click("#id_name", "")
				p.Press("ctrl+a", "ctrl+c")
				p.Page.Click("#id_passed_on", "")
				p.Page.Click("[name=_save]", "")
				p.Page.See(".messagelist .success", "")
			},
		},
		{
			Flags: func(s *Session) []string {
				return []string{"--then", "--app", "tryton", "--window", "Tryton", "--db", s.Tryton.DB.URL}
			},
			Named: Values{"contract": "~/in/s-101.txt"},
			Show: atTryton(func(p *user.Person, v Values) {
				openParties(p)
				p.Button("New")
				p.Fill("Name", "Oak Fittings")
				p.Button("Save")
				p.See("{role: label, showing: Record saved}")
				p.Click("{role: textbox, label: Code}")
				p.Key("ctrl+a", "ctrl+c")
				p.Click("{role: button, name: Attachment(0)}")
				p.Click("{role: menuitem, name: Add...}")
				p.AwaitWindow("^Select")
				p.Consider()
				p.Key("ctrl+l")
				p.Consider()
				p.Type(v["contract"])
				p.Consider()
				p.Key("Return")
				p.See("{role: dialog, name: Attachments}")
				p.Consider()
				p.Button("OK")
				p.AwaitWindow(tryton.Title)
				p.Consider()
				p.Key("ctrl+w")
			}),
		},
	},
	List: `
		account | contract
		S-102   | ~/in/s-102.txt
		S-103   | ~/in/s-103.txt
		S-104   | ~/in/s-104.txt
		S-105   | ~/in/s-105.txt`,
	Fresh: func(s *Session, n int) Values {
		return addSupplier(s, fmt.Sprint("S-", 200+n), fmt.Sprintf("Maple %02d", n))
	},
	Read: func(s *Session) (records []Values) {
		for _, supplier := range s.Select("SELECT account FROM shop_supplier") {
			for _, party := range partiesOf(s, supplier["account"]) {
				records = append(records, Values{"account": supplier["account"], "contract": "~/in/" + party["name"]})
			}
		}
		return records
	},
	Traces: func(s *Session) string {
		return fmt.Sprint(
			s.Select("SELECT count(*) FROM django_admin_log"),
			s.Tryton.DB.Text(s.T, "SELECT count(*) FROM party_party"),
		)
	},
	Tidy: func(s *Session, row Values) {
		if len(partiesOf(s, row["account"])) == 0 {
			openTryton(s, nil) // A form that is not saved is dropped.
			return
		}
		for range 2 { // The party's form stays, and whatever lies over it goes.
			s.Person().Press("Escape")
			s.Person().Consider()
		}
	},
	Outputs: func(s *Session, row Values) Values { return Values{"code": partiesOf(s, row["account"])[0]["code"]} },
	Change:  alterPartyForm(nameMoved),
}
