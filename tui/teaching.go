package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/repair"
)

// teaching is the screen on which a person marks a band's words.
type teaching struct {
	*repair.Lesson
	shot       shot
	line, word int
}

type lessonMsg struct {
	lesson *repair.Lesson
	err    error
}

func (m *model) study(view int) tea.Cmd {
	fix := m.opened.Proposal
	m.busy = true
	return func() tea.Msg {
		lesson, err := m.office().Lesson(m.ctx, fix, view)
		return lessonMsg{lesson, err}
	}
}

func (m *model) begin(msg lessonMsg) {
	if m.busy = false; msg.err != nil {
		m.fail(msg.err)
		return
	}
	m.lesson, m.page = &teaching{Lesson: msg.lesson, shot: m.opened.shots[msg.lesson.View]}, nil
	m.lesson.shot.caption = "Screen"
}

func (m *model) teach(key string) tea.Cmd {
	t := m.lesson
	m.status, m.page = "", nil
	switch key {
	case "esc", "q":
		m.lesson, m.offset = nil, 0
		return m.guard.restart()
	case "enter":
		lesson := t.Lesson
		return m.decide("The band is taught. The fix still needs your approval.", func() error {
			_, err := m.office().Teach(m.ctx, lesson)
			return err
		})
	case "n":
		views := t.Proposal.Teachable()
		return m.study(views[(slices.Index(views, t.View)+1)%len(views)])
	case "tab":
		t.Choose((t.Chosen + 1) % len(t.Containers))
	}
	t.moveBox(key)
	if err := t.mark(key); err != nil {
		m.fail(err)
	}
	return nil
}

// moveBox moves or sizes the box by a sixteenth of its container.
func (t *teaching) moveBox(key string) {
	whole := t.Shown().Screen.Nodes[t.Container()].Bounds
	x, y, box := max(whole.W/16, 1), max(whole.H/16, 1), t.Box
	switch key {
	case "H", "shift+left":
		box.X -= x
	case "L", "shift+right":
		box.X += x
	case "K", "shift+up":
		box.Y -= y
	case "J", "shift+down":
		box.Y += y
	case "-":
		box.W, box.H = box.W-x, box.H-y
	case "+", "=":
		box.W, box.H = min(box.W+x, whole.W), min(box.H+y, whole.H)
	}
	if !box.Intersect(whole).Empty() {
		t.Box = box
	}
}

// mark moves among the words, and marks the one that it is on.
func (t *teaching) mark(key string) error {
	lines := t.Lines()
	if len(lines) == 0 {
		return nil
	}
	t.line = max(min(t.line+map[string]int{"down": 1, "j": 1, "up": -1, "k": -1}[key], len(lines)-1), 0)
	t.word = min(t.word, len(lines[t.line])-1)
	line, by := lines[t.line], map[string]int{"right": 1, "l": 1, "left": -1, "h": -1}[key]
	switch key {
	case "r", "v":
		line[t.word].Varies, line[t.word].Param, by = key == "v", "", 1
	case "R", "V":
		for i := range line {
			line[i].Varies, line[i].Param = key == "V", ""
		}
	case "p":
		return t.MarkParam(line, t.word)
	}
	switch next := t.word + by; {
	case next < 0 && t.line > 0:
		t.line, t.word = t.line-1, len(lines[t.line-1])-1
	case next >= len(line) && t.line < len(lines)-1:
		t.line, t.word = t.line+1, 0
	case next >= 0 && next < len(line):
		t.word = next
	}
	return nil
}

// fill lays out the lesson, and gives the line that must show: the one with the cursor.
func (t *teaching) fill(p *page) (cursor int) {
	v, room := t.Shown(), p.width-labelWidth
	container := v.Screen.Nodes[t.Container()]
	p.add(wrap(strong, fmt.Sprintf("Teach the band: %q is clicked only when the %s says these words", v.Screen.Text(v.Node), container.Role), p.width)...)
	p.gap()
	if rows := min(p.height/3, 16); t.shot.frame != nil && p.pictures != NoPictures {
		t.shot.box = t.Box
		p.strip(t.shot, rows, func(width int) []string { return outline(v, width, rows) })
		p.gap()
	}
	var text []string
	for i, line := range t.Lines() {
		for _, wrapped := range flow(t.spell(i, line), " ", room) {
			if text = append(text, wrapped); strings.Contains(wrapped, "‹") && i == t.line {
				cursor = len(p.lines) + len(text)
			}
		}
	}
	if text == nil {
		text = []string{caution.Render("The box holds no text.")}
	}
	p.section("Words", append(text, faint.Render("Key: ")+strong.Render("required")+"  "+faint.Render("~varies")+"  "+accent.Render("{parameter}")))
	p.gap()
	t.trials(p)
	return cursor
}

func (t *teaching) spell(at int, line repair.Line) []string {
	pieces := make([]string, len(line))
	for i, w := range line {
		text, style := clean(w.Text), strong
		if w.Param != "" {
			text, style = "{"+clean(w.Param)+"}", accent
		} else if w.Varies {
			text, style = "~"+text, faint
		}
		if at == t.line && i == t.word {
			text, style = "‹"+text+"›", style.Reverse(true)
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
	}{{"Accepts", true}, {"Rejects", false}} {
		var pieces []string
		for _, trial := range trials {
			if trial.Accepted == side.accepted {
				pieces = append(pieces, verdict(side.accepted)+" "+clean(trial.Screen))
			}
		}
		lines := flow(pieces, "  ", p.width-labelWidth)
		if most := max(p.height/7, 2); len(lines) > most {
			lines = append(lines[:most-1], faint.Render("… "+words.Count(len(pieces), "screen")+" in all"))
		}
		p.section(side.name, lines)
	}
}

func (t *teaching) keys() []string {
	return []string{hint("←→", "word"), hint("r", "required"), hint("v", "varies"), hint("p", "parameter"), hint("enter", "save"), hint("esc", "back")}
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
