package tui

import (
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// reason is the line in which a person says why.
type reason struct {
	question, done string
	text           []rune
	act            func(reason string) error
}

const longestReason = 500

func (m *model) ask(question, done string, act func(reason string) error) tea.Cmd {
	m.reason = &reason{question: question, done: done, act: act}
	return nil
}

func (r *reason) add(text string) {
	r.text = append(r.text, []rune(clean(text))...)
	r.text = r.text[:min(len(r.text), longestReason)]
}

// line is the end of the text, as much as fits.
func (r *reason) line(width int) string {
	text := string(r.text)
	return "› " + ansi.TruncateLeft(text, ansi.StringWidth(text)-width+4, "…")
}

func (m *model) explain(key tea.KeyPressMsg) tea.Cmd {
	r := m.reason
	text := strings.TrimSpace(string(m.reason.text))
	m.status = ""
	switch key.String() {
	case "esc":
		m.reason = nil
		return m.guard.restart()
	case "backspace", "ctrl+h":
		r.text = r.text[:max(len(r.text)-1, 0)]
	case "ctrl+u":
		r.text = nil
	case "enter":
		if text != "" {
			m.reason = nil
			return m.decide(r.done, func() error { return r.act(text) })
		}
		m.fail(errors.New("give a reason; it stays in the ledger"))
	default:
		r.add(key.Text)
	}
	return nil
}
