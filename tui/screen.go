package tui

import (
	"context"
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/charmbracelet/x/ansi"

	"github.com/reprise/reprise/runner/wording"
)

// runProgram shows a model on the process's terminal until it quits or the context ends.
func runProgram(ctx context.Context, m tea.Model) error {
	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler())
	if _, err := program.Run(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// screenOf fills the terminal with some lines of a width, inside a margin.
func screenOf(lines []string, width int) tea.View {
	for i, line := range lines {
		lines[i] = " " + ansi.Truncate(line, width, "…")
	}
	return tea.View{AltScreen: true, Content: strings.Join(lines, "\n")}
}

// moreRule ends a page that goes on below.
func moreRule(width int) string {
	more := " " + hint("space", "more ↓")
	return faint.Render(strings.Repeat("─", width-ansi.StringWidth(more))) + more
}

func failure(err error) string { return bad.Render("✗ " + clean(sentence(wording.Error(err)))) }
