package trial

import (
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/reprise/reprise/test/rig"
)

var django = App{
	Fixed: Values{"account": "clerk"},
	Prepare: func(s *Session) {
		project, err := filepath.Abs("testdata/django")
		rig.Check(s.T, err)
		env := []string{
			"PYTHONPATH=" + project,
			"PYTHONDONTWRITEBYTECODE=1",
			"DJANGO_SETTINGS_MODULE=settings",
			"DJANGO_SUPERUSER_PASSWORD=" + Password,
		}
		manage := func(args ...string) *exec.Cmd {
			return s.Program(env, debianPython, append([]string{"-m", "django"}, args...)...)
		}
		rig.Output(s.T, manage("migrate", "--run-syncdb", "--skip-checks"))
		rig.Output(s.T, manage("createsuperuser", "--noinput", "--username=clerk", "--email=clerk@example.test"))
		s.UseSQLite(s.Path("shop.db"))
		s.Exec("INSERT INTO shop_product (name) VALUES ('Bolts'), ('Hinges'), ('Rope'), ('Varnish'), ('Washers')")
		for _, name := range s.Column(djangoCustomer, "customer") {
			s.Exec(
				fmt.Sprintf("INSERT INTO shop_customer (name, email, phone, terms) VALUES ('%s', '', '', 'pre')", name),
			)
		}
		s.WriteFiles(djangoOrder, "attachment")
		address := s.Address()
		s.Serve(address, manage("runserver", "--noreload", address))
	},
	Tasks: []Task{djangoOrder, djangoPlainOrder, djangoCustomer},
}

var djangoOrder = Task{
	Name: "django-order",
	Path: "/admin/shop/order/",
	Values: `
		reference | customer        | due        | attachment     | product              | quantity
		PO-501    | Cedar Joinery   | 2027-03-15 | ~/in/po501.txt | Hinges; Rope         | 12; 3
		PO-502    | Alder Boats     | 2027-03-18 | ~/in/po502.txt | Varnish; Bolts       | 4; 200
		PO-503    | Ivy Gardens     | 2027-04-21 | ~/in/po503.txt | Rope                 | 9
		PO-504    | Fenwick Stables | 2027-04-23 | ~/in/po504.txt | Bolts; Washers; Rope | 50; 60; 2
		PO-505    | Birch Cycles    | 2027-05-14 | ~/in/po505.txt | Washers; Bolts       | 80; 40
		PO-506    | Harbour Sails   | 2027-05-17 | ~/in/po506.txt | Rope                 | 30
		PO-507    | Dunmore Doors   | 2027-05-19 | ~/in/po507.txt | Hinges; Varnish      | 24; 6
		PO-508    | Garnet Frames   | 2027-06-22 | ~/in/po508.txt | Varnish; Hinges      | 1; 8
		PO-509    | Elm Theatre     | 2027-06-25 | ~/in/po509.txt | Rope; Bolts; Hinges  | 7; 16; 5`,
	Lines:     []string{"product", "quantity"},
	Show:      showDjangoOrder,
	Query:     djangoOrders,
	Untouched: []string{"SELECT * FROM shop_customer", "SELECT * FROM shop_product"},
}

var djangoPlainOrder = Task{
	Name: "django-plain-order",
	Path: djangoOrder.Path,
	Values: `
		reference | customer        | due        | product              | quantity
		PO-501    | Cedar Joinery   | 2027-03-15 | Hinges; Rope         | 12; 3
		PO-502    | Alder Boats     | 2027-03-18 | Varnish; Bolts       | 4; 200
		PO-503    | Ivy Gardens     | 2027-04-21 | Rope                 | 9
		PO-504    | Fenwick Stables | 2027-04-23 | Bolts; Washers; Rope | 50; 60; 2
		PO-505    | Birch Cycles    | 2027-05-14 | Washers; Bolts       | 80; 40
		PO-506    | Harbour Sails   | 2027-05-17 | Rope                 | 30
		PO-507    | Dunmore Doors   | 2027-05-19 | Hinges; Varnish      | 24; 6
		PO-508    | Garnet Frames   | 2027-06-22 | Varnish; Hinges      | 1; 8
		PO-509    | Elm Theatre     | 2027-06-25 | Rope; Bolts; Hinges  | 7; 16; 5`,
	Lines:     djangoOrder.Lines,
	Show:      showDjangoOrder,
	Query:     "SELECT reference, customer, due, product, quantity FROM (" + djangoOrders + ")",
	Untouched: djangoOrder.Untouched,
	Refused:   &Refused{Values: Values{"reference": "PO-599", "quantity": "8; -4"}, Says: "greater than or equal to 0"},
}

const djangoOrders = `SELECT reference, c.name AS customer, due || '' AS due, '~/in/' || attachment AS attachment,
		group_concat(p.name, '; ' ORDER BY l.id) AS product, group_concat(quantity, '; ' ORDER BY l.id) AS quantity
	FROM shop_order o JOIN shop_customer c ON c.id = customer_id
	LEFT JOIN shop_line l ON order_id = o.id LEFT JOIN shop_product p ON p.id = product_id GROUP BY o.id`

func showDjangoOrder(p *Person, v Values) {
	page := p.Page
	page.SignIn("#id_username", v["account"])
	page.Click(".object-tools .addlink", "")
	page.Fill("#id_reference", v["reference"])
	page.Click(".select2-selection", "")
	page.Fill(".select2-search__field", v["customer"][:3])
	page.Click(".select2-results__option:only-child", v["customer"])
	page.Fill("#id_due", v["due"])
	if file := v["attachment"]; file != "" {
		page.Click("#id_attachment", "")
		p.Window("^Open File")
		p.Type(file)
		p.Consider()
		p.Press("alt+o") // Enter would cancel
		p.Window("^Add order")
	}
	for i, line := range v.Lines("product", "quantity") {
		page.Click(".add-row a", "")
		page.Choose(fmt.Sprintf("#id_line_set-%d-product", i), line["product"])
		page.Fill(fmt.Sprintf("#id_line_set-%d-quantity", i), line["quantity"])
	}
	page.Click("[name=_save]", "")
	page.See(".messagelist .success", "")
}

var djangoCustomer = Task{
	Name: "django-customer",
	Path: "/admin/",
	Values: `
		customer        | email                | phone        | terms
		Cedar Joinery   | cedar@example.test   | 01632 960101 | Net 30
		Alder Boats     | alder@example.test   | 01632 960102 | Net 60
		Ivy Gardens     | ivy@example.test     | 01632 960103 | Net 30
		Fenwick Stables | fenwick@example.test | 01632 960104 | Prepaid
		Birch Cycles    | birch@example.test   | 01632 960105 | Net 60
		Harbour Sails   | harbour@example.test | 01632 960106 | Net 30
		Dunmore Doors   | dunmore@example.test | 01632 960107 | Prepaid
		Garnet Frames   | garnet@example.test  | 01632 960108 | Net 60
		Elm Theatre     | elm@example.test     | 01632 960109 | Net 30`,
	Named: []string{"customer"},
	Refused: &Refused{
		Values: Values{"customer": "Cedar Joinery", "email": "cedar at home"},
		Says:   "Enter a valid email address",
	},
	Show: func(p *Person, v Values) {
		page := p.Page
		page.SignIn("#id_username", v["account"])
		page.Click("#content-main th a", "Customers")
		page.Click("#result_list a", v["customer"])
		page.Fill("#id_email", v["email"])
		p.Press("Tab")
		page.Type("#id_phone", v["phone"])
		page.Choose("#id_terms", v["terms"])
		page.Click("[name=_save]", "")
		page.See(".messagelist .success", "")
		page.Click(".breadcrumbs a", "Home")
		page.See("#recent-actions-module", "")
	},
	Query: `SELECT name AS customer, email, phone,
			CASE terms WHEN 'pre' THEN 'Prepaid' WHEN 'n30' THEN 'Net 30' WHEN 'n60' THEN 'Net 60' END AS terms
		FROM shop_customer`,
	Untouched: []string{"SELECT * FROM shop_order", "SELECT * FROM shop_line", "SELECT * FROM shop_product"},
}
