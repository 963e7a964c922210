package clinic

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/practice/ui"
)

// askToSave checks the form, and saves it unless a dialog has a question first.
func (a *App) askToSave() error {
	if problem := formProblem(a.view().Root); problem != "" {
		a.tell("Cannot save", problem)
		return nil
	}
	if a.reach(BeforeSave) {
		return nil
	}
	return a.save()
}

func formProblem(root *ui.Widget) string {
	if field := emptyField(root, ui.Required); field != nil {
		return fmt.Sprintf("%s must be filled in.", strings.TrimRight(field.Text, " *"))
	}
	if date := readForm(root).Date; date != "" {
		if _, err := time.Parse(time.DateOnly, date); err != nil {
			return fmt.Sprintf("%q is not a date. Write it as YYYY-MM-DD.", date)
		}
	}
	return ""
}

func emptyField(root *ui.Widget, need ui.Need) *ui.Widget {
	for w := range root.Usable() {
		if w.Need == need && w.Value == "" {
			return w
		}
	}
	return nil
}

func readForm(root *ui.Widget) records.Visit {
	visit := records.Visit{Kind: visitKinds[0].Code}
	for w := range root.Find(FormPage).All() {
		switch w.ID {
		case ReasonField:
			visit.Reason = w.Value
		case DateField:
			visit.Date = strings.TrimSpace(w.Value)
		case KindField:
			visit.Kind = w.Value
		case FollowUpField:
			visit.FollowUp = w.Value == ui.On
		case NoteField:
			visit.Note = w.Value
		default:
			if w.IsField() && w.Value != "" {
				visit.Details = append(visit.Details, records.Detail{Field: w.Text, Value: w.Value})
			}
		}
	}
	return visit
}

// save writes the visit, or goes wrong as the fault says.
func (a *App) save() error {
	visit := readForm(a.view().Root)
	user := a.user
	saved := "Visit saved for " + a.patient.String() + "."
	visit.Patient = a.patient.ID
	finish := func(visits ...records.Visit) error {
		err := a.db.SaveVisits(a.ctx, user, visits...)
		if err == nil && a.page == FormPage {
			a.turnTo(ListPage, saved)
		}
		return err
	}
	switch a.config.Fault {
	case Unsaved:
		return finish()
	case Twice:
		return finish(visit, visit)
	case Late:
		a.after(cmp.Or(a.config.Delay, LateDelay), func() error { return a.db.SaveVisits(a.ctx, user, visit) })
		return finish()
	case Slow:
		a.status = "Saving…"
		a.after(cmp.Or(a.config.Delay, SlowDelay), func() error { return finish(visit) })
		return nil
	case WrongPatient:
		visit.Patient = a.nextPatient().ID
	case OtherTable:
		visit.Fee = "Administration fee"
	}
	return finish(visit)
}
