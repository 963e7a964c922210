package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/verifier/contract"
)

// row is a line of the editor: a step, a parameter, a question, or the heading of a case or an application.
type row struct {
	text, tag string
	heading   bool
	step      *bundles.Step
	// view is the step's element as it was shown, or nil. Save is set when the step begins one.
	view *repair.View
	save *bundles.SaveSummary
	// param is a parameter's own name, or that of the one that a step enters, reads or picks by.
	param    string
	note     string
	question *contract.Asked
}

func stepRows(b *bundles.Bundle, summary bundles.Summary) (rows []row) {
	var view *repair.View
	add := func(block bundles.BlockSummary, margin string) {
		for i, id := range block.IDs {
			r := row{step: b.Flow.Step(id), text: fmt.Sprintf("%s%2d. %s", margin, block.First+i, block.Steps[i])}
			r.param = r.step.Subject()
			r.view = repair.Recorded(b, r.step, view)
			view = cmp.Or(r.view, view)
			n := slices.IndexFunc(block.Saves, func(s bundles.SaveSummary) bool { return s.Step == block.First+i })
			if n >= 0 {
				r.save = &block.Saves[n]
			}
			r.tag = stepTag(r.step)
			rows = append(rows, r)
		}
	}
	for _, app := range append([]bundles.AppSummary{summary.AppSummary}, summary.Then...) {
		if len(summary.Then) > 0 {
			rows = append(rows, row{heading: true, text: "In " + app.Name + ":"})
		}
		add(app.BlockSummary, "")
		for _, c := range app.Cases {
			rows = append(rows, row{heading: true, text: strings.Repeat("  ", c.Depth-1) + c.Heading()})
			add(c.BlockSummary, strings.Repeat("  ", c.Depth))
		}
	}
	return rows
}

func stepTag(s *bundles.Step) string {
	switch {
	case s.Saves != "":
		return "saves"
	case s.Commits:
		return "commits"
	case s.AsShown != "":
		return "as shown"
	}
	return ""
}

func paramRows(summary bundles.Summary) (rows []row) {
	for _, p := range summary.Params {
		rows = append(
			rows,
			row{param: p.Name, note: p.Note, text: fmt.Sprintf("%-20s %-8s %s", p.Name, p.Type, p.Note)},
		)
	}
	for _, name := range summary.Outputs {
		if !slices.ContainsFunc(rows, func(r row) bool { return r.param == name }) {
			const note = "read from the screen, for the results"
			rows = append(rows, row{param: name, note: note, text: fmt.Sprintf("%-20s %-8s %s", name, "", note)})
		}
	}
	return rows
}

func questionRows(summary bundles.Summary) (rows []row) {
	for i, q := range summary.Questions {
		rows = append(rows, row{question: &summary.Questions[i], text: q.ID + ": " + q.Text})
	}
	return rows
}

func (r row) shot() shot { return newShot("Screen", *r.view) }

func (r row) fillStep(p *page, b *bundles.Bundle) {
	p.paragraph("Step", plain, capital(r.step.String())+"  ["+string(r.step.ID)+"]")
	if note := b.Flow.Params[r.param].Note(r.param); note != "" {
		p.paragraph("Value", plain, r.param+": "+note)
	}
	if r.step.AsShown != "" {
		p.paragraph("As shown", caution, sentence(r.step.AsShown))
	}
	if r.view != nil {
		const fewestRows, mostRows = 5, 16
		p.gap()
		p.strip(r.shot(), min(max(p.height-len(p.lines), fewestRows), mostRows))
	}
	if r.save != nil {
		p.gap()
		p.bullets("Needs", r.save.Identity)
		p.bullets("Proves", r.save.Checks)
	}
}

func (r row) fillParam(p *page, steps []row) {
	p.paragraph("Name", strong, r.param)
	if r.note != "" {
		p.paragraph("Value", plain, sentence(r.note))
	}
	var uses []string
	within := ""
	for _, s := range steps {
		if s.heading {
			name, _, _ := strings.Cut(strings.Trim(s.text, " :"), ",")
			within = name + ", step "
		} else if s.step.As == r.param || slices.Contains(s.step.Params(), r.param) {
			uses = append(uses, within+strings.TrimSpace(s.text))
		}
	}
	p.bullets("Steps", uses)
}

func (r row) fillQuestion(p *page) {
	p.add(questionLines(r.question.Text, r.question.Answers, p.width)...)
}
