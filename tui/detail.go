package tui

import (
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/verifier"
)

var bases = map[repair.Basis]string{
	repair.SameAction:            "it adds no click, and the step keeps its checks",
	repair.RecordIdentity:        "the click lies inside this run's own record",
	repair.ElementAndRecordCheck: "a unique control, and the database proves the save",
	repair.RecordCheck:           "a click on pixels; the database proves the save",
}

// Describe gives all that the inbox shows of a proposal, as plain text of a width.
func Describe(fix *repair.Proposal, width int) string {
	p := &page{canvas: canvas{pictures: NoPictures}, width: width, height: 30}
	p.repair(fix, shotsOf(fix))
	for i, line := range p.lines {
		p.lines[i] = strings.TrimRight(ansi.Strip(line), " ")
	}
	return strings.Join(p.lines, "\n")
}

func shotsOf(fix *repair.Proposal) []shot {
	var shots []shot
	if fix.Evidence == nil {
		return nil
	}
	for i, v := range fix.Evidence.Live {
		caption := "Now"
		if i > 0 {
			caption = "Then"
		}
		shots = append(shots, newShot(caption, v))
	}
	if v := fix.Evidence.Recorded; v != nil {
		shots = append(shots, newShot("Recorded", *v))
	}
	return shots
}

func (p *page) repair(fix *repair.Proposal, shots []shot) {
	for _, change := range fix.Changes {
		p.add(wrap(strong, capital(change), p.width)...)
	}
	standing := string(fix.State)
	if fix.State.Open() {
		standing = words.Count(len(fix.Runs), "row") + " waiting"
	}
	passed := slices.DeleteFunc(slices.Clone(fix.Checks), func(c repair.Check) bool { return !c.Passed })
	p.add(
		wrap(
			faint,
			fmt.Sprintf(
				"Fix %s · %s · %d/%d checks passed · %s",
				fix.ID,
				standing,
				len(passed),
				len(fix.Checks),
				fix.Bundle,
			),
			p.width,
		)...)
	p.gap()
	p.warnings(fix)
	p.paragraph("Stopped", plain, capital(strings.TrimPrefix(fix.Stop, "Stopped ")))
	p.paragraph("Basis", plain, fmt.Sprintf("%s (%s)", capital(bases[fix.Basis]), fix.Basis))
	// The pictures share what the text leaves of the screen.
	rest := &page{canvas: p.canvas, width: p.width, height: p.height}
	rest.proof(fix)
	rows := min(max((p.height-len(p.lines)-len(rest.lines))/max(len(shots), 1)-1, p.height/5, 6), 18)
	for _, s := range shots {
		p.gap()
		p.strip(s, rows, func(width int) []string { return outline(s.View, width, rows) })
	}
	p.add(rest.lines...)
}

func (p *page) warnings(fix *repair.Proposal) {
	if fix.State == repair.Unbanded {
		p.paragraph(
			"No band",
			caution,
			"Nothing readable encloses the click. Teach it a band before it can be approved.",
		)
	}
	if fix.Untried {
		p.paragraph("Untried", caution, "The new click was not made, because it might have done something.")
	}
	if fix.TouchesSave() {
		p.paragraph("Save", caution, "This fix touches a step that saves.")
	}
}

// proof is the change to the flow, the checks that it has passed, and what has been decided.
func (p *page) proof(fix *repair.Proposal) {
	room := p.width - labelWidth
	var diff, checks, history []string
	for _, line := range fix.Diff() {
		style := map[byte]lipgloss.Style{'+': good, '-': bad, '@': plain, ' ': faint}[line[0]]
		margin := line[:2]
		text := strings.TrimLeft(line[1:], " -")
		diff = append(
			diff,
			beside([]string{style.Render(margin)}, len(margin), "", wrap(style, text, room-len(margin)))...)
	}
	for _, check := range fix.Checks {
		checks = append(checks, verdict(check.Passed)+" "+clean(check.Name))
	}
	for _, d := range fix.Decisions {
		history = append(
			history,
			wrap(
				plain,
				strings.TrimSuffix(
					fmt.Sprintf("%s, %s, by %s: %s", d.At.Local().Format(time.DateTime), d.State, d.By, d.Reason),
					": ",
				),
				room,
			)...)
	}
	p.gap()
	p.section("Change", diff)
	p.gap()
	p.section("Checks", twoColumns(checks, room))
	if history != nil {
		p.gap()
		p.section("History", history)
	}
}

func verdict(yes bool) string {
	if yes {
		return good.Render("✓")
	}
	return bad.Render("✗")
}

func (p *page) write(item opened) {
	e, room := item.Entry, p.width-labelWidth
	title := "A save could not be confirmed"
	switch {
	case item.Kind == Bookkeeping:
		title = "A save changed more than its contract allows"
	case e.Result.Verdict == verifier.Refuted:
		title = "The database refutes a save"
	}
	p.add(wrap(strong, title, p.width)...)
	p.add(wrap(faint, fmt.Sprintf("Write %s · %s · %s", e.ID, e.Result.Verdict, e.Label), p.width)...)
	p.add("")
	var findings []string
	for _, reason := range e.Result.Reasons {
		findings = append(findings, beside([]string{verdict(false)}, 2, "", wrap(plain, reason.Text, room-2))...)
	}
	p.section("Found", findings)
	if run := item.run; run != nil {
		var values []string
		for _, name := range slices.Sorted(maps.Keys(run.Params)) {
			values = append(values, faint.Render(clean(name))+" "+clean(run.Params[name]))
		}
		if values != nil {
			p.section("Values", flow(values, "  ", room))
		}
		p.paragraph("Report", plain, "reprise report "+run.ID)
	}
	p.add("")
	if item.Kind == Bookkeeping {
		then := "the write is settled"
		if !e.Result.Excuse.Written {
			then = "the next run enters the write"
		}
		p.paragraph("Excuse", strong, sentence(item.Summary))
		p.paragraph(
			"Accept",
			plain,
			e.Result.Excuse.Condition()+". The excuse goes into "+e.ContractPath+", and "+then+".",
		)
	}
	p.paragraph("Settle", plain, "If you have looked at the record and the write is there. It is not entered again.")
	p.paragraph(
		"Release",
		plain,
		"If you have looked at the record and the write is not there, or you have undone it. The next run enters it.",
	)
}

// zoom fills the page with one whole screen.
func (p *page) zoom(s shot) {
	p.add(accent.Render(s.caption))
	p.add(p.picture(s, 0, image.Pt(p.width, max(p.height-1, 1)), true)...)
}
