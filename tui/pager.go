package tui

import (
	"fmt"
	"image"
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// pager shows a part of a page, and keeps the terminal's pictures in step with it.
type pager struct {
	terminal terminal
	// size is the whole screen's, in cells.
	size image.Point
	// page is nil when it must be made again.
	page   *page
	offset int
	// drawn are the pictures that the terminal has been given, or is about to be.
	drawn []placement
}

// paintMsg holds the sequences that draw some placements.
type paintMsg struct {
	placements []placement
	sequences  string
}

func (p *pager) canvas() canvas { return p.terminal.canvas(p.size) }

var leastSize = image.Pt(60, 16)

func (p *pager) cramped() bool { return p.size.X < leastSize.X || p.size.Y < leastSize.Y }

// tooSmall is what shows on a cramped screen.
func (p *pager) tooSmall(what string) tea.View {
	text := fmt.Sprintf("%s needs %d columns and %d rows. Press q to leave.", what, leastSize.X, leastSize.Y)
	return tea.View{AltScreen: true, Content: ansi.Wrap(text, p.size.X, "")}
}

func (p *pager) invalidate() { p.page = nil }

func (p *pager) update(msg tea.Msg) tea.Cmd {
	p.terminal.update(msg)
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		p.size = image.Pt(msg.Width, msg.Height)
		p.page = nil
		p.drawn = nil
	case tea.CursorPositionMsg: // The answer to a wipe.
		drawn := p.drawn
		canvas := p.canvas()
		if drawn != nil {
			return func() tea.Msg { return paintMsg{drawn, canvas.encode(drawn)} }
		}
	case paintMsg:
		if slices.Equal(msg.placements, p.drawn) {
			return tea.Raw(msg.sequences)
		}
	}
	return nil
}

// layOut makes the page for an area if it is out of date, and has the pictures drawn again if they have moved.
func (p *pager) layOut(area image.Rectangle, fill func(*page)) tea.Cmd {
	blank := &page{canvas: p.canvas(), width: area.Dx(), height: area.Dy()}
	if p.page == nil || !p.page.fits(blank) {
		p.page = blank
		fill(p.page)
		p.offset = min(p.offset, p.page.lastOffset())
	}
	_, placements := p.page.window(p.offset)
	for i := range placements {
		placements[i].cells = placements[i].cells.Add(area.Min)
	}
	if slices.Equal(placements, p.drawn) {
		return nil
	}
	p.drawn = placements
	return p.page.wipe()
}

// scroll reports whether a key is one that scrolls.
func (p *pager) scroll(key string) bool {
	if p.page == nil {
		return false
	}
	const overlap = 2 // lines that stay in view from one screen to the next
	screen := max(p.page.height-overlap, 1)
	offset := p.offset
	switch key {
	case "space", "pgdown":
		offset += screen
	case "b", "pgup":
		offset -= screen
	case "J":
		offset++
	case "K":
		offset--
	default:
		return false
	}
	p.offset = clamp(offset, p.page.lastOffset())
	return true
}

// lines are those that show.
func (p *pager) lines() []string {
	lines, _ := p.page.window(p.offset)
	return lines
}

// more reports whether the page goes on below.
func (p *pager) more() bool { return p.offset < p.page.lastOffset() }
