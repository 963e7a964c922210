package trial

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/reprise/reprise/test/rig"
)

// The settings switch off the check for add-ons and the notices about missing libraries.
const grampsSettings = `[behavior]
check-for-addon-updates=0
[interface]
ignore-gexiv2=1
ignore-pil=1
ignore-osmgpsmap=1
[preferences]
last-view="personlistview"
use-last-view=1
`

var gramps = App{
	Window: "Gramps",
	Prepare: func(s *Session) {
		s.Write(".gramps/gramps51/gramps.ini", grampsSettings)
		s.Write("tree.csv", "person,surname,given,gender\np1,Hale,Edith,female\np2,Hale,Walter,male\n")
		// With an action, and no display, it opens no window.
		rig.Output(
			s.T,
			s.Program([]string{"DISPLAY="}, "gramps", "-y", "-C", "Family", "-i", "tree.csv", "-a", "check"),
		)
		trees, err := filepath.Glob(s.Path(".gramps/grampsdb/*/sqlite.db"))
		if len(trees) != 1 {
			s.T.Fatalf("Gramps made the trees %q (%v)", trees, err)
		}
		s.UseSQLite(trees[0])
	},
	Open: func(s *Session, p *Person) {
		s.Launch(s.Program(nil, "gramps", "--force-unlock", "-O", "Family"))
		p.Window("^Family - Person View")
		p.See("Relationships", 74, 152)
	},
	Tasks: []Task{{
		Name: "gramps-person",
		Values: `
			given     | surname  | nickname | gender
			Margaret  | Ashby    | Peggy    | female
			Thomas    | Brandt   | Tom      | male
			Elizabeth | O'Connor | Bess     | female
			Henry     | Dalton   | Hal      | male
			Dorothy   | Eames    | Dot      | female
			Robert    | Finch    | Bob      | male
			Mary Ann  | Gale     | Polly    | female
			Edward    | Hale     | Ned      | male
			Sarah     | Ingram   | Sally    | female`,
		Show: func(p *Person, v Values) {
			p.ClickAt(206, 46) // Add a new person
			p.See("Preferred Name", 72, 19)
			p.Type(v["given"])
			p.ClickAt(440, 165)
			p.Type(v["surname"])
			p.ClickAt(510, 89)
			p.Type(v["nickname"])
			p.Click("unknown", 116, 241)
			p.Click(v["gender"], 108, 187)
			p.ClickAt(880, 531) // OK
			p.Window("^Family")
		},
		Read: func(s *Session) []Values {
			printed := s.Run(debianPython, "testdata/gramps/people.py", strings.TrimPrefix(s.DBURL, "sqlite:"))
			var people []Values
			rig.Check(s.T, json.Unmarshal([]byte(printed), &people))
			return people
		},
		Untouched: []string{"SELECT handle FROM family", "SELECT handle FROM event", "SELECT handle FROM note"},
	}},
}
