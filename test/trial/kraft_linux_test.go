package trial

var kraft = App{
	Window: "Kraft",
	Fixed:  Values{"chapter": "Wood"},
	Prepare: func(s *Session) {
		s.Launch(s.Program(nil, "kraft"))
		p := s.Person()
		p.See("There was no database", 98, 64)
		p.PressUntil("alt+n", "Finish", 649, 446) // The wizard loses keys while it makes the database.
		p.Press("alt+f")
		p.See("Doc. Number", 198, 112)
		s.Quit()
		s.UseSQLite(s.Path(".local/share/kraft/kraft.db"))
		s.Exec(`INSERT INTO stockMaterial (chapterID, material, unitID, perPack, priceIn, priceOut)
			VALUES (11, 'Pine batten', 0, 1, 2, 3), (8, 'Granite sett', 6, 1, 4, 6)`)
	},
	Open: func(s *Session, p *Person) {
		s.Launch(s.Program(nil, "kraft"))
		p.See("Doc. Number", 198, 112)
	},
	Tasks: []Task{kraftMaterial, kraftDocument},
}

// The prices are whole, since this form drops a typed decimal point.
var kraftMaterial = Task{
	Name: "kraft-material",
	Values: `
		material      | pack | unit | cost | price
		Oak board     | 6    | cbm  | 14   | 19
		Larch post    | 4    | Pcs. | 22   | 31
		Bark mulch    | 50   | kg   | 8    | 12
		Birch plywood | 3    | sm   | 27   | 36
		Ash dowel     | 20   | m    | 5    | 7
		Cedar shingle | 40   | Pcs. | 33   | 45
		Wood chips    | 2    | cbm  | 18   | 26
		Beech veneer  | 10   | sm   | 41   | 58
		Sawdust       | 25   | kg   | 3    | 4`,
	Show: func(p *Person, v Values) {
		p.Click("Catalogs", 74, 343)
		p.Click("Open", 515, 231)
		p.Click(v["chapter"], 55, 214)
		p.Click("Catalog", 33, 10)
		p.Click("New template", 42, 102)
		p.See("Store in Chapter", 410, 34)
		p.Type(v["material"])
		p.ClickAt(400, 293)
		p.Replace(v["pack"])
		p.ClickAt(470, 293)
		p.Click(v["unit"], 460, 324)
		p.Press("Tab")
		p.Type(v["cost"])
		p.Press("Tab", "Tab")
		p.Type(v["price"])
		p.ClickAt(490, 454) // OK
		p.See("Search", 40, 50)
		p.ClickAt(264, -10) // closes the catalogue by its title bar
		p.See("Timeline", 74, 244)
	},
	Query: `SELECT material, perPack AS pack, unitShort AS unit, priceIn AS cost, priceOut AS price
		FROM stockMaterial LEFT JOIN units USING (unitID)`,
	Untouched: []string{
		"SELECT matID, chapterID FROM stockMaterial WHERE chapterID <> 11",
		"SELECT chapterID, chapter, parentChapter FROM CatalogChapters",
		"SELECT * FROM Catalog",
		"SELECT * FROM document",
	},
}

var kraftDocument = Task{
	Name: "kraft-document",
	Values: `
		note         | type    | item                      | amount    | unit           | price
		Mill Lane    | Invoice | Lay the path; Cut hedge   | 12; 3     | cbm; Hour      | 34.5; 28
		Quay House   | Invoice | Dig the pond; Plant reeds | 8; 40     | cbm; Pcs.      | 52; 2.25
		Old Rectory  | Offer   | Fell the ash              | 5         | Hour           | 61
		Station Yard | Invoice | Gravel; Edging; Rolling   | 900; 6; 2 | kg; m; Hour    | 0.2; 11; 45
		North Farm   | Offer   | Fence; Gate               | 30; 2     | m; Pcs.        | 17.5; 140
		Dove Cottage | Invoice | Mow the lawn              | 4         | Hour           | 26
		Abbey School | Invoice | Turf; Topsoil             | 75; 9     | sm; cbm        | 6.4; 38
		Kings Road   | Offer   | Paving; Sand; Labour      | 22; 3; 16 | sm; cbm; Hour  | 44; 29; 32
		West Lodge   | Invoice | Prune roses; Feed         | 2; 15     | Hour; kg       | 27; 1.8`,
	Lines: []string{"item", "amount", "unit", "price"},
	Show: func(p *Person, v Values) {
		p.ClickAt(30, 39) // Create Document
		p.Click("Abschlagsrechnung", 215, 105)
		p.Click(v["type"], 180, 266)
		p.ClickAt(380, 240)
		p.Type(v["note"])
		p.Click("Finish", 495, 389)
		unitAt := map[string]int{"cbm": 212, "Hour": 373}
		for _, line := range v.Lines("item", "amount", "unit", "price") {
			p.Click("Add Item", 48, 69)
			p.See("New Item Text", 54, 55)
			p.Type(line["item"])
			p.ClickAt(125, 166)
			p.Replace(line["amount"])
			p.ClickAt(200, 166)
			p.Click(line["unit"], 188, unitAt[line["unit"]])
			p.Press("Tab")
			p.Type(line["price"])
			p.ClickAt(365, 314) // OK
		}
		p.See("Add Item", 48, 69)
		p.ClickAt(715, 510) // OK
		p.See("Doc. Number", 198, 112)
	},
	Query: `SELECT docDescription AS note, docType AS type,
			group_concat(text, '; ' ORDER BY ordNumber) AS item,
			group_concat(amount, '; ' ORDER BY ordNumber) AS amount,
			group_concat(unitShort, '; ' ORDER BY ordNumber) AS unit,
			group_concat(price, '; ' ORDER BY ordNumber) AS price
		FROM document LEFT JOIN docposition USING (docID) LEFT JOIN units ON unitID = unit GROUP BY docID`,
	Untouched: []string{
		"SELECT * FROM docposition WHERE docID NOT IN (SELECT docID FROM document)",
		"SELECT * FROM stockMaterial",
		"SELECT * FROM Catalog",
	},
}
