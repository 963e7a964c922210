package tui

import (
	"fmt"
	"strings"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/repair"
)

// fill lays out the lesson, and gives the line that must show: the one with the cursor.
func (t *teaching) fill(p *page) (cursor int) {
	if t.top == nil || !t.top.fits(p.canvas, p.width, p.height) || t.shot.box != t.Box {
		t.shot.box = t.Box
		t.top = &page{canvas: p.canvas, width: p.width, height: p.height}
		t.head(t.top)
	}
	p.add(t.top.lines...)
	p.placements = t.top.placements
	var text []string
	for i, line := range t.Lines() {
		for _, wrapped := range flow(t.spell(i, line), " ", p.width-labelWidth) {
			text = append(text, wrapped)
			if strings.Contains(wrapped, "‹") && i == t.line {
				cursor = len(p.lines) + len(text)
			}
		}
	}
	if text == nil {
		text = []string{caution.Render("The box holds no text.")}
	}
	p.section(
		"Words",
		append(
			text,
			faint.Render(
				"Key: ",
			)+strong.Render(
				"required",
			)+"  "+faint.Render(
				"~varies",
			)+"  "+accent.Render(
				"{parameter}",
			),
		),
	)
	p.gap()
	t.trials(p)
	return cursor
}

func (t *teaching) head(p *page) {
	v := t.Shown()
	p.add(
		wrap(
			strong,
			fmt.Sprintf(
				"Teach the band: %q is clicked only when the %s says these words",
				v.Screen.Text(v.Node),
				v.Screen.Nodes[t.Container()].Role,
			),
			p.width,
		)...)
	p.gap()
	if rows := min(p.height/3, 16); t.shot.frame != nil && p.pictures != NoPictures {
		p.strip(t.shot, rows, func(width int) []string { return outline(v, width, rows) })
		p.gap()
	}
}

func (t *teaching) spell(at int, line repair.Line) []string {
	pieces := make([]string, len(line))
	for i, w := range line {
		text := clean(w.Text)
		style := strong
		if w.Param != "" {
			text = "{" + clean(w.Param) + "}"
			style = accent
		} else if w.Varies {
			text, style = "~"+text, faint
		}
		if at == t.line && i == t.word {
			text = "‹" + text + "›"
			style = style.Reverse(true)
		}
		pieces[i] = style.Render(text)
	}
	return pieces
}

func (t *teaching) trials(p *page) {
	_, trials, err := t.Try()
	if err != nil {
		p.paragraph("Refused", bad, sentence(err.Error()))
	}
	for _, side := range []struct {
		name     string
		accepted bool
		reserved int // lines kept for what follows
	}{{"Accepts", true, 2}, {"Rejects", false, 0}} {
		var pieces []string
		for _, trial := range trials {
			if trial.Accepted == side.accepted {
				pieces = append(pieces, verdict(side.accepted)+" "+clean(trial.Screen))
			}
		}
		lines := flow(pieces, "  ", p.width-labelWidth)
		if most := max(p.height-len(p.lines)-side.reserved, 2); len(lines) > most {
			lines = append(lines[:most-1], faint.Render("… "+words.Count(len(pieces), "screen")+" in all"))
		}
		p.section(side.name, lines)
	}
}

func (t *teaching) keys() []string {
	return []string{
		hint("←→", "word"),
		hint("r", "required"),
		hint("v", "varies"),
		hint("p", "parameter"),
		hint("enter", "save"),
		hint("esc", "back"),
	}
}

// boxKeys are the keys that choose what the band is of.
func (t *teaching) boxKeys() string {
	keys := []string{hint("shift+arrows", "move the box"), hint("+ -", "size it")}
	if len(t.Containers) > 1 {
		keys = append(keys, hint("tab", "next container"))
	}
	if len(t.Proposal.Teachable()) > 1 {
		keys = append(keys, hint("n", "next click"))
	}
	return strings.Join(keys, "  ")
}
