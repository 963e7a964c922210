package records

import (
	"strconv"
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
