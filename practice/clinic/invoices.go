package clinic

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/practice/ui"
)

// The widgets of the accounts office.
const (
	SupplierList ui.ID = "suppliers"

	InvoicePage      ui.ID = "invoice"
	NumberField      ui.ID = "number"
	IssuedField      ui.ID = "issued"
	DescriptionField ui.ID = "description"
	QuantityField    ui.ID = "quantity"
	PriceField       ui.ID = "price"
	AddLineButton    ui.ID = "add-line"
)

// The actions of the accounts office.
const (
	NewInvoice     ui.Action = "new-invoice"
	AddLine        ui.Action = "add-line"
	SaveInvoice    ui.Action = "save-invoice"
	CancelInvoice  ui.Action = "cancel-invoice"
	DiscardInvoice ui.Action = "discard-invoice"
)

var (
	supplierColumns = []ui.TableColumn{{Title: "Supplier", Width: 280}, {Title: "Town", Width: 160}}
	lineColumns     = []ui.TableColumn{
		{Title: "Item", Width: 380},
		{Title: "Units", Width: 100},
		{Title: "Each", Width: 120},
		{Title: "Amount", Width: 120},
	}
)

// office is the state of the accounts office.
type office struct {
	suppliers                []records.Supplier
	supplierTable, lineTable *ui.Table
	invoice                  records.Invoice
}

func (a *App) loadSuppliers() (err error) {
	a.suppliers, err = a.db.Suppliers(a.ctx)
	a.supplierTable = &ui.Table{Columns: supplierColumns}
	for _, s := range a.suppliers {
		a.supplierTable.Rows = append(a.supplierTable.Rows, ui.TableRow{Key: s.Name, Cells: []string{s.Name, s.Town}})
	}
	return err
}

func (a *App) supplierPage() *ui.Widget {
	return ui.Box(ui.Column, ListPage, "",
		&ui.Widget{Kind: ui.Heading, Text: "Suppliers"},
		&ui.Widget{Kind: ui.List, ID: SupplierList, Table: a.supplierTable, Grow: true},
		Buttons(ui.Control(ui.Button, "New invoice", NewInvoice).Styled(ui.Primary)),
	).Styled(ui.Padded)
}

func (a *App) invoicePage() *ui.Widget {
	return ui.Box(ui.Column, InvoicePage, "",
		&ui.Widget{Kind: ui.Heading, Text: "Invoice from " + a.invoice.Supplier.Name},
		ui.Box(ui.Form, "", "",
			&ui.Widget{Kind: ui.Entry, ID: NumberField, Text: "Number", Focus: true, Need: ui.Required},
			&ui.Widget{Kind: ui.Entry, ID: IssuedField, Text: "Date", Hint: "YYYY-MM-DD", Need: ui.Required}),
		ui.Box(ui.Row, "", "",
			&ui.Widget{Kind: ui.Entry, ID: DescriptionField, Text: "Description", Grow: true},
			&ui.Widget{Kind: ui.Entry, ID: QuantityField, Text: "Quantity"},
			&ui.Widget{Kind: ui.Entry, ID: PriceField, Text: "Price", Action: AddLine},
			&ui.Widget{Kind: ui.Button, ID: AddLineButton, Text: "Add line", Action: AddLine}),
		&ui.Widget{Kind: ui.List, Table: a.lineTable, Grow: true},
		Buttons(
			ui.Text("Total "+a.invoice.Total().String()),
			ui.Control(ui.Button, "Cancel", CancelInvoice),
			&ui.Widget{
				Kind:     ui.Button,
				ID:       SaveButton,
				Text:     "Save",
				Action:   SaveInvoice,
				Shortcut: 's',
				Style:    ui.Primary,
			},
		),
	).Styled(ui.Padded)
}

// keepAccounts does the actions of the accounts office.
func (a *App) keepAccounts(action ui.Action) error {
	switch action {
	case NewInvoice:
		i := slices.IndexFunc(a.suppliers, func(s records.Supplier) bool { return s.Name == a.values[SupplierList] })
		a.invoice = records.Invoice{Supplier: a.suppliers[i]}
		a.lineTable = &ui.Table{Columns: lineColumns}
		a.turnTo(InvoicePage, "")
		a.reach(OnForm)
	case AddLine:
		a.addLine()
	case SaveInvoice:
		return a.saveInvoice()
	case CancelInvoice:
		if len(a.invoice.Lines) > 0 {
			a.dialogs = append(a.dialogs, []*ui.Widget{Message("Unsaved invoice", "Its lines will be lost.",
				ui.Control(ui.Button, "Keep editing", Dismiss), ui.Control(ui.Button, "Discard", DiscardInvoice))})
			break
		}
		fallthrough
	case DiscardInvoice:
		a.turnTo(ListPage, "Invoice discarded.")
	}
	return nil
}

func (a *App) addLine() {
	quantity, badQuantity := strconv.Atoi(a.values[QuantityField])
	price, badPrice := strconv.ParseFloat(a.values[PriceField], 64)
	if badQuantity != nil || badPrice != nil || a.values[DescriptionField] == "" {
		a.tell("Cannot add the line", "A line needs a description, a whole quantity and a price.")
		return
	}
	line := records.Line{
		Description: a.values[DescriptionField],
		Quantity:    quantity,
		Price:       records.Cents(math.Round(price * 100)),
	}
	a.invoice.Lines = append(a.invoice.Lines, line)
	a.lineTable = &ui.Table{Columns: lineColumns, Rows: append(slices.Clone(a.lineTable.Rows), ui.TableRow{
		Key: strconv.Itoa(
			len(a.invoice.Lines),
		),
		Cells: []string{line.Description, strconv.Itoa(quantity), line.Price.String(), line.Amount().String()},
	})}
	for _, id := range []ui.ID{DescriptionField, QuantityField, PriceField} {
		delete(a.values, id)
	}
}

func (a *App) saveInvoice() error {
	invoice := a.invoice
	invoice.Number = strings.TrimSpace(a.values[NumberField])
	invoice.Date = strings.TrimSpace(a.values[IssuedField])
	if _, err := time.Parse(
		time.DateOnly,
		invoice.Date,
	); err != nil || invoice.Number == "" ||
		len(invoice.Lines) == 0 {
		a.tell("Cannot save", "An invoice needs a number, a date written as YYYY-MM-DD and at least one line.")
		return nil
	}
	if invoice.Supplier.OnHold {
		a.tell("Cannot save", invoice.Supplier.Name+" is on hold. Ask the practice manager to release the supplier.")
		return nil
	}
	if a.config.Fault == DroppedLine {
		invoice.Lines = invoice.Lines[:len(invoice.Lines)-1]
	}
	err := a.db.SaveInvoice(a.ctx, a.user, invoice)
	if err == nil {
		a.turnTo(ListPage, "Invoice saved.")
	}
	return err
}
