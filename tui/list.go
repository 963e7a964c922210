package tui

import (
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/reprise/reprise/repair"
)

// inView is the first of some items around the cursor, and those items.
func (m *model) inView(count int) (int, Inbox) {
	first := max(min(m.cursor-count/2, len(m.inbox)-count), 0)
	return first, m.inbox[first:min(first+count, len(m.inbox))]
}

func (it Item) tag() string {
	switch {
	case it.Kind == Write:
		return bad.Render("write ")
	case it.Kind == Bookkeeping:
		return caution.Render("excuse")
	case it.Proposal.State == repair.Unbanded:
		return caution.Render("teach ")
	}
	return accent.Render("repair")
}

// pointer is the margin of an item in the list, and the style of its text.
func (m *model) pointer(i int) (string, lipgloss.Style) {
	if i == m.cursor {
		return marked.Render("▌"), strong
	}
	return " ", plain
}

// rows is the list with a line for each item.
func (m *model) rows(count, width int) (lines []string) {
	first, items := m.inView(count)
	for i, item := range items {
		margin, style := m.pointer(first + i)
		lines = append(
			lines,
			spread(
				margin+item.tag()+"  "+style.Render(clean(item.Flow+": "+item.Summary)),
				faint.Render(age(item.Since, m.now())),
				width,
			),
		)
	}
	return lines
}

// cards is the list with three lines and a gap for each item.
func (m *model) cards(height int) (lines []string) {
	first, items := m.inView((height + 1) / 4)
	for i, item := range items {
		margin, style := m.pointer(first + i)
		summary := wrap(plain, capital(item.Summary), listWidth-3)
		lines = append(
			lines,
			spread(
				margin+item.tag()+"  "+style.Render(clean(item.Flow)),
				faint.Render(age(item.Since, m.now())),
				listWidth-1,
			),
			margin+summary[0],
			margin+strings.Join(summary[1:], " "),
			"",
		)
	}
	return lines[:min(len(lines), height)]
}
