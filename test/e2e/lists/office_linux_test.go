package lists

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

// office is a user at the practice app's accounts office.
type office struct {
	*user.Nurse
	t testing.TB
}

// fill types into a field, and waits until it shows the text.
func fill(p *user.Person, label, text string) {
	p.Click(fmt.Sprintf("{role: textbox, label: %q}", label))
	p.SeeTyped("")
	p.Type(text)
	p.See(fmt.Sprintf("{role: textbox, label: %q, showing: %q}", label, text))
}

func showInvoice(p *user.Person, supplier, number string) {
	p.Click(fmt.Sprintf("{role: row, showing: %q}", supplier))
	p.Button("New invoice")
	fill(p, "Number", number)
	fill(p, "Date", "2027-02-15")
	for _, line := range [][]string{{"Gauze roll", "14", "3.25"}, {"Nitrile gloves", "6", "20"}} {
		for i, label := range []string{"Description", "Quantity", "Price"} {
			fill(p, label, line[i])
		}
		p.Button("Add line")
	}
	p.Button("Save")
}

var invoiceBundle user.Recorded

// recordInvoice records the bundle "invoice", with its reset and a rejection.
func recordInvoice(t testing.TB) *user.User {
	n := user.NewNurse(t, dbrig.SQLite(t))
	n.Clinic.Restart("--invoices", "--second-factor")
	n.Record("invoice", clinic.Name, nil, func(p *user.Person) {
		fill(p, "User", records.User)
		p.Type("\t" + records.Password)
		p.Button("Sign in")
		fill(p, "Verification code", clinic.Code)
		p.Key("Return")
		showInvoice(p, "Northfield Linen", "NL-2041")
		p.See("{role: label, showing: Invoice saved}")
	})
	showInvoice(n.Person(clinic.Name), "Tallis Instruments", "T-1")
	n.Record("invoice", clinic.Name, []string{"--part", "rejection"}, func(p *user.Person) { p.Button("OK") })
	n.Record("invoice", clinic.Name, []string{"--part", "reset"}, func(p *user.Person) {
		p.Button("Cancel")
		p.Button("Discard")
		p.See("{role: label, showing: Invoice discarded}")
	})
	n.Clinic.Stop()
	return n.User
}

// newOffice seats a user who has that bundle. The application is not yet started.
func newOffice(t testing.TB) *office {
	t.Helper()
	record := func() *user.User { return recordInvoice(t) }
	invoiceBundle.Make(t, "invoice", record) // Its desktop is finished with before this test's starts.
	o := &office{user.NewNurse(t, dbrig.SQLite(t)), t}
	invoiceBundle.Give(o.User, "invoice", record)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s\n%s", o.Read("invoice", "flow.yaml"), o.Read("invoice", "contract.yaml"))
		}
	})
	return o
}

// sampleInvoices gives invoices for the suppliers that are not on hold, with these numbers of lines.
func sampleInvoices(lines ...int) []records.Invoice {
	r := rand.New(rand.NewPCG(8, uint64(len(lines))))
	goods := []string{"Gauze", "Swabs, sterile", `Tube 5"`, "Pflaster für Kinder", "Бинт", "Saline 0.9%", "=A1", "Tape"}
	var all []records.Invoice
	for i, n := range lines {
		invoice := records.Invoice{
			Supplier: records.Suppliers[i%5],
			Number:   fmt.Sprintf("%05d", i+1),
			Date:     fmt.Sprintf("2027-03-%02d", 1+i%28),
		}
		for range n {
			invoice.Lines = append(invoice.Lines, records.Line{
				Description: goods[r.IntN(len(goods))],
				Quantity:    1 + r.IntN(40),
				Price:       records.Cents(5 + r.IntN(20000)),
			})
		}
		all = append(all, invoice)
	}
	return all
}

func sheet(invoices []records.Invoice) string {
	text := "Supplier,Number,Date,Description,Quantity,Price\n"
	for _, i := range invoices {
		for _, l := range i.Lines {
			text += fmt.Sprintf("%s,%s,%s,\"%s\",%d,%s\n",
				i.Supplier.Name, i.Number, i.Date, strings.ReplaceAll(l.Description, `"`, `""`), l.Quantity, l.Price)
		}
	}
	return text
}

// stored counts the database's copies of an invoice, and those of them that are whole and right.
func (o *office) stored(i records.Invoice) (copies, right int) {
	o.t.Helper()
	var lines []string
	for _, l := range i.Lines {
		lines = append(lines, fmt.Sprintf("%s|%d|%d", l.Description, l.Quantity, int(l.Price)))
	}
	const query = `SELECT count(*), count(*) FILTER (WHERE s.name = $2 AND invoice_date = $3 AND total_cents = $4
		AND $5 = (SELECT group_concat(description || '|' || quantity || '|' || price_cents, ';' ORDER BY position)
			FROM invoice_line WHERE invoice_id = i.id))
		FROM invoice i JOIN supplier s ON s.id = supplier_id WHERE number = $1`
	args := []any{i.Number, i.Supplier.Name, i.Date, int(i.Total()), strings.Join(lines, ";")}
	rig.Check(o.t, o.Clinic.DB.QueryRowContext(o.t.Context(), query, args...).Scan(&copies, &right))
	return copies, right
}

// wantStored fails the test unless the database holds exactly these invoices, each once.
func (o *office) wantStored(invoices ...records.Invoice) {
	o.t.Helper()
	for _, i := range invoices {
		if copies, right := o.stored(i); copies != 1 || right != 1 {
			o.t.Errorf("invoice %s is there %d times, %d of them right", i.Number, copies, right)
		}
	}
	if count := o.Clinic.DB.Text(o.t, "SELECT count(*) FROM invoice"); count != fmt.Sprint(len(invoices)) {
		o.t.Errorf("the database holds %s invoices, want %d", count, len(invoices))
	}
}

func listArgs(flags ...string) []string {
	return slices.Concat(
		[]string{
			"run",
			"invoice",
			"--json",
			"--rows",
			"march.csv",
			"--group-by",
			"number",
			"--param",
			"user=" + records.User,
		},
		flags,
	)
}

// row is one line of what a list prints.
type row struct {
	Row int `json:"row"`
	runner.Record
}

func rowsOf(t testing.TB, out user.Output) (rows []row) {
	t.Helper()
	for line := range strings.Lines(out.Stdout) {
		var r row
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatalf("%v in %q\n%s", err, line, out.Stderr)
		}
		rows = append(rows, r)
	}
	slices.SortStableFunc(rows, func(a, b row) int { return a.Row - b.Row })
	return rows
}

// wantOutcomes fails the test unless a list ended with this code and these outcomes, in the file's order.
func wantOutcomes(t testing.TB, out user.Output, code int, outcomes ...replay.Outcome) []row {
	t.Helper()
	rows := rowsOf(t, out)
	var got []replay.Outcome
	reasons := ""
	for _, r := range rows {
		got = append(got, r.Outcome)
		if r.Outcome != replay.Verified {
			reasons += fmt.Sprintf("row %d: %s %s\n", r.Row, r.Reason, r.Next)
		}
	}
	if out.Code != code || !slices.Equal(got, outcomes) {
		t.Fatalf("exit %d with %v, want %d with %v\n%s%s", out.Code, got, code, outcomes, reasons, out.Stderr)
	}
	return rows
}

func verified(n int) []replay.Outcome { return slices.Repeat([]replay.Outcome{replay.Verified}, n) }

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (o *office) awaitInvoices(n int) {
	o.t.Helper()
	rig.Eventually(o.t, fmt.Sprint(n, " invoices"), func() bool {
		count, _ := strconv.Atoi(o.Clinic.DB.Text(o.t, "SELECT count(*) FROM invoice"))
		return count >= n
	})
}

// launching has the bundle start the application itself, and returns a function that kills that.
func (o *office) launching(flags string) (crash func()) {
	o.Clinic.Restart("--invoices") // It makes the database.
	o.Clinic.Stop()
	o.Edit(
		"invoice/flow.yaml",
		"params:",
		fmt.Sprintf("launch: echo $$ > app.pid; exec %s practice --db \"$REPRISE_DB\" --invoices %s\nparams:",
			rig.Reprise(o.t), flags),
	)
	crash = func() {
		if pid, err := strconv.Atoi(strings.TrimSpace(o.Read("app.pid"))); err == nil {
			_ = syscall.Kill(pid, syscall.SIGKILL) // It may have gone with its desktop.
		}
	}
	o.t.Cleanup(crash)
	return crash
}
