package clinic

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/practice/ui"
)

// App is one person's session at the clinic. It implements [ui.App].
type App struct {
	ctx     context.Context
	quit    context.CancelFunc
	db      *records.DB
	config  Config
	updates chan struct{}
	timers  chan func()

	mu           sync.Mutex
	user         string
	page         ui.ID
	status       string
	values       map[ui.ID]string
	patients     []records.Patient
	patient      *records.Patient
	patientTable *ui.Table
	visitTable   *ui.Table
	// dialogs holds each waiting dialog's remaining screens. The first screen of the first one shows.
	dialogs [][]*ui.Widget
	moments map[Moment]int
	// since is when the user signed in.
	since time.Time
	office
}

// New starts a session, which lasts until the context ends or the person quits.
func New(ctx context.Context, db *records.DB, config Config) (*App, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	a := &App{
		db: db, config: config, updates: make(chan struct{}, 1), timers: make(chan func()),
		page: SignInPage, values: map[ui.ID]string{}, moments: map[Moment]int{},
		patientTable: &ui.Table{Columns: patientColumns}, visitTable: &ui.Table{Columns: visitColumns},
		office: office{supplierTable: &ui.Table{Columns: supplierColumns}, lineTable: &ui.Table{Columns: lineColumns}},
	}
	a.ctx, a.quit = context.WithCancel(ctx)
	if config.SignedIn {
		if err := a.signIn(records.User, records.Password); err != nil {
			a.quit()
			return nil, err
		}
	}
	go a.keepTime()
	return a, nil
}

// Updates delivers each second, for the clock, and after delayed work.
func (a *App) Updates() <-chan struct{} { return a.updates }

func (a *App) keepTime() {
	defer close(a.updates)
	for tick := time.Tick(time.Second); ; {
		select {
		case <-a.ctx.Done():
			return
		case work := <-a.timers:
			work()
		case <-tick:
		}
		select {
		case a.updates <- struct{}{}:
		default:
		}
	}
}

// after does work later, unless the session has ended by then.
func (a *App) after(delay time.Duration, work func() error) {
	time.AfterFunc(delay, func() {
		select {
		case a.timers <- func() { a.handle(work) }:
		case <-a.ctx.Done():
		}
	})
}

// handle does one piece of work at a time, and shows its error as a desktop application does.
func (a *App) handle(work func() error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := work(); err != nil {
		a.tell("Error", err.Error())
	}
}

// View gives the screen as it is now.
func (a *App) View() ui.View {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.view()
}

func (a *App) view() ui.View {
	view := ui.View{Title: Name, Root: a.window()}
	for _, change := range a.config.Changes {
		for _, edit := range change.Edits {
			edit(view.Root)
		}
	}
	view.Root.Number()
	modified := false
	for w := range view.Root.All() {
		if value, ok := a.values[w.ID]; ok {
			modified = modified || w.IsField() && value != w.Value
			w.Value = value
		}
	}
	gated := emptyField(view.Root, ui.Gating) != nil
	for w := range view.Root.All() {
		w.Disabled = !w.IsField() && !a.offers(w.Action) || w.Action == Save && gated
	}
	if a.patient != nil {
		view.Title = a.patient.String() + " - " + view.Title
	}
	if modified && a.page == FormPage {
		view.Title = "*" + view.Title
	}
	if len(a.dialogs) > 0 {
		view.Dialog = a.dialogs[0][0].Clone()
		view.Dialog.ID = "dialog"
		view.Dialog.Number()
	}
	return view
}

// reachable visits what takes input now.
func (a *App) reachable() iter.Seq[*ui.Widget] {
	view := a.view()
	if view.Dialog != nil {
		return view.Dialog.Usable()
	}
	return view.Root.Usable()
}

// input does work on a widget, if the widget takes input now.
func (a *App) input(id ui.ID, work func(*ui.Widget) error) {
	a.handle(func() error {
		for w := range a.reachable() {
			if w.ID == id {
				return work(w)
			}
		}
		return nil
	})
}

// Press presses a control. One that is hidden, disabled or behind a dialog does nothing.
func (a *App) Press(id ui.ID) { a.input(id, a.press) }

// Set takes a widget's new value, under the same conditions as Press.
func (a *App) Set(id ui.ID, value string) {
	a.input(id, func(w *ui.Widget) error {
		if value == w.Value {
			return nil
		}
		a.values[id] = value
		switch id {
		case PatientList:
			return a.selectPatient(value)
		case ListPage:
			return a.loadVisits()
		case KindField:
			a.reach(OnChoice)
		}
		return nil
	})
}
