package clinic

import (
	"time"

	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/practice/ui"
)

// The page that asks for a second factor.
const (
	CodePage  ui.ID     = "code-page"
	CodeField ui.ID     = "code"
	Verify    ui.Action = "verify"
	// Code is what the made-up phone always shows.
	Code = "482913"
)

func codePage() *ui.Widget {
	return ui.Box(
		ui.Column,
		CodePage,
		"",
		&ui.Widget{Kind: ui.Heading, Text: "Check your phone"},
		ui.Box(
			ui.Form,
			"",
			"",
			&ui.Widget{Kind: ui.Entry, ID: CodeField, Text: "Verification code", Action: Verify, Focus: true},
		),
		Buttons(ui.Control(ui.Button, "Verify", Verify).Styled(ui.Primary)),
	).Styled(ui.Card)
}

func (a *App) signIn(user, password string) error {
	if ok, err := a.db.SignIn(a.ctx, user, password); !ok {
		a.status = "The user or the password is wrong."
		delete(a.values, PasswordField)
		return err
	}
	a.user = user
	if a.config.SecondFactor && a.values[UserField] != "" {
		a.turnTo(CodePage, "")
		return nil
	}
	return a.begin()
}

func (a *App) verify() error {
	if a.values[CodeField] != Code {
		a.turnTo(CodePage, "The code is wrong.")
		return nil
	}
	return a.begin()
}

func (a *App) begin() error {
	a.since = time.Now()
	a.turnTo(ListPage, "Signed in as "+a.user+".")
	a.reach(OnStart)
	return a.refresh()
}

func (a *App) refresh() error {
	if a.config.Invoices {
		return a.loadSuppliers()
	}
	return a.loadPatients()
}

// expired reports whether an action finds the session over. Those that open a form or add a line look.
func (a *App) expired(action ui.Action) bool {
	looks := action == NewVisit || action == NewInvoice || action == AddLine
	return looks && a.config.Session > 0 && time.Since(a.since) > a.config.Session
}

func (a *App) signOut(status string) error {
	a.patient = nil
	err := a.record(records.SignedOut, "")
	a.user = ""
	a.turnTo(SignInPage, status)
	return err
}
