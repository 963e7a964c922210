package pixels

import (
	"testing"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig/user"
)

func TestTwoLinesShownOverVNCGiveAnInvoiceOfAnyLength(t *testing.T) {
	t.Parallel()
	s := newSeat(t, 1000, 700)
	s.Clinic.Restart("--invoices", "--signed-in")
	args := []string{
		"invoice",
		"--backend",
		"vnc",
		"--url",
		s.server.URL(),
		"--window",
		clinic.Name,
		"--param",
		"supplier=Northfield Linen",
	}
	record(t, s.User, clinic.Name, args, viewer(s.server), func(p *user.Person) {
		p.Click("{role: row, showing: Northfield Linen}")
		p.Button("New invoice")
		p.Fill("Number", "NL-2041")
		p.Fill("Date", "2027-02-15")
		for _, line := range [][]string{{"Gauze roll", "14", "3.25"}, {"Nitrile gloves", "6", "20"}} {
			for i, label := range []string{"Description", "Quantity", "Price"} {
				p.Fill(label, line[i])
			}
			p.Button("Add line")
			p.See("{role: row, showing: " + line[0] + "}")
		}
		p.Button("Save")
		p.See("{role: label, showing: Invoice saved}")
	})
	// Two equal lines follow each other, so that the fields look as they did a moment before.
	for _, c := range []struct{ number, lines, want string }{
		{"HM-17", `[{"description": "Tape", "quantity": 3, "price": 1.15}, {"description": "Tape", "quantity": 3, "price": 1.15},
			{"description": "Pflaster für Kinder", "quantity": 1, "price": 8}, {"description": "Swabs", "quantity": 40, "price": 0.5}]`,
			"Tape 3 115;Tape 3 115;Pflaster für Kinder 1 800;Swabs 40 50"},
		{"HM-18", `[{"description": "Saline", "quantity": 7, "price": 12.4}]`, "Saline 7 1240"},
	} {
		s.Run("invoice", user.Params{"supplier": "Harbour Medical Gases", "number": c.number, "date": "2027-03-09", "lines": c.lines}).
			Want(replay.Verified)
		got := s.Clinic.DB.Text(
			t,
			`SELECT group_concat(description || ' ' || quantity || ' ' || price_cents, ';' ORDER BY position)
			FROM invoice_line JOIN invoice i ON i.id = invoice_id WHERE number = $1`,
			c.number,
		)
		if got != c.want {
			t.Errorf("invoice %s has the lines %q, want %q", c.number, got, c.want)
		}
	}
}
