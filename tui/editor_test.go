package tui

import (
	"math/rand/v2"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"charm.land/lipgloss/v2"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/teach/edit"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/verifier/contract"
)

const editedFlow = `version: 2
window: Clinic
params: {mrn: {type: text}, note: {type: text}}
steps:
  - {type: {param: mrn}, into: {role: textbox, label: Find}, id: find}
  - {click: {role: button, name: "Go\e[2J"}, id: go}
branch:
  - case: found
    when: {finds: open}
    steps:
      - {click: {role: row, showing: {param: mrn}}, id: open}
      - {type: {param: note}, into: {role: textbox, label: Note}, id: note}
      - {click: {role: button, name: Save}, saves: unchecked, id: save}
  - case: absent
    when: {lacks: open}
    steps:
      - {click: {role: button, name: New}, id: new}
      - {type: Walk-in, into: {role: textbox, label: Kind}, id: kind}
      - {click: {role: button, name: Add}, saves: unchecked, id: add}
questions:
  - id: f1
    text: Does the second step send anything?
    answers: [{text: "No"}, {text: "Yes", changes: [{commit: {id: go}}]}]
`

func openEditor(t *testing.T) (*editor, string) {
	dir := t.TempDir()
	rig.Check(t, bundles.Files{bundles.FlowFile: []byte(editedFlow)}.Write(dir))
	draft, err := edit.Open(dir, contract.Agreement{})
	rig.Check(t, err)
	e := newEditor(draft, NoPictures)
	e.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	return e, dir
}

var namedKeys = map[rune]rune{'\n': tea.KeyEnter, '\t': tea.KeyTab, '\x1b': tea.KeyEscape}

func pressAll(e *editor, keys string) {
	for _, r := range keys {
		key := tea.KeyPressMsg{Code: r, Text: string(r)}
		if code, named := namedKeys[r]; named {
			key = tea.KeyPressMsg{Code: code}
		}
		e.Update(key)
	}
}

func TestStepsToShowAgainLieBeforeTheNextBranch(t *testing.T) {
	e, _ := openEditor(t)
	pressAll(e, "\tsjj\n")
	if e.leaving || !strings.Contains(e.View().Content, "before the next branch") {
		t.Fatal(e.View().Content)
	}
	pressAll(e, "\x1bsj\n")
	if !e.leaving || e.again != (ShowAgain{"open", "note"}) {
		t.Errorf("it is to show %v again", e.again)
	}
}

func TestAnyKeysLeaveABundleThatOpensAndCanBeUndone(t *testing.T) {
	const keys = "jjjkk\t\n\n\x1bxcvrfdmeup12ab= G"
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 20))
		e, dir := openEditor(t)
		size := tea.WindowSizeMsg{Width: 60 + r.IntN(40), Height: 16 + r.IntN(12)}
		e.Update(size)
		for range 120 {
			pressAll(e, string(keys[r.IntN(len(keys))]))
			screen := e.View().Content
			if lipgloss.Height(screen) != size.Height || lipgloss.Width(screen) > size.Width ||
				strings.Contains(screen, "\x1b[2J") {
				t.Fatalf("seed %d gave, at %v:\n%s", seed, size, screen)
			}
		}
		saved, err := bundles.Load(dir)
		if err != nil || saved.Digest() != e.draft.Bundle.Digest() {
			t.Fatalf("seed %d: the disk does not have what shows: %v", seed, err)
		}
		pressAll(e, "\x1b"+strings.Repeat("u", len(e.undo)))
		if saved, err = bundles.Load(dir); err != nil || string(saved.Files[bundles.FlowFile]) != editedFlow {
			t.Fatalf("seed %d is not undone: %v", seed, err)
		}
	}
}
