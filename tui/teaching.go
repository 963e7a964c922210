package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/reprise/reprise/repair"
)

// teaching is the screen on which a person marks a band's words.
type teaching struct {
	*repair.BandEditor
	shot       shot
	line, word int
	// top is the title and the picture. It is kept while only the words change, so that nothing flickers.
	top *page
}

type lessonMsg struct {
	lesson *repair.BandEditor
	err    error
}

func (m *model) study(view int) tea.Cmd {
	fix := m.opened.Proposal
	m.busy = true
	return func() tea.Msg {
		lesson, err := m.office().EditBand(m.ctx, fix, view)
		return lessonMsg{lesson, err}
	}
}

func (m *model) begin(msg lessonMsg) {
	m.busy = false
	if msg.err != nil {
		m.fail(msg.err)
		return
	}
	m.lesson = &teaching{BandEditor: msg.lesson, shot: m.opened.shots[msg.lesson.View]}
	m.page = nil
	m.lesson.shot.caption = "Screen"
}

func (m *model) teach(key string) tea.Cmd {
	t := m.lesson
	m.status = ""
	m.page = nil
	switch key {
	case "esc", "q":
		m.lesson = nil
		m.offset = 0
		return m.guard.restart()
	case "enter":
		lesson := t.BandEditor
		return m.decide("The band is taught. The fix still needs your approval.", func() error {
			_, err := m.office().TeachBand(m.ctx, lesson)
			return err
		})
	case "n":
		views := t.Proposal.Teachable()
		return m.study(views[(slices.Index(views, t.View)+1)%len(views)])
	case "tab":
		t.Choose((t.Chosen + 1) % len(t.Containers))
		t.top = nil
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
	x := max(whole.W/16, 1)
	y := max(whole.H/16, 1)
	box := t.Box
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
		box.W = box.W - x
		box.H = box.H - y
	case "+", "=":
		box.W = min(box.W+x, whole.W)
		box.H = min(box.H+y, whole.H)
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
		line[t.word].Varies = key == "v"
		line[t.word].Param = ""
		by = 1
	case "R", "V":
		for i := range line {
			line[i].Varies = key == "V"
			line[i].Param = ""
		}
	case "p":
		return t.MarkParam(line, t.word)
	}
	switch next := t.word + by; {
	case next < 0 && t.line > 0:
		t.line, t.word = t.line-1, len(lines[t.line-1])-1
	case next >= len(line) && t.line < len(lines)-1:
		t.line = t.line + 1
		t.word = 0
	case next >= 0 && next < len(line):
		t.word = next
	}
	return nil
}
