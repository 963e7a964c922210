package report

import (
	_ "embed"
	"html/template"
	"io"
	"sync"
	"time"
)

// Evaluation is what the comparison of several modes on the same tasks shows.
type Evaluation struct {
	Title   string
	Started time.Time
	// Ended says why it ended early, if it did.
	Ended string
	Notes []string
	// Figures is a row of modes, then a row for each figure. Each row begins with its name.
	Figures [][]string
	Tasks   []Task
}

// Task is one task, with an attempt for each mode.
type Task struct {
	Name, Instruction string
	Attempts          []Attempt
}

// Attempt is one task in one mode.
type Attempt struct {
	Verdict         string
	Scored, Success bool
	Lines           []string
	// Link leads to the replay's own report, if there is one.
	Link string
}

//go:embed evaluation.html
var evaluationSource string

var evaluationPage = sync.OnceValue(func() *template.Template {
	return template.Must(template.Must(template.New("run").Parse(source)).New("evaluation").Parse(evaluationSource))
})

// Write writes the report.
func (e *Evaluation) Write(w io.Writer) error { return evaluationPage().Execute(w, e) }
