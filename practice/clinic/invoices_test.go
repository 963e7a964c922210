package clinic_test

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/test/rig/dbrig"
)

func TestAnInvoiceIsSavedWithItsTotalUnlessItIsRefused(t *testing.T) {
	db := dbrig.SQLite(t)
	p := sit(t, seeded(t, db.URL), clinic.Config{SignedIn: true, Invoices: true})
	p.enterInvoice("Harbour Medical", "A-1")
	for supplier, refusal := range map[string]string{"Tallis Instruments": "is on hold", "Harbour Medical": "entered before"} {
		p.enterInvoice(supplier, "A-1")
		if says := p.View().Dialog.Children[0].Text; !strings.Contains(says, refusal) {
			t.Errorf("%s: the dialog says %q", supplier, says)
		}
		p.pressText("OK")
		p.pressText("Cancel")
		p.pressText("Discard")
	}
	sit(t, p.db, clinic.Config{
		SignedIn: true, Invoices: true, Fault: clinic.DroppedLine,
	}).enterInvoice("Harbour Medical", "A-2")
	got := db.Text(
		t,
		`SELECT group_concat(number || ' ' || total_cents || ' ' || (SELECT count(*) FROM invoice_line WHERE invoice_id = i.id)) FROM invoice i`,
	)
	if want := "A-1 4345 2,A-2 345 1"; got != want {
		t.Errorf("the invoices are %q, want %q", got, want)
	}
}

func TestASessionNeedsItsCodeAndTimesOut(t *testing.T) {
	p := sit(t, seeded(t, dbrig.SQLite(t).URL), clinic.Config{
		Invoices: true, SecondFactor: true, Session: time.Nanosecond,
	})
	p.Set(clinic.UserField, records.User)
	p.Set(clinic.PasswordField, records.Password)
	p.pressText("Sign in")
	p.pressText("Verify")
	if p.status() != "The code is wrong." {
		t.Fatalf("with no code the status is %q", p.status())
	}
	p.Set(clinic.CodeField, clinic.Code)
	p.pressText("Verify")
	p.Set(clinic.SupplierList, "Harbour Medical")
	p.pressText("New invoice")
	if !strings.Contains(p.status(), "timed out") || p.View().Root.Find(clinic.SignInPage).Hidden {
		t.Errorf("after the session's end the status is %q", p.status())
	}
}
