package trial

import (
	"net"
	"os"
	"path/filepath"

	"github.com/reprise/reprise/test/rig"
)

// Redmine's avatars are off by default, and its copy sends no mail.
var redmine = App{
	Fixed: Values{"account": "clerk"},
	Prepare: func(s *Session) {
		dir := s.Install("redmine")
		seeded, err := os.ReadFile(filepath.Join(dir, "seeded.db"))
		rig.Check(s.T, err)
		s.Write("redmine.db", string(seeded))
		s.UseSQLite(s.Path("redmine.db"))
		address := s.Address()
		host, port, err := net.SplitHostPort(address)
		rig.Check(s.T, err)
		env := []string{"RAILS_ENV=production", "SECRET_KEY_BASE=trial", "TRIAL_DB=" + s.Path("redmine.db")}
		server := s.Program(
			env,
			"ruby",
			"bin/rails",
			"server",
			"-u",
			"webrick",
			"-b",
			host,
			"-p",
			port,
			"-P",
			s.Path("pid"),
		)
		server.Dir = dir
		s.Serve(address, server)
	},
	Tasks: []Task{redmineIssue, redmineTime},
}

var redmineIssue = Task{
	Name: "redmine-issue",
	Path: "/projects/warehouse/issues",
	Values: `
		subject             | tracker | description               | priority | assignee
		Ramp light flickers | Support | Seen on the night shift.  | High     | Ben Okafor
		Order more pallets  | Feature | Forty, before March.      | Low      | Ana Ruiz
		Gate code rejected  | Bug     | Since Monday's power cut. | Urgent   | Mei Tanaka
		Repaint bay lines   | Support | Bays 3 and 4 only.        | Normal   | Ben Okafor
		Roof drips          | Bug     | Above aisle 7.            | High     | Ana Ruiz
		Add a bike rack     | Feature | By the side door.         | Low      | Mei Tanaka
		Scale reads light   | Bug     | About 2 kg in 100.        | Urgent   | Ben Okafor
		Renew fire permit   | Support | It ends in June.          | Normal   | Ana Ruiz
		Heater for the dock | Feature | Drivers have asked twice. | High     | Mei Tanaka`,
	Show: func(p *Person, v Values) {
		page := p.Page
		page.SignIn("#username", v["account"])
		page.Click("a.new-issue", "")
		page.Choose("#issue_tracker_id", v["tracker"])
		page.See("#issue_tracker_id:has([selected]:checked)", "") // The form is drawn again for the tracker.
		page.Fill("#issue_subject", v["subject"])
		page.Fill("#issue_description", v["description"])
		page.Choose("#issue_priority_id", v["priority"])
		page.Choose("#issue_assigned_to_id", v["assignee"])
		page.Click("#issue-form [name=commit]", "")
		page.See("#flash_notice", "")
		page.Click("#main-menu a.issues", "")
		page.See("table.issues th", "")
	},
	Query: `SELECT subject, t.name AS tracker, i.description, e.name AS priority, firstname || ' ' || lastname AS assignee
		FROM issues i JOIN trackers t ON t.id = tracker_id JOIN enumerations e ON e.id = priority_id
		LEFT JOIN users u ON u.id = assigned_to_id`,
	Untouched: []string{
		"SELECT * FROM issues WHERE id <= 20 OR status_id <> 1 OR is_private OR parent_id IS NOT NULL",
		"SELECT * FROM time_entries",
		"SELECT * FROM journals",
	},
}

var redmineTime = Task{
	Name: "redmine-time",
	Path: "/projects/warehouse/issues",
	Values: `
		comment            | issue | hours | activity
		Read the manual    | 12    | 1.5   | Development
		Drew the new guard | 7     | 2.25  | Design
		Changed the belt   | 15    | 0.75  | Development
		Planned the move   | 3     | 4.5   | Design
		Oiled the rollers  | 18    | 0.5   | Development
		Sketched a label   | 9     | 1.25  | Design
		Tested the alarm   | 12    | 3.5   | Development
		Measured the bay   | 20    | 2.5   | Design
		Fitted a seal      | 5     | 1.75  | Development`,
	Named:   []string{"issue"},
	Refused: &Refused{Values: Values{"comment": "A slip of the pen", "hours": "2500"}, Says: "Cannot log more"},
	Show: func(p *Person, v Values) {
		page := p.Page
		page.SignIn("#username", v["account"])
		page.Click("td.id a", v["issue"])
		page.Click("#content > .contextual .icon-time-add", "")
		page.Fill("#time_entry_hours", v["hours"])
		p.Press("Tab")
		page.Type("#time_entry_comments", v["comment"])
		page.Choose("#time_entry_activity_id", v["activity"])
		page.Click("#new_time_entry [name=commit]", "")
		page.See("#flash_notice", "")
		page.Click("#main-menu a.issues", "")
		page.See("table.issues th", "")
	},
	Query: `SELECT comments AS comment, issue_id AS issue, hours, name AS activity
		FROM time_entries JOIN enumerations e ON e.id = activity_id`,
	Untouched: []string{"SELECT * FROM issues", "SELECT * FROM journals"},
}
