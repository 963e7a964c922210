package clinic

import (
	"fmt"
	"strings"
	"time"

	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/practice/ui"
)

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
