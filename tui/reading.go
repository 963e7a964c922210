package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
)

func (m *model) read() tea.Cmd {
	decided := m.decided
	return func() tea.Msg {
		start := time.Now()
		inbox, err := Load(m.ctx, m.store)
		return inboxMsg{inbox, decided, time.Since(start), err}
	}
}

func (m *model) receive(msg inboxMsg) tea.Cmd {
	if msg.err != nil {
		m.fail(msg.err)
	}
	if msg.err != nil || msg.decided != m.decided || m.busy || m.reason != nil || m.lesson != nil {
		return nil
	}
	return m.replace(msg.inbox)
}

// replace shows another inbox, and keeps the selection on its item.
func (m *model) replace(inbox Inbox) tea.Cmd {
	same := slices.EqualFunc(m.inbox, inbox, func(a, b Item) bool { return a.ID == b.ID })
	if i := inbox.index(m.selected().ID); i >= 0 {
		m.cursor = i
	}
	m.inbox = inbox
	m.cursor = max(min(m.cursor, len(inbox)-1), 0)
	switch {
	case m.options.Fix != "" && inbox.index(m.options.Fix) < 0:
		m.leaving = true
	case same:
		return nil
	}
	return m.guard.restart()
}

// open reads the selected item's evidence, one item at a time, so that a held arrow key queues no work.
func (m *model) open() tea.Cmd {
	item := m.selected()
	if m.opening || m.opened.version() == item.version() {
		return nil
	}
	m.opening = true
	return func() tea.Msg {
		if item.Proposal == nil {
			write := opened{Item: item}
			if item.Entry != nil && item.Entry.Run != "" {
				write.run, _ = m.store.Run(m.ctx, item.Entry.Run) // The write can be decided without it.
			}
			return openedMsg{opened: write}
		}
		fix, err := m.store.Proposal(m.ctx, item.ID)
		if err != nil {
			return openedMsg{opened{Item: item}, err}
		}
		// It stays under the revision that the list has, until the list catches up.
		fix.Revision, item.Proposal = item.Proposal.Revision, fix
		return openedMsg{opened: opened{Item: item, shots: shotsOf(fix)}}
	}
}

func (m *model) show(msg openedMsg) tea.Cmd {
	m.opening = false
	if msg.version() != m.selected().version() {
		return nil
	}
	if msg.err != nil {
		m.fail(msg.err)
	}
	same := m.opened.subject() == msg.subject()
	m.opened = msg.opened
	m.page = nil
	if same {
		return nil
	}
	m.offset = 0
	m.zoomed = 0
	return m.guard.restart()
}
