package tui

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/reprise/reprise/repair/approval"
	"github.com/reprise/reprise/runner"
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
	_, err = tea.NewProgram(newModel(ctx, store, inbox, options), tea.WithContext(ctx), tea.WithoutSignalHandler()).
		Run()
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
	// busy is set while a decision is carried out, and leaving when the review should end once it is.
	busy, leaving bool
	status        string
	reason        *reason
	lesson        *teaching
}

type opened struct {
	Item
	shots []shot
	// run made a held write. It is nil for a write that came from no run.
	run *runner.Record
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
	m := &model{
		ctx:      ctx,
		store:    store,
		options:  options,
		now:      time.Now,
		terminal: terminal{asked: options.Pictures},
		inbox:    inbox,
	}
	m.cursor = max(m.inbox.index(options.Fix), 0)
	return m
}

func (in Inbox) index(id string) int {
	return slices.IndexFunc(in, func(item Item) bool { return item.ID == id })
}

func (m *model) office() approval.Proposals { return approval.Proposals{Store: m.store} }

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
		m.size = image.Pt(msg.Width, msg.Height)
		m.page = nil
		m.drawn = nil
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
		return tea.Batch(
			m.receive(msg),
			after(max(refresh, 10*msg.took)),
		) // A huge inbox takes a tenth of a core at most.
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

func (m *model) fail(err error) { m.status = bad.Render("✗ " + clean(sentence(err.Error()))) }
