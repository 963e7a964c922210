package trial

import (
	"encoding/xml"
	"errors"
	"maps"
	"os"
	"strconv"
	"time"

	"github.com/reprise/reprise/test/rig"
)

var homebank = App{
	Window: "HomeBank",
	Fixed:  Values{"account": "Cheque account"},
	Prepare: func(s *Session) {
		example, err := os.ReadFile("/usr/share/homebank/datas/example.xhb")
		rig.Check(s.T, err)
		s.Write("book.xhb", string(example))
		s.Write(".config/homebank/preferences", "[General]\nShowSplash=false\nLoadLast=false\n")
		s.DBURL = "file:" + s.Path("book.xhb")
		// The example is of an older format, which its first save rewrites.
		openHomeBank(s, s.Person())
		first := Values{
			"memo":    "Stamps",
			"date":    "2027-01-14",
			"amount":  "3",
			"payee":   "EDF",
			"account": "Cheque account",
		}
		showHomeBankPayment(s.Person(), first)
	},
	Open: openHomeBank,
	Tasks: []Task{{
		Name: "homebank-payment",
		Values: `
			memo            | date       | amount | payee
			Brake pads      | 2027-03-15 | 42.35  | Total Access
			Winter tyres    | 2027-03-18 | 310.1  | Allianz
			Cough syrup     | 2027-04-21 | 7.2    | Corner Pharma
			Check-up        | 2027-04-23 | 25     | Dr Joyeux
			Meter reading   | 2027-05-14 | 88.19  | GRDF
			Second line     | 2027-05-17 | 19.99  | Free Telecom
			Spring shopping | 2027-05-19 | 126.7  | Leclerc drive
			Family plan     | 2027-06-22 | 17.99  | Netflix
			Night tariff    | 2027-06-25 | 64.3   | Prixtel`,
		Show: showHomeBankPayment,
		Read: readHomeBank,
	}},
}

func openHomeBank(s *Session, p *Person) {
	s.Launch(s.Program(nil, "homebank", "book.xhb"))
	p.Window("HomeBank")
	p.Maximize()
	p.See("Add", 555, 45)
}

func showHomeBankPayment(p *Person, v Values) {
	day, _ := time.Parse(time.DateOnly, v["date"]) // Any other text writes another record, which fails the trial.
	v = maps.Clone(v)
	v["date"] = day.Format("01/02/06")
	p.Click("Add", 555, 45)
	p.Window("^Add transaction")
	for _, field := range []struct {
		name string
		y    int
	}{{"date", 89}, {"amount", 129}, {"account", 187}, {"payee", 319}, {"memo", 451}} {
		p.ClickAt(150, field.y)
		p.Replace(v[field.name])
		p.Press("Tab")
	}
	p.Click("Add", 302, 543)
	p.Consider()
	p.Click("Close", 60, 543)
	p.Window("HomeBank$")
	p.Press("ctrl+s")
	p.Window("^book.xhb")
}

func readHomeBank(s *Session) (records []Values) {
	var book struct {
		Payees []struct {
			Key  string `xml:"key,attr"`
			Name string `xml:"name,attr"`
		} `xml:"pay"`
		Payments []struct {
			Day    int     `xml:"date,attr"`
			Amount float64 `xml:"amount,attr"`
			Payee  string  `xml:"payee,attr"`
			Memo   string  `xml:"wording,attr"`
		} `xml:"ope"`
	}
	data, err := os.ReadFile(s.Path("book.xhb"))
	rig.Check(s.T, errors.Join(err, xml.Unmarshal(data, &book)))
	payees := map[string]string{}
	for _, payee := range book.Payees {
		payees[payee.Key] = payee.Name
	}
	for _, p := range book.Payments {
		records = append(records, Values{
			"memo":   p.Memo,
			"date":   time.Date(1, 1, p.Day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly),
			"amount": strconv.FormatFloat(-p.Amount, 'f', -1, 64),
			"payee":  payees[p.Payee],
		})
	}
	return records
}
