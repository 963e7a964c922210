package invented

import (
	"fmt"
	"math/big"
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
	d.Params = append(
		d.Params,
		textParam("subject", e.title),
		textParam("note", e.note),
		textParam("contact", e.contact),
		learn.Param{Name: "urgent", Value: source.Value{Kind: source.Bool, Text: fmt.Sprint(e.urgent)}},
		learn.Param{Name: "date", Value: source.Value{Kind: source.Date, Text: e.date.Format(time.DateOnly)}},
	)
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
