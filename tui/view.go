package tui

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

const (
	// wide is the width from which the list stands beside the page rather than above it.
	wide      = 130
	listWidth = 36
	// footerHeight is a rule that carries the status, and the keys.
	footerHeight = 2
	// reasonKeys is the room for the keys beside a reason.
	reasonKeys = 24
)

var leastSize = image.Pt(60, 16)

func (m *model) cramped() bool { return m.size.X < leastSize.X || m.size.Y < leastSize.Y }

// pageArea is the cells in which the page shows. The list has what lies above it or to its left.
func (m *model) pageArea() image.Rectangle {
	area := image.Rect(1, 2, m.size.X-1, m.size.Y-footerHeight)
	switch {
	case m.zoomed > 0 || m.lesson != nil || len(m.inbox) == 0:
	case m.size.X >= wide:
		area.Min.X += listWidth + 2
	default:
		area.Min.Y += min(len(m.inbox), m.size.Y/8)
	}
	return area
}

// layOut makes the page if it is out of date, and has the pictures drawn again if they have moved.
func (m *model) layOut() tea.Cmd {
	if m.cramped() {
		return nil
	}
	area := m.pageArea()
	c := m.terminal.canvas(m.size)
	if m.page == nil || !m.page.fits(c, area.Dx(), area.Dy()) {
		m.page = &page{canvas: c, width: area.Dx(), height: area.Dy()}
		m.fill(m.page)
		m.offset = min(m.offset, m.page.lastOffset())
	}
	_, placements := m.page.window(m.offset)
	for i := range placements {
		placements[i].cells = placements[i].cells.Add(area.Min)
	}
	if slices.Equal(placements, m.drawn) {
		return nil
	}
	m.drawn = placements
	return c.wipe()
}

func (m *model) fill(p *page) {
	switch shots := m.pictured(); {
	case m.lesson != nil:
		m.offset = max(m.lesson.fill(p)-p.height+1, 0)
	case m.zoomed > 0 && m.zoomed <= len(shots):
		p.zoom(shots[m.zoomed-1])
	case m.opened.Proposal != nil:
		p.repair(m.opened.Proposal, m.opened.shots)
	case m.opened.Entry != nil:
		p.write(m.opened)
	case len(m.inbox) == 0:
		text := good.Render("✓ All clear") + "\n" + faint.Render("Fixes and held writes show here as they come.")
		p.add(
			strings.Split(
				lipgloss.Place(
					p.width,
					p.height,
					lipgloss.Center,
					lipgloss.Center,
					plain.Align(lipgloss.Center).Render(text),
				),
				"\n",
			)...)
	}
}

func (m *model) View() tea.View {
	view := tea.View{AltScreen: true}
	if m.cramped() || m.page == nil {
		view.Content = ansi.Wrap(
			fmt.Sprintf("The review needs %d columns and %d rows. Press q to leave.", leastSize.X, leastSize.Y),
			m.size.X,
			"",
		)
		return view
	}
	area, width := m.pageArea(), m.size.X-2
	body, _ := m.page.window(m.offset)
	body = append(body, make([]string, area.Dy()-len(body))...)
	lines := []string{
		spread(inverse.Bold(true).Render(" Reprise review ")+"  "+m.inbox.String(), faint.Render(m.position()), width),
	}
	if area.Min.X > 1 {
		list := m.cards(area.Dy())
		body = beside(append(list, make([]string, area.Dy()-len(list))...), listWidth-1, faint.Render(" │ "), body)
	} else {
		lines = append(lines, m.rows(area.Min.Y-2, width)...)
	}
	lines = slices.Concat(lines, []string{rule("", width)}, body, m.footer(width))
	for i, line := range lines {
		lines[i] = " " + ansi.Truncate(line, width, "…")
	}
	view.Content = strings.Join(lines, "\n")
	if m.reason != nil {
		view.Cursor = tea.NewCursor(1+ansi.StringWidth(m.reason.line(width-reasonKeys)), m.size.Y-1)
	}
	return view
}

func (m *model) position() string {
	if len(m.inbox) < 2 {
		return ""
	}
	return fmt.Sprint(m.cursor+1, "/", len(m.inbox))
}

func hint(key, name string) string { return strong.Render(key) + " " + faint.Render(name) }

func (m *model) footer(width int) []string {
	status, keys := m.status, m.keys()
	switch {
	case m.reason != nil:
		return []string{
			rule(cmp.Or(status, strong.Render(m.reason.question)), width),
			spread(m.reason.line(width-reasonKeys), hint("enter", "confirm")+"  "+hint("esc", "back"), width),
		}
	case m.lesson != nil:
		return []string{rule(cmp.Or(status, m.lesson.boxKeys()), width), strings.Join(m.lesson.keys(), "  ")}
	case m.zoomed > 0:
		keys = []string{hint("p", "next picture"), hint("esc", "back")}
	}
	if more := m.page.lastOffset() - m.offset; status == "" && more > 0 {
		return []string{
			faint.Render(strings.Repeat("─", width-13)+" ") + hint("space", "more ↓"),
			strings.Join(keys, "  "),
		}
	}
	return []string{rule(status, width), strings.Join(keys, "  ")}
}

// keys shows a decision's key in brackets once it would be taken.
func (m *model) keys() (keys []string) {
	for _, c := range m.choices() {
		if m.ready() {
			keys = append(keys, accent.Bold(true).Render("["+c.key+"]")+" "+c.name)
		} else {
			keys = append(keys, faint.Render(" "+c.key+"  "+c.name))
		}
	}
	if len(m.pictured()) > 0 {
		keys = append(keys, hint("p", "pictures"))
	}
	if len(m.inbox) > 1 {
		keys = append(keys, hint("↑↓", "select"))
	}
	return append(keys, hint("q", "quit"))
}
