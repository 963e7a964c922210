package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/teach/compile"
	"github.com/reprise/reprise/teach/edit"
)

// ShowAgain names the steps that a person wants to show again. It is zero if there are none.
type ShowAgain struct{ From, To bundles.StepID }

// Edit shows a bundle on the process's terminal until the person leaves it. Each change is saved at once.
func Edit(ctx context.Context, draft *edit.Draft, pictures Pictures) (ShowAgain, error) {
	e := newEditor(draft, pictures)
	err := runProgram(ctx, e)
	return e.again, err
}

// editor is the model of `reprise edit`.
type editor struct {
	draft *edit.Draft
	// undo has the bundle as it was before each change.
	undo []*bundles.Bundle
	// sheets are the steps, the parameters and the questions, of which sheet shows.
	sheets [sheetCount]sheet
	sheet  sheetKind
	pager  pager
	zoomed bool
	// asking is the action whose text is being typed into prompt.
	asking *editorAction
	prompt prompt
	status string
	// again has only From while the person picks the last step.
	again   ShowAgain
	leaving bool
}

func newEditor(draft *edit.Draft, pictures Pictures) *editor {
	e := &editor{draft: draft, pager: pager{terminal: terminal{asked: cmp.Or(pictures, Auto)}}}
	e.reload()
	if len(e.sheets[questionSheet].rows) > 0 {
		e.sheet = questionSheet
	}
	return e
}

func (e *editor) reload() {
	summary := e.draft.Bundle.Summary()
	e.sheets[stepSheet].replace(stepRows(e.draft.Bundle, summary))
	e.sheets[paramSheet].replace(paramRows(summary))
	e.sheets[questionSheet].replace(questionRows(summary))
	if len(e.sheets[e.sheet].rows) == 0 {
		e.sheet = stepSheet
	}
	e.pager.invalidate()
}

func (e *editor) selected() row { return e.sheets[e.sheet].selected() }

func (e *editor) Init() tea.Cmd { return e.pager.terminal.query() }

func (e *editor) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	paint := e.pager.update(msg)
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		e.press(msg)
	case tea.PasteMsg:
		if e.asking != nil {
			e.prompt.add(msg.Content)
		}
	}
	switch {
	case e.leaving:
		return e, tea.Quit
	case e.pager.cramped():
		return e, paint
	}
	return e, tea.Batch(paint, e.pager.layOut(e.pageArea(), e.fill))
}

func (e *editor) press(msg tea.KeyPressMsg) {
	key := msg.String()
	e.status = ""
	switch {
	case key == "ctrl+c" || key == "q" && e.asking == nil:
		e.again = ShowAgain{}
		e.leaving = true
	case e.pager.cramped():
	case key == "esc":
		e.asking = nil
		e.again = ShowAgain{}
		e.zoom(false)
	case e.asking != nil && key == "enter":
		e.do(*e.asking, e.prompt.reason())
	case e.asking != nil:
		e.prompt.edit(msg)
	case e.pager.scroll(key):
	case e.sheets[e.sheet].move(key):
		e.pager.offset = 0
		e.pager.invalidate()
	case e.again.From != "":
		e.pickLast(key)
	default:
		e.command(key)
	}
}

func (e *editor) zoom(on bool) {
	e.zoomed = on
	e.pager.invalidate()
}

func (e *editor) command(key string) {
	switch key {
	case "tab", "right":
		e.turn(1)
	case "shift+tab", "left":
		e.turn(sheetCount - 1)
	case "p":
		e.zoom(!e.zoomed && e.selected().view != nil)
	case "u":
		e.takeBack()
	case "s":
		if step := e.selected().step; step != nil {
			e.again.From = step.ID
		}
	}
	for _, action := range actionsOn(e.selected(), e.draft) {
		switch {
		case action.key != key:
		case action.asks == "":
			e.do(action, "")
		default:
			e.ask(action)
		}
	}
}

// turn goes to another sheet that has rows.
func (e *editor) turn(by sheetKind) {
	for range sheetCount {
		e.sheet = (e.sheet + by) % sheetCount
		if len(e.sheets[e.sheet].rows) > 0 {
			break
		}
	}
	e.pager.offset = 0
	e.zoom(false)
}

func (e *editor) ask(action editorAction) {
	e.asking = &action
	e.prompt = prompt{text: []rune(action.text)}
}

func (e *editor) pickLast(key string) {
	if key != "enter" {
		return
	}
	last := e.selected().step.ID
	_, err := compile.FindStretch(&e.draft.Bundle.Flow, &bundles.StepRef{ID: e.again.From}, &bundles.StepRef{ID: last})
	if err != nil {
		e.status = failure(err)
		return
	}
	e.again.To = last
	e.leaving = true
}

// do makes a change and saves it. One that is refused leaves its text to be put right.
func (e *editor) do(action editorAction, text string) {
	before := e.draft.Bundle
	err := action.do(text)
	if needed, ok := errors.AsType[*bundles.TextNeededError](err); ok && e.asking == nil {
		action.asks = "The text in place of {" + needed.Param + "}"
		e.ask(action)
		return
	}
	if e.save(before, err) {
		e.asking = nil
		e.undo = append(e.undo, before)
		e.status = good.Render("✓ Saved") + "  " + hint("u", "undo")
	}
}

func (e *editor) takeBack() {
	last := len(e.undo) - 1
	if last < 0 {
		e.status = faint.Render("There is nothing to undo.")
		return
	}
	if now := e.draft.Bundle; e.save(now, e.draft.Restore(e.undo[last])) {
		e.undo = e.undo[:last]
		e.status = good.Render("✓ Undone")
	}
}

// save reports whether a change has been made and is on the disk. Otherwise the draft is as it was before.
func (e *editor) save(before *bundles.Bundle, refusal error) bool {
	if refusal == nil {
		refusal = e.draft.Save()
	}
	if refusal != nil {
		e.draft.Bundle = before
		e.status = failure(refusal)
	}
	e.reload()
	return refusal == nil
}

// pageArea is the cells in which the selected row's page shows, under the list.
func (e *editor) pageArea() image.Rectangle {
	size := e.pager.size
	area := image.Rect(1, headerHeight, size.X-1, size.Y-len(e.footer(size.X-2)))
	if !e.zoomed {
		const listShare = 0.4
		area.Min.Y += min(len(e.sheets[e.sheet].rows), int(listShare*float64(size.Y)))
	}
	return area
}

func (e *editor) fill(p *page) {
	r := e.selected()
	switch {
	case e.zoomed && r.view != nil && p.pictures != NoPictures && r.shot().frame != nil:
		p.zoom(r.shot())
	case r.step != nil:
		r.fillStep(p, e.draft.Bundle)
	case r.question != nil:
		r.fillQuestion(p)
	default:
		r.fillParam(p, e.sheets[stepSheet].rows)
	}
}

func (e *editor) View() tea.View {
	if e.pager.cramped() || e.pager.page == nil {
		return e.pager.tooSmall("The editor")
	}
	area := e.pageArea()
	width := area.Dx()
	title := inverse.Bold(true).Render(" Reprise edit ") + "  " + clean(e.draft.Bundle.Name())
	list := e.sheets[e.sheet].lines(area.Min.Y-headerHeight, width, e.again.From)
	body := padded(e.pager.lines(), area.Dy())
	view := screenOf(
		slices.Concat([]string{spread(title, e.tabs(), width)}, list, []string{rule("", width)}, body, e.footer(width)),
		width,
	)
	if e.asking != nil {
		view.Cursor = tea.NewCursor(1+ansi.StringWidth(e.prompt.typed(width)), e.pager.size.Y-1)
	}
	return view
}

func (e *editor) tabs() string {
	var tabs []string
	for kind, name := range sheetNames {
		tab := fmt.Sprint(name, " ", e.sheets[kind].count())
		switch {
		case sheetKind(kind) == e.sheet:
			tabs = append(tabs, accent.Bold(true).Render("["+tab+"]"))
		case len(e.sheets[kind].rows) > 0:
			tabs = append(tabs, faint.Render(" "+tab+" "))
		}
	}
	return strings.Join(tabs, " ")
}

// footer is a rule and two lines, or more for a long refusal.
func (e *editor) footer(width int) []string {
	top := []string{rule(e.status, width)}
	if ansi.StringWidth(e.status) >= width {
		top = append([]string{rule("", width)}, strings.Split(ansi.Wrap(e.status, width, ""), "\n")...)
	} else if e.status == "" && e.pager.page != nil && e.pager.more() {
		top = []string{moreRule(width)}
	}
	switch {
	case e.asking != nil:
		return append(top, strong.Render(clean(e.asking.asks)), e.prompt.line(width))
	case e.again.From != "":
		keys := hints(hint("↑↓", "select"), hint("enter", "start recording"), hint("esc", "back"))
		return append(top, strong.Render("Bring the application to the first marked step, and select the last."), keys)
	}
	var own []string
	for _, action := range actionsOn(e.selected(), e.draft) {
		own = append(own, hint(action.key, action.name))
	}
	if e.selected().question != nil {
		own = []string{hint(fmt.Sprint("1-", len(own)), "answer")}
	}
	general := []string{hint("↑↓", "select"), hint("tab", "next list")}
	if e.selected().step != nil {
		general = append(general, hint("s", "show again"))
	}
	if e.selected().view != nil {
		general = append(general, hint("p", "picture"))
	}
	return append(top, hints(own...), hints(append(general, hint("u", "undo"), hint("q", "quit"))...))
}
