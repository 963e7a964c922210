package invented

import (
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The accounts that write.
const (
	us        = "robot"
	colleague = "kim"
)

var accounts = []string{us, colleague}

// App is one invented application.
type App struct {
	design
	store  *store
	random *rand.Rand
	// author and now are those of the save in progress.
	author string
	now    time.Time
	// prices and balances are in cents, by key.
	prices, balances map[string]int
	// made counts the entries so far.
	made int
}

// New invents an application, and gives it a history of about so many rows.
func New(seed uint64, history int) *App {
	random := rand.New(rand.NewPCG(seed, 1))
	a := &App{design: newDesign(random), random: random, prices: map[string]int{}, balances: map[string]int{}}
	a.store = &store{
		random:   random,
		style:    style(random.IntN(int(styles))),
		keys:     keyStyle(max(random.IntN(int(keyStyles)+2)-2, 0)),
		declared: random.IntN(2) == 0,
	}
	a.defineTables(a.store)
	a.author = colleague
	a.now = time.Now().AddDate(-2, 0, 0)
	a.addMasterData(history)
	const rowsPerSave = 4
	saves := history / rowsPerSave
	for i := range saves {
		gap := 500 * 24 * time.Hour / time.Duration(saves+1)
		a.now = time.Now().AddDate(0, 0, -2).Add(-time.Duration(saves-i) * gap)
		a.author = accounts[i%len(accounts)]
		order := a.addOrder(a.NextEntry())
		if a.random.IntN(3) == 0 {
			a.store.update("order", order, row{"status": text("paid")})
		}
		if a.task == editCustomer {
			a.editCustomer(a.NextEntry())
		}
	}
	return a
}

func (a *App) String() string {
	return fmt.Sprintf("%s names, keys %d, declared %t, %+v", a.store.style, a.store.keys, a.store.declared, a.design)
}

var (
	kinds   = []string{"Retail", "Wholesale", "Export", "Sample", "Repair"}
	nouns   = strings.Fields("Alder Birch Cedar Dune Elm Fern Granite Harbour Iris Juniper Kestrel Larch Maple Nettle")
	trades  = strings.Fields("Boats Cycles Doors Farms Glass Joinery Mills Press Tools")
	goods   = strings.Fields("Bolts Hinges Rope Varnish Washers Nails Glue Twine Tape Wire Chalk Putty")
	people  = []string{"Ana Ruiz", "Ben Okafor", "Mei Tanaka", "Hugo da Silva", "Zoë Müller", "Dan O'Neil"}
	remarks = []string{"Leave at the door", "Call first", "Fragile, keep dry", "As agreed on the phone", "Back gate"}
)

func pick[T any](a *App, from []T) T { return from[a.random.IntN(len(from))] }

func (a *App) insert(table string, r row) row {
	r["created_by"] = text(a.author)
	return a.store.insert(table, r)
}

func (a *App) update(table string, r, changes row) {
	changes["updated_by"] = text(a.author)
	changes["write_date"] = a.momentLiteral()
	a.store.update(table, r, changes)
}

func (a *App) addMasterData(history int) {
	for _, name := range []string{"Head office", "Branch"} {
		a.insert("company", row{"name": text(name)})
	}
	for _, code := range []string{"EUR", "GBP", "USD"} {
		a.insert("currency", row{"code": text(code)})
	}
	for i, name := range kinds {
		a.insert("kind", row{"name": text(name), "position": fmt.Sprint(len(kinds) - i)})
	}
	a.insert("counter", row{"name": text("refunds"), "last number": "3"})
	a.insert("counter", row{"name": text("orders"), "last number": "0"})
	for _, name := range goods {
		price := 50 + a.random.IntN(9000)
		r := a.insert(
			"product",
			row{"name": text(name), "price": a.sumLiteral(price), "stock": fmt.Sprint(500_000 + a.random.IntN(999))},
		)
		a.prices[r["id"]] = price
	}
	for i := range 30 + history/100 {
		a.insert("customer", row{
			"code": text(fmt.Sprint("K-", 100+i)), "name": text(pick(a, nouns) + " " + pick(a, trades)),
			"terms": pick(a, []string{"14", "30", "60"}), "currency": pick(a, a.store.table("currency").rows)["id"],
			"group": pick(a, a.store.table("kind").rows)["id"], "credit limit": a.sumLiteral(100_000),
			"balance": a.sumLiteral(0), "order count": "0", "version": "1", "changed": a.stampLiteral(),
		})
	}
}

func (a *App) sumLiteral(amount int) string {
	switch a.money {
	case cents:
		return fmt.Sprint(amount)
	case fractions:
		return text(big.NewRat(int64(amount), 100).String())
	}
	return big.NewRat(int64(amount), 100).FloatString(2)
}

func (a *App) stampLiteral() string {
	if a.unixStamps {
		return fmt.Sprint(a.now.Unix())
	}
	return a.momentLiteral()
}

func (a *App) momentLiteral() string { return text(a.now.UTC().Format("2006-01-02 15:04:05.000000")) }

// Schema gives the statements that make the database with its history. Triggers are SQLite's; without them, the
// application does their work itself.
func (a *App) Schema(withTriggers bool) []string {
	s := a.store
	all := s.dump()
	a.triggers = a.triggers && withTriggers
	if a.triggers {
		product := s.table("product")
		line := s.table("line")
		const format = "CREATE TRIGGER take AFTER INSERT ON %s BEGIN UPDATE %s SET %[3]s = %[3]s - NEW.%s WHERE %s = NEW.%s; END"
		all = append(
			all,
			fmt.Sprintf(format, s.tableName("line"), s.tableName("product"), s.columnName(product, "stock"),
				s.columnName(line, "quantity"), s.columnName(product, "id"), s.columnName(line, "product")),
		)
	}
	return all
}

// Save gives the statements of our saving an entry now. A colleague's, of another entry, may be among them.
func (a *App) Save(e Entry) []string {
	a.store.pending = []string{}
	a.now = time.Now()
	if a.colleagues {
		a.author = colleague
		a.addOrder(a.entryApartFrom(e))
	}
	a.author = us
	if a.task == editCustomer {
		a.editCustomer(e)
	} else {
		a.addOrder(e)
	}
	return a.store.pending
}

func (a *App) find(table, column, value string) row {
	rows := a.store.table(table).rows
	if i := slices.IndexFunc(rows, func(r row) bool { return r[column] == text(value) }); i >= 0 {
		return rows[i]
	}
	return nil
}

func plus(literal string, n int) string {
	was, _ := strconv.Atoi(literal)
	return fmt.Sprint(was + n)
}

func (a *App) editCustomer(e Entry) {
	customer := a.find("customer", "code", e.customer)
	a.update("customer", customer, row{
		"phone": text(e.phone), "town": text(e.town), "group": a.find("kind", "name", e.kind)["id"],
		"credit limit": a.sumLiteral(e.amount), "version": plus(customer["version"], 1), "changed": a.stampLiteral(),
	})
}

func slugOf(title string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(title), func(r rune) bool {
		return r == ' ' || r == ','
	}), "-")
}

func (a *App) addOrder(e Entry) row {
	customer := a.find("customer", "code", e.customer)
	net := 0
	for _, l := range e.lines {
		net += l.quantity * a.prices[a.find("product", "name", l.product)["id"]]
	}
	if e.lines == nil {
		net = e.amount
	}
	tax := 0
	if a.taxed {
		tax = (net*19 + 50) / 100
	}
	values := a.orderValues(e, customer)
	values["net"] = a.sumLiteral(net)
	values["tax"] = a.sumLiteral(tax)
	values["gross"] = a.sumLiteral(net + tax)
	order := a.insert("order", values)
	a.addLines(e, order)
	a.addSideRows(e, order)
	a.balances[customer["id"]] += net + tax
	if a.balance || a.orderCount {
		a.update("customer", customer, row{
			"balance": a.sumLiteral(a.balances[customer["id"]]), "order count": plus(customer["order count"], 1),
		})
	}
	return order
}

func (a *App) orderValues(e Entry, customer row) row {
	number := len(a.store.table("order").rows) + 1
	if a.numberFromCounter {
		a.update("counter", a.find("counter", "name", "orders"), row{"last number": fmt.Sprint(number)})
	}
	terms := 21
	if a.dueByTerms {
		terms, _ = strconv.Atoi(customer["terms"])
	}
	first, last, _ := strings.Cut(e.contact, " ")
	extra, _ := json.Marshal(
		map[string]map[string]string{"contact": {"name": e.contact}, "origin": {"channel": "desk"}},
	)
	r := row{
		"number":    text(fmt.Sprintf("SO-%05d", number)),
		"company":   a.store.table("company").rows[0]["id"],
		"buyer":     customer["id"],
		"currency":  customer["currency"],
		"kind":      a.find("kind", "name", e.kind)["id"],
		"kind text": text(strings.ToLower(e.kind)),
		"title":     text(e.title),
		"slug":      text(slugOf(e.title)),
		"guid":      text(a.store.token()),
		"note":      text(a.noteOf(e)),
		"first":     text(first),
		"last":      text(last),
		"contact":   text(e.contact),
		"extra":     text(string(extra)),
		"urgent":    "0",
		"date":      text(e.date.Format(time.DateOnly)),
		"due":       text(e.date.AddDate(0, 0, terms).Format(time.DateOnly)),
		"status":    text("open"),
		"deleted":   "0",
		"made":      a.stampLiteral(),
	}
	if a.dateWithTime {
		r["date"] = text(e.date.Format(time.DateOnly) + " 12:00:00")
	}
	switch {
	case a.urgentAsLetter && e.urgent:
		r["urgent"] = text("Y")
	case a.urgentAsLetter:
		r["urgent"] = text("N")
	case e.urgent:
		r["urgent"] = "1"
	}
	return r
}

func (a *App) noteOf(e Entry) string {
	if a.upperNote {
		return strings.ToUpper(e.note)
	}
	return e.note
}

func (a *App) addLines(e Entry, order row) {
	for i, l := range e.lines {
		product := a.find("product", "name", l.product)
		price := a.prices[product["id"]]
		a.insert("line", row{
			"order":    order["id"],
			"position": fmt.Sprint(i + 1),
			"product":  product["id"],
			"quantity": fmt.Sprint(l.quantity),
			"price":    a.sumLiteral(price),
			"amount":   a.sumLiteral(price * l.quantity),
		})
		switch left := plus(product["stock"], -l.quantity); {
		case a.triggers && a.store.pending != nil:
			product["stock"] = left
		case a.stock:
			a.update("product", product, row{"stock": left})
		}
	}
}

func (a *App) addSideRows(e Entry, order row) {
	if a.entries {
		for _, pair := range [][2]string{{"note", a.noteOf(e)}, {"printed", "no"}, {"source", "desk"}} {
			a.insert("order meta", row{"order": order["id"], "meta key": text(pair[0]), "meta value": text(pair[1])})
		}
	}
	if a.tags {
		tag := a.find("tag", "name", e.tag)
		if tag == nil {
			tag = a.insert("tag", row{"name": text(e.tag), "slug": text(slugOf(e.tag))})
		}
		a.insert("order tag", row{"order": order["id"], "tag": tag["id"]})
	}
	if a.audit {
		message := fmt.Sprintf("Order %q was made for %s", e.title, e.customer)
		a.insert("journal", row{"order": order["id"], "message": text(message), "made": a.stampLiteral()})
	}
}

// NextEntry makes up values. Small quantities, round sums, today's date and titles of one word are common, as they
// are in real work, and they are what one example is easily misread by.
func (a *App) NextEntry() Entry {
	a.made++
	e := Entry{
		design:   a.design,
		customer: fmt.Sprint("K-", 100+a.random.IntN(len(a.store.table("customer").rows))),
		kind:     pick(a, kinds),
		title: pick(
			a,
			[]string{pick(a, nouns), pick(a, nouns) + " " + pick(a, goods), pick(a, goods) + ", second lot"},
		),
		note:    pick(a, remarks),
		contact: pick(a, people),
		tag:     pick(a, []string{pick(a, trades), fmt.Sprint("Week ", a.made)}),
		phone:   fmt.Sprintf("01632 %06d", a.random.IntN(1_000_000)),
		town:    pick(a, nouns) + "ton",
		urgent:  a.random.IntN(2) == 0,
		date:    a.now.AddDate(0, 0, pick(a, []int{0, -1, 3, 12, 45})),
		amount:  pick(a, []int{100 * (1 + a.random.IntN(200)), 1 + a.random.IntN(90_000)}),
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
