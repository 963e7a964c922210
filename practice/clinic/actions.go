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
