package clinic_test

import (
	"slices"
	"testing"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/practice/ui"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
)

var visit = judge.Visit{
	MRN:      "MR-1042",
	Reason:   "Cough",
	Date:     "2027-03-04",
	Kind:     "URG",
	FollowUp: true,
	Note:     "Zoë's \"note\"\n山田",
}

// person uses the application with no face between them.
type person struct {
	*clinic.App
	t  *testing.T
	db *records.DB
	// dialogs counts the dialog screens that the person has answered.
	dialogs int
}

func seeded(t *testing.T, url string) *records.DB {
	t.Helper()
	db, err := records.Open(t.Context(), url)
	rig.Check(t, err)
	t.Cleanup(func() { db.Close() })
	rig.Check(t, db.Seed(t.Context(), 20, 1))
	return db
}

func sit(t *testing.T, db *records.DB, config clinic.Config) *person {
	t.Helper()
	app, err := clinic.New(t.Context(), db, config)
	rig.Check(t, err)
	return &person{App: app, t: t, db: db}
}

func (p *person) findings() judge.Findings {
	p.t.Helper()
	findings, err := judge.Read(p.t.Context(), p.db.DB)
	rig.Check(p.t, err)
	return findings
}

func (p *person) status() string { return p.View().Root.Find(clinic.StatusLine).Text }

func (p *person) pressText(text string) {
	p.t.Helper()
	view := p.View()
	for _, tree := range []*ui.Widget{view.Dialog, view.Root} {
		for w := range tree.Usable() {
			if w.Text == text && w.Action != "" {
				p.Press(w.ID)
				return
			}
		}
	}
	p.t.Fatalf("nothing to press says %q", text)
}

// answer gets through dialogs by their harmless buttons, as far as there are any.
func (p *person) answer() {
	for {
		widgets := slices.Collect(p.View().Dialog.All())
		i := slices.IndexFunc(widgets, func(w *ui.Widget) bool { return w.Action == clinic.Confirm })
		if i < 0 {
			i = slices.IndexFunc(widgets, func(w *ui.Widget) bool {
				return w.Action == clinic.Next || w.Action == clinic.Dismiss
			})
		}
		if i < 0 {
			return
		}
		p.Press(widgets[i].ID)
		p.dialogs++
	}
}

// steps enter a visit as someone does who knows where everything has gone.
func (p *person) steps(v judge.Visit) []func() {
	followUp := ""
	if v.FollowUp {
		followUp = ui.On
	}
	set := func(id ui.ID, value string) func() { return func() { p.Set(id, value) } }
	return []func(){
		func() {
			for _, row := range p.View().Root.Find(clinic.PatientList).Table.Rows {
				if row.Cells[0] == v.MRN {
					p.Set(clinic.PatientList, row.Key)
				}
			}
		},
		func() { p.Press(clinic.NewVisitButton) },
		set(clinic.ReasonField, v.Reason), set(clinic.DateField, v.Date), set(clinic.KindField, v.Kind),
		set(clinic.FollowUpField, followUp), set(clinic.NoteField, v.Note),
	}
}

func (p *person) fill(v judge.Visit) {
	for _, step := range p.steps(v) {
		p.answer()
		step()
	}
	p.answer()
}

func (p *person) enter(v judge.Visit) {
	p.fill(v)
	p.Press(clinic.SaveButton)
	p.answer()
}

func (p *person) enterInvoice(supplier, number string) {
	p.Set(clinic.SupplierList, supplier)
	p.pressText("New invoice")
	p.Set(clinic.NumberField, number)
	p.Set(clinic.IssuedField, "2027-03-04")
	for _, line := range [][3]string{{"Gauze", "3", "1.15"}, {"Gloves", "2", "20"}} {
		p.Set(clinic.DescriptionField, line[0])
		p.Set(clinic.QuantityField, line[1])
		p.Set(clinic.PriceField, line[2])
		p.pressText("Add line")
	}
	p.pressText("Save")
}
