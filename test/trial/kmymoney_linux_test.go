package trial

// KMyMoney goes online only when it is asked for prices or statements. It writes at File > Save.
var kmymoney = App{
	Window: "KMyMoney",
	Prepare: func(s *Session) {
		const settings = "[General Options]\nShowSplash=false\nAutoSaveFile=false\n[TipOfDay]\nRunOnStart=false\n"
		s.Write(".config/kmymoneyrc", settings)
		s.Write(".config/kmymoney/kmymoneyrc", settings)
		s.UseSQLite(s.Path("books.db"))
		s.Exec("VACUUM")
		launchKMyMoney(s)
		s.Person().Window("^Currencies") // It has made its tables by now.
		s.Quit()
		s.Exec(s.Testdata("kmymoney/seed.sql"))
	},
	Open: func(s *Session, p *Person) {
		s.Quit()
		s.Exec("UPDATE kmmFileInfo SET logonUser = ''") // or it asks whether someone else has the file open
		launchKMyMoney(s)
		p.Window("^books.db")
		p.Maximize()
		p.See("Your Financial Summary", 1102, 168)
	},
	Tasks: []Task{kmymoneyNewPayee, kmymoneyPayment, kmymoneyEditPayee},
}

// launchKMyMoney uses the SQLCipher driver with no password, which gives plain SQLite.
func launchKMyMoney(s *Session) {
	s.Launch(s.Program(nil, "kmymoney", "sql://localhost/"+s.Path("books.db")+"?driver=QSQLCIPHER"))
}

func saveKMyMoney(p *Person) {
	p.Window(`^books.db \*`)
	p.Click("Save", 120, 61)
	p.Window(`^books.db +—`)
}

// fillPayee fills in the selected payee's address, and saves.
func fillPayee(p *Person, v Values) {
	p.Click("Address", 640, 152)
	p.See("Postal Code", 547, 436)
	p.ClickAt(800, 382)
	p.Type(v["city"])
	p.Press("Tab", "Tab")
	p.Type(v["postcode"])
	p.Press("Tab")
	p.Type(v["phone"])
	p.Click("Update", 1230, 724)
	saveKMyMoney(p)
}

const (
	kmymoneyPayees = `SELECT name AS payee, addressCity AS city, addressZipcode AS postcode, telephone AS phone
		FROM kmmPayees`
	kmymoneyAccounts = "SELECT id, coalesce(parentId, '') AS parent, accountName FROM kmmAccounts"
)

var besidePayees = []string{
	"SELECT id FROM kmmPayees WHERE concat(email, addressStreet, addressState, notes, reference) <> ''",
	"SELECT * FROM kmmSplits",
	kmymoneyAccounts,
}

var kmymoneyNewPayee = Task{
	Name: "kmymoney-new-payee",
	Values: `
		payee           | city    | postcode | phone
		Juniper Signs   | Leeds   | LS1 4AP  | 0113 496 0101
		Kestrel Roofing | York    | YO1 7HH  | 01632 960102
		Linden Dairy    | Bath    | BA1 1SU  | 01632 960103
		Moss & Daughter | Derby   | DE1 3AH  | 01632 960104
		Nettle Foods    | Hull    | HU1 2AA  | 01632 960105
		O'Neill Timber  | Ely     | CB7 4DL  | 01632 960106
		Poplar Paints   | Truro   | TR1 2EH  | 01632 960107
		Quince Catering | Ripon   | HG4 1DD  | 01632 960108
		Rowan Electric  | Lincoln | LN1 1DF  | 01632 960109`,
	Show: func(p *Person, v Values) {
		p.Click("Payees", 62, 492)
		p.Click("New", 196, 182)
		p.See("New Payee", 187, 373)
		p.Click("Ren", 283, 182)
		p.Type(v["payee"])
		p.Press("Return")
		fillPayee(p, v)
	},
	Query:     kmymoneyPayees,
	Untouched: besidePayees,
}

var kmymoneyEditPayee = Task{
	Name: "kmymoney-edit-payee",
	Values: `
		payee             | city    | postcode | phone
		Cedar Taxis       | Leeds   | LS1 4AP  | 0113 496 0101
		Alder Couriers    | York    | YO1 7HH  | 01632 960102
		Ivy Plumbing      | Bath    | BA1 1SU  | 01632 960103
		Fenwick Rail      | Derby   | DE1 3AH  | 01632 960104
		Birch Hardware    | Hull    | HU1 2AA  | 01632 960105
		Harbour Freight   | Ely     | CB7 4DL  | 01632 960106
		Dunmore Glass     | Truro   | TR1 2EH  | 01632 960107
		Garnet Print      | Ripon   | HG4 1DD  | 01632 960108
		Elm Street Garage | Lincoln | LN1 1DF  | 01632 960109`,
	Named: []string{"payee"},
	Show: func(p *Person, v Values) {
		p.Click("Payees", 62, 492)
		p.Click(v["payee"], 190, 268)
		fillPayee(p, v)
	},
	Query:     kmymoneyPayees,
	Untouched: besidePayees,
}

var kmymoneyPayment = Task{
	Name: "kmymoney-payment",
	Values: `
		memo            | payee             | category | amount
		Door hinges     | Birch Hardware    | Repairs  | 18.75
		Parcel to Leeds | Alder Couriers    | Postage  | 9.40
		Airport run     | Cedar Taxis       | Travel   | 46.00
		Shop window     | Dunmore Glass     | Repairs  | 212.30
		Van brakes      | Elm Street Garage | Repairs  | 148.99
		Trade fair      | Fenwick Rail      | Travel   | 63.20
		Catalogues      | Garnet Print      | Postage  | 27.15
		Pallet to Hull  | Harbour Freight   | Postage  | 88.00
		Leaking tap     | Ivy Plumbing      | Repairs  | 55.50`,
	Show: func(p *Person, v Values) {
		p.Click("Ledgers", 62, 549)
		p.Click("Withdrawal", 1070, 573)
		p.See("Pay to", 166, 598)
		p.Type(v["payee"][:5])
		p.Consider()
		p.Press("Down", "Return", "Tab")
		p.Type(v["category"][:3])
		p.Click(v["category"], 306, 584)
		p.ClickAt(600, 675)
		p.Type(v["memo"])
		p.ClickAt(1140, 646)
		p.Type(v["amount"])
		p.Click("Enter", 350, 528)
		saveKMyMoney(p)
	},
	// An amount is stored as a fraction, such as 75/4.
	Query: `SELECT paid.memo, name AS payee, accountName AS category,
			printf('%.2f', -1.0 * paid.value / substr(paid.value, instr(paid.value, '/') + 1)) AS amount
		FROM kmmSplits paid
		LEFT JOIN kmmSplits spent ON spent.transactionId = paid.transactionId AND spent.splitId <> paid.splitId
		LEFT JOIN kmmPayees ON kmmPayees.id = paid.payeeId
		LEFT JOIN kmmAccounts ON kmmAccounts.id = spent.accountId
		WHERE paid.accountId = 'A000001'`,
	Untouched: []string{
		"SELECT id FROM kmmTransactions EXCEPT SELECT transactionId FROM kmmSplits WHERE accountId = 'A000001'",
		kmymoneyPayees,
		kmymoneyAccounts,
	},
}
