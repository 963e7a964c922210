package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/repair"
)

// bandScreen is where a person marks the words of an identity band.
type bandScreen struct {
	editor *repair.BandEditor
	shot   shot
	// line and word are the cursor.
	line, word int
	// top is the title and the picture. It is kept while only the words change, so that nothing flickers.
	top *page
}

func newBandScreen(editor *repair.BandEditor, s shot) *bandScreen {
	s.caption = "Screen"
	return &bandScreen{editor: editor, shot: s}
}

// nextClick is the view of the proposal's next new click, or of its first after the last.
func (b *bandScreen) nextClick() int {
	views := b.editor.Proposal.Teachable()
	return views[(slices.Index(views, b.editor.View)+1)%len(views)]
}

func (b *bandScreen) edit(key string) error {
	if key == "tab" {
		b.editor.Choose((b.editor.Chosen + 1) % len(b.editor.Containers))
		b.top = nil
	}
	b.moveBox(key)
	return b.mark(key)
}

// boxSteps is how many presses take the box across its container.
const boxSteps = 16

func (b *bandScreen) moveBox(key string) {
	whole := b.editor.Shown().Screen.Nodes[b.editor.Container()].Bounds
	x := max(whole.W/boxSteps, 1)
	y := max(whole.H/boxSteps, 1)
	box := b.editor.Box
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
		box.W -= x
		box.H -= y
	case "+", "=":
		box.W = min(box.W+x, whole.W)
		box.H = min(box.H+y, whole.H)
	}
	if !box.Intersect(whole).Empty() {
		b.editor.Box = box
	}
}

// mark moves among the words, and marks the one that it is on.
func (b *bandScreen) mark(key string) error {
	lines := b.editor.Lines()
	if len(lines) == 0 {
		return nil
	}
	switch key {
	case "down", "j":
		b.line++
	case "up", "k":
		b.line--
	}
	b.line = clamp(b.line, len(lines)-1)
	line := lines[b.line]
	b.word = min(b.word, len(line)-1)
	switch key {
	case "right", "l":
		b.nextWord(lines)
	case "left", "h":
		b.previousWord(lines)
	case "r", "v":
		line[b.word].Varies = key == "v"
		line[b.word].Param = ""
		b.nextWord(lines)
	case "R", "V":
		for i := range line {
			line[i].Varies = key == "V"
			line[i].Param = ""
		}
	case "p":
		return b.editor.MarkParam(line, b.word)
	}
	return nil
}

func (b *bandScreen) nextWord(lines []repair.Line) {
	switch {
	case b.word < len(lines[b.line])-1:
		b.word++
	case b.line < len(lines)-1:
		b.line++
		b.word = 0
	}
}

func (b *bandScreen) previousWord(lines []repair.Line) {
	switch {
	case b.word > 0:
		b.word--
	case b.line > 0:
		b.line--
		b.word = len(lines[b.line]) - 1
	}
}

// fill lays out the screen, and gives the line that must show: the one with the cursor.
func (b *bandScreen) fill(p *page) (cursor int) {
	if b.top == nil || !b.top.fits(p) || b.shot.box != b.editor.Box {
		b.shot.box = b.editor.Box
		b.top = p.blank()
		b.fillTop(b.top)
	}
	p.add(b.top.lines...)
	p.placements = b.top.placements
	var text []string
	for i, line := range b.editor.Lines() {
		for _, wrapped := range pack(b.styled(i, line), " ", p.room()) {
			text = append(text, wrapped)
			if i == b.line && strings.Contains(wrapped, "‹") {
				cursor = len(p.lines) + len(text)
			}
		}
	}
	if text == nil {
		text = []string{caution.Render("The box holds no text.")}
	}
	legend := hints(strong.Render("required"), faint.Render("~varies"), accent.Render("{parameter}"))
	p.section("Words", append(text, faint.Render("Key: ")+legend))
	p.gap()
	b.fillTrials(p)
	return cursor
}

func (b *bandScreen) fillTop(p *page) {
	const mostRows = 16
	view := b.editor.Shown()
	label := view.Screen.Text(view.Node)
	role := view.Screen.Nodes[b.editor.Container()].Role
	p.text(strong, fmt.Sprintf("Teach the band: %q is clicked only when the %s says these words", label, role))
	p.gap()
	if b.shot.frame != nil && p.pictures != NoPictures {
		p.strip(b.shot, min(p.height/3, mostRows))
		p.gap()
	}
}

// styled gives a line's words, each marked with its part in the band.
func (b *bandScreen) styled(at int, line repair.Line) []string {
	pieces := make([]string, len(line))
	for i, w := range line {
		text := clean(w.Text)
		style := strong
		switch {
		case w.Param != "":
			text = "{" + clean(w.Param) + "}"
			style = accent
		case w.Varies:
			text = "~" + text
			style = faint
		}
		if at == b.line && i == b.word {
			text = "‹" + text + "›"
			style = style.Reverse(true)
		}
		pieces[i] = style.Render(text)
	}
	return pieces
}

// fillTrials lists the screens that the band accepts and rejects, in what is left of the height.
func (b *bandScreen) fillTrials(p *page) {
	const leastLines = 2 // of each list
	_, trials, err := b.editor.Try()
	if err != nil {
		p.paragraph("Refused", bad, sentence(err.Error()))
	}
	side := func(name string, accepted bool, linesLeft int) {
		var pieces []string
		for _, trial := range trials {
			if trial.Accepted == accepted {
				pieces = append(pieces, tick(accepted)+" "+clean(trial.Screen))
			}
		}
		lines := pack(pieces, "  ", p.room())
		if most := max(linesLeft, leastLines); len(lines) > most {
			lines = append(lines[:most-1], faint.Render("… "+words.Count(len(pieces), "screen")+" in all"))
		}
		p.section(name, lines)
	}
	side("Accepts", true, p.height-len(p.lines)-leastLines)
	side("Rejects", false, p.height-len(p.lines))
}

func (b *bandScreen) wordKeys() string {
	return hints(hint("←→", "word"), hint("r", "required"), hint("v", "varies"), hint("p", "parameter"),
		hint("enter", "save"), hint("esc", "back"))
}

// boxKeys are the keys that choose what the band is of.
func (b *bandScreen) boxKeys() string {
	keys := []string{hint("shift+arrows", "move the box"), hint("+ -", "size it")}
	if len(b.editor.Containers) > 1 {
		keys = append(keys, hint("tab", "next container"))
	}
	if len(b.editor.Proposal.Teachable()) > 1 {
		keys = append(keys, hint("n", "next click"))
	}
	return hints(keys...)
}
