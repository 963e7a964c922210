package report

import (
	_ "embed"
	"html/template"
	"io"
	"sync"

	"github.com/reprise/reprise/verifier/shadow"
)

//go:embed shadow.html
var shadowSource string

var shadowPage = sync.OnceValue(func() *template.Template {
	return template.Must(template.Must(template.New("run").Parse(source)).New("shadow").Parse(shadowSource))
})

// WriteShadow writes shadow mode's report.
func WriteShadow(w io.Writer, r *shadow.Report) error { return shadowPage().Execute(w, r) }
