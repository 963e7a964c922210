package invented

import (
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/learn"
	"github.com/reprise/reprise/verifier/source"
)

// Entry is what a person enters for one save.
type Entry struct {
	customer, kind, title, note, contact, tag, phone, town string

	urgent bool
	date   time.Time
	// amount is in cents.
	amount int
	lines  []line
	design design
}

type line struct {
	product  string
	quantity int
}

// NextEntry makes up values. Small quantities, round sums, today's date and titles of one word are common, as they
// are in real work, and they are what one example is easily misread by.
func (a *App) NextEntry() Entry {
	a.made++
	e := Entry{
		design:   a.design,
		customer: fmt.Sprint("K-", 100+a.random.IntN(len(a.store.table("customer").rows))),
		kind:     pick(a, kinds),
		title:    pick(a, []string{pick(a, nouns), pick(a, nouns) + " " + pick(a, goods), pick(a, goods) + ", second lot"}),
		note:     pick(a, remarks),
		contact:  pick(a, people),
		tag:      pick(a, []string{pick(a, trades), fmt.Sprint("Week ", a.made)}),
		phone:    fmt.Sprintf("01632 %06d", a.random.IntN(1_000_000)),
		town:     pick(a, nouns) + "ton",
		urgent:   a.random.IntN(2) == 0,
		date:     a.now.AddDate(0, 0, pick(a, []int{0, -1, 3, 12, 45})),
		amount:   pick(a, []int{100 * (1 + a.random.IntN(200)), 1 + a.random.IntN(90_000)}),
	}
	count := 0
	switch a.task {
	case orderWithLines:
		count = 1 + a.random.IntN(4)
	case orderOfOneProduct:
		count = 1
	}
	for range count {
		e.lines = append(e.lines, line{pick(a, goods), pick(a, []int{1, 2, 3, 5, 12, 1 + a.random.IntN(200)})})
	}
	return e
}

// Demonstration makes up the values to show. A list needs two different lines, or nothing says that it is one.
func (a *App) Demonstration() Entry {
	a.now = time.Now()
	for {
		e := a.NextEntry()
		if a.task != orderWithLines || len(e.lines) == 2 && e.lines[0].product != e.lines[1].product {
			return e
		}
	}
}

// entryApartFrom makes up a colleague's entry, for other records than ours.
func (a *App) entryApartFrom(ours Entry) Entry {
	for {
		e := a.NextEntry()
		shared := func(l line) bool {
			return slices.ContainsFunc(ours.lines, func(own line) bool { return own.product == l.product })
		}
		if e.customer != ours.customer && e.tag != ours.tag && !slices.ContainsFunc(e.lines, shared) {
			return e
		}
	}
}

func textParam(name, value string) learn.Param {
	return learn.Param{Name: name, Value: source.Value{Kind: source.Text, Text: value}}
}

func numberParam(name, value string) learn.Param {
	return learn.Param{Name: name, Value: source.Value{Kind: source.Number, Text: value}}
}

func (l line) params() []learn.Param {
	product := textParam("product", l.product)
	product.Choice = true
	return []learn.Param{product, numberParam("quantity", fmt.Sprint(l.quantity))}
}

// Shown gives the entry as a screen shows it to the learner.
func (e Entry) Shown() learn.Demonstration {
	customer := textParam("customer", e.customer)
	customer.Selects = true
	kind := textParam("type", e.kind)
	kind.Choice = true
	kind.Options = kinds
	amount := numberParam("amount", big.NewRat(int64(e.amount), 100).FloatString(2))
	d := learn.Demonstration{Params: []learn.Param{customer, kind}}
	if e.design.task == editCustomer {
		d.Params = append(d.Params, textParam("telephone", e.phone), textParam("town", e.town), amount)
		return d
	}
	d.Params = append(d.Params, textParam("subject", e.title), textParam("note", e.note), textParam("contact", e.contact),
		learn.Param{Name: "urgent", Value: source.Value{Kind: source.Bool, Text: fmt.Sprint(e.urgent)}},
		learn.Param{Name: "date", Value: source.Value{Kind: source.Date, Text: e.date.Format(time.DateOnly)}})
	if e.design.tags {
		d.Params = append(d.Params, textParam("tag", e.tag))
	}
	switch e.design.task {
	case payment:
		d.Params = append(d.Params, amount)
	case orderOfOneProduct:
		d.Params = append(d.Params, e.lines[0].params()...)
	default:
		d.Lists = map[string][][]learn.Param{}
		for _, l := range e.lines {
			d.Lists["lines"] = append(d.Lists["lines"], l.params())
		}
	}
	return d
}

// Params gives the entry as a run does.
func (e Entry) Params() contract.Params {
	values := func(params []learn.Param) source.Row {
		row := source.Row{}
		for _, p := range params {
			row[p.Name] = p.Value
		}
		return row
	}
	shown := e.Shown()
	params := contract.Params{Values: values(shown.Params), Lists: map[string][]source.Row{}}
	for list, items := range shown.Lists {
		for _, item := range items {
			params.Lists[list] = append(params.Lists[list], values(item))
		}
	}
	return params
}

// Texts lists what was typed or picked.
func (e Entry) Texts() []string {
	var texts []string
	params := e.Params()
	for _, row := range append(params.Lists["lines"], params.Values) {
		for _, name := range row.Columns() {
			texts = append(texts, row[name].Text)
		}
	}
	return texts
}
