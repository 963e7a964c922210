package trial

import (
	"os"
	"path/filepath"

	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/npm"
)

// expenses is a page of Ant Design, react-select and AG Grid.
var expenses = App{
	Prepare: func(s *Session) {
		source, err := npm.Install(os.DirFS("testdata"), "expenses", "page.jsx")
		rig.Check(s.T, err)
		esbuild := filepath.Join(filepath.Dir(source), "node_modules/.bin/esbuild")
		s.Run(esbuild, source, "--bundle", "--minify", "--outdir="+s.Path("site"))
		s.Write("site/index.html", `<!doctype html><html lang="en"><meta charset="utf-8"><title>Expenses</title>
			<link rel="stylesheet" href="page.css"><div id="root"></div><script src="page.js"></script>`)
		s.Write("server.py", s.Testdata("expenses/server.py"))
		s.UseSQLite(s.Path("expenses.db"))
		s.Exec(`CREATE TABLE expense (
				id INTEGER PRIMARY KEY, purpose TEXT, vendor TEXT, category TEXT, day TEXT, amount REAL, payment TEXT);
			WITH RECURSIVE week(n) AS (SELECT 1 UNION SELECT n + 1 FROM week WHERE n < 40)
			INSERT INTO expense SELECT n, 'Post, week ' || n, 'Alder Couriers', 'Office',
				date('2026-01-02', (7 * n) || ' days'), 10 + n, 'Card' FROM week`)
		address := s.Address()
		s.Serve(address, s.Program(nil, debianPython, "server.py", address))
	},
	Tasks: []Task{{
		Name: "antd-expense",
		Path: "/",
		Values: `
			purpose         | amount | day        | vendor         | category | payment
			Client visit    | 46.5   | 2027-03-17 | Cedar Taxis    | Travel   | Cash
			Team lunch      | 82.25  | 2027-03-19 | Dunmore Deli   | Meals    | Card
			Trade fair      | 63.2   | 2027-04-21 | Fenwick Rail   | Travel   | Card
			Shelf brackets  | 18.75  | 2027-02-23 | Birch Hardware | Office   | Cash
			Flyers          | 27.15  | 2027-03-24 | Garnet Print   | Office   | Card
			Late train home | 14.6   | 2027-03-25 | Fenwick Rail   | Travel   | Cash
			Font licence    | 120    | 2027-04-14 | Garnet Print   | Software | Card
			Board breakfast | 39.9   | 2027-04-16 | Dunmore Deli   | Meals    | Cash
			Urgent parcel   | 9.4    | 2027-05-18 | Alder Couriers | Office   | Card`,
		Show: func(p *Person, v Values) {
			page := p.Page
			page.Click("main button", "New expense")
			page.Fill("#purpose", v["purpose"])
			p.Press("Tab")
			page.Type("#amount", v["amount"])
			page.Click("#day", "")
			page.Click("td[title='"+v["day"]+"']", "")
			page.Click(".vendor__control", "")
			p.Type(v["vendor"][:3])
			page.Click(".vendor__option", v["vendor"])
			page.Click(".ant-select", "")
			page.Click(".ant-select-item-option", v["category"])
			page.Click(".ant-radio-wrapper", v["payment"])
			page.Click(".ant-modal-footer button", "Save")
			page.See(".ag-cell", v["purpose"])
		},
		Refused: &Refused{Values: Values{"purpose": ""}, Says: "Purpose"},
		Query:   "SELECT purpose, amount, day, vendor, category, payment FROM expense",
	}},
}
