package clinic

import (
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
