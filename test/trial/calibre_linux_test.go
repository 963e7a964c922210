package trial

import "github.com/reprise/reprise/test/rig"

var calibre = App{
	Window: "calibre",
	Prepare: func(s *Session) {
		s.Write(".config/calibre/dynamic.pickle.json", `{"welcome_wizard_was_run": true}`)
		s.Write(".config/calibre/gui.py.json", `{"new_version_notification": false}`)
		s.Write(".config/calibre/gui.json", `{"quick_start_guide_added": true}`)
		add := []string{"add", "--with-library", s.Path("library"), "--authors", "Ana Ruiz"}
		for _, title := range s.Column(calibreEdit, "title") {
			s.Write("shelf/"+title+".txt", title)
			add = append(add, "shelf/"+title+".txt")
		}
		rig.Output(s.T, s.Program(nil, "calibredb", add...))
		s.WriteFiles(calibreAdd, "file")
		s.UseSQLite(s.Path("library/metadata.db"))
	},
	Open: func(s *Session, p *Person) {
		s.Launch(s.Program(nil, "calibre", "--no-update-check", "--with-library", s.Path("library")))
		p.Window(`^calibre.*\|\| library`)
		p.Maximize()
		p.See("Edit metadata", 153, 64)
	},
	Tasks: []Task{calibreEdit, calibreAdd},
}

var calibreEdit = Task{
	Name: "calibre-edit",
	Values: `
		title          | series       | tag     | publisher
		Salt Roads     | Coastlines   | travel  | Heron Press
		Winter Orchard | Seasons      | fiction | Larkspur
		Glass Harbour  | Coastlines   | travel  | Heron Press
		Night Ferry    | Crossings    | crime   | Oxbow Books
		Paper Moons    | Seasons      | poetry  | Larkspur
		Iron Bridges   | Great Works  | history | Keystone
		Quiet Rivers   | Crossings    | nature  | Heron Press
		Copper Hills   | Great Works  | geology | Keystone
		Last Lantern   | Dark Streets | crime   | Oxbow Books`,
	Named: []string{"title"},
	Show: func(p *Person, v Values) {
		p.ClickAt(600, 95)
		p.Type(v["title"])
		p.Press("Return")
		p.Click(v["title"], 260, 147)
		p.Click("Edit metadata", 153, 64)
		p.See("Download metadata", 583, 677)
		p.ClickAt(260, 98)
		p.Type(v["series"])
		p.ClickAt(600, 393)
		p.Type(v["tag"])
		p.ClickAt(600, 510)
		p.Type(v["publisher"])
		p.ClickAt(897, 727) // OK
		p.Window(`^calibre`)
	},
	Query: `SELECT title,
			(SELECT name FROM books_series_link JOIN series s ON s.id = series WHERE book = b.id) AS series,
			(SELECT group_concat(name) FROM books_tags_link JOIN tags t ON t.id = tag WHERE book = b.id) AS tag,
			(SELECT name FROM books_publishers_link JOIN publishers p ON p.id = publisher WHERE book = b.id) AS publisher
		FROM books b`,
	Untouched: []string{
		"SELECT book, name FROM books_authors_link JOIN authors a ON a.id = author",
		"SELECT book, format FROM data",
		"SELECT * FROM comments",
		"SELECT * FROM identifiers",
		"SELECT * FROM books_ratings_link",
	},
}

// calibre takes a text file's title from its name.
var calibreAdd = Task{
	Name: "calibre-add",
	Values: `
		file
		~/inbox/Tide Tables.txt
		~/inbox/Bee Keeping.txt
		~/inbox/Dry Stone Walls.txt
		~/inbox/Knots.txt
		~/inbox/Star Charts.txt
		~/inbox/Cider Making.txt
		~/inbox/Field Drains.txt
		~/inbox/Hedge Laying.txt
		~/inbox/Map Reading.txt`,
	Show: func(p *Person, v Values) {
		p.Click("Add books", 44, 64)
		p.Window("^Select books")
		p.Type(v["file"])
		p.Press("Return")
		p.See("Tide Tables", 260, 147)
	},
	Query: `SELECT '~/inbox/' || title || '.' || coalesce(lower(format), '') AS file
		FROM books LEFT JOIN data ON book = books.id`,
	Untouched: []string{"SELECT * FROM books_tags_link", "SELECT * FROM books_series_link", "SELECT * FROM comments"},
}
