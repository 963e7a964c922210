package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"
)

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	switch name := key.String(); {
	case name == "ctrl+c":
		return tea.Quit
	case m.busy:
		m.leaving = m.leaving || name == "q"
		return nil
	case m.reason != nil:
		return m.explain(key)
	case m.lesson != nil:
		return m.teach(name)
	case m.scroll(name):
		return nil
	case name == "q" && m.zoomed == 0:
		return tea.Quit
	}
	m.status = ""
	if i := slices.IndexFunc(m.choices(), func(c choice) bool { return c.key == key.String() }); i >= 0 {
		if m.ready() && !key.IsRepeat {
			return m.choices()[i].take()
		}
		m.status = caution.Render("That key came too soon and did nothing. Look, then press it again.")
	}
	m.browse(key.String())
	return m.guard.restart()
}

// ready reports whether the selected item has been on the screen for long enough to be decided.
func (m *model) ready() bool {
	return m.guard.ready && !m.busy && m.opened.subject() == m.selected().subject() && !m.cramped()
}

func (m *model) scroll(key string) bool {
	if m.page == nil {
		return false
	}
	screen := max(m.page.height-2, 1)
	by, scrolls := map[string]int{"space": screen, "pgdown": screen, "b": -screen, "pgup": -screen, "J": 1, "K": -1}[key]
	m.offset = max(min(m.offset+by, m.page.lastOffset()), 0)
	return scrolls
}

func (m *model) browse(key string) {
	far := len(m.inbox)
	by := map[string]int{"down": 1, "j": 1, "up": -1, "k": -1, "right": 10, "left": -10, "end": far, "G": far, "home": -far, "g": -far}[key]
	m.cursor = max(min(m.cursor+by, len(m.inbox)-1), 0)
	switch key {
	case "p":
		m.zoomed = (m.zoomed + 1) % (len(m.pictured()) + 1)
		m.page = nil
		m.offset = 0
	case "esc", "q":
		m.zoomed = 0
		m.page = nil
	}
}

// pictured lists the open item's screens that can be drawn.
func (m *model) pictured() []shot {
	none := m.terminal.canvas(m.size).pictures == NoPictures
	return slices.DeleteFunc(slices.Clone(m.opened.shots), func(s shot) bool { return none || s.frame == nil })
}
