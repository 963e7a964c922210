package clinic

import (
	"time"

	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/practice/ui"
)

// The widgets that the behaviour and the changes refer to.
const (
	Menus       ui.ID = "menus"
	FileMenu    ui.ID = "file-menu"
	PatientMenu ui.ID = "patient-menu"

	SignInPage    ui.ID = "sign-in"
	UserField     ui.ID = "user"
	PasswordField ui.ID = "password"

	ListPage       ui.ID = "list"
	PatientList    ui.ID = "patients"
	PatientTabs    ui.ID = "patient-tabs"
	OverviewTab    ui.ID = "overview"
	PatientButtons ui.ID = "patient-buttons"
	NewVisitButton ui.ID = "new-visit"

	FormPage      ui.ID = "form"
	FormTabs      ui.ID = "form-tabs"
	VisitTab      ui.ID = "visit-tab"
	ReasonField   ui.ID = "reason"
	DateField     ui.ID = "date"
	KindField     ui.ID = "kind"
	FollowUpField ui.ID = "follow-up"
	NoteField     ui.ID = "note"
	FormButtons   ui.ID = "form-buttons"
	SaveButton    ui.ID = "save"

	StatusLine ui.ID = "status"
)

var (
	patientColumns = []ui.TableColumn{
		{Title: "MRN", Width: 120},
		{Title: "Name", Width: 220},
		{Title: "Birth date", Width: 120},
	}
	visitColumns = []ui.TableColumn{
		{Title: "Seen on", Width: 120},
		{Title: "Patient", Width: 220},
		{Title: "Seen for", Width: 300},
	}
	visitKinds = []ui.Option{
		{Code: "RTN", Text: "Routine check"}, {Code: "URG", Text: "Urgent care"}, {Code: "VAC", Text: "Vaccination"},
		{Code: "LAB", Text: "Lab work"}, {Code: "TEL", Text: "Phone call"},
	}
)

// window lays out every page. Only the current one is not hidden.
func (a *App) window() *ui.Widget {
	root := ui.Box(ui.Column, "window", "", menuBar())
	pages := []*ui.Widget{signInPage(), a.listPage(), a.formPage()}
	if a.config.Invoices {
		pages = []*ui.Widget{signInPage(), a.supplierPage(), a.invoicePage()}
	}
	if a.config.SecondFactor {
		pages = append(pages, codePage())
	}
	for _, page := range pages {
		page.Hidden = page.ID != a.page
		page.Grow = true
		root.Children = append(root.Children, page)
	}
	root.Children = append(root.Children, ui.Box(ui.Row, "", "",
		&ui.Widget{Kind: ui.Label, ID: StatusLine, Text: a.status, Grow: true},
		ui.Text(time.Now().Format(time.TimeOnly)).Styled(ui.Quiet),
	).Styled(ui.Padded))
	return root
}

func menuBar() *ui.Widget {
	return ui.Box(ui.MenuBar, Menus, "",
		ui.Box(ui.Menu, FileMenu, "File",
			ui.Control(ui.Item, "Refresh", Refresh),
			ui.Control(ui.Item, "Sign out", SignOut),
			ui.Control(ui.Item, "Quit", Quit)),
		ui.Box(ui.Menu, PatientMenu, "Patient",
			ui.Control(ui.Item, "Send reminder", Do(records.Sent)),
			ui.Control(ui.Item, "Discharge", Do(records.Discharged))),
		ui.Box(ui.Menu, "", "Help",
			ui.Control(ui.Item, "About", About)))
}

func signInPage() *ui.Widget {
	return ui.Box(ui.Column, SignInPage, "",
		&ui.Widget{Kind: ui.Heading, Text: "Welcome to " + Name},
		ui.Box(ui.Form, "", "",
			&ui.Widget{Kind: ui.Entry, ID: UserField, Text: "User", Focus: true},
			&ui.Widget{Kind: ui.Password, ID: PasswordField, Text: "Password", Action: SignIn}),
		Buttons(ui.Control(ui.Button, "Sign in", SignIn).Styled(ui.Primary)),
	).Styled(ui.Card)
}

func (a *App) listPage() *ui.Widget {
	heading, born := "No patient selected", "Pick a patient from the list."
	if a.patient != nil {
		heading, born = a.patient.String(), "Born "+a.patient.Born
	}
	sidebar := ui.Box(ui.Column, "", "",
		&ui.Widget{Kind: ui.Heading, Text: heading},
		&ui.Widget{Kind: ui.Tabs, ID: PatientTabs, Grow: true, Children: []*ui.Widget{
			ui.Box(ui.Tab, OverviewTab, "Overview",
				ui.Text(born),
				ui.Box(
					ui.Row,
					PatientButtons,
					"",
					&ui.Widget{
						Kind:     ui.Button,
						ID:       NewVisitButton,
						Text:     "New visit",
						Action:   NewVisit,
						Shortcut: 'n',
						Style:    ui.Primary,
					},
					ui.Control(ui.Button, "New referral", Do(records.Booked)),
				)),
			ui.Box(ui.Tab, "", "Insurance", ui.Text("No policy is on file.")),
		}},
	).Styled(ui.Sidebar)
	return ui.Box(ui.Tabs, ListPage, "",
		ui.Box(ui.Tab, "", "Patients", &ui.Widget{Kind: ui.Row, Grow: true, Children: []*ui.Widget{
			{Kind: ui.List, ID: PatientList, Table: a.patientTable, Grow: true},
			sidebar,
		}}),
		ui.Box(ui.Tab, "", "Day book", &ui.Widget{Kind: ui.List, Table: a.visitTable, Grow: true}))
}

func (a *App) formPage() *ui.Widget {
	heading := "Visit"
	if a.page == FormPage {
		heading = "Visit for " + a.patient.String()
	}
	buttons := Buttons(
		ui.Control(ui.Button, "Cancel", Cancel),
		&ui.Widget{Kind: ui.Button, ID: SaveButton, Text: "Save", Action: Save, Shortcut: 's', Style: ui.Primary})
	buttons.ID = FormButtons
	return ui.Box(ui.Column, FormPage, "",
		&ui.Widget{Kind: ui.Heading, Text: heading},
		&ui.Widget{Kind: ui.Tabs, ID: FormTabs, Grow: true, Children: []*ui.Widget{
			ui.Box(ui.Tab, VisitTab, "Details", ui.Box(
				ui.Form,
				"",
				"",
				&ui.Widget{Kind: ui.Entry, ID: ReasonField, Text: "Reason", Focus: true},
				&ui.Widget{Kind: ui.Entry, ID: DateField, Text: "Date", Hint: "YYYY-MM-DD", Unlinked: true},
				&ui.Widget{
					Kind:    ui.Choice,
					ID:      KindField,
					Text:    "Type",
					Options: visitKinds,
					Value:   visitKinds[0].Code,
				},
				&ui.Widget{Kind: ui.Checkbox, ID: FollowUpField, Text: "Follow-up needed"},
				&ui.Widget{Kind: ui.Note, ID: NoteField, Text: "Note"},
			)),
			ui.Box(ui.Tab, "", "Billing", ui.Box(ui.Form, "", "",
				&ui.Widget{Kind: ui.Entry, Text: "Claim number"})),
		}},
		buttons,
	).Styled(ui.Padded)
}

// Buttons lines controls up at the right.
func Buttons(controls ...*ui.Widget) *ui.Widget {
	return ui.Box(ui.Row, "", "", append([]*ui.Widget{{Kind: ui.Spacer}}, controls...)...)
}

// Message makes a dialog of a text and buttons. Closing it is the same as Dismiss, if a button does that.
func Message(title, text string, buttons ...*ui.Widget) *ui.Widget {
	dialog := ui.Box(ui.Dialog, "", title, ui.Text(text), Buttons(buttons...))
	for _, b := range buttons {
		if b.Action == Dismiss {
			dialog.Action = Dismiss
		}
	}
	return dialog
}
