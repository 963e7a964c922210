package tui

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/reprise/reprise/repair"
)

// Options are the choices for one review.
type Options struct {
	// Pictures is Auto when empty.
	Pictures Pictures
	// Proposal, if set, is the id of the proposal to start on. The review then ends once that one is decided.
	Proposal string
	// Release, if set, releases a held write after a look in the database. Otherwise the write's own check decides.
	Release func(ctx context.Context, id, reason string) error
}

// Review shows the inbox on the process's terminal until the person leaves it.
func Review(ctx context.Context, store Store, options Options) error {
	inbox, err := Load(ctx, store)
	if err != nil {
		return err
	}
	return runProgram(ctx, newModel(ctx, store, inbox, options))
}

const (
	// refreshInterval is the least time between two reads of the inbox.
	refreshInterval = 400 * time.Millisecond
	// restPerRead is how many times as long as a read the wait after it is, so that a huge inbox takes a tenth of a core.
	restPerRead = 10
)

// The layout, in cells.
const (
	// wide is the width from which the list stands beside the page rather than above it.
	wide      = 130
	listWidth = 36
	// listShare is the part of the height, as its denominator, that a list above the page may take.
	listShare = 8
	// headerHeight is the title and a rule, and footerHeight a rule that carries the status, and the keys.
	headerHeight = 2
	footerHeight = 2
)

// model is the review. It passes messages between its parts, and sets them on the screen.
type model struct {
	ctx     context.Context
	store   Store
	options Options

	list  list
	pager pager
	guard guard
	// detail is the item whose page shows, with its evidence. Decisions are made on it and on nothing else.
	detail  detail
	opening bool
	// zoomed is the shot that fills the screen, from one.
	zoomed int
	// prompt and band take the keys while they are set.
	prompt *prompt
	band   *bandScreen
	status string

	// decisions counts those of this review, so that an inbox read before one is not shown after it.
	decisions int
	// busy is set while a decision is carried out, and leaving when the review should end once it is.
	busy, leaving bool
}

// The messages with which the model's commands answer.
type (
	refreshMsg struct{}
	inboxMsg   struct {
		inbox     Inbox
		decisions int
		took      time.Duration
		err       error
	}
	detailMsg struct {
		detail detail
		err    error
	}
	decidedMsg struct {
		done string
		err  error
	}
	bandMsg struct {
		editor *repair.BandEditor
		err    error
	}
)

func newModel(ctx context.Context, store Store, inbox Inbox, options Options) *model {
	return &model{
		ctx:     ctx,
		store:   store,
		options: options,
		list:    list{inbox: inbox, cursor: max(inbox.index(options.Proposal), 0), now: time.Now},
		pager:   pager{terminal: terminal{asked: cmp.Or(options.Pictures, Auto)}},
	}
}

func refreshAfter(wait time.Duration) tea.Cmd {
	return tea.Tick(wait, func(time.Time) tea.Msg { return refreshMsg{} })
}

func (m *model) Init() tea.Cmd {
	return tea.Batch(m.pager.terminal.query(), refreshAfter(refreshInterval))
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	paint := m.pager.update(msg)
	cmd := m.handle(msg)
	if m.leaving && !m.busy {
		return m, tea.Quit
	}
	return m, tea.Batch(paint, cmd, m.openSelected(), m.layOut())
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		return m.guard.restart()
	case tea.KeyPressMsg:
		return m.press(msg)
	case tea.PasteMsg:
		if m.prompt != nil {
			m.prompt.add(msg.Content)
		}
	case guardMsg:
		m.guard.elapse(msg)
	case refreshMsg:
		return m.readInbox()
	case inboxMsg:
		return tea.Batch(m.inboxRead(msg), refreshAfter(max(refreshInterval, restPerRead*msg.took)))
	case detailMsg:
		return m.detailRead(msg)
	case decidedMsg:
		return m.decided(msg)
	case bandMsg:
		m.bandOpened(msg)
	}
	return nil
}

func (m *model) fail(err error) { m.status = failure(err) }

func (m *model) readInbox() tea.Cmd {
	decisions := m.decisions
	return func() tea.Msg {
		start := time.Now()
		inbox, err := Load(m.ctx, m.store)
		return inboxMsg{inbox: inbox, decisions: decisions, took: time.Since(start), err: err}
	}
}

func (m *model) inboxRead(msg inboxMsg) tea.Cmd {
	if msg.err != nil {
		m.fail(msg.err)
		return nil
	}
	deciding := m.busy || m.prompt != nil || m.band != nil
	if deciding || msg.decisions != m.decisions {
		return nil
	}
	return m.showInbox(msg.inbox)
}

func (m *model) showInbox(inbox Inbox) tea.Cmd {
	moved := m.list.replace(inbox)
	if m.options.Proposal != "" && inbox.index(m.options.Proposal) < 0 {
		m.leaving = true
	} else if !moved {
		return nil
	}
	return m.guard.restart()
}

// openSelected reads the selected item's evidence, one item at a time, so that a held arrow key queues no work.
func (m *model) openSelected() tea.Cmd {
	item := m.list.selected()
	if m.opening || m.detail.version() == item.version() {
		return nil
	}
	m.opening = true
	return func() tea.Msg {
		d, err := loadDetail(m.ctx, m.store, item)
		return detailMsg{d, err}
	}
}

func (m *model) detailRead(msg detailMsg) tea.Cmd {
	m.opening = false
	if msg.detail.version() != m.list.selected().version() {
		return nil
	}
	if msg.err != nil {
		m.fail(msg.err)
	}
	same := m.detail.subject() == msg.detail.subject()
	m.detail = msg.detail
	m.pager.invalidate()
	if same {
		return nil
	}
	m.pager.offset = 0
	m.zoomed = 0
	return m.guard.restart()
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	name := key.String()
	switch {
	case name == "ctrl+c":
		return tea.Quit
	case m.busy:
		m.leaving = m.leaving || name == "q"
		return nil
	case m.prompt != nil:
		return m.pressInPrompt(key)
	case m.band != nil:
		return m.pressInBand(name)
	case m.pager.scroll(name):
		return nil
	case name == "q" && m.zoomed == 0:
		return tea.Quit
	}
	m.status = ""
	choices := m.choices()
	if i := slices.IndexFunc(choices, func(c choice) bool { return c.key == name }); i >= 0 {
		if m.ready() && !key.IsRepeat {
			return m.take(choices[i])
		}
		m.status = caution.Render("That key came too soon and did nothing. Look, then press it again.")
	}
	m.list.move(name)
	m.zoom(name)
	return m.guard.restart()
}

func (m *model) pressInPrompt(key tea.KeyPressMsg) tea.Cmd {
	m.status = ""
	switch key.String() {
	case "esc":
		m.prompt = nil
		return m.guard.restart()
	case "enter":
		choice := m.prompt.choice
		reason := m.prompt.reason()
		if reason == "" {
			m.fail(errors.New("give a reason; it stays in the ledger"))
			return nil
		}
		m.prompt = nil
		return m.decide(choice, reason)
	}
	m.prompt.edit(key)
	return nil
}

func (m *model) pressInBand(key string) tea.Cmd {
	m.status = ""
	m.pager.invalidate()
	switch key {
	case "esc", "q":
		m.band = nil
		m.pager.offset = 0
		return m.guard.restart()
	case "enter":
		return m.decide(saveBand(m.band.editor), "")
	case "n":
		return m.openBand(m.band.nextClick())
	}
	if err := m.band.edit(key); err != nil {
		m.fail(err)
	}
	return nil
}

func (m *model) zoom(key string) {
	switch key {
	case "p":
		m.zoomed = (m.zoomed + 1) % (len(m.pictured()) + 1)
		m.pager.invalidate()
		m.pager.offset = 0
	case "esc", "q":
		m.zoomed = 0
		m.pager.invalidate()
	}
}

// pictured lists the open item's screens that can be drawn.
func (m *model) pictured() []shot {
	if m.pager.canvas().pictures == NoPictures {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.detail.shots), func(s shot) bool { return s.frame == nil })
}

func (m *model) choices() []choice {
	if m.zoomed > 0 {
		return nil
	}
	return choicesFor(m.detail.Item, m.options)
}

// ready reports whether the selected item has been on the screen for long enough to be decided.
func (m *model) ready() bool {
	return m.guard.ready && !m.busy && m.detail.subject() == m.list.selected().subject() && !m.pager.cramped()
}

func (m *model) take(c choice) tea.Cmd {
	switch {
	case c.teachesBand:
		clicks := m.detail.Proposal.Teachable()
		return m.openBand(clicks[len(clicks)-1]) // Only the last click of a fix can lack its band.
	case c.question != "":
		m.prompt = &prompt{choice: c}
		return nil
	}
	return m.decide(c, "")
}

// decide carries out a decision. Until it ends no key does anything and the list stands still.
func (m *model) decide(c choice, reason string) tea.Cmd {
	m.busy = true
	return func() tea.Msg { return decidedMsg{c.done, c.act(m.ctx, m.store, reason)} }
}

func (m *model) decided(msg decidedMsg) tea.Cmd {
	m.busy = false
	m.decisions++
	if msg.err != nil {
		m.fail(msg.err)
		m.leaving = false // The person must see that it failed.
		return m.guard.restart()
	}
	m.status = good.Render("✓ " + clean(msg.done))
	if m.band != nil {
		m.band = nil
		m.pager.invalidate()
		return m.guard.restart()
	}
	return m.showInbox(m.list.inbox.without(m.detail.ID))
}

func (m *model) openBand(view int) tea.Cmd {
	proposal := m.detail.Proposal
	m.busy = true
	return func() tea.Msg {
		editor, err := proposalsIn(m.store).EditBand(m.ctx, proposal, view)
		return bandMsg{editor, err}
	}
}

func (m *model) bandOpened(msg bandMsg) {
	m.busy = false
	if msg.err != nil {
		m.fail(msg.err)
		return
	}
	m.band = newBandScreen(msg.editor, m.detail.shots[msg.editor.View])
	m.pager.invalidate()
}

// pageArea is the cells in which the page shows. The list has what lies above it or to its left.
func (m *model) pageArea() image.Rectangle {
	size := m.pager.size
	area := image.Rect(1, headerHeight, size.X-1, size.Y-footerHeight)
	switch {
	case m.zoomed > 0 || m.band != nil || len(m.list.inbox) == 0:
	case size.X >= wide:
		area.Min.X += listWidth + 2
	default:
		area.Min.Y += min(len(m.list.inbox), size.Y/listShare)
	}
	return area
}

func (m *model) layOut() tea.Cmd {
	if m.pager.cramped() {
		return nil
	}
	return m.pager.layOut(m.pageArea(), m.fill)
}

func (m *model) fill(p *page) {
	shots := m.pictured()
	switch {
	case m.band != nil:
		cursor := m.band.fill(p)
		m.pager.offset = max(cursor-p.height+1, 0)
	case m.zoomed > 0 && m.zoomed <= len(shots):
		p.zoom(shots[m.zoomed-1])
	case m.detail.Proposal != nil:
		m.detail.fillProposal(p)
	case m.detail.Entry != nil:
		m.detail.fillWrite(p)
	case len(m.list.inbox) == 0:
		text := good.Render("✓ All clear") + "\n" + faint.Render("Fixes and held writes show here as they come.")
		block := plain.Align(lipgloss.Center).Render(text)
		p.add(strings.Split(lipgloss.Place(p.width, p.height, lipgloss.Center, lipgloss.Center, block), "\n")...)
	}
}

func (m *model) View() tea.View {
	size := m.pager.size
	if m.pager.cramped() || m.pager.page == nil {
		return m.pager.tooSmall("The review")
	}
	area := m.pageArea()
	width := size.X - 2
	title := inverse.Bold(true).Render(" Reprise review ") + "  " + m.list.inbox.String()
	lines := []string{spread(title, faint.Render(m.list.position()), width)}
	body := padded(m.pager.lines(), area.Dy())
	if area.Min.X > 1 {
		body = beside(padded(m.list.cards(area.Dy()), area.Dy()), listWidth-1, faint.Render(" │ "), body)
	} else {
		lines = append(lines, m.list.rows(area.Min.Y-headerHeight, width)...)
	}
	view := screenOf(slices.Concat(lines, []string{rule("", width)}, body, m.footer(width)), width)
	if m.prompt != nil {
		view.Cursor = tea.NewCursor(1+ansi.StringWidth(m.prompt.typed(width)), size.Y-1)
	}
	return view
}

func (m *model) footer(width int) []string {
	switch {
	case m.prompt != nil:
		return []string{rule(cmp.Or(m.status, strong.Render(m.prompt.choice.question)), width), m.prompt.line(width)}
	case m.band != nil:
		return []string{rule(cmp.Or(m.status, m.band.boxKeys()), width), m.band.wordKeys()}
	case m.status == "" && m.pager.more():
		return []string{moreRule(width), m.keys()}
	}
	return []string{rule(m.status, width), m.keys()}
}

// keys shows a decision's key in brackets once it would be taken.
func (m *model) keys() string {
	if m.zoomed > 0 {
		return hints(hint("p", "next picture"), hint("esc", "back"))
	}
	var keys []string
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
	if len(m.list.inbox) > 1 {
		keys = append(keys, hint("↑↓", "select"))
	}
	return hints(append(keys, hint("q", "quit"))...)
}
