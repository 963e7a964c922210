package clinic

import (
	"slices"

	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/practice/ui"
)

// The actions of the main window.
const (
	SignIn   ui.Action = "sign-in"
	SignOut  ui.Action = "sign-out"
	Refresh  ui.Action = "refresh"
	Quit     ui.Action = "quit"
	About    ui.Action = "about"
	NewVisit ui.Action = "new-visit"
	Save     ui.Action = "save"
	Cancel   ui.Action = "cancel"
)

// The actions of a dialog.
const (
	Dismiss ui.Action = "dismiss"
	Next    ui.Action = "next"
	Confirm ui.Action = "confirm" // saves the visit, on the last screen
)

// Do is the action of a control that does a deed, which has nothing to do with saving a visit.
func Do(deed records.Event) ui.Action { return ui.Action(deed) }

func isDeed(action ui.Action) bool { return slices.Contains(records.Deeds, records.Event(action)) }

// offers reports whether a control of the main window with this action is enabled, wherever it is.
func (a *App) offers(action ui.Action) bool {
	switch action {
	case SignOut:
		return a.user != ""
	case Refresh:
		return a.page == ListPage
	case NewVisit:
		return a.page == ListPage && a.patient != nil
	case NewInvoice:
		return a.values[SupplierList] != ""
	case Save:
		return a.page == FormPage && a.config.Fault != DisabledSave
	}
	return !isDeed(action) || a.patient != nil
}

func (a *App) press(w *ui.Widget) error {
	if len(a.dialogs) > 0 && w.Action != "" {
		if rest := a.dialogs[0][1:]; len(rest) > 0 && (w.Action == Next || w.Action == Confirm) {
			a.dialogs[0] = rest
			return nil
		}
		a.dialogs = a.dialogs[1:]
	}
	if a.expired(w.Action) {
		return a.signOut("Your session has timed out. Sign in again.")
	}
	switch w.Action {
	case Verify:
		return a.verify()
	case SignIn:
		return a.signIn(a.values[UserField], a.values[PasswordField])
	case SignOut:
		return a.signOut("Signed out.")
	case Refresh:
		return a.refresh()
	case Quit:
		a.quit()
	case About:
		a.tell("About", Name+" is an application to practise on. Its patients are made up.")
	case NewVisit:
		a.turnTo(FormPage, "")
		a.reach(OnForm)
	case Cancel:
		a.turnTo(ListPage, "Visit discarded.")
	case Save:
		return a.askToSave()
	case Confirm:
		return a.save()
	}
	if isDeed(w.Action) {
		a.status = w.Text + ": done."
		return a.record(records.Event(w.Action), w.Text)
	}
	return a.keepAccounts(w.Action)
}

// turnTo shows a page afresh. Only the list's selection carries over.
func (a *App) turnTo(page ui.ID, status string) {
	a.page = page
	a.status = status
	a.values = map[ui.ID]string{PatientList: a.values[PatientList]}
}

// reach lets the changes have their say at a moment, and reports whether a dialog opened.
func (a *App) reach(moment Moment) bool {
	var due [][]*ui.Widget
	for _, change := range a.config.Changes {
		if change.WrongRecordAt == moment {
			a.patient = a.nextPatient()
		}
		for _, interruption := range change.Interruptions {
			if interruption.At == moment && a.moments[moment]%interruption.Every == 0 {
				due = append(due, interruption.Screens)
			}
		}
	}
	a.moments[moment]++
	// Several confirmations are screens of one dialog, so that declining any of them stops the save.
	if moment == BeforeSave && len(due) > 1 {
		due = [][]*ui.Widget{slices.Concat(due...)}
	}
	a.dialogs = append(a.dialogs, due...)
	return len(due) > 0
}

func (a *App) tell(title, text string) {
	a.dialogs = append(a.dialogs, []*ui.Widget{Message(title, text, ui.Control(ui.Button, "OK", Dismiss))})
}

func (a *App) record(event records.Event, detail string) error {
	entry := records.Entry{Actor: a.user, Event: event, Detail: detail}
	if a.patient != nil {
		entry.Patient = a.patient.ID
	}
	return a.db.Record(a.ctx, entry)
}
