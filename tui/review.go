package tui

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/reprise/reprise/repair"
)

// Options are the choices for one review.
type Options struct {
	// Pictures is Auto when empty.
	Pictures Pictures
	// Fix, if set, is the proposal to start on. The review then ends once that one is decided.
	Fix string
}

// Review shows the inbox on the process's terminal until the person leaves it.
func Review(ctx context.Context, store Store, options Options) error {
	inbox, err := Load(ctx, store)
	if err != nil {
		return err
	}
	_, err = tea.NewProgram(newModel(ctx, store, inbox, options), tea.WithContext(ctx), tea.WithoutSignalHandler()).Run()
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// refresh is the least time between two reads of the inbox.
const refresh = 400 * time.Millisecond

type model struct {
	ctx     context.Context
	store   Store
	options Options
	now     func() time.Time

	terminal terminal
	size     image.Point
	inbox    Inbox
	cursor   int
	// decided counts this review's decisions, so that an inbox read before one is not shown after it.
	decided int

	// opened is the item whose page shows, with its evidence. Decisions are made on it and on nothing else.
	opened  opened
	opening bool
	zoomed  int // the shot that fills the screen, from one
	page    *page
	offset  int
	// drawn are the pictures that the terminal has been given, or is about to be.
	drawn []placement

	guard guard
	// busy is set while a decision is carried out, and leaving when q was pressed meanwhile.
	busy, leaving bool
	status        string
	reason        *reason
	lesson        *teaching
}

type opened struct {
	Item
	shots []shot
}

type (
	inboxMsg struct {
		inbox   Inbox
		decided int
		took    time.Duration
		err     error
	}
	refreshMsg struct{}
	openedMsg  struct {
		opened
		err error
	}
	// paintMsg holds the sequences that draw some placements.
	paintMsg struct {
		placements []placement
		sequences  string
	}
)

func newModel(ctx context.Context, store Store, inbox Inbox, options Options) *model {
	if options.Pictures == "" {
		options.Pictures = Auto
	}
	m := &model{ctx: ctx, store: store, options: options, now: time.Now, terminal: terminal{asked: options.Pictures}, inbox: inbox}
	m.cursor = max(m.inbox.index(options.Fix), 0)
	return m
}

func (in Inbox) index(id string) int {
	return slices.IndexFunc(in, func(item Item) bool { return item.ID == id })
}

func (m *model) office() repair.Office { return repair.Office{Store: m.store} }

// selected is the zero Item when the inbox is empty.
func (m *model) selected() Item {
	if m.cursor < len(m.inbox) {
		return m.inbox[m.cursor]
	}
	return Item{}
}

func (m *model) Init() tea.Cmd { return tea.Batch(m.terminal.ask(), after(refresh)) }

func after(wait time.Duration) tea.Cmd {
	return tea.Tick(wait, func(time.Time) tea.Msg { return refreshMsg{} })
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.terminal.hear(msg)
	cmd := m.handle(msg)
	if m.leaving && !m.busy {
		return m, tea.Quit
	}
	return m, tea.Batch(cmd, m.open(), m.layOut())
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.size, m.page, m.drawn = image.Pt(msg.Width, msg.Height), nil, nil
		return m.guard.restart()
	case tea.KeyPressMsg:
		return m.press(msg)
	case tea.PasteMsg:
		if m.reason != nil {
			m.reason.add(msg.Content)
		}
	case guardMsg:
		m.guard.elapse(msg)
	case refreshMsg:
		return m.read()
	case inboxMsg:
		return tea.Batch(m.receive(msg), after(max(refresh, 10*msg.took))) // A huge inbox takes a tenth of a core at most.
	case openedMsg:
		return m.show(msg)
	case decidedMsg:
		return m.conclude(msg)
	case lessonMsg:
		m.begin(msg)
	case tea.CursorPositionMsg:
		if drawn, c := m.drawn, m.terminal.canvas(m.size); drawn != nil {
			return func() tea.Msg { return paintMsg{drawn, c.encode(drawn)} }
		}
	case paintMsg:
		if slices.Equal(msg.placements, m.drawn) {
			return tea.Raw(msg.sequences)
		}
	}
	return nil
}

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
	m.inbox, m.cursor = inbox, max(min(m.cursor, len(inbox)-1), 0)
	switch {
	case m.options.Fix != "" && inbox.index(m.options.Fix) < 0:
		return tea.Quit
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
			return openedMsg{opened: opened{Item: item}}
		}
		fix, err := m.store.Proposal(m.ctx, item.ID)
		if err != nil {
			return openedMsg{opened{Item: item}, err}
		}
		// It stays under the revision that the list has, until the list catches up.
		fix.Revision, item.Proposal = item.Proposal.Revision, fix
		return openedMsg{opened: opened{item, shotsOf(fix)}}
	}
}

func (m *model) show(msg openedMsg) tea.Cmd {
	if m.opening = false; msg.version() != m.selected().version() {
		return nil
	}
	if msg.err != nil {
		m.fail(msg.err)
	}
	same := m.opened.subject() == msg.subject()
	if m.opened, m.page = msg.opened, nil; same {
		return nil
	}
	m.offset, m.zoomed = 0, 0
	return m.guard.restart()
}

func (m *model) fail(err error) { m.status = bad.Render("✗ " + clean(sentence(err.Error()))) }
