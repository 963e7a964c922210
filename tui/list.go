package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"github.com/reprise/reprise/repair"
)

// list is the inbox with a cursor.
type list struct {
	inbox  Inbox
	cursor int
	now    func() time.Time
}

// selected is the zero Item when the inbox is empty.
func (l *list) selected() Item {
	if l.cursor < len(l.inbox) {
		return l.inbox[l.cursor]
	}
	return Item{}
}

// replace takes another inbox, and keeps the cursor on its item. It reports whether any item came, went or moved.
func (l *list) replace(inbox Inbox) bool {
	same := slices.EqualFunc(l.inbox, inbox, func(a, b Item) bool { return a.ID == b.ID })
	if i := inbox.index(l.selected().ID); i >= 0 {
		l.cursor = i
	}
	l.inbox = inbox
	l.cursor = clamp(l.cursor, len(inbox)-1)
	return !same
}

func (l *list) move(key string) {
	const leap = 10
	switch key {
	case "down", "j":
		l.cursor++
	case "up", "k":
		l.cursor--
	case "right":
		l.cursor += leap
	case "left":
		l.cursor -= leap
	case "end", "G":
		l.cursor = len(l.inbox)
	case "home", "g":
		l.cursor = 0
	}
	l.cursor = clamp(l.cursor, len(l.inbox)-1)
}

func (l *list) position() string {
	if len(l.inbox) < 2 {
		return ""
	}
	return fmt.Sprint(l.cursor+1, "/", len(l.inbox))
}

// inView is the first of some items around the cursor, and those items.
func (l *list) inView(count int) (int, Inbox) {
	first := clamp(l.cursor-count/2, len(l.inbox)-count)
	return first, l.inbox[first:min(first+count, len(l.inbox))]
}

// pointer is the margin of an item in the list, and the style of its text.
func (l *list) pointer(i int) (string, lipgloss.Style) {
	if i == l.cursor {
		return marked.Render("▌"), strong
	}
	return " ", plain
}

// heading is an item's first line, with its kind, a text and its age.
func (l *list) heading(i int, text string, width int) string {
	item := l.inbox[i]
	margin, style := l.pointer(i)
	return spread(margin+tag(item)+"  "+style.Render(clean(text)), faint.Render(age(item.Since, l.now())), width)
}

// rows is the list with a line for each item.
func (l *list) rows(count, width int) []string {
	var lines []string
	first, items := l.inView(count)
	for i, item := range items {
		lines = append(lines, l.heading(first+i, item.Flow+": "+item.Summary, width))
	}
	return lines
}

// cards is the list with three lines and a gap for each item.
func (l *list) cards(height int) []string {
	const cardHeight = 4
	var lines []string
	first, items := l.inView((height + 1) / cardHeight) // The last needs no gap.
	for i, item := range items {
		margin, _ := l.pointer(first + i)
		summary := wrap(plain, capital(item.Summary), listWidth-3)
		heading := l.heading(first+i, item.Flow, listWidth-1)
		lines = append(lines, heading, margin+summary[0], margin+strings.Join(summary[1:], " "), "")
	}
	return lines[:min(len(lines), height)]
}

func tag(item Item) string {
	switch {
	case item.Kind == Write:
		return bad.Render("write ")
	case item.Kind == Bookkeeping:
		return caution.Render("excuse")
	case item.Proposal.State == repair.NeedsBand:
		return caution.Render("teach ")
	}
	return accent.Render("repair")
}

func age(since, now time.Time) string {
	switch d := now.Sub(since); {
	case d < time.Minute:
		return "now"
	case d < time.Hour:
		return fmt.Sprint(int(d.Minutes()), " min")
	case d < 48*time.Hour:
		return fmt.Sprint(int(d.Hours()), " h")
	default:
		return fmt.Sprint(int(d.Hours()/24), " d")
	}
}
