package report

import (
	_ "embed"
	"html/template"
	"image"
	"io"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/pattern"
	"github.com/reprise/reprise/verifier"
)

// Run is what a report shows.
type Run struct {
	ID, Bundle, Profile string
	Started             time.Time
	MS                  float64
	Outcome             string
	// Lines say what happened, what was written and what to do next.
	Lines           []string
	Params, Outputs map[string]string
	Steps           []Step
	Pictures        []Picture
	Checks          []*verifier.Result
}

// Step is one step as it ran.
type Step struct {
	Position, Action, Status string
	MS                       float64
	// Before and After are positions in Run.Pictures, or -1.
	Before, After int
	// Target is the outline to draw on the picture before.
	Target image.Rectangle
	// Address is that of the page on which the step acted or stopped.
	Address string
}

// Address gives the address of the page that some windows show, or "". It leaves out a user and a password, and
// the values in a query or fragment, which may let someone sign in.
func Address(windows []backends.Window) string {
	for _, w := range slices.Backward(windows) {
		if page, err := url.Parse(w.Address); w.Address != "" && err == nil {
			page.User = nil
			return argument().ReplaceAllString(page.String(), "=…")
		}
	}
	return ""
}

var argument = pattern.Lazy(`=[^&#]+`)

// Slowest is the longest step's time, which sets the scale of the bars.
func (r *Run) Slowest() float64 {
	slowest := 1.0
	for _, s := range r.Steps {
		slowest = max(slowest, s.MS)
	}
	return slowest
}

//go:embed run.html
var source string

// page is parsed on first use, so that verbs with no report do not pay for it.
var page = sync.OnceValue(func() *template.Template { return template.Must(template.New("run").Parse(source)) })

// Write writes the report.
func (r *Run) Write(w io.Writer) error { return page().Execute(w, r) }

// Prepare does the work that is the same for every report, for a caller who has time to spare before Write.
func Prepare() {
	_ = new(Run).Write(io.Discard) // Write reports the same fault.
}
