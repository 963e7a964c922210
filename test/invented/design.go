package invented

import "math/rand/v2"

// moneyStyle is a way to store a sum of money.
type moneyStyle int

const (
	decimals moneyStyle = iota
	cents
	fractions // 75/4
	moneyStyles
)

var moneyTypes = []string{decimals: "NUMERIC(14,2)", cents: "BIGINT", fractions: "TEXT"}

// task is what a person does in an application.
type task int

const (
	orderWithLines task = iota
	orderOfOneProduct
	payment // an order with only an amount
	editCustomer
	tasks
)

// design is what sets one application apart from another.
type design struct {
	task  task
	money moneyStyle
	// How the order's own values are stored.
	kindAsLink, dateWithTime, unixStamps, upperNote, splitContact, urgentAsLetter bool
	// What is worked out.
	number, numberFromCounter, slug, token, due, dueByTerms, taxed, currency, linePrices, lineAmounts bool
	// What else a save writes.
	document, entries, tags, balance, orderCount, stock, audit, triggers bool
	// colleagues work during each save, and every row says who wrote it.
	colleagues bool
}

func newDesign(random *rand.Rand) design {
	d := design{task: task(random.IntN(int(tasks))), money: moneyStyle(random.IntN(int(moneyStyles)))}
	for _, option := range []*bool{
		&d.kindAsLink, &d.dateWithTime, &d.unixStamps, &d.upperNote, &d.splitContact, &d.urgentAsLetter,
		&d.number, &d.numberFromCounter, &d.slug, &d.token, &d.due, &d.dueByTerms, &d.taxed, &d.currency,
		&d.linePrices, &d.lineAmounts, &d.document, &d.entries, &d.tags, &d.balance, &d.orderCount, &d.stock,
		&d.audit, &d.triggers,
	} {
		*option = random.IntN(2) == 0
	}
	d.colleagues = random.IntN(4) == 0
	d.numberFromCounter = d.numberFromCounter && d.number && !d.colleagues
	d.triggers = d.triggers && d.stock && !d.colleagues
	return d
}

// only gives a column if the design has it.
func only(has bool, c column) column {
	if !has {
		return column{}
	}
	return c
}

func link(role, to string) column { return column{name: role, to: to} }

func words(name string) column { return column{name: name, sqlType: "TEXT"} }

func whole(name string) column { return column{name: name, sqlType: "BIGINT"} }

func label(name string) column { return column{name: name, sqlType: "TEXT", unique: true} }

func (d design) sum(name string) column {
	return column{name: name, sqlType: moneyTypes[d.money]}
}

func (d design) stamp(name string) column {
	if d.unixStamps {
		return whole(name)
	}
	return column{name: name, sqlType: "TIMESTAMP"}
}

func (d design) day(name string) column {
	if d.dateWithTime && name == "date" {
		return column{name: name, sqlType: "TIMESTAMP"}
	}
	return column{name: name, sqlType: "DATE"}
}

// defineTables gives a store the design's tables.
func (d design) defineTables(s *store) {
	define := func(name string, columns ...column) {
		for _, c := range []column{words("created_by"), words("updated_by"), {name: "write_date", sqlType: "TIMESTAMP"}} {
			c.fixed = true
			columns = append(columns, only(d.colleagues, c))
		}
		s.define(name, columns...)
	}
	define("company", words("name"))
	define("currency", label("code"))
	define("kind", words("name"), whole("position"))
	define("tag", label("name"), only(d.slug, words("slug")))
	define("counter", label("name"), whole("last number"))
	define("product", label("name"), d.sum("price"), only(d.stock, whole("stock")))
	define("customer", label("code"), words("name"), words("phone"), words("town"), whole("terms"),
		link("currency", "currency"), link("group", "kind"), d.sum("credit limit"), only(d.balance, d.sum("balance")),
		only(d.orderCount, whole("order count")), whole("version"), d.stamp("changed"))
	define(
		"order",
		only(d.number, label("number")),
		link("company", "company"),
		link("buyer", "customer"),
		only(d.currency, link("currency", "currency")),
		only(d.kindAsLink, link("kind", "kind")),
		only(!d.kindAsLink, words("kind text")),
		words("title"),
		only(d.slug, words("slug")),
		only(d.token, words("guid")),
		only(!d.entries, words("note")),
		only(d.splitContact, words("first")),
		only(d.splitContact, words("last")),
		only(!d.splitContact && !d.document, words("contact")),
		only(d.document, words("extra")),
		only(d.urgentAsLetter, words("urgent")),
		only(!d.urgentAsLetter, whole("urgent")),
		d.day("date"),
		only(d.due, d.day("due")),
		d.sum("net"),
		only(d.taxed, d.sum("tax")),
		only(d.taxed, d.sum("gross")),
		words("status"),
		whole("deleted"),
		d.stamp("made"),
	)
	define("line", link("order", "order"), whole("position"), link("product", "product"), whole("quantity"),
		only(d.linePrices || !d.lineAmounts, d.sum("price")), only(d.lineAmounts, d.sum("amount")))
	define("order tag", link("order", "order"), link("tag", "tag"))
	define("order meta", link("order", "order"), words("meta key"), words("meta value"))
	define("journal", link("order", "order"), words("message"), d.stamp("made"))
}
