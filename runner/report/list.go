package report

import (
	_ "embed"
	"html/template"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// List is what the report of a whole list shows.
type List struct {
	Name, Bundle, Outcome string
	Started               time.Time
	Lines                 []string
	// Stops are the rows that need someone, by reason, and Rows all of them.
	Stops []*Stop
	Rows  []Row
	// Unlisted counts the further items, of which none was run.
	Unlisted int

	byReason map[string]*Stop
}

// Row is one item of a list.
type Row struct {
	Label, Values, Outcome, Reason string
	// Report is the path of the item's own report, or empty.
	Report string
}

// Link leads to the row's report. Every report lies in a run's folder inside a day's.
func (r Row) Link() string {
	run := filepath.Dir(r.Report)
	return "../../" + filepath.Base(filepath.Dir(run)) + "/" + filepath.Base(run) + "/" + filepath.Base(r.Report)
}

// Stop is the rows that stopped for one reason.
type Stop struct {
	Outcome, Reason string
	Rows            []Row
}

// Add adds a row.
func (l *List) Add(row Row) {
	l.Rows = append(l.Rows, row)
	if !slices.Contains([]string{"refused", "halted", "reconcile"}, row.Outcome) {
		return
	}
	if l.byReason == nil {
		l.byReason = map[string]*Stop{}
	}
	stop := l.byReason[row.Reason]
	if stop == nil {
		stop = &Stop{Outcome: row.Outcome, Reason: row.Reason}
		l.byReason[row.Reason] = stop
		l.Stops = append(l.Stops, stop)
	}
	stop.Rows = append(stop.Rows, row)
}

//go:embed list.html
var listSource string

var listPage = sync.OnceValue(func() *template.Template {
	return template.Must(template.Must(template.New("run").Parse(source)).New("list").Parse(listSource))
})

// Write writes the report.
func (l *List) Write(w io.Writer) error { return listPage().Execute(w, l) }
