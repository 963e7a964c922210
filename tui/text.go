package tui

import (
	"fmt"
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/reprise/reprise/internal/words"
)

// The styles use the terminal's own sixteen colours, so they suit any theme. None carries meaning by
// colour alone.
var (
	plain   = lipgloss.NewStyle()
	strong  = plain.Bold(true)
	faint   = plain.Faint(true)
	inverse = plain.Reverse(true)
	accent  = plain.Foreground(lipgloss.Cyan)
	good    = plain.Foreground(lipgloss.Green)
	bad     = plain.Foreground(lipgloss.Red)
	caution = plain.Foreground(lipgloss.Yellow)
	marked  = strong.Foreground(lipgloss.Magenta)
)

// clean makes any text one harmless line.
func clean(text string) string {
	return words.Printable(strings.NewReplacer("\r\n", " ", "\n", " ", "\t", " ").Replace(text))
}

// wrap cleans text and breaks it into lines.
func wrap(style lipgloss.Style, text string, width int) []string {
	lines := strings.Split(ansi.Wrap(clean(text), max(width, 1), ""), "\n")
	for i, line := range lines {
		lines[i] = style.Render(line)
	}
	return lines
}

// fit cuts or pads a styled line to a width.
func fit(line string, width int) string {
	line = ansi.Truncate(line, width, "…")
	return line + strings.Repeat(" ", max(width-ansi.StringWidth(line), 0))
}

// spread puts one text at each end of a line. The left one gives way.
func spread(left, right string, width int) string {
	return fit(left, max(width-ansi.StringWidth(right)-1, 0)) + " " + right
}

// beside joins two blocks of lines, the first of a given width.
func beside(left []string, width int, gap string, right []string) []string {
	lines := make([]string, max(len(left), len(right)))
	for i := range lines {
		lines[i] = fit(lineAt(left, i), width) + gap + lineAt(right, i)
	}
	return lines
}

func lineAt(lines []string, i int) string {
	if i < len(lines) {
		return lines[i]
	}
	return ""
}

// pack sets styled pieces in as few lines as hold them.
func pack(pieces []string, gap string, width int) []string {
	var lines []string
	for _, piece := range pieces {
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+gap+piece) <= width {
			lines[last] += gap + piece
		} else {
			lines = append(lines, strings.Split(ansi.Wrap(piece, max(width, 1), ""), "\n")...)
		}
	}
	return lines
}

// twoColumns sets lines in two columns, if they fit a width so.
func twoColumns(lines []string, width int) []string {
	const gap = "   "
	left := lines[:(len(lines)+1)/2]
	right := lines[(len(lines)+1)/2:]
	if widest(left)+len(gap)+widest(right) > width {
		return lines
	}
	return beside(left, widest(left), gap, right)
}

func widest(lines []string) int { return lipgloss.Width(strings.Join(lines, "\n")) }

// bulletWidth is a mark and the space after it.
const bulletWidth = 2

// bulleted wraps a text to the right of a mark.
func bulleted(mark string, style lipgloss.Style, text string, width int) []string {
	return beside([]string{mark}, bulletWidth, "", wrap(style, text, width-bulletWidth))
}

// padded adds empty lines up to a height.
func padded(lines []string, height int) []string {
	return append(lines, make([]string, height-len(lines))...)
}

// clamp keeps a position between zero and the last one. It is zero when there is none.
func clamp(i, last int) int { return max(min(i, last), 0) }

func tick(yes bool) string {
	if yes {
		return good.Render("✓")
	}
	return bad.Render("✗")
}

// hint says what a key does.
func hint(key, name string) string { return strong.Render(key) + " " + faint.Render(name) }

func hints(all ...string) string { return strings.Join(all, "  ") }

func rule(title string, width int) string {
	if title != "" {
		title += " "
	}
	return title + faint.Render(strings.Repeat("─", max(width-ansi.StringWidth(title), 0)))
}

// sentence starts a text with a capital and ends it with a full stop.
func sentence(text string) string { return capital(strings.TrimSuffix(text, ".")) + "." }

func capital(text string) string {
	runes := []rune(text)
	if len(runes) > 0 {
		runes[0] = unicode.ToUpper(runes[0])
	}
	return string(runes)
}

// questionLines sets a question above its numbered answers.
func questionLines(question string, answers []string, width int) []string {
	lines := wrap(plain, question, width)
	for i, answer := range answers {
		number := fmt.Sprintf("%3d. ", i+1)
		lines = append(lines, beside([]string{number}, len(number), "", wrap(plain, answer, width-len(number)))...)
	}
	return lines
}
