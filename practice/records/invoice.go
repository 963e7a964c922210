package records

import (
	"context"
	"fmt"
	"strconv"

	"github.com/reprise/reprise/internal/sqlrows"
)

// Supplier is a firm that the clinic buys from.
type Supplier struct {
	ID         int
	Name, Town string
	// OnHold makes the application refuse the supplier's invoices.
	OnHold bool
}

// Suppliers are in every seeded database.
var Suppliers = []Supplier{
	{Name: "Harbour Medical", Town: "Leith"},
	{Name: "Harbour Medical Gases", Town: "Leith"},
	{Name: "Müller & Söhne", Town: "Ulm"},
	{Name: "Northfield Linen", Town: "Derby"},
	{Name: "Quill Stationery", Town: "Cork"},
	{Name: "Tallis Instruments", Town: "Ghent", OnHold: true},
}

// Suppliers lists the suppliers by name.
func (db *DB) Suppliers(ctx context.Context) ([]Supplier, error) {
	return sqlrows.Collect(ctx, db, func(s *Supplier) []any { return []any{&s.ID, &s.Name, &s.Town, &s.OnHold} },
		"SELECT id, name, town, on_hold FROM supplier ORDER BY name")
}

// Cents is an amount of money.
type Cents int

func (c Cents) String() string { return strconv.FormatFloat(float64(c)/100, 'f', 2, 64) }

// Line is one line of an invoice.
type Line struct {
	Description string
	Quantity    int
	Price       Cents
}

// Amount is what the line costs.
func (l Line) Amount() Cents { return Cents(l.Quantity) * l.Price }

// Invoice is what the invoice form saves.
type Invoice struct {
	Supplier Supplier
	// Date is YYYY-MM-DD.
	Number, Date string
	Lines        []Line
}

// Total is the sum of the lines.
func (i Invoice) Total() (total Cents) {
	for _, line := range i.Lines {
		total += line.Amount()
	}
	return total
}

// SaveInvoice adds an invoice with its lines in one transaction, and logs it. It refuses, and logs, a
// number that the supplier has used before.
func (db *DB) SaveInvoice(ctx context.Context, actor string, invoice Invoice) error {
	repeated := false
	err := db.write(ctx, func(tx *writer) {
		repeated = tx.number(
			"SELECT count(*) FROM invoice WHERE supplier_id = $1 AND number = $2",
			invoice.Supplier.ID,
			invoice.Number,
		) > 0
		if repeated {
			tx.log(Entry{Actor: actor, Event: InvoiceRepeated, Detail: invoice.Number})
			return
		}
		id := tx.number(`INSERT INTO invoice (supplier_id, number, invoice_date, total_cents, created_by, created_at)
			VALUES ($1, $2, $3, $4, $5, $6) RETURNING id`,
			invoice.Supplier.ID, invoice.Number, invoice.Date, int(invoice.Total()), actor, now())
		for i, line := range invoice.Lines {
			tx.exec(
				"INSERT INTO invoice_line (invoice_id, position, description, quantity, price_cents, amount_cents) VALUES ($1, $2, $3, $4, $5, $6)",
				id,
				i+1,
				line.Description,
				line.Quantity,
				int(line.Price),
				int(line.Amount()),
			)
		}
		tx.log(Entry{Actor: actor, Event: InvoiceSaved, Detail: fmt.Sprint("invoice ", id)})
	})
	if repeated {
		return fmt.Errorf("invoice %s has been entered before", invoice.Number)
	}
	return err
}
