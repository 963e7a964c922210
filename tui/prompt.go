package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// longestReason bounds what a paste can put in the ledger.
const longestReason = 500

// prompt is the line in which a person says why they make a choice.
type prompt struct {
	choice choice
	text   []rune
}

func (p *prompt) reason() string { return strings.TrimSpace(string(p.text)) }

func (p *prompt) edit(key tea.KeyPressMsg) {
	switch key.String() {
	case "backspace", "ctrl+h":
		p.text = p.text[:max(len(p.text)-1, 0)]
	case "ctrl+u":
		p.text = nil
	default:
		p.add(key.Text)
	}
}

func (p *prompt) add(text string) {
	p.text = append(p.text, []rune(clean(text))...)
	p.text = p.text[:min(len(p.text), longestReason)]
}

// typed is the end of the text, as much as fits a line of a width.
func (p *prompt) typed(width int) string {
	const reserved = 28 // for the mark before the text, the cursor and the keys
	text := string(p.text)
	return "› " + ansi.TruncateLeft(text, ansi.StringWidth(text)-(width-reserved), "…")
}

func (p *prompt) line(width int) string {
	return spread(p.typed(width), hints(hint("enter", "confirm"), hint("esc", "back")), width)
}
